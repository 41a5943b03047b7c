import { Anchor, Button, Group, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import type { Job } from "@/api/jobs";
import { useAction } from "@/api/queries";
import { formatNumber, percent, withUnit } from "@/format";
import { wordFor } from "@/language";
import { Chart } from "@/parts/Chart";
import { DataTable, shareColumn } from "@/parts/DataTable";
import { FollowJob } from "@/parts/JobProgress";
import { May, Panel } from "@/parts/layout";
import { Empty, Loaded } from "@/parts/states";
import { jobAddress, type ResultProps } from "@/shell/views";
import { bandsOption, combinationsOption, importanceOption, mapOption, weightsOption } from "./analysisCharts";
import { courseOption, useCourse } from "./course";
import { analysisOf, useJobsOf } from "./data";
import { Verdict } from "./Verdict";
import { useScoreWords } from "./words";

type Analysis = Schemas["FailureAnalysis"];

function Courses({ analysis }: { analysis: Analysis }) {
  const s = useScoreWords();
  const [course, choice] = useCourse(analysis.courses);
  const [mfcc, setMfcc] = useState(analysis.coefficients.findIndex((each) => each.rank === 1));
  const names = course.mfcc.map((_, at) => ({ value: String(at), label: `MFCC-${at + 1}` }));
  const map = useMemo(() => mapOption(analysis, course, s), [analysis, course, s]);
  const mapSheet = () => [
    [
      withUnit(s.time, "s"),
      ...analysis.hazard_weights.map((trial) => `${s.probability} (%), ${s.paper.hazardWeight} ${trial.name}`),
    ],
    ...course.time_s.map((time, at) => [time, ...course.probability_map.map((row) => percent(row[at]))]),
  ];
  return (
    <>
      <Chart name={s.course} option={courseOption(course, s)} actions={choice} />
      <SimpleGrid cols={{ base: 1, lg: 2 }}>
        <Chart
          name={`${s.paper.mfccCourse} · ${course.specimen}`}
          option={courseOption(course, s, { name: names[mfcc]!.label, values: course.mfcc[mfcc]! })}
          actions={
            <NativeSelect
              size="xs"
              aria-label="MFCC"
              data={names}
              value={mfcc}
              onChange={({ target }) => setMfcc(Number(target.value))}
            />
          }
        />
        <Chart name={`${s.paper.map} · ${course.specimen}`} option={map} sheet={mapSheet} />
      </SimpleGrid>
    </>
  );
}

function Analyses({ analysis }: { analysis: Analysis }) {
  const s = useScoreWords();
  const p = s.paper;
  const combinations = () => [
    [p.mfccs, ...[s.accuracy, s.safeRecall, s.hazardRecall].map((each) => withUnit(each, "%"))],
    ...analysis.combinations.map((each) => [
      each.mfccs.join(" "),
      ...[each.accuracy, each.safe_recall, each.hazard_recall].map(percent),
    ]),
  ];
  return (
    <Stack gap="lg">
      <Courses analysis={analysis} />
      <SimpleGrid cols={{ base: 1, lg: 2 }} verticalSpacing="lg">
        <Chart name={p.weights} option={importanceOption(analysis, s)} />
        <DataTable
          name={p.mfccs}
          rows={analysis.coefficients}
          height={300}
          columns={[
            { header: "MFCC", decimals: 0, width: 60, value: (row) => row.mfcc },
            { header: p.rank, decimals: 0, width: 56, value: (row) => row.rank },
            { header: p.coefficient, decimals: 3, width: 96, value: (row) => row.coefficient },
            { header: p.importance, decimals: 3, width: 96, value: (row) => row.importance },
            { header: p.eq14, decimals: 3, width: 90, value: (row) => row.importance_eq14 },
            { header: p.correlation, decimals: 2, value: (row) => row.correlation },
          ]}
        />
        <Chart name={p.bands} option={bandsOption(analysis, s)} />
        <Chart name={p.combinations} option={combinationsOption(analysis, s)} sheet={combinations} />
        <Chart name={p.hazardWeights} option={weightsOption(analysis, s)} />
        <Stack gap="xs">
          <DataTable<Schemas["Trial"]>
            name={p.rivals}
            rows={[...analysis.rivals, ...analysis.noise.slice(1)]}
            columns={[
              { header: p.features, width: 280, value: (row) => wordFor(p.trials, row.name) },
              shareColumn(s.accuracy, (row) => row.accuracy),
              shareColumn(s.safeRecall, (row) => row.safe_recall),
              shareColumn(s.hazardRecall, (row) => row.hazard_recall),
            ]}
          />
          <Text size="xs" c="dimmed">
            {p.noise(formatNumber(analysis.noise_coefficient))}
          </Text>
        </Stack>
      </SimpleGrid>
    </Stack>
  );
}

/** The analyses of the specimens and settings that a model was trained with, or an offer to run them. */
export function AnalysesOf({ training }: { training: Job | undefined }) {
  const p = useScoreWords().paper;
  const jobs = useJobsOf("failure.analyse");
  const run = useAction(() => api.POST("/v1/failure/analyses", { body: analysisOf(training!) }));
  const wanted = training && JSON.stringify(analysisOf(training));
  const job = jobs.data?.find((each) => JSON.stringify(analysisOf(each)) === wanted);
  const link = job && (
    <Anchor component={Link} to={jobAddress(job)} size="sm">
      {p.open}
    </Anchor>
  );
  return (
    <Panel title={p.title} hint={p.hint} actions={link}>
      <Loaded query={jobs}>
        {() =>
          job ? (
            <FollowJob<Analysis> id={job.id}>{(analysis) => <Analyses analysis={analysis} />}</FollowJob>
          ) : (
            <Empty title={p.notRun} hint={!training && p.imported}>
              <May>
                <Group>
                  {training && (
                    <Button loading={run.isPending} onClick={() => run.mutate()}>
                      {p.run}
                    </Button>
                  )}
                </Group>
              </May>
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

export default function AnalysisResult({ result }: ResultProps<Analysis>) {
  return (
    <>
      <Verdict scores={result.validation} />
      <Panel>
        <Analyses analysis={result} />
      </Panel>
    </>
  );
}
