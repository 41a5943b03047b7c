import { Anchor, Button, Group } from "@mantine/core";
import { useState } from "react";
import { flushSync } from "react-dom";
import { Link, useNavigate, useParams } from "react-router";
import { $api, api, type Schemas } from "@/api/client";
import { useJob, useStartJob } from "@/api/jobs";
import { useList } from "@/api/queries";
import { formatTime } from "@/format";
import { DataTable } from "@/parts/DataTable";
import { JobProgress } from "@/parts/JobProgress";
import { ConfirmButton, May, Panel } from "@/parts/layout";
import { SimulatedData } from "@/parts/Simulated";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { jobAddress } from "@/shell/views";
import { SourceForm } from "./SourceForm";
import { SourceRows } from "./SourceRows";
import { minutesOf } from "./Sources";
import { useSourceWords } from "./sourceWords";
import { useWords } from "./words";

const EVERY_MS = 3000;

/** The newest batch while it runs, or why it failed. */
function LastJob({ id }: { id: string }) {
  const job = useJob(id).data;
  return job && job.status !== "succeeded" && <JobProgress job={job} />;
}

function Batches({ sourceId }: { sourceId: string }) {
  const [w, own] = [useWords(), useSourceWords()];
  const batches = useList(
    ["batches", sourceId],
    (page) =>
      api.GET("/v1/liability/sources/{source_id}/batches", {
        params: { path: { source_id: sourceId }, query: { ...page, limit: 100 } },
      }),
    { refetchInterval: EVERY_MS },
  );
  const counts = Object.entries({ ...own.counts, ...w.grades, review: w.review });
  return (
    <Loaded
      query={batches}
      empty={
        <Panel>
          <Empty title={own.noBatches} />
        </Panel>
      }
    >
      {(rows) => (
        <SimulatedData value={rows.some((batch) => batch.simulated)}>
          <Panel>
            <SourceRows sourceId={sourceId} asOf={rows.find((batch) => batch.finished_at && batch.counts.stored)?.id} />
          </Panel>
          <Panel>
            <DataTable
              name={own.batches}
              rows={rows}
              more={batches.more}
              height={260}
              columns={[
                {
                  header: own.started,
                  width: 156,
                  value: (batch) => formatTime(batch.started_at),
                  render: (batch) => (
                    <Anchor component={Link} to={jobAddress({ id: batch.id, kind: "liability.batch" })} inherit>
                      {formatTime(batch.started_at)}
                    </Anchor>
                  ),
                },
                ...counts.map(([name, header]) => ({
                  header,
                  width: name === "unchanged" ? 88 : 72,
                  numeric: true,
                  value: (batch: Schemas["Batch"]) => batch.counts[name],
                })),
              ]}
            />
          </Panel>
        </SimulatedData>
      )}
    </Loaded>
  );
}

export default function SourcePage() {
  const [w, common] = [useSourceWords(), useCommonWords()];
  const navigate = useNavigate();
  const params = { path: { source_id: useParams().sourceId! } };
  const [editing, setEditing] = useState(false);
  const [leaving, setLeaving] = useState(false);
  const source = $api.useQuery(
    "get",
    "/v1/liability/sources/{source_id}",
    { params },
    { refetchInterval: EVERY_MS, enabled: !leaving },
  );
  const grading = useStartJob((only_changed: boolean) =>
    api.POST("/v1/liability/sources/{source_id}/batches", { params, body: { only_changed } }),
  );
  async function remove() {
    // The router keeps this page until the next one is ready, and meanwhile it must not ask again for what is gone.
    flushSync(() => setLeaving(true));
    await navigate("/liability/databases");
    await api.DELETE("/v1/liability/sources/{source_id}", { params });
  }
  if (leaving) return null;
  return (
    <Loaded query={source}>
      {(source) => (
        <>
          <Panel
            title={source.name}
            hint={[source.database, source.settings.table, w.scheduleOf(minutesOf(source))].join(" · ")}
            actions={
              <May role="admin">
                <Button variant="subtle" size="compact-xs" onClick={() => setEditing(true)}>
                  {w.edit}
                </Button>
                <ConfirmButton label={common.remove} question={w.removing(source.name)} act={remove} />
              </May>
            }
          >
            <May>
              <Group gap="xs">
                <Button size="xs" disabled={grading.isPending} onClick={() => grading.mutate(true)}>
                  {w.gradeChanged}
                </Button>
                <Button size="xs" variant="default" disabled={grading.isPending} onClick={() => grading.mutate(false)}>
                  {w.gradeAll}
                </Button>
              </Group>
            </May>
            <ErrorState error={grading.error} />
          </Panel>
          {source.last_job_id && <LastJob id={source.last_job_id} />}
          <Batches sourceId={source.id} />
          {editing && <SourceForm source={source} onClose={() => setEditing(false)} />}
        </>
      )}
    </Loaded>
  );
}
