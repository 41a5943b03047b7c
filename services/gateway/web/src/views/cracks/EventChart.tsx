import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { formatNumber } from "@/format";
import { defineWords } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption, type EChartsType } from "@/parts/Chart";
import { valueAt } from "@/views/specimens/data";
import type { Selection } from "./labels";
import { runningShare, soundSeries, useTerms, type Judged } from "./terms";

const useWords = defineWords({
  title: ["Events through the test", "试验过程中的事件"],
  stress: ["Stress", "应力"],
  load: ["Load", "载荷"],
  guessed: ["load, at a guessed offset", "载荷（时钟偏移为推测值）"],
  takeover: (label: string) => [`${label} takes over`, `${label}转为主导`],
});

type Result = Schemas["CrackPrediction"];
export const STAGE_LETTERS = "ABCDE";

/** The load at a time, or null outside the log or where the clocks are not aligned. */
const loadAt = (curve: Result["load_curve"], time: number) =>
  curve?.aligned ? valueAt(curve.time_s, curve.load, time) : null;

function useOption(result: Result) {
  const [w, terms] = [useWords(), useTerms()];
  return useMemo((): EChartsOption => {
    const { events, load_curve: curve, stages, takeover_s } = result;
    const [positive, other] = [terms.label(result.positive_label), terms.label(result.other_label)];
    const names = terms.kindNames([result.positive_label, result.other_label]);
    const loadName = curve?.load_unit === "MPa" ? w.stress : w.load;
    const times = [0, events.at(-1)?.time_s ?? 1, curve?.time_s[0] ?? 0, curve?.time_s.at(-1) ?? 0];
    const time = {
      ...axis(terms.time, "s"),
      min: Math.floor(Math.min(...times)),
      max: Math.ceil(Math.max(...times)),
      splitLine: { show: false },
    };
    const bands = (lettered: boolean) => ({
      silent: true,
      label: { show: lettered, position: "insideTop" as const, color: COLOURS.ink, fontWeight: 600 as const },
      data: stages.map((stage, at): [object, object] => [
        { name: STAGE_LETTERS[at], xAxis: stage.start_s, itemStyle: { color: at % 2 ? "#00000003" : "#00000010" } },
        { xAxis: stage.end_s },
      ]),
    });
    const describe = ({ value }: { value: unknown }) => {
      const event = events[(value as number[])[2]!]!;
      const chance = `${terms.probabilityOf(positive)}: ${formatNumber(event.probability, 3)}`;
      return `${formatNumber(event.time_s, 4)} s · ${terms.label(event.label)}\n${chance}\n${terms.remarksOn(event)}`;
    };
    const line = { type: "line", symbol: "none", silent: true } as const;
    const ring = { type: "scatter", symbolSize: 20, silent: true, z: 4, data: [] as number[][] } as const;
    const itemStyle = { color: "transparent", borderColor: COLOURS.ink, borderWidth: 2, opacity: 1 };
    const upper = { xAxisIndex: 1, yAxisIndex: 2 };
    // Left to make room for their own labels, the two plots would not line up in time.
    const frame = { left: 76, right: 60, outerBoundsMode: "none" } as const;
    return {
      legend: { type: "scroll" },
      tooltip: { formatter: describe as never },
      grid: curve
        ? [
            { ...frame, top: "60%", bottom: 80 },
            { ...frame, top: 36, bottom: "43%" },
          ]
        : { ...frame, top: 36, bottom: 80 },
      xAxis: [
        time,
        ...(curve ? [{ ...time, gridIndex: 1, axisLabel: { show: false }, nameTextStyle: { opacity: 0 } }] : []),
      ],
      yAxis: [
        { ...axis(terms.probabilityOf(positive), null), min: 0, max: 1, interval: 0.5 },
        { ...axis(terms.shareOf(other), "%"), min: 0, max: 100, interval: 50, position: "right" },
        ...(curve ? [{ ...axis(loadName, curve.load_unit), gridIndex: 1, min: 0 }] : []),
      ],
      dataZoom: { xAxisIndex: curve ? [0, 1] : 0, filterMode: "none", height: 20, bottom: 8, showDataShadow: false },
      series: [
        ...soundSeries(events, names, (event) => event.probability),
        {
          ...line,
          name: terms.runningShareOf(other),
          yAxisIndex: 1,
          color: COLOURS.amber,
          lineStyle: { type: "dashed" },
          data: runningShare(events),
          markArea: bands(!curve),
          markLine: {
            symbol: "none",
            lineStyle: { color: COLOURS.ink },
            label: { position: "insideMiddleTop", formatter: () => w.takeover(other) },
            data: takeover_s === null ? [] : [{ xAxis: takeover_s }],
          },
        },
        { ...ring, id: "picked", itemStyle },
        ...(curve
          ? [
              {
                ...line,
                ...upper,
                name: curve.aligned ? loadName : w.guessed,
                color: COLOURS.grey,
                lineStyle: { type: curve.aligned ? ("solid" as const) : ("dotted" as const) },
                data: curve.time_s.map((time, at) => [time, curve.load[at]!]),
                markArea: bands(true),
              },
              ...soundSeries(events, names, (event) => loadAt(curve, event.time_s)).map((each) => ({
                ...each,
                ...upper,
              })),
              { ...ring, ...upper, id: "picked on the curve", itemStyle },
            ]
          : []),
      ],
    };
  }, [result, w, terms]);
}

/** Each event on the load curve and by its probability. A click selects one, and a ring marks it. */
export function EventChart({ result, selection }: { result: Result; selection: Selection }) {
  const w = useWords();
  const option = useOption(result);
  const [chart, setChart] = useState<EChartsType>();
  const select = useEffectEvent(selection.select);
  useEffect(() => {
    chart?.on("click", "series.scatter", ({ value }) => select((value as number[])[2]!));
  }, [chart]);
  useEffect(() => {
    const event: Judged | undefined = result.events[selection.index];
    if (!event) return;
    const load = loadAt(result.load_curve, event.time_s);
    const rings = [
      { id: "picked", data: [[event.time_s, event.probability]] },
      { id: "picked on the curve", data: load === null ? [] : [[event.time_s, load]] },
    ];
    chart?.setOption({ series: rings.slice(0, result.load_curve ? 2 : 1) });
  }, [chart, option, result, selection.index]);
  return <Chart name={w.title} option={option} height={560} onReady={setChart} />;
}
