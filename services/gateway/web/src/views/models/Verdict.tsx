import { Alert, SimpleGrid, Text } from "@mantine/core";
import { IconAlertTriangle, IconCircleCheck } from "@tabler/icons-react";
import type { CustomSeriesRenderItem } from "echarts";
import { useMemo } from "react";
import { formatNumber, formatPercent, NOTHING, percent, withUnit } from "@/format";
import { wordFor } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { Panel, Stat } from "@/parts/layout";
import { type Assessment } from "./data";
import { useScoreWords } from "./words";

type Props = { scores: Assessment };
const points = (share: number | null) =>
  share === null ? NOTHING : `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;

/** Whether to trust a model, in the page's language. */
export function VerdictLine({ scores, seen = [] }: Props & { seen?: string[] }) {
  const s = useScoreWords();
  const { outcome, best_baseline: best, margin, margin_low, margin_high } = scores.verdict;
  const rival = scores.contenders.find((each) => each.name === best);
  const good = outcome === "better";
  return (
    <Alert
      role="note"
      aria-label={s.verdict}
      color={good ? "teal" : "orange"}
      icon={good ? <IconCircleCheck /> : <IconAlertTriangle />}
    >
      <Text fz="lg" fw={650} lh={1.2} mb={4}>
        {s.outcomes[outcome]}
      </Text>
      <Text size="sm" className="wraps">
        {outcome === "too_few_specimens" && (rival ? s.tooFew : s.oneClass)}
        {rival &&
          s.against(
            formatPercent(scores.pre_peak_balanced_accuracy, 1),
            wordFor(s.contenders, rival.name),
            formatPercent(rival.pre_peak_balanced_accuracy, 1),
          )}
        {(good || outcome === "no_better") && s.margin(points(margin), points(margin_low), points(margin_high))}
        {seen.length > 0 && s.seen(seen.join(", "))}
      </Text>
    </Alert>
  );
}

export function Verdict({ scores, seen }: Props & { seen?: string[] }) {
  const s = useScoreWords();
  const { specimens, specimens_warned, median_lead_time_s: lead, false_alarms, false_alarm_share } = scores.operation;
  return (
    <Panel>
      <VerdictLine scores={scores} seen={seen} />
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Stat label={s.prePeak} hint={s.guessing}>
          {formatPercent(scores.pre_peak_balanced_accuracy, 1)}
        </Stat>
        <Stat label={s.warned}>
          {specimens_warned} / {specimens}
        </Stat>
        <Stat label={s.medianLead}>{lead === null ? NOTHING : `${formatNumber(lead, 2)} s`}</Stat>
        <Stat label={s.falseAlarms} hint={`${s.underAlarm} ${formatPercent(false_alarm_share, 1)}`}>
          {formatNumber(false_alarms)}
        </Stat>
      </SimpleGrid>
    </Panel>
  );
}

type Interval = [score: number | null, low: number | null, high: number | null];

const whisker =
  (shift: number, colour: string): CustomSeriesRenderItem =>
  (_, { coord, value }) => {
    const [[x1, y], [x2]] = [1, 2].map((side) => coord([value(side), value(0)])) as [number[], number[]];
    return { type: "line", shape: { x1, x2, y1: y! + shift, y2: y! + shift }, style: { stroke: colour, lineWidth: 2 } };
  };

/** Balanced accuracies with their intervals: a row for each of `rows`, and two series. */
export function IntervalChart({ rows, series }: { rows: string[]; series: [string, Interval[]][] }) {
  const s = useScoreWords();
  const option = useMemo((): EChartsOption => {
    const lowest = Math.min(0.45, ...series.flatMap(([, each]) => each.map(([, low]) => low ?? 1)));
    return {
      legend: { data: series.map(([name]) => name), formatter: (name: string) => name.slice(0, 40) },
      grid: { left: 16, right: 24, top: 36, bottom: 44 },
      tooltip: { show: false },
      xAxis: { ...axis(s.balanced, "%"), min: 10 * Math.floor(10 * lowest), max: 100 },
      yAxis: { type: "category", data: rows, inverse: true, splitLine: { show: true } },
      series: series.flatMap(([name, intervals], at) => {
        const [color, shift] = at ? [COLOURS.red, 9] : [COLOURS.blue, -9];
        const known = intervals.flatMap((each, row) =>
          each[0] === null ? [] : [[row, ...each.map(percent)] as number[]],
        );
        return [
          {
            name,
            color,
            type: "scatter",
            symbol: at ? "diamond" : "circle",
            symbolSize: 10,
            symbolOffset: [0, shift],
            itemStyle: { opacity: 1 },
            data: known.map(([row, score]) => [score!, row!]),
          },
          {
            name,
            color,
            type: "custom",
            renderItem: whisker(shift, color),
            encode: { x: [1, 2], y: 0 },
            data: known.map(([row, , low, high]) => [row!, low!, high!]),
          },
        ];
      }),
    };
  }, [rows, series, s]);
  const sheet = () => [
    [s.series, s.predictor, ...[s.balanced, s.low, s.high].map((each) => withUnit(each, "%"))],
    ...series.flatMap(([name, intervals]) => intervals.map((each, row) => [name, rows[row], ...each.map(percent)])),
  ];
  return <Chart name={s.intervals} option={option} sheet={sheet} height={270} />;
}

export const beforePeak = ({ contenders }: Assessment) =>
  contenders.map((each): Interval => [each.pre_peak_balanced_accuracy, each.pre_peak_low, each.pre_peak_high]);

export function Baselines({ scores }: Props) {
  const s = useScoreWords();
  return (
    <Panel title={s.baselines}>
      <IntervalChart
        rows={scores.contenders.map((each) => wordFor(s.contenders, each.name))}
        series={[
          [s.beforePeak, beforePeak(scores)],
          [s.allWindows, scores.contenders.map((each) => [each.balanced_accuracy, each.low, each.high])],
        ]}
      />
    </Panel>
  );
}
