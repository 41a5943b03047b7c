import { Alert, Grid, Group, Text } from "@mantine/core";
import { IconAlertTriangle, IconEarOff } from "@tabler/icons-react";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { formatNumber, formatPercent } from "@/format";
import { defineWords } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { Panel, Stat } from "@/parts/layout";
import { Empty, ErrorState } from "@/parts/states";
import type { ResultProps } from "@/shell/views";
import { EventChart, STAGE_LETTERS } from "./EventChart";
import { doubtfulFirst, useRelabellings, useSelection, type Located } from "./labels";
import { Retraining } from "./Retraining";
import { Review, useRelabelledColumn } from "./Review";
import { Stages } from "./Stages";
import { useTerms, type Labels } from "./terms";

const useWords = defineWords({
  none: ["No events were found", "未检出事件"],
  quiet: [
    "Nothing rose far enough above the noise. Check the channel, or lower the least rise under More settings.",
    "没有明显高出噪声的信号。请检查通道，或在“更多设置”中降低高出噪声的最小幅度。",
  ],
  count: (events: number) => [`${events} of the events`, `${events} 个事件`],
  apart: ["Counted apart", "另计的事件"],
  doubts: (uncertain: number, unfamiliar: number) => [
    `${uncertain} uncertain, ${unfamiliar} unfamiliar`,
    `不确定 ${uncertain} 个，陌生信号 ${unfamiliar} 个`,
  ],
  takeover: (label: string) => [`When ${label} takes over`, `${label}转为主导的时刻`],
  never: ["Not found", "未发现"],
  hindsight: ["Found with hindsight. It is no alarm.", "事后分析所得，不是报警。"],
  unsuited: [
    "Half or more of the events could not be judged, so the model may not suit this test.",
    "半数或更多的事件无法判别，该模型可能不适用于本次试验。",
  ],
  unaligned: (offset: string) => [
    `The load log could not be aligned with the recording, so it gives no stages. The best guess is an offset of ${offset} s. Set the clock offset under Stages and shares.`,
    `载荷记录与声信号未能对时，故未据其划分阶段。推测的时钟偏移为 ${offset} s，请在“阶段与占比”中设定。`,
  ],
  offset: ["Clock offset", "时钟偏移"],
  proposed: (confidence: string) => [
    `From the fracture; confidence ${confidence}`,
    `由破断信号推定，置信度 ${confidence}`,
  ],
  raAf: ["Agreement with RA-AF", "与 RA-AF 法的一致率"],
  noTruth: ["Its line is a setting, and no ground truth.", "其分界线为人为设定，不是真值。"],
  click: ["Click an event to see and hear it. Drag the bar to zoom.", "点击事件可查看并试听。拖动下方滑条可缩放。"],
  ordered: ["Events, least sure first", "事件（最不确定的在前）"],
  peak: ["Peak", "峰值"],
});

type Result = Schemas["CrackPrediction"];
type Request = Schemas["CrackPredictionRequest"];
type Sound = Schemas["CrackEvent"] & Located;

function Findings({ result }: { result: Result }) {
  const [w, terms] = [useWords(), useTerms()];
  const { totals, load_curve: curve, ra_af, takeover_s } = result;
  const apart = totals.uncertain + totals.unfamiliar;
  const warnings = [
    apart >= totals.events / 2 && w.unsuited,
    curve && !curve.aligned && w.unaligned(formatNumber(curve.clock_offset_s, 3)),
  ].filter(Boolean);
  return (
    <Panel>
      <Group gap="xl" align="flex-start">
        {(["positive", "other"] as const).map((side) => (
          <Stat key={side} label={terms.shareOf(terms.label(result[`${side}_label`]))} hint={w.count(totals[side])}>
            {formatPercent(totals[`${side}_share`])}
          </Stat>
        ))}
        <Stat label={w.apart} hint={w.doubts(totals.uncertain, totals.unfamiliar)}>
          {apart}
        </Stat>
        <Stat label={w.takeover(terms.label(result.other_label))} hint={takeover_s !== null && w.hindsight}>
          {takeover_s === null ? w.never : `${formatNumber(takeover_s, 2)} s`}
        </Stat>
        {curve?.aligned && (
          <Stat label={w.offset} hint={curve.confidence !== null && w.proposed(formatNumber(curve.confidence, 2))}>
            {formatNumber(curve.clock_offset_s, 3)} s
          </Stat>
        )}
        {ra_af?.agreement != null && (
          <Stat label={w.raAf} hint={w.noTruth}>
            {formatPercent(ra_af.agreement)}
          </Stat>
        )}
      </Group>
      {warnings.map((warning, at) => (
        <Alert key={at} color="orange" p="xs" icon={<IconAlertTriangle />}>
          {warning}
        </Alert>
      ))}
    </Panel>
  );
}

function Events({ result, request }: { result: Result; request: Request }) {
  const [w, terms] = [useWords(), useTerms()];
  const { recording } = request;
  const labels = useMemo((): Labels => [result.positive_label, result.other_label], [result]);
  const sounds = useMemo(
    (): Sound[] => result.events.map((each) => ({ ...each, source: recording })),
    [result, recording],
  );
  const doubtful = useMemo(() => doubtfulFirst(sounds, result.least_sure), [sounds, result]);
  const rows = useMemo(() => doubtful.map((index) => sounds[index]!), [doubtful, sounds]);
  const selection = useSelection(sounds.length, doubtful[0]!);
  const { given, error } = useRelabellings(sounds, result.settings.clip_ms as number);
  const relabelled = useRelabelledColumn(given);
  const columns = useMemo(
    (): Column<Sound>[] => [
      ...terms.columns(labels),
      relabelled,
      { header: terms.stage, width: 110, value: (each) => each.stage && terms.stageName(each.stage) },
      { header: terms.channel, width: 70, value: (each) => each.channel },
      { header: w.peak, unit: "dB", width: 70, decimals: 1, value: (each) => each.peak_db },
      ...(result.ra_af
        ? [
            { header: "RA", unit: "ms/V", width: 80, value: (each: Sound) => each.ra_ms_per_v },
            { header: "AF", unit: "kHz", width: 80, value: (each: Sound) => each.af_khz },
          ]
        : []),
    ],
    [labels, relabelled, result, w, terms],
  );
  const current = sounds[selection.index]!;
  return (
    <>
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7 }} display="grid">
          <Panel>
            <EventChart result={result} selection={selection} />
            <Text size="xs" c="dimmed">
              {result.stages.map((each, at) => `${STAGE_LETTERS[at]} ${terms.stageName(each.stage)}`).join(" · ")}
              {result.stages.length > 0 && <br />}
              {w.click}
            </Text>
          </Panel>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }} display="grid">
          <Review
            {...{ sounds, doubtful, selection, given, labels, result }}
            about={current.stage && terms.stageName(current.stage)}
          />
        </Grid.Col>
      </Grid>
      <ErrorState error={error} />
      <Retraining count={given.size} modelId={result.model.id} recording={recording} />
      <Panel>
        <DataTable
          name={w.ordered}
          rows={rows}
          columns={columns}
          height={260}
          isSelected={(each) => each === current}
          onRowClick={(each) => selection.select(sounds.indexOf(each))}
        />
      </Panel>
    </>
  );
}

export default function TestResult({ job, result }: ResultProps<Result>) {
  const w = useWords();
  const request = job.params as Request;
  if (!result.events.length) {
    return (
      <Panel>
        <Empty icon={IconEarOff} title={w.none} hint={w.quiet} />
      </Panel>
    );
  }
  return (
    <>
      <Findings result={result} />
      <Events result={result} request={request} />
      <Stages result={result} request={request} />
    </>
  );
}
