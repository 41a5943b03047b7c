import { NativeSelect } from "@mantine/core";
import type { LineSeriesOption } from "echarts";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { axis, COLOURS, type EChartsOption } from "@/parts/Chart";
import { useScoreWords, type ScoreWords } from "./words";

type Point = (number | null)[];
/** A line without symbols, in the legend too, where its dash then shows. */
export const BARE = { symbol: "none", itemStyle: { opacity: 0 } } as const;
export const paired = (xs: number[], ys: number[], scale = 1) => xs.map((x, at) => [x, scale * ys[at]!]);

/** The stress state on a second axis, with the critical load and the peak marked. */
export function stressBeside(s: ScoreWords, data: Point[], critical: number, peak: number) {
  const mark = (xAxis: number, formatter: string, align: "left" | "right") => ({ xAxis, label: { formatter, align } });
  const series: LineSeriesOption = {
    name: s.stress,
    type: "line",
    yAxisIndex: 1,
    color: COLOURS.ink,
    ...BARE,
    sampling: "minmax",
    lineStyle: { type: [6, 3], width: 1.5 },
    data,
    markLine: {
      silent: true,
      symbol: "none",
      precision: 6,
      lineStyle: { type: "dotted", color: COLOURS.ink },
      data: [mark(critical, s.critical, "right"), mark(peak, s.peak, "left")],
    },
  };
  return { series, axis: { ...axis(s.stress, s.ofPeak), nameGap: 36, min: 0, max: 1, splitLine: { show: false } } };
}

export const COURSE_GRID = { left: 60, right: 60, top: 52, bottom: 44 };

export function courseOption(
  course: Schemas["Replay"],
  s: ScoreWords,
  own?: { name: string; values: number[] },
): EChartsOption {
  const stress = stressBeside(s, paired(course.time_s, course.stress_state), course.critical_s, course.peak_s);
  const data = own ? paired(course.time_s, own.values) : paired(course.time_s, course.probability, 100);
  return {
    legend: {},
    tooltip: { trigger: "axis" },
    grid: COURSE_GRID,
    xAxis: { ...axis(s.time, "s"), scale: true },
    yAxis: [
      {
        ...(own ? { ...axis(own.name, null), scale: true } : { ...axis(s.probability, "%"), min: 0, max: 100 }),
        nameGap: 36,
      },
      stress.axis,
    ],
    series: [{ name: own?.name ?? s.probability, type: "line", ...BARE, data }, stress.series],
  };
}

/** One of the specimens' courses, and the control that chooses it. */
export function useCourse<Course extends { specimen: string }>(courses: Course[]) {
  const s = useScoreWords();
  const [at, setAt] = useState(0);
  const data = courses.map(({ specimen }, index) => ({ value: String(index), label: specimen }));
  const choice = (
    <NativeSelect
      size="xs"
      maw={180}
      aria-label={s.specimen}
      data={data}
      value={at}
      onChange={({ target }) => setAt(Number(target.value))}
    />
  );
  return [courses[at]!, choice] as const;
}
