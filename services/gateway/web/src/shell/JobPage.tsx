import { Accordion, Alert, Code, Stack, Table } from "@mantine/core";
import { IconFlask } from "@tabler/icons-react";
import { Suspense, useState } from "react";
import { Navigate, useLocation, useParams } from "react-router";
import type { Schemas } from "@/api/client";
import { useJob, useResult, type Job } from "@/api/jobs";
import { formatBytes, formatTime } from "@/format";
import { JobFigures, ReportButton, ResultExport } from "@/parts/JobOutputs";
import { FollowJob } from "@/parts/JobProgress";
import { Page } from "@/parts/layout";
import { Notes } from "@/parts/Notes";
import { Loading } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { jobAddress, jobEntry, jobTitle } from "@/shell/views";

/** What results of every kind may have. */
type AnyResult = Partial<Pick<Schemas["Grades"], "simulated" | "inputs" | "notes" | "model">> & { settings?: unknown };

function Provenance({ job, result }: { job: Job; result: AnyResult }) {
  const w = useCommonWords();
  const facts = {
    [w.job.inputs]: result.inputs?.map((input) => `${input.name} (${formatBytes(input.bytes)})`).join(", "),
    [w.job.model]: result.model && `${result.model.recipe} · ${result.model.id}`,
    [w.job.title]: job.id,
    [w.job.settings]: (
      <Code className="wraps">{JSON.stringify(result.settings ?? job.params, null, 1).replace(/\n */g, " ")}</Code>
    ),
  };
  return (
    <Table variant="vertical" layout="fixed">
      <Table.Tbody>
        {Object.entries(facts)
          .filter(([, fact]) => fact)
          .map(([label, fact]) => (
            <Table.Tr key={label}>
              <Table.Th w={110}>{label}</Table.Th>
              <Table.Td className="wraps">{fact}</Table.Td>
            </Table.Tr>
          ))}
      </Table.Tbody>
    </Table>
  );
}

function Outcome({ job, result }: { job: Job; result: AnyResult }) {
  const w = useCommonWords();
  const Result = jobEntry(job.kind)?.result;
  const [opened, setOpened] = useState(Result ? [] : ["figures", "record"]);
  const folds = {
    figures: [w.job.figures, <JobFigures job={job} />],
    record: [w.job.record, <Provenance job={job} result={result} />],
  };
  return (
    <Stack>
      {result.simulated && (
        <Alert color="yellow" p="xs" role="note" icon={<IconFlask />}>
          <b>{w.simulated}</b> · {w.simulatedHint}
        </Alert>
      )}
      <Suspense fallback={<Loading />}>{Result && <Result job={job} result={result} />}</Suspense>
      <Notes notes={result.notes} />
      <Accordion multiple variant="contained" value={opened} onChange={setOpened}>
        {Object.entries(folds).map(([value, [label, content]]) => (
          <Accordion.Item key={value} value={value} bg="white">
            <Accordion.Control>{label}</Accordion.Control>
            <Accordion.Panel>{opened.includes(value) && content}</Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Stack>
  );
}

/** Any job's address: its progress, and then its result as the view that owns its kind shows it. */
export default function JobPage() {
  const w = useCommonWords();
  const id = useParams().jobId!;
  const { pathname, search } = useLocation();
  const job = useJob(id).data;
  const done = job?.status === "succeeded";
  const names = useResult<AnyResult>(done ? id : undefined).data?.inputs?.map((input) => input.name) ?? [];
  if (job && pathname !== jobAddress(job)) return <Navigate to={jobAddress(job) + search} replace />;
  return (
    <Page
      title={job ? jobTitle(job.kind) : w.job.title}
      hint={
        job &&
        [...names.slice(0, 3), ...(names.length > 3 ? [`+${names.length - 3}`] : []), formatTime(job.created_at)].join(
          " · ",
        )
      }
      actions={
        done && (
          <>
            <ResultExport job={job} />
            <ReportButton job={job} />
          </>
        )
      }
    >
      <FollowJob<AnyResult> key={id} id={id}>
        {(result, job) => <Outcome job={job} result={result} />}
      </FollowJob>
    </Page>
  );
}
