import { Group, Text } from "@mantine/core";
import type { EChartsOption, TooltipComponentOption } from "echarts";
import type { EChartsType } from "echarts/core";
import { useContext, useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";
import { formatNumber, withUnit } from "@/format";
import { ExportMenu } from "@/parts/ExportMenu";
import { saveBlob, type Cell, type Sheet } from "@/parts/save";
import { Simulated, SimulatedData } from "@/parts/Simulated";
import { ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

export type { EChartsOption, EChartsType };

/** Okabe and Ito's, which colour-blind readers can tell apart. Vary the symbol or the dash as well. */
export const COLOURS = {
  blue: "#0072B2",
  red: "#D55E00",
  green: "#009E73",
  amber: "#E69F00",
  pink: "#CC79A7",
  sky: "#56B4E9",
  ink: "#212529",
  grey: "#868e96",
};

/** A numeric axis with its unit, or null for a pure number. Spread it to add more: `{ ...axis("Time", "s"), min: 0 }`. */
export const axis = (label: string, unit: string | null) =>
  ({
    type: "value",
    name: withUnit(label, unit),
    nameLocation: "middle",
    nameGap: 28,
    axisLine: { onZero: false },
  }) as const;

const listed = <T,>(value: T | T[] | undefined) => (value === undefined ? [] : Array.isArray(value) ? value : [value]);

/** ECharts would read a formatter's text as HTML. */
function asText(tooltip: TooltipComponentOption | undefined): TooltipComponentOption | undefined {
  const write = tooltip?.formatter;
  if (typeof write !== "function") return tooltip;
  return {
    ...tooltip,
    formatter: (params: Parameters<typeof write>[0]) =>
      Object.assign(document.createElement("div"), {
        className: "wraps",
        textContent: String(write(params, "", () => {})),
      }),
  };
}

function complete(option: EChartsOption, name: string): EChartsOption {
  const valueFormatter = (value: unknown) => (typeof value === "number" ? formatNumber(value) : String(value ?? ""));
  return {
    animation: false,
    color: Object.values(COLOURS),
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    aria: { enabled: true, label: { description: name } },
    grid: { left: 56, right: 24, top: option.legend ? 36 : 16, bottom: 44 },
    ...option,
    legend: option.legend && { top: 0, ...listed(option.legend)[0] },
    tooltip: { confine: true, valueFormatter, ...asText(listed(option.tooltip)[0]) },
    series: listed(option.series).map((series) =>
      series.tooltip
        ? ({ ...series, tooltip: asText(series.tooltip as TooltipComponentOption) } as typeof series)
        : series,
    ),
  };
}

/** One row a point, for series whose data are [x, y] pairs, or plain values along a category axis. */
function sheetOf(option: EChartsOption, seriesWord: string): Sheet {
  type Axis = { name?: string; data?: Cell[] };
  type Series = { name?: string; xAxisIndex?: number; yAxisIndex?: number; data?: unknown[] };
  const [xs, ys] = [listed(option.xAxis) as Axis[], listed(option.yAxis) as Axis[]];
  const names = [...new Set([...xs, ...ys].map((each, at) => each.name ?? (at < xs.length ? "x" : "y")))];
  const rows = (listed(option.series) as Series[]).flatMap((series) => {
    const [x, y] = [xs[series.xAxisIndex ?? 0], ys[series.yAxisIndex ?? 0]];
    return (series.data ?? []).map((item, at) => {
      const value = (item && typeof item === "object" && "value" in item ? item.value : item) as Cell | Cell[];
      const point = Array.isArray(value) ? value : y?.data ? [value, y.data[at]] : [x?.data?.[at], value];
      return [
        series.name,
        ...names.map((name) => (name === (x?.name ?? "x") ? point[0] : name === (y?.name ?? "y") ? point[1] : null)),
      ];
    });
  });
  return [[seriesWord, ...names], ...rows];
}

async function saveImage(chart: EChartsType, name: string, caption: string) {
  const drawn = chart.renderToCanvas({ pixelRatio: 2, backgroundColor: "#fff" });
  const canvas = new OffscreenCanvas(drawn.width, drawn.height + 56);
  const pen = canvas.getContext("2d")!;
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(drawn, 0, 56);
  Object.assign(pen, { fillStyle: COLOURS.ink, font: `600 26px ${getComputedStyle(document.body).fontFamily}` });
  pen.fillText(caption, 20, 38, canvas.width - 40);
  saveBlob(await canvas.convertToBlob(), `${name}.png`);
}

type Props = {
  /** The caption, the accessible name and the exports' file name. */
  name: string;
  /** Memoise it: a new object redraws the chart and resets its zoom, unless `merge` is set. */
  option: EChartsOption;
  merge?: boolean;
  height?: number;
  /** The exported data, where the series' own points would not do. */
  sheet?: () => Sheet;
  actions?: ReactNode;
  /** Called once, to attach handlers: `chart.on("click", ...)`. */
  onReady?: (chart: EChartsType) => void;
};

export function Chart({ name, option, merge = false, height = 300, sheet, actions, onReady }: Props) {
  const w = useCommonWords();
  const simulated = useContext(SimulatedData);
  const box = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<EChartsType>();
  const [error, setError] = useState<unknown>();
  const ready = useEffectEvent((made: EChartsType) => onReady?.(made));

  useEffect(() => {
    let made: EChartsType | undefined;
    let gone = false;
    const resizing = new ResizeObserver(() => made?.resize());
    import("@/parts/echarts").then(({ init }) => {
      if (gone || !box.current) return;
      made = init(box.current);
      resizing.observe(box.current);
      setChart(made);
      ready(made);
    }, setError);
    return () => {
      gone = true;
      resizing.disconnect();
      made?.dispose();
    };
  }, []);
  useEffect(() => chart?.setOption(complete(option, name), { notMerge: !merge }), [chart, option, name, merge]);

  const image = () => chart && saveImage(chart, name, simulated ? `${w.simulated} · ${name}` : name);
  return (
    <figure style={{ margin: 0, minWidth: 0 }}>
      <Group component="figcaption" gap="xs" mb={4}>
        <Text size="sm" fw={600} className="wraps">
          {name}
        </Text>
        <Simulated when={simulated} />
        <Group gap="xs" ml="auto">
          {actions}
          <ExportMenu
            name={name}
            sheet={sheet ?? (() => sheetOf(option, w.series))}
            others={{ [w.formats.png]: image }}
          />
        </Group>
      </Group>
      <ErrorState error={error} />
      <div ref={box} role="img" aria-label={name} style={{ height, overflow: "hidden" }} />
    </figure>
  );
}
