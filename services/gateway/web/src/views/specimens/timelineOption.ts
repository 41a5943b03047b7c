import type { CustomSeriesRenderItem } from "echarts";
import type { Schemas } from "@/api/client";
import { formatNumber, withUnit } from "@/format";
import { wordFor } from "@/language";
import { axis, COLOURS, type EChartsOption } from "@/parts/Chart";
import type { Sheet } from "@/parts/save";
import { placeOf, valueAt, type Header, type Load } from "./data";
import type { Words } from "./words";

export type Range = [start: number, end: number];
type Scene = {
  range: Range;
  waveform?: Schemas["WaveformView"];
  channel: Header["channels"][number];
  load?: Load;
  offset: number;
  end: number | null | undefined;
};

/** In pixels. The waveform lies above `divide`, and the hits and the load below it. */
export const FRAME = { left: 72, right: 64, top: 34, divide: 226, bottom: 384, height: 430 };

/** Enough decimals to tell a hundred places in the range apart. */
export const decimalsFor = ([start, end]: Range) => Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(end - start))));

type Bucket = [time: number, low: number | null, high: number | null];

const bucketsOf = ({ waveform }: Scene) =>
  waveform?.time_s.map((time, at): Bucket => [time, waveform.low[at] ?? null, waveform.high[at] ?? null]) ?? [];

/** The load in view, on the recording's clock, cut at the edges. */
function loadOf({ load, offset, range }: Scene) {
  if (!load) return [];
  const [first, last] = range.map((time) => placeOf(load.time_s, time - offset));
  const [left, right] = range.map((time) => [time, valueAt(load.time_s, load.load, time - offset)]);
  const inside = load.time_s.slice(first, last).map((time, at) => [time + offset, load.load[first! + at]!]);
  return [left!, ...inside, right!].filter(([, value]) => value !== null) as number[][];
}

/** One filled outline for each stretch without a gap, which draws far faster than a stroke for each bucket. */
const band =
  (buckets: Bucket[]): CustomSeriesRenderItem =>
  ({ dataIndex }, { coord }) => {
    if (dataIndex) return;
    const stretches: Bucket[][] = [[]];
    for (const bucket of buckets) bucket[1] === null ? stretches.push([]) : stretches.at(-1)!.push(bucket);
    // Each bucket reaches to the one before, so that a steep wave stays one line.
    const edge = (stretch: Bucket[], side: 1 | 2) =>
      stretch.flatMap((bucket, at) => {
        const before = (stretch[at - 1] ?? bucket)[side === 1 ? 2 : 1]!;
        const [x, y] = coord([bucket[0], (side === 1 ? Math.min : Math.max)(bucket[side]!, before)]) as Range;
        return [-0.6, 0.6].map((half) => [x + half, y + (side === 1 ? 0.6 : -0.6)]);
      });
    const children = stretches
      .filter((stretch) => stretch.length)
      .map((stretch) => ({
        type: "polygon" as const,
        shape: { points: [...edge(stretch, 2), ...edge(stretch, 1).reverse()] },
        style: { fill: COLOURS.blue },
      }));
    return { type: "group", children };
  };

const units = ({ channel, load }: Scene, w: Words) => ({
  waveform: wordFor(w.timeline.units, channel.unit),
  hits: channel.calibrated ? "dB" : w.timeline.uncalibrated,
  load: load?.unit ?? w.timeline.noUnit,
});

export function timelineOption(scene: Scene, w: Words): EChartsOption {
  const { range, waveform, load, end } = scene;
  const [t, unit, buckets] = [w.timeline, units(scene, w), bucketsOf(scene)];
  const reach = Math.max(0, ...buckets.map(([, low, high]) => Math.max(-(low ?? 0), high ?? 0)));
  const time = { ...axis(t.time, "s"), min: range[0], max: range[1] };
  const labels = {
    showMinLabel: false,
    showMaxLabel: false,
    hideOverlap: true,
    formatter: (value: number) => String(Number(value.toFixed(decimalsFor(range)))),
  };
  const sides = { left: FRAME.left, right: FRAME.right, outerBoundsMode: "none" } as const;
  const below = { xAxisIndex: 1, silent: true };
  const hits = waveform?.hits?.time_s.map((at, index) => [at, waveform.hits!.amplitude_db[index]!]) ?? [];
  const loads = load ? [Math.min(...load.load), Math.max(...load.load)] : [0, 1];
  return {
    legend: {
      selectedMode: false,
      data: [{ name: t.waveform, icon: "rect" }, t.hits, { name: t.load, itemStyle: { opacity: 0 } }],
    },
    tooltip: { show: false },
    grid: [
      { ...sides, top: FRAME.top, height: FRAME.divide - FRAME.top - 12 },
      { ...sides, top: FRAME.divide + 12, height: FRAME.bottom - FRAME.divide - 12 },
    ],
    xAxis: [
      { ...time, name: "", axisLabel: { show: false } },
      { ...time, gridIndex: 1, axisLabel: labels },
    ],
    yAxis: [
      {
        ...axis(t.waveform, unit.waveform),
        nameGap: 56,
        splitNumber: 4,
        axisLabel: { formatter: (value: number) => formatNumber(value) },
      },
      {
        ...axis(t.amplitude, unit.hits),
        nameGap: 56,
        gridIndex: 1,
        scale: true,
        splitNumber: 3,
        minInterval: 1,
        boundaryGap: ["5%", "5%"],
      },
      {
        ...axis(t.load, unit.load),
        nameGap: 44,
        gridIndex: 1,
        position: "right",
        // A zero that is a little off would cost a whole step of the axis.
        min: loads[0]! > -0.05 * loads[1]! ? 0 : undefined,
        splitNumber: 3,
        splitLine: { show: false },
      },
    ],
    series: [
      waveform?.exact
        ? {
            name: t.waveform,
            type: "line",
            color: COLOURS.blue,
            silent: true,
            lineStyle: { width: 1 },
            symbol: "circle",
            symbolSize: 5,
            showSymbol: buckets.length <= 150,
            data: buckets.map(([at, value]) => [at, value]),
          }
        : {
            name: t.waveform,
            type: "custom",
            color: COLOURS.blue,
            silent: true,
            clip: true,
            renderItem: band(buckets),
            data: [
              [range[0], -reach],
              [range[1], reach],
            ],
          },
      {
        ...below,
        name: t.hits,
        type: "scatter",
        yAxisIndex: 1,
        color: COLOURS.red,
        symbolSize: 5,
        large: true,
        largeThreshold: 100,
        data: hits,
      },
      {
        ...below,
        name: t.load,
        type: "line",
        yAxisIndex: 2,
        color: COLOURS.ink,
        showSymbol: false,
        sampling: "minmax",
        data: loadOf(scene),
        markLine: {
          symbol: "none",
          precision: 9,
          lineStyle: { color: COLOURS.grey },
          label: { formatter: w.end, position: "end" },
          data: end == null ? [] : [{ xAxis: end }],
        },
      },
      // The load's axis keeps the whole test's extent at any zoom.
      { ...below, type: "scatter", yAxisIndex: 2, symbol: "none", data: loads.map((value) => [range[0], value]) },
    ],
  };
}

export function timelineSheet(scene: Scene, w: Words, series: string): Sheet {
  const [t, unit, hits] = [w.timeline, units(scene, w), scene.waveform?.hits];
  return [
    [
      series,
      withUnit(t.time, "s"),
      withUnit(t.low, unit.waveform),
      withUnit(t.high, unit.waveform),
      withUnit(t.amplitude, unit.hits),
      withUnit(t.load, unit.load),
    ],
    ...bucketsOf(scene)
      .filter(([, low]) => low !== null)
      .map((bucket) => [t.waveform, ...bucket, null, null]),
    ...(hits?.time_s.map((time, at) => [t.hits, time, null, null, hits.amplitude_db[at], null]) ?? []),
    ...loadOf(scene).map(([time, value]) => [t.load, time, null, null, null, value]),
  ];
}
