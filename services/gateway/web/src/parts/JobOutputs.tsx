import { Group, Image, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconFileText } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { $api, api, body } from "@/api/client";
import { ofJob, type Job } from "@/api/jobs";
import { language, type Language } from "@/language";
import { DownloadMenu } from "@/parts/ExportMenu";
import { saveReply } from "@/parts/save";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

const REPORTED = /^(liability\.(grade|groups|compare)|(failure|crack)\.predict|\w+\.(train|evaluate|analyse))$/;
const stem = (job: Job) => `${job.kind}-${job.id.slice(0, 8)}`;

export function ReportMenu({
  name,
  ask,
}: {
  name: string;
  ask: (language: Language) => Parameters<typeof saveReply>[0];
}) {
  const w = useCommonWords();
  const save = (language: Language) => () => saveReply(ask(language), `${name}-${language}.html`);
  return (
    <DownloadMenu
      variant="filled"
      leftSection={<IconFileText size={16} />}
      choices={{ English: save("en"), 中文: save("zh") }}
    >
      {w.job.report}
    </DownloadMenu>
  );
}

/** Nothing, for a kind of job that has no report. */
export function ReportButton({ job }: { job: Job }) {
  const ask = (language: Language) =>
    api.GET("/v1/jobs/{job_id}/report", { params: { ...ofJob(job.id), query: { language } }, parseAs: "blob" });
  return REPORTED.test(job.kind) && <ReportMenu name={stem(job)} ask={ask} />;
}

export function ResultExport({ job }: { job: Job }) {
  const w = useCommonWords();
  const choices = (["xlsx", "csv", "json"] as const).map((format) => [
    w.formats[format],
    () =>
      saveReply(
        api.GET("/v1/jobs/{job_id}/result", { params: { ...ofJob(job.id), query: { format } }, parseAs: "blob" }),
        `${stem(job)}.${format}`,
      ),
  ]);
  return <DownloadMenu choices={Object.fromEntries(choices)}>{w.job.exportAll}</DownloadMenu>;
}

/** An address for bytes that were fetched with the key, for an img or an audio element. */
export function useBlobAddress(content: Blob | undefined) {
  const address = useMemo(() => content && URL.createObjectURL(content), [content]);
  useEffect(() => () => void (address && URL.revokeObjectURL(address)), [address]);
  return address;
}

/** One of the figures that the server draws of a result. */
function JobFigure({ job, name }: { job: Job; name: string }) {
  const w = useCommonWords();
  const spoken = language.use();
  const draw = (format: "png" | "svg") =>
    api.GET("/v1/jobs/{job_id}/figures/{name}", {
      params: { path: { job_id: job.id, name }, query: { format, language: spoken } },
      parseAs: "blob",
    });
  const image = useQuery({
    queryKey: ["figure", job.id, name, spoken],
    queryFn: () => body(draw("png")),
    staleTime: "static",
  });
  const address = useBlobAddress(image.data);
  const choices = (["png", "svg"] as const).map((format) => [
    w.formats[format],
    () => saveReply(draw(format), `${name}.${format}`),
  ]);
  return (
    <Stack gap={4}>
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          {name}
        </Text>
        <DownloadMenu size="compact-xs" aria-label={w.exportOf(name)} choices={Object.fromEntries(choices)}>
          {w.export}
        </DownloadMenu>
      </Group>
      <Loaded query={image}>{() => <Image src={address} alt={name} />}</Loaded>
    </Stack>
  );
}

export function JobFigures({ job }: { job: Job }) {
  const w = useCommonWords();
  const names = $api.useQuery(
    "get",
    "/v1/jobs/{job_id}/figures",
    { params: ofJob(job.id) },
    { staleTime: "static", select: (reply) => reply.figures },
  );
  return (
    <Loaded query={names} empty={<Empty title={w.job.noFigures} />}>
      {(names) => (
        <SimpleGrid cols={{ base: 1, lg: 2 }}>
          {names.map((name) => (
            <JobFigure key={name} job={job} name={name} />
          ))}
        </SimpleGrid>
      )}
    </Loaded>
  );
}
