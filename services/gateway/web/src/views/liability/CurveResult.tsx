import { SimpleGrid } from "@mantine/core";
import type { SeriesOption } from "echarts";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { formatNumber, NOTHING, withUnit } from "@/format";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { Panel, Stat } from "@/parts/layout";
import type { ResultProps } from "@/shell/views";
import { useCurveWords } from "./curveWords";
import { INDICES, labelOf, type Index } from "./indices";
import { useWords } from "./words";

type Result = Schemas["CurveIndices"];

/** The number, or else what the curve does show of it. */
export function readingOf(found: Pick<Result, Index | "bounds">, index: Index) {
  const { above, below } = found.bounds[index] ?? {};
  return (
    found[index] ??
    ([above && `>${formatNumber(above)}`, below && `<${formatNumber(below)}`].filter(Boolean).join(", ") || null)
  );
}

const span = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

function chartsOf(
  { plot, ke, wet, dt_ms }: Result,
  w: ReturnType<typeof useCurveWords>,
): Record<string, EChartsOption> {
  const { load, time, envelope, units } = plot;
  const { peak, end, unloading, unloaded, last = load.length - 1 } = plot.marks;
  const travel = plot.displacement ?? time;
  const timeAxis = axis(w.time, units.time ?? w.asLogged);
  const travelAxis = plot.displacement
    ? units.displacement === "strain"
      ? axis(w.strain, null)
      : axis(w.displacement, units.displacement ?? w.asLogged)
    : timeAxis;
  const yAxis = { ...axis(units.load === "MPa" ? w.stress : w.load, units.load ?? w.asLogged), min: 0 };
  const points = (x: number[], places: number[]) => places.map((at) => [x[at]!, load[at]!]);

  const line = (x: number[], places: number[]): SeriesOption => ({
    type: "line",
    name: w.curve,
    data: points(x, places),
    showSymbol: false,
    color: COLOURS.ink,
    lineStyle: { width: 1.3 },
    z: 5,
  });
  // Each area has a hatching of its own as well as a colour.
  const area = (name: string, places: number[], color: string, turn: number, closed = false): SeriesOption => {
    const top = points(travel, places);
    const outline = closed ? top : [[top[0]![0]!, 0], ...top, [top.at(-1)![0]!, 0]];
    const decal = { color: "rgba(0, 0, 0, 0.25)", dashArrayX: [1, 0], dashArrayY: [1, 6], rotation: turn };
    return {
      type: "custom",
      name,
      color,
      itemStyle: { decal, opacity: 0.45 },
      silent: true,
      clip: true,
      data: [top[0]!],
      tooltip: { show: false },
      renderItem: (_, api) => ({
        type: "polygon",
        shape: { points: outline.map((point) => api.coord(point)) },
        style: { fill: color, opacity: 0.45, decal },
      }),
    };
  };
  const chart = (xAxis: object, series: SeriesOption[]): EChartsOption => ({
    xAxis,
    yAxis,
    series,
    tooltip: { trigger: "axis" },
    legend: { data: series.slice(1).map((each) => String(each.name)), selectedMode: false },
  });

  const charts: Record<string, EChartsOption> = {};
  const top: SeriesOption[] =
    peak === undefined
      ? []
      : [{ type: "scatter", name: w.peak, data: points(travel, [peak]), color: COLOURS.ink, z: 6 }];
  const works =
    ke === null
      ? []
      : [
          area(
            w.before,
            envelope.filter((at) => at <= peak!),
            COLOURS.sky,
            0.8,
          ),
          area(w.after, span(peak!, end!), COLOURS.red, -0.8),
        ];
  charts[w.whole] = chart(travelAxis, [line(travel, span(0, last)), ...top, ...works]);
  if (wet !== null) {
    const back = span(unloading!, unloaded!);
    const lost = area(w.lost, [...envelope.filter((at) => at < unloading!), ...back], COLOURS.pink, 0.8, true);
    charts[w.loop] = chart(travelAxis, [
      line(travel, span(0, unloaded!)),
      lost,
      area(w.recovered, back, COLOURS.green, -0.8),
    ]);
  }
  if (peak !== undefined) {
    const [from, to] = [time[peak]!, time[end ?? last]!];
    const near = span(0, time.length - 1).filter((at) => Math.abs(time[at]! - (from + to) / 2) <= to - from);
    const markArea =
      dt_ms === null
        ? undefined
        : {
            silent: true,
            itemStyle: { color: "#0072B222" },
            data: [[{ xAxis: from, name: `DT ${formatNumber(dt_ms)} ms` }, { xAxis: to }]],
          };
    charts[w.fall] = chart({ ...timeAxis, scale: true, axisLabel: { hideOverlap: true } }, [
      { ...line(time, near), markArea } as SeriesOption,
    ]);
  }
  return charts;
}

export default function CurveResult({ result }: ResultProps<Result>) {
  const [w, own] = [useWords(), useCurveWords()];
  const charts = useMemo(() => chartsOf(result, own), [result, own]);
  const { time, load, displacement, units } = result.plot;
  const sheet = () => [
    [
      withUnit(own.time, units.time),
      withUnit(units.load === "MPa" ? own.stress : own.load, units.load),
      withUnit(own.displacement, units.displacement),
    ],
    ...time.map((moment, at) => [moment, load[at], displacement?.[at]]),
  ];
  return (
    <>
      <Panel>
        <SimpleGrid cols={{ base: 2, sm: 5 }}>
          {INDICES.map((index) => {
            const reading = readingOf(result, index);
            return (
              <Stat
                key={index}
                label={labelOf(index)}
                hint={result[index] === null ? own.notGiven(result.reasons[index] ?? "") : w.indices[index]}
              >
                {typeof reading === "number" ? formatNumber(reading) : (reading ?? NOTHING)}
              </Stat>
            );
          })}
          <Stat label={`${own.rate} (MPa/s)`}>{formatNumber(result.loading_rate_mpa_per_s)}</Stat>
        </SimpleGrid>
      </Panel>
      <Panel>
        <SimpleGrid cols={{ base: 1, sm: 2, lg: Math.max(2, Object.keys(charts).length) }} spacing="xl">
          {Object.entries(charts).map(([name, option]) => (
            <Chart key={name} name={name} option={option} sheet={sheet} height={320} />
          ))}
        </SimpleGrid>
      </Panel>
    </>
  );
}
