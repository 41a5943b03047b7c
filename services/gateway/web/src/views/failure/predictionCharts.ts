import type { ScatterSeriesOption } from "echarts";
import type { Schemas } from "@/api/client";
import { axis, COLOURS, type EChartsOption } from "@/parts/Chart";
import { BARE, COURSE_GRID, paired, stressBeside } from "@/views/models/course";
import type { ScoreWords } from "@/views/models/words";
import { stressAt, type Loading } from "./loading";
import type { Words } from "./words";

type Prediction = Schemas["FailurePrediction"];
/** More shaded spans than this would hide the curve. Every alarm keeps its marker. */
const MOST_SHADED = 300;
const pointOf = ({ time_s, probability }: Prediction["windows"][number]) => [time_s, 100 * probability];
const probabilityAxis = (s: ScoreWords) => ({ ...axis(s.probability, "%"), nameGap: 36, min: 0, max: 100 });

const thresholdLine = ({ threshold }: Prediction, s: ScoreWords): ScatterSeriesOption["markLine"] => ({
  silent: true,
  symbol: "none",
  lineStyle: { color: COLOURS.grey, type: "solid" },
  label: { formatter: s.threshold, position: "insideStartTop" },
  data: [{ yAxis: 100 * threshold }],
});

export function overTime(result: Prediction, loading: Loading | undefined, w: Words, s: ScoreWords): EChartsOption {
  const stress = loading && stressBeside(s, paired(loading.times, loading.stress), loading.critical, loading.peak);
  const flagged = result.windows.filter((each) => each.flags.length);
  const marks: ScatterSeriesOption[] = [
    {
      name: w.result.alarms,
      type: "scatter",
      color: COLOURS.red,
      symbol: "triangle",
      symbolSize: 13,
      z: 5,
      itemStyle: { opacity: 1 },
      data: result.alarms.map((alarm) => [alarm.time_s, 100 * result.threshold]),
      markArea: {
        silent: true,
        itemStyle: { color: COLOURS.red, opacity: 0.12 },
        data: result.alarms.slice(0, MOST_SHADED).map((alarm) => [{ xAxis: alarm.time_s }, { xAxis: alarm.end_s }]),
      },
    },
    {
      name: w.result.faults,
      type: "scatter",
      color: COLOURS.amber,
      symbol: "diamond",
      symbolSize: 7,
      large: true,
      data: flagged.map(pointOf),
    },
  ];
  return {
    legend: {},
    tooltip: { trigger: "axis" },
    grid: { ...COURSE_GRID, bottom: 78 },
    dataZoom: [{ type: "slider", filterMode: "none", height: 20, bottom: 8, showDataShadow: false, showDetail: false }],
    xAxis: {
      ...axis(s.time, "s"),
      min: "dataMin",
      max: "dataMax",
      axisLabel: { showMinLabel: false, showMaxLabel: false },
    },
    yAxis: [probabilityAxis(s), ...(stress ? [stress.axis] : [])],
    series: [
      {
        name: s.probability,
        type: "line",
        color: COLOURS.blue,
        ...BARE,
        lineStyle: { width: 1.25 },
        data: result.windows.map(pointOf),
        markLine: thresholdLine(result, s),
      },
      ...(stress ? [stress.series] : []),
      ...marks.filter((each) => (each.data as unknown[]).length),
    ],
  };
}

export function overStress(result: Prediction, loading: Loading, s: ScoreWords): EChartsOption {
  const data = result.windows
    .filter((each) => each.time_s < loading.peak)
    .map((each) => [stressAt(loading, each.time_s), 100 * each.probability])
    .filter(([stress]) => stress !== null);
  return {
    tooltip: { show: false },
    xAxis: { ...axis(s.stress, s.ofPeak), min: 0, max: 1 },
    yAxis: probabilityAxis(s),
    series: [
      { name: s.probability, type: "scatter", symbolSize: 4, large: true, data, markLine: thresholdLine(result, s) },
    ],
  };
}
