import { lazy, Suspense, useEffect } from "react";
import { Route, Routes, useNavigate, useSearchParams } from "react-router";
import { defineWords } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { JobTable } from "@/parts/JobTable";
import { AddressTabs, May, Page, Panel } from "@/parts/layout";
import { Loading } from "@/parts/states";
import { tableAddress, TableGrading } from "./TableGrading";
import { fillInExample, TypedRows } from "./TypedRows";

const Curves = lazy(() => import("./Curves"));
const RulingList = lazy(() => import("./RulingList"));
const Comparing = lazy(() => import("./Comparing"));
const Sources = lazy(() => import("./Sources"));
const SourcePage = lazy(() => import("./SourcePage"));

const useWords = defineWords({
  title: ["Bursting liability", "煤的冲击倾向性"],
  tabs: {
    "/liability": ["Grading", "等级判定"],
    "/liability/curves": ["Indices from curves", "由曲线计算指数"],
    "/liability/rulings": ["Rulings", "裁定记录"],
    "/liability/comparison": ["Model comparison", "模型对比"],
    "/liability/databases": ["Mine databases", "矿山数据库"],
  },
  drop: ["A table of indices", "指数表"],
  formats: [
    "Excel or CSV, as the lab saved it. You then see how it was read.",
    "Excel 或 CSV，保持实验室原格式即可。随后可查看识别结果。",
  ],
});

function Grading() {
  const w = useWords();
  const navigate = useNavigate();
  const [search, setSearch] = useSearchParams();
  const [table, model_id, example] = [search.get("table"), search.get("model"), search.has("example")];
  useEffect(() => void (example && fillInExample()), [example]);
  return (
    <>
      <May explain>
        {table ? (
          <TableGrading addressed={table} />
        ) : (
          <>
            <TypedRows model_id={model_id} onModel={(model) => setSearch(model ? { model } : {}, { replace: true })} />
            <Panel>
              <FileDrop
                inbox="liability"
                label={w.drop}
                hint={w.formats}
                onFiles={([file]) => navigate(tableAddress({ table: { file_id: file!.id }, model_id }))}
              />
            </Panel>
          </>
        )}
      </May>
      {!table && (
        <Panel>
          <JobTable kind="liability.grade" />
        </Panel>
      )}
    </>
  );
}

export default function LiabilityPage() {
  const w = useWords();
  return (
    <Page title={w.title}>
      <AddressTabs tabs={w.tabs}>
        <Suspense fallback={<Loading />}>
          <Routes>
            <Route path="curves" element={<Curves />} />
            <Route path="rulings" element={<RulingList />} />
            <Route path="comparison" element={<Comparing />} />
            <Route path="databases" element={<Sources />} />
            <Route path="databases/:sourceId" element={<SourcePage />} />
            <Route path="*" element={<Grading />} />
          </Routes>
        </Suspense>
      </AddressTabs>
    </Page>
  );
}
