import { Button } from "@mantine/core";
import { IconCylinder } from "@tabler/icons-react";
import { useState } from "react";
import { Link, Route, Routes, useLocation, useNavigate } from "react-router";
import { api } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import type { StoredFile } from "@/api/upload";
import { FileDrop } from "@/parts/FileDrop";
import { May, Page, Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { byName, useSpecimens, type Specimen } from "./data";
import { Pairing } from "./Pairing";
import { SpecimenPage } from "./SpecimenPage";
import { SpecimenTable } from "./SpecimenTable";
import { useWords } from "./words";

function Saved({ specimens }: { specimens: Specimen[] }) {
  const w = useWords();
  const unset = specimens
    .toSorted(byName)
    .filter((each) => each.clock_offset_s == null)
    .map((each) => each.id);
  const align = useStartJob(() => api.POST("/v1/failure/alignments", { body: { specimen_ids: unset } }));
  const actions = (
    <May>
      {unset.length > 0 && (
        <Button variant="default" size="compact-xs" loading={align.isPending} onClick={() => align.mutate()}>
          {w.clock.askAll}
        </Button>
      )}
      <Button component={Link} to="/models/train" size="compact-xs">
        {w.train}
      </Button>
    </May>
  );
  return (
    <>
      <ErrorState error={align.error} />
      <SpecimenTable specimens={specimens} actions={actions} height={680} />
    </>
  );
}

function AllSpecimens() {
  const w = useWords();
  const navigate = useNavigate();
  const specimens = useSpecimens();
  // Another view may hand over files that it cannot take as one test.
  const [files, setFiles] = useState<StoredFile[]>(useLocation().state?.files ?? []);
  const add = (more: StoredFile[]) =>
    setFiles([...new Map([...files, ...more].map((file) => [file.id, file])).values()]);
  const finish = () => {
    setFiles([]);
    void navigate("/specimens", { replace: true });
  };
  return (
    <Page title={w.title} hint={w.hint}>
      <May>
        <Panel>
          <FileDrop label={w.drop} hint={w.dropHint} multiple inbox="specimens" onFiles={add} />
        </Panel>
        {files.length > 0 && <Pairing files={files} saved={specimens.data ?? []} onDone={finish} />}
      </May>
      <Panel>
        <Loaded query={specimens} empty={<Empty icon={IconCylinder} title={w.none} hint={w.noneHint} />}>
          {(rows) => <Saved specimens={rows} />}
        </Loaded>
      </Panel>
    </Page>
  );
}

export default function SpecimensPage() {
  return (
    <Routes>
      <Route index element={<AllSpecimens />} />
      <Route path=":id" element={<SpecimenPage />} />
    </Routes>
  );
}
