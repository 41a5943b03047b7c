import { Badge, Button, Group, Progress, Stack, Text } from "@mantine/core";
import { IconBan, IconCheck, IconClock, IconPlayerPlay, IconX } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api, ApiError } from "@/api/client";
import { ofJob, useJob, useResult, type Job } from "@/api/jobs";
import { useAction } from "@/api/queries";
import { formatPercent } from "@/format";
import { May, Panel } from "@/parts/layout";
import { SimulatedData } from "@/parts/Simulated";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

const LOOKS = {
  queued: ["gray", IconClock],
  running: ["brand", IconPlayerPlay],
  waiting: ["brand", IconPlayerPlay],
  succeeded: ["teal", IconCheck],
  failed: ["red", IconX],
  cancelled: ["gray", IconBan],
} as const;

export function JobStatus({ job }: { job: Job }) {
  const w = useCommonWords();
  const [color, Picture] = LOOKS[job.status];
  return (
    <Badge variant="light" color={color} leftSection={<Picture size={12} />}>
      {w.job.status[job.status]} {!job.finished_at && job.progress > 0 && formatPercent(job.progress)}
    </Badge>
  );
}

/** Cancels an unfinished job, or runs a failed or cancelled one again. */
export function JobButton({ job, size = "xs" }: { job: Job; size?: string }) {
  const w = useCommonWords();
  const action = useAction(() =>
    api.POST(job.finished_at ? "/v1/jobs/{job_id}/retry" : "/v1/jobs/{job_id}/cancel", { params: ofJob(job.id) }),
  );
  if (job.status === "succeeded") return null;
  return (
    <May>
      <Button variant="default" size={size} loading={action.isPending} onClick={() => action.mutate()}>
        {job.finished_at ? w.job.retry : w.job.cancel}
      </Button>
    </May>
  );
}

/** A job that has no result: how far it is, or why it ended. */
export function JobProgress({ job }: { job: Job }) {
  const w = useCommonWords();
  return (
    <Panel>
      {job.status === "failed" && job.error && (
        <ErrorState error={new ApiError(422, job.error.code, job.error.detail)} />
      )}
      {job.status === "cancelled" && <Empty icon={IconBan} title={w.job.wasCancelled} />}
      {!job.finished_at && (
        <Stack gap="xs">
          <Group gap="xs">
            <JobStatus job={job} />
            <Text size="sm" c="dimmed">
              {job.stage}
            </Text>
          </Group>
          <Progress value={Math.max(2, 100 * job.progress)} animated aria-label={w.job.progress} />
          <Text size="xs" c="dimmed">
            {w.job.leave}
          </Text>
        </Stack>
      )}
      <Group justify={job.status === "cancelled" ? "center" : undefined}>
        <JobButton job={job} />
      </Group>
    </Panel>
  );
}

/** Follows a job inside a page, and then hands its result to `children`. */
export function FollowJob<Result extends { simulated?: boolean }>({
  id,
  children,
}: {
  id: string;
  children: (result: Result, job: Job) => ReactNode;
}) {
  const job = useJob(id);
  const result = useResult<Result>(job.data?.status === "succeeded" ? id : undefined);
  return (
    <Loaded query={job}>
      {(job) =>
        job.status === "succeeded" ? (
          <Loaded query={result}>
            {(result) => <SimulatedData value={result.simulated ?? false}>{children(result, job)}</SimulatedData>}
          </Loaded>
        ) : (
          <JobProgress job={job} />
        )
      }
    </Loaded>
  );
}
