import type { CustomSeriesRenderItem } from "echarts";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { formatNumber, withUnit } from "@/format";
import { defineWords } from "@/language";
import { axis, Chart, type EChartsOption } from "@/parts/Chart";
import { useTerms } from "./terms";

const useWords = defineWords({
  frequency: ["Frequency", "频率"],
  level: ["Level below the peak", "相对峰值的声级"],
});

/** Matplotlib's magma, whose lightness rises steadily. */
const SCALE = ["#000004", "#3b0f70", "#8c2981", "#de4968", "#fe9f6d", "#fcfdbf"];
const FLOOR_DB = -60;

type Props = { name: string; spectrogram: Schemas["Spectrogram"]; height?: number };

export function Spectrogram({ name, spectrogram, height = 230 }: Props) {
  const [w, terms] = [useWords(), useTerms()];
  const [option, cells] = useMemo(() => {
    const { clip_ms, top_hz, decibels } = spectrogram;
    const [frameMs, bandKhz] = [clip_ms / decibels[0]!.length, top_hz / 1e3 / decibels.length];
    const cells = decibels.flatMap((row, band) =>
      row.map((level, frame) => [(frame + 0.5) * frameMs, (band + 0.5) * bandKhz, level]),
    );
    // Cells overlap by a pixel, or the background would show between them.
    const renderItem: CustomSeriesRenderItem = (_, cell) => {
      const [x, y] = cell.coord([cell.value(0), cell.value(1)]) as [number, number];
      const [wide, high] = cell.size!([frameMs, bandKhz]) as [number, number];
      return {
        type: "rect",
        silent: true,
        shape: { x: x - wide / 2, y: y - high / 2 - 1, width: wide + 1, height: high + 1 },
        style: { fill: cell.visual("color") as string },
      };
    };
    const axisLabel = { formatter: (value: number) => formatNumber(value) };
    const option: EChartsOption = {
      grid: { left: 52, right: 64, top: 8, bottom: 44 },
      xAxis: { ...axis(terms.time, "ms"), min: 0, max: clip_ms, axisLabel },
      yAxis: { ...axis(w.frequency, "kHz"), min: 0, max: top_hz / 1e3, axisLabel },
      visualMap: {
        dimension: 2,
        min: FLOOR_DB,
        max: 0,
        text: ["0 dB", `${FLOOR_DB} dB`],
        inRange: { color: SCALE },
        hoverLink: false,
        right: 0,
        top: 0,
        itemWidth: 10,
        itemHeight: height - 110,
      },
      series: { type: "custom", renderItem, data: cells, progressive: 0 },
    };
    return [option, cells];
  }, [spectrogram, height, w, terms]);
  const headers = [withUnit(terms.time, "ms"), withUnit(w.frequency, "kHz"), withUnit(w.level, "dB")];
  return <Chart name={name} option={option} height={height} sheet={() => [headers, ...cells]} />;
}
