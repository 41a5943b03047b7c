import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { defineWords, wordFor } from "@/language";
import { COLOURS } from "@/parts/Chart";
import type { Column } from "@/parts/DataTable";

/** What is said of a sound, in a test, a training or a stream. */
export type Judged = Pick<
  Schemas["JudgedClip"],
  "time_s" | "start_s" | "label" | "probability" | "uncertain" | "unfamiliar" | "clipped" | "padded"
> & { channel?: string; overlapping?: boolean };
/** The positive label, then the other. */
export type Labels = readonly [string, string];

const LABELS = { tensile: ["tensile", "张拉"], shear: ["shear", "剪切"] } as const;
/** The server knows which way shares and the takeover run only for these two, and only by their English names. */
export const storedLabel = (typed: string) => Object.values(LABELS).find((pair) => pair[1] === typed)?.[0] ?? typed;

const useWords = defineWords({
  labels: LABELS,
  uncertain: ["uncertain", "不确定"],
  unfamiliar: ["unfamiliar", "陌生信号"],
  marks: { clipped: ["clipped", "削波"], overlapping: ["overlapping", "重叠"], padded: ["padded", "已补齐"] },
  stages: {
    compaction: ["Compaction", "压密阶段"],
    elastic: ["Elastic", "弹性阶段"],
    "elastic-plastic": ["Elastic-plastic", "弹塑性阶段"],
    plastic: ["Plastic", "塑性阶段"],
    "post-peak": ["Post-peak", "峰后阶段"],
  },
  units: { "full scale": ["full scale", "满量程"], unknown: ["unknown", "未知"] },
  time: ["Time", "时间"],
  events: ["Events", "事件"],
  stage: ["Stage", "阶段"],
  channel: ["Channel", "通道"],
  recording: ["Recording", "记录"],
  called: ["Called", "判定类别"],
  remarks: ["Remarks", "备注"],
  probability: ["Probability", "概率"],
  probabilityOf: (label: string) => [`Probability of ${label}`, `${label}概率`],
  shareOf: (label: string) => [`Share of ${label}`, `${label}占比`],
  runningShareOf: (label: string) => [`Running share of ${label}`, `${label}滑动占比`],
});

/** The words for cracks, which agree with the reports'. A user's own labels stay as they were written. */
export function useTerms() {
  const w = useWords();
  return useMemo(() => {
    const label = (text: string) => wordFor(w.labels, text);
    const marks = ["clipped", "overlapping", "padded"] as const;
    const remarksOn = (sound: Judged) =>
      [
        ...(["unfamiliar", "uncertain"] as const).flatMap((doubt) => (sound[doubt] ? w[doubt] : [])),
        ...marks.flatMap((mark) => (sound[mark] ? w.marks[mark] : [])),
      ].join(", ");
    return {
      ...w,
      label,
      remarksOn,
      unitName: (unit: string) => wordFor(w.units, unit),
      stageName: (stage: string) => wordFor(w.stages, stage),
      /** In the order of `LOOKS`. */
      kindNames: (labels: Labels) => [...labels.map(label), w.uncertain, w.unfamiliar],
      columns: ([positive]: Labels): Column<Judged>[] => [
        { header: w.time, unit: "s", width: 76, decimals: 4, value: (sound) => sound.time_s },
        { header: w.called, width: 76, value: (sound) => label(sound.label) },
        { header: w.probabilityOf(label(positive)), width: 92, decimals: 3, value: (sound) => sound.probability },
        { header: w.remarks, width: 96, value: (sound) => remarksOn(sound) || null },
      ],
    };
  }, [w]);
}

/** Of the positive label, the other, the uncertain and the unfamiliar. */
export const LOOKS = [
  { symbol: "circle", color: COLOURS.blue },
  { symbol: "triangle", color: COLOURS.red },
  { symbol: "emptyDiamond", color: COLOURS.ink },
  { symbol: "emptyRect", color: COLOURS.pink },
] as const;

export const kindOf = (sound: Judged) =>
  sound.unfamiliar ? 3 : sound.uncertain ? 2 : sound.probability >= 0.5 ? 0 : 1;

/** A scatter series for each kind of sound that has points. A point is a time, a height and the sound's index. */
export function soundSeries(sounds: readonly Judged[], names: string[], heightOf: (sound: Judged) => number | null) {
  const points = LOOKS.map((): number[][] => []);
  sounds.forEach((sound, index) => {
    const height = heightOf(sound);
    if (height !== null) points[kindOf(sound)]!.push([sound.time_s, height, index]);
  });
  return LOOKS.map((look, kind) => ({
    type: "scatter" as const,
    name: names[kind],
    ...look,
    symbolSize: sounds.length > 1000 ? 5 : 9,
    large: true,
    z: 3,
    data: points[kind]!,
  })).filter((series) => series.data.length);
}

/** Points of time and percent, at the events that count. */
export const runningShare = (events: readonly { time_s: number; running_share: number | null }[]) =>
  events.flatMap((event) => (event.running_share === null ? [] : [[event.time_s, 100 * event.running_share]]));
