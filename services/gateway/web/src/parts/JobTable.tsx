import { Anchor } from "@mantine/core";
import { useMemo } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import type { Job } from "@/api/jobs";
import { useList } from "@/api/queries";
import { formatTime } from "@/format";
import { DataTable, type Column } from "@/parts/DataTable";
import { useFiles } from "@/parts/FilePicker";
import { JobButton, JobStatus } from "@/parts/JobProgress";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { jobAddress, jobTitle } from "@/shell/views";

const seconds = (job: Job) =>
  job.finished_at ? (Date.parse(job.finished_at) - Date.parse(job.created_at)) / 1000 : null;

/** Jobs as they stand, newest first: all, or those of one kind or status. */
export function JobTable({
  kind,
  status,
  name,
  height = 300,
}: {
  kind?: string;
  status?: Job["status"];
  name?: string;
  height?: number;
}) {
  const w = useCommonWords();
  const jobs = useList(
    ["jobs", kind, status],
    (page) => api.GET("/v1/jobs", { params: { query: { ...page, limit: 200, kind, status } } }),
    { refetchInterval: 2000 },
  );
  const files = useFiles().data;
  const anyFailed = jobs.data?.some((job) => job.error);
  const anyOpen = jobs.data?.some((job) => job.status !== "succeeded");
  const columns = useMemo((): Column<Job>[] => {
    const names = new Map(files?.map((file) => [file.id, file.name]));
    const inputs = (job: Job) =>
      [...new Set(JSON.stringify(job.params).match(/[0-9a-f]{64}/g))].flatMap((id) => names.get(id) ?? []);
    return [
      {
        header: w.job.kind,
        width: 180,
        value: (job) => jobTitle(job.kind),
        render: (job) => (
          <Anchor component={Link} to={jobAddress(job)} inherit>
            {jobTitle(job.kind)}
          </Anchor>
        ),
      },
      { header: w.job.inputs, width: 120, value: (job) => inputs(job).join(", ") || null },
      {
        header: w.job.state,
        width: 130,
        value: (job) => w.job.status[job.status],
        render: (job) => <JobStatus job={job} />,
      },
      { header: w.job.started, width: 148, value: (job) => formatTime(job.created_at) },
      { header: w.job.took, unit: "s", width: 68, decimals: 1, value: seconds },
      ...(anyFailed ? [{ header: w.job.reason, width: 190, value: (job: Job) => job.error?.detail }] : []),
      ...(anyOpen ? [{ header: "", width: 92, render: (job: Job) => <JobButton job={job} size="compact-xs" /> }] : []),
    ];
  }, [w, files, anyFailed, anyOpen]);
  return (
    <Loaded query={jobs} empty={<Empty title={w.job.noRecent} />}>
      {(rows) => (
        <DataTable name={name ?? w.job.recent} rows={rows} columns={columns} more={jobs.more} height={height} />
      )}
    </Loaded>
  );
}
