import { Route, Routes } from "react-router";
import { defineWords } from "@/language";
import { JobTable } from "@/parts/JobTable";
import { AddressTabs, May, Page, Panel } from "@/parts/layout";
import { ClipsTable } from "./ClipsTable";
import { LabelledRecordings } from "./LabelledRecordings";
import { TestForm } from "./TestForm";

const useWords = defineWords({
  title: ["Crack type", "裂纹类型"],
  hint: [
    "Train a model on recordings whose cracks are of a known type. It then judges each event of a test.",
    "先用裂纹类型已知的记录训练模型，再用它判别试验中的每个事件。",
  ],
  tabs: {
    "/cracks": ["Judge a test", "判别试验"],
    "/cracks/training": ["Train on recordings", "用记录训练"],
    "/cracks/clips": ["Train on a table of clips", "用片段表训练"],
  },
});

const TABS = [
  ["training", LabelledRecordings, "crack.train"],
  ["clips", ClipsTable, "crack.train"],
  ["*", TestForm, "crack.predict"],
] as const;

export default function CracksPage() {
  const w = useWords();
  return (
    <Page title={w.title} hint={w.hint}>
      <AddressTabs tabs={w.tabs}>
        <Routes>
          {TABS.map(([path, Form, kind]) => (
            <Route
              key={path}
              path={path}
              element={
                <>
                  <May explain>
                    <Form />
                  </May>
                  <Panel>
                    <JobTable kind={kind} />
                  </Panel>
                </>
              }
            />
          ))}
        </Routes>
      </AddressTabs>
    </Page>
  );
}
