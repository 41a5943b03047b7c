import { Anchor, Button } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { DataTable } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import type { ResultProps } from "@/shell/views";
import { changeSpecimen, sameFiles, useSpecimens } from "./data";
import { Sureness, toMilliseconds } from "./OffsetPanel";
import { useWords } from "./words";

export default function AlignmentResult({ job, result }: ResultProps<Schemas["FailureAlignment"]>) {
  const w = useWords();
  const stored = useSpecimens().data;
  const asked = job.params.specimens as Schemas["SpecimenBody"][];
  const rows = result.specimens.map((proposal, at) => {
    const { recording, load_log } = asked[at]!;
    const same = stored?.filter(
      (each) => sameFiles(each.recording.file_ids, recording.file_ids) && each.load_log.file_id === load_log.file_id,
    );
    return { ...proposal, stored: same?.find((each) => each.name === proposal.specimen) ?? same?.[0] };
  });
  const open = rows.filter((row) => row.sure && row.stored && row.stored.clock_offset_s == null);
  const accept = useAction(async () => {
    for (const row of open) await changeSpecimen(row.stored!, { clock_offset_s: toMilliseconds(row.clock_offset_s) });
  });
  return (
    <Panel
      title={w.clock.summary(rows.filter((row) => row.sure).length, rows.length)}
      hint={w.clock.summaryHint}
      actions={
        <May>
          <Button disabled={!open.length} loading={accept.isPending} onClick={() => accept.mutate()}>
            {w.clock.accept(open.length)}
          </Button>
        </May>
      }
    >
      <DataTable
        name={w.offset}
        rows={rows}
        height={700}
        columns={[
          {
            header: w.specimen,
            value: (row) => row.specimen,
            render: ({ specimen, stored }) =>
              stored ? (
                <Anchor component={Link} to={`/specimens/${stored.id}`} inherit>
                  {specimen}
                </Anchor>
              ) : (
                specimen
              ),
          },
          {
            header: w.pairing.state,
            value: (row) => (row.sure ? w.clock.sure : w.clock.unsure),
            render: (row) => <Sureness sure={row.sure} />,
          },
          { header: w.clock.proposal, unit: "s", decimals: 3, value: (row) => row.clock_offset_s },
          { header: w.clock.saved, unit: "s", decimals: 3, value: (row) => row.stored?.clock_offset_s },
          { header: w.clock.confidence, decimals: 2, value: (row) => row.confidence },
          { header: w.clock.burst, unit: "s", decimals: 2, value: (row) => row.burst_s },
          { header: w.clock.drop, unit: "s", decimals: 2, value: (row) => row.drop_s },
        ]}
      />
    </Panel>
  );
}
