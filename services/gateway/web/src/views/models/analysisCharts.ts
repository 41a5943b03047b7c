import type { LineSeriesOption } from "echarts";
import type { Schemas } from "@/api/client";
import { formatNumber, percent } from "@/format";
import { axis, COLOURS, type EChartsOption } from "@/parts/Chart";
import { BARE } from "./course";
import type { ScoreWords } from "./words";

type Analysis = Schemas["FailureAnalysis"];
const TOOLTIP = { trigger: "axis" } as const;
const categories = (name: string, data: string[]) => ({ ...axis(name, null), type: "category" as const, data });

export const importanceOption = ({ coefficients }: Analysis, s: ScoreWords): EChartsOption => ({
  tooltip: TOOLTIP,
  xAxis: categories(
    "MFCC",
    coefficients.map((each) => String(each.mfcc)),
  ),
  yAxis: { ...axis(s.paper.importance, null), nameGap: 40 },
  series: [{ name: s.paper.importance, type: "bar", data: coefficients.map((each) => each.importance) }],
});

export function bandsOption({ stress_bands: bands, band_line: line }: Analysis, s: ScoreWords): EChartsOption {
  const faint = { type: "line", color: COLOURS.grey, ...BARE } as const;
  const fitted: LineSeriesOption[] = line
    ? [
        {
          ...faint,
          name: s.paper.line(formatNumber(line.correlation, 2)),
          color: COLOURS.red,
          data: bands.map((each) => 100 * (line.intercept + line.slope * each.stress_state)),
        },
      ]
    : [];
  return {
    legend: {},
    tooltip: TOOLTIP,
    xAxis: categories(
      `${s.stress} (${s.ofPeak})`,
      bands.map((each) => each.band),
    ),
    yAxis: { ...axis(s.probability, "%"), min: 0, max: 100 },
    series: [
      { name: s.paper.mean, type: "scatter", color: COLOURS.blue, data: bands.map((each) => 100 * each.mean) },
      ...(["p25", "p75"] as const).map((key) => ({
        ...faint,
        name: s.paper.quartiles,
        lineStyle: { type: "dashed" as const },
        data: bands.map((each) => 100 * each[key]),
      })),
      ...fitted,
    ],
  };
}

function trialOption<Row extends Schemas["Trial"]>(
  trials: Row[],
  s: ScoreWords,
  along: (trial: Row, at: number) => number,
) {
  const lines = [
    [s.accuracy, "accuracy", "circle"],
    [s.safeRecall, "safe_recall", "rect"],
    [s.hazardRecall, "hazard_recall", "triangle"],
  ] as const;
  return {
    legend: {},
    tooltip: TOOLTIP,
    yAxis: { ...axis(s.paper.score, "%"), scale: true },
    series: lines.map(([name, key, symbol]): LineSeriesOption => ({
      name,
      type: "line",
      symbol,
      symbolSize: 6,
      data: trials.map((each, at) => [along(each, at), percent(each[key])]),
    })),
  };
}

export function combinationsOption({ combinations }: Analysis, s: ScoreWords): EChartsOption {
  const steps = combinations.map(({ mfccs }, at) => {
    const before = combinations[at - 1]?.mfccs ?? [];
    const added = mfccs.find((each) => !before.includes(each));
    return added ? `+${added}` : `−${before.find((each) => !mfccs.includes(each))}`;
  });
  return {
    ...trialOption(combinations, s, (_, at) => at),
    xAxis: { ...categories(s.paper.combination, steps), axisLabel: { interval: 0, fontSize: 9 } },
  };
}

export const weightsOption = ({ hazard_weights: trials }: Analysis, s: ScoreWords): EChartsOption => ({
  ...trialOption(trials, s, (trial) => trial.hazard_weight),
  xAxis: { ...axis(s.paper.hazardWeight, null), type: "log", logBase: 2, min: "dataMin", max: "dataMax" },
});

const MAP_COLUMNS = 200;

/** Hits come at uneven times, so each even step of time takes the last answer before it. */
export function mapOption(
  { hazard_weights: trials }: Analysis,
  course: Schemas["Course"],
  s: ScoreWords,
): EChartsOption {
  const [start, end] = [course.time_s[0]!, course.time_s.at(-1)!];
  const times = Array.from({ length: MAP_COLUMNS }, (_, at) => start + ((end - start) * at) / (MAP_COLUMNS - 1));
  const answers = times.map((time) => course.time_s.findLastIndex((each) => each <= time));
  const data = course.probability_map.flatMap((row, y) => answers.map((at, x) => [x, y, 100 * row[at]!]));
  return {
    tooltip: { show: false },
    grid: { left: 60, right: 72, top: 16, bottom: 44 },
    xAxis: {
      ...categories(
        `${s.time} (s)`,
        times.map((time) => time.toFixed(1)),
      ),
      axisLabel: { interval: 39 },
    },
    yAxis: {
      ...categories(
        s.paper.hazardWeight,
        trials.map((trial) => trial.name),
      ),
      nameGap: 44,
    },
    // From light to dark, so that it reads without colour too.
    visualMap: {
      min: 0,
      max: 100,
      right: 0,
      top: "middle",
      text: ["100%", "0%"],
      inRange: { color: ["#f7fbff", "#6baed6", "#08306b"] },
    },
    series: [{ type: "heatmap", silent: true, progressive: 0, data }],
  };
}
