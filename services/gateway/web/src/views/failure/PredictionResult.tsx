import { Alert, Anchor, Button, SimpleGrid, Text } from "@mantine/core";
import { IconAlertTriangle, IconBellRinging, IconCircleCheck } from "@tabler/icons-react";
import { useMemo } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { formatNumber, formatPercent, NOTHING, withUnit } from "@/format";
import { wordFor } from "@/language";
import { Chart } from "@/parts/Chart";
import { DataTable, shareColumn, type Column } from "@/parts/DataTable";
import { May, Panel, Stat } from "@/parts/layout";
import { SimulatedData } from "@/parts/Simulated";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import type { ResultProps } from "@/shell/views";
import { useModel, type Validation } from "@/views/models/data";
import { VerdictLine } from "@/views/models/Verdict";
import { useScoreWords } from "@/views/models/words";
import { leadTime, stressAt, timingOf, useLoading, type Loading } from "./loading";
import { overStress, overTime } from "./predictionCharts";
import { useWords } from "./words";

type Prediction = Schemas["FailurePrediction"];

function Headline({ result, seen }: { result: Prediction; seen: boolean }) {
  const w = useWords();
  const [first, flagged] = [result.alarms[0], Object.entries(result.flagged)];
  const [text, color, Picture] = first
    ? [w.result.alarm(formatNumber(first.time_s, 2)), "red", IconBellRinging]
    : flagged.length || result.state !== "safe"
      ? [flagged.length ? w.result.flagged : w.result.warning, "orange", IconAlertTriangle]
      : [w.result.safe, "teal", IconCircleCheck];
  return (
    <Alert role="note" color={color} icon={<Picture />}>
      <Text fz="lg" fw={650} lh={1.2} mb={4}>
        {text}
      </Text>
      <Text size="sm">
        {w.result.rule(result.persistence, formatPercent(result.threshold, 1))}
        {flagged.map(([flag, count]) => w.result.flags(count, result.windows.length, wordFor(w.flags, flag)))}
        {seen && <b>{w.result.seen}</b>}
      </Text>
    </Alert>
  );
}

function Alarms({ result, loading, window }: { result: Prediction; loading?: Loading; window: number }) {
  const [w, s] = [useWords(), useScoreWords()];
  const r = w.result;
  if (!result.alarms.length) return <Empty title={r.noAlarms} />;
  const loaded: Column<Prediction["alarms"][number]>[] = loading
    ? [
        { header: r.kind, width: 120, value: (alarm) => r.kinds[timingOf(loading, alarm, window)] },
        { header: r.beforePeak, unit: "s", decimals: 2, value: (alarm) => loading.peak - alarm.time_s },
        { header: s.stress, decimals: 2, width: 84, value: (alarm) => stressAt(loading, alarm.time_s) },
      ]
    : [];
  return (
    <DataTable<Prediction["alarms"][number]>
      name={r.alarms}
      rows={result.alarms}
      height={300}
      columns={[
        { header: r.raised, unit: "s", decimals: 2, width: 84, value: (alarm) => alarm.time_s },
        { header: r.until, unit: "s", decimals: 2, width: 76, value: (alarm) => alarm.end_s },
        ...loaded,
        { ...shareColumn(r.highest, (alarm) => alarm.highest_probability), width: 104 },
        {
          header: r.faults,
          width: 170,
          value: (alarm) => alarm.flags.map((flag) => wordFor(w.flags, flag)).join(", ") || null,
        },
      ]}
    />
  );
}

export default function PredictionResult({ job, result }: ResultProps<Prediction>) {
  const [w, s] = [useWords(), useScoreWords()];
  const r = w.result;
  const recording = job.params.recording as Schemas["RecordingRef"];
  const model = useModel(result.model.id);
  const manifest = model.data?.manifest;
  const { specimen, loading, proposed, pending, error, simulated } = useLoading(recording, model.data);
  const window = manifest ? (manifest.settings.window_samples as number) / manifest.sample_rate_hz! : 0;
  const seen = manifest?.training_files.some((file) => recording.file_ids.includes(file.sha256)) ?? false;
  const highest = useMemo(() => result.windows.reduce((a, b) => (b.probability > a.probability ? b : a)), [result]);
  const course = useMemo(() => overTime(result, loading, w, s), [result, loading, w, s]);
  const byStress = useMemo(() => loading && overStress(result, loading, s), [result, loading, s]);
  const lead = loading && leadTime(loading, result, window);
  const score = useStartJob(() =>
    api.POST("/v1/failure/evaluations", { body: { specimen_ids: [specimen!.id], model_id: result.model.id } }),
  );
  const scoreButton = loading && (
    <May>
      <Button variant="default" size="compact-xs" loading={score.isPending} onClick={() => score.mutate()}>
        {r.score}
      </Button>
    </May>
  );
  const sheet = () => [
    [withUnit(s.time, "s"), withUnit(s.probability, "%"), s.stress, r.alarms, r.faults],
    ...result.windows.map(({ time_s, probability, state, flags }) => [
      time_s,
      100 * probability,
      loading && stressAt(loading, time_s),
      state === "alarm",
      flags.map((flag) => wordFor(w.flags, flag)).join(", "),
    ]),
  ];
  return (
    <SimulatedData value={result.simulated || Boolean(simulated)}>
      <Panel>
        <Headline result={result} seen={seen} />
        <SimpleGrid cols={{ base: 2, sm: 4 }}>
          <Stat label={s.lead} hint={loading ? r.leadHint : r.needsLoad}>
            {lead === undefined ? NOTHING : lead === null ? s.missed : `${formatNumber(lead, 2)} s`}
          </Stat>
          <Stat label={r.alarmCount}>{formatNumber(result.alarms.length)}</Stat>
          <Stat label={s.falseAlarms} hint={loading ? r.falseHint : r.needsLoad}>
            {formatNumber(
              loading &&
                result.alarms.filter((alarm) => ["mistaken", "early"].includes(timingOf(loading, alarm, window)))
                  .length,
            )}
          </Stat>
          <Stat label={r.highest} hint={r.when(formatNumber(highest.time_s, 2))}>
            {formatPercent(highest.probability, 1)}
          </Stat>
        </SimpleGrid>
      </Panel>
      <Panel>
        <Chart name={r.overTime} option={course} sheet={sheet} height={380} actions={scoreButton} />
        <ErrorState error={error ?? score.error} />
        {!pending && manifest && (
          <Text size="sm" c="dimmed" className="wraps">
            {!specimen
              ? r.noSpecimen
              : !loading
                ? !error && r.noOffset
                : proposed !== undefined && r.proposed(formatNumber(proposed, 2))}{" "}
            <Anchor
              component={Link}
              to={specimen ? `/specimens/${specimen.id}` : "/specimens"}
              inherit
              underline="always"
            >
              {specimen ? r.openSpecimen(specimen.name) : r.toSpecimens}
            </Anchor>
          </Text>
        )}
      </Panel>
      <Panel>
        <Alarms result={result} loading={loading} window={window} />
      </Panel>
      <SimpleGrid cols={{ base: 1, lg: byStress ? 2 : 1 }}>
        {byStress && (
          <Panel>
            <Chart name={r.overStress} option={byStress} height={240} />
          </Panel>
        )}
        <Panel title={r.trust}>
          <Loaded query={model}>
            {({ id, name, manifest }) => (
              <>
                <VerdictLine scores={manifest.validation as Validation} />
                <Anchor component={Link} to={`/models/${id}`} size="sm" className="wraps">
                  {name}
                </Anchor>
              </>
            )}
          </Loaded>
        </Panel>
      </SimpleGrid>
    </SimulatedData>
  );
}
