import { Alert, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconAlertTriangle, IconScale } from "@tabler/icons-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { percent, withUnit } from "@/format";
import { wordFor } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { FollowJob } from "@/parts/JobProgress";
import { May, Panel } from "@/parts/layout";
import { SimulatedData } from "@/parts/Simulated";
import { Empty, Loaded } from "@/parts/states";
import { sameFiles } from "@/views/specimens/data";
import { SpecimenChooser } from "@/views/specimens/SpecimenTable";
import { criticalRatio, useModel, useModels, type Assessment } from "./data";
import { Marks } from "./ModelPage";
import { ModelSelect } from "./ModelSelect";
import { beforePeak, IntervalChart, VerdictLine } from "./Verdict";
import { useScoreWords, useWords } from "./words";

type Detail = Schemas["ModelDetail"];
type Evaluation = Schemas["FailureEvaluation"];
/** Only a failure model has more than the plain scores. */
type Scores = Schemas["Scores"] & Partial<Evaluation> & { optimistic?: boolean };
type Measure = [name: string, of: (scores: Scores) => number | null | undefined];

function SideBySide({ models, scores }: { models: Detail[]; scores: Scores[] }) {
  const [w, s] = [useWords(), useScoreWords()];
  const failure = models[0]!.task === "failure" && (scores as Assessment[]);
  const names = models.map(({ id, name }) =>
    models[0]!.name === models[1]!.name ? `${name} (${id.slice(0, 6)})` : name,
  );
  const share = (name: string, of: Measure[1]): Measure => [withUnit(name, "%"), (each) => percent(of(each))];
  const measures: Measure[] = [
    share(s.prePeak, (each) => each.pre_peak_balanced_accuracy),
    share(s.balanced, (each) => each.balanced_accuracy),
    share(s.accuracy, (each) => each.accuracy),
    ...[...new Set(scores.flatMap((each) => each.classes))].map((name) =>
      share(s.recallOf(wordFor(w.terms, name)), (each) => each.recall[name]),
    ),
    [s.specimens, (each) => each.operation?.specimens],
    [s.warned, (each) => each.operation?.specimens_warned],
    [withUnit(s.medianLead, "s"), (each) => each.operation?.median_lead_time_s],
    [s.perMinute, (each) => each.operation?.false_alarms_per_minute],
    share(s.underAlarm, (each) => each.operation?.false_alarm_share),
    [s.brier, (each) => each.brier_score],
  ];
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        {models.map((model, at) => (
          <Stack key={at} gap={6}>
            <Group gap="xs">
              <Text fw={600} className="wraps">
                {names[at]}
              </Text>
              <Marks model={model} />
            </Group>
            {failure && <VerdictLine scores={failure[at]!} seen={scores[at]!.seen_in_training} />}
            {scores[at]!.optimistic && <Text size="sm">{s.optimistic}</Text>}
          </Stack>
        ))}
      </SimpleGrid>
      <DataTable
        name={w.compare.table}
        rows={measures.filter(([, of]) => scores.some((each) => of(each) !== undefined))}
        columns={[
          { header: w.compare.measure, width: 260, value: ([name]) => name },
          ...scores.map((each, at) => ({
            header: names[at]!,
            numeric: true,
            width: 160,
            value: ([, of]: Measure) => of(each),
          })),
        ]}
      />
      {failure && (
        <IntervalChart
          rows={failure[0]!.contenders.map((each) => wordFor(s.contenders, each.name))}
          series={failure.map((each, at) => [`${s.beforePeak} · ${names[at]}`, beforePeak(each)])}
        />
      )}
    </>
  );
}

function Rescoring({ models }: { models: Detail[] }) {
  const w = useWords().compare;
  const [search, setSearch] = useSearchParams();
  const [chosen, setChosen] = useState<string[]>([]);
  const [first, second] = search.getAll("scores");
  const score = useAction(
    () =>
      Promise.all(
        models.map(({ id }) =>
          body(api.POST("/v1/failure/evaluations", { body: { model_id: id, specimen_ids: chosen } })),
        ),
      ),
    {
      onSuccess: (jobs) =>
        setSearch({ first: models[0]!.id, second: models[1]!.id, scores: jobs.map((job) => job.id) }),
    },
  );
  return (
    <>
      <May>
        <Panel title={w.again} hint={w.againHint}>
          <SimulatedData value={false}>
            <SpecimenChooser chosen={chosen} onChange={setChosen} />
          </SimulatedData>
          <Group>
            <Button disabled={!chosen.length} loading={score.isPending} onClick={() => score.mutate()}>
              {w.score}
            </Button>
          </Group>
        </Panel>
      </May>
      {first && second && (
        <Panel title={w.rescored}>
          <FollowJob<Evaluation> id={first}>
            {(one) => (
              <FollowJob<Evaluation> id={second}>
                {(other) => (
                  <SimulatedData value={one.simulated || other.simulated}>
                    <SideBySide models={models} scores={[one, other]} />
                  </SimulatedData>
                )}
              </FollowJob>
            )}
          </FollowJob>
        </Panel>
      )}
    </>
  );
}

function Compared({ models }: { models: [Detail, Detail] }) {
  const [w, s] = [useWords().compare, useScoreWords()];
  const [one, other] = models.map((model) => model.manifest.training_files.map((file) => file.sha256));
  const alike = sameFiles(one!, other!) && criticalRatio(models[0]) === criticalRatio(models[1]);
  return (
    <SimulatedData value={models.some((model) => model.simulated)}>
      <Panel title={s.heldOut} hint={alike && w.sameData}>
        {!alike && (
          <Alert color="orange" p="xs" icon={<IconAlertTriangle />}>
            {w.otherData}
          </Alert>
        )}
        <SideBySide models={models} scores={models.map((model) => model.manifest.validation as Scores)} />
      </Panel>
      {models[0].task === "failure" && <Rescoring models={models} />}
    </SimulatedData>
  );
}

export function Comparison() {
  const w = useWords().compare;
  const [search, setSearch] = useSearchParams();
  const [firstId, secondId] = [search.get("first") ?? "", search.get("second") ?? ""];
  const [all, first, second] = [useModels(), useModel(firstId), useModel(secondId)];
  const waiting = (
    <Panel>
      <Empty icon={IconScale} title={w.empty} />
    </Panel>
  );
  return (
    <Loaded query={all}>
      {(models) => {
        const task = models.find((model) => model.id === firstId)?.task;
        const rivals = models.filter((model) => model.task === task && model.id !== firstId);
        return (
          <>
            <Panel>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                <ModelSelect
                  label={w.first}
                  models={models}
                  value={firstId}
                  onChange={(first) => setSearch({ first, second: secondId })}
                />
                <ModelSelect
                  label={w.second}
                  models={rivals}
                  value={secondId}
                  onChange={(second) => setSearch({ first: firstId, second })}
                />
              </SimpleGrid>
            </Panel>
            {rivals.some((model) => model.id === secondId) ? (
              <Loaded query={first}>
                {(one) => <Loaded query={second}>{(other) => <Compared models={[one, other]} />}</Loaded>}
              </Loaded>
            ) : (
              waiting
            )}
          </>
        );
      }}
    </Loaded>
  );
}
