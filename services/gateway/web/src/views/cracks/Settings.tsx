import { NativeSelect, Stack, TagsInput } from "@mantine/core";
import { useState, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { withUnit } from "@/format";
import { choicesOf, defineWords } from "@/language";
import { Fields, Fold, NumberField, RecordingFields } from "@/views/specimens/fields";

const useWords = defineWords({
  more: ["More settings", "更多设置"],
  unset: ["automatic", "自动"],
  numbers: {
    clip_ms: ["Clip length", "片段长度"],
    high_pass_hz: ["High-pass filter", "高通滤波"],
    margin_db: ["Least rise above noise", "高出噪声的最小幅度"],
    clock_offset_s: ["Clock offset", "时钟偏移"],
    area_mm2: ["Loaded area", "受压面积"],
    uncertain_within: ["Uncertain within", "不确定区半宽"],
    running_events: ["Events in running share", "滑动占比的事件数"],
    ra_af_slope: ["Slope of RA-AF line", "RA-AF 分界线斜率"],
    ra_af_intercept_khz: ["Intercept of RA-AF line", "RA-AF 分界线截距"],
  },
  notches: ["Tones to remove (Hz)", "陷波频率 (Hz)"],
  cut: ["Cut into", "切分方式"],
  cuts: { auto: ["automatic", "自动"], events: ["events", "按事件"], sections: ["plain sections", "等长分段"] },
});

type NumberKey = keyof ReturnType<typeof useWords>["numbers"];
type Editing<Value> = { value: Value; onChange: (value: Value) => void };
const UNITS: Record<string, string> = { hz: "Hz", khz: "kHz", db: "dB", ms: "ms", s: "s", mm2: "mm²" };

/** An empty field leaves its setting out, and so to the server. */
export function Numbers<Value extends Partial<Record<NumberKey, number | null>>>({
  keys,
  value,
  onChange,
}: Editing<Value> & { keys: (NumberKey & keyof Value)[] }) {
  const w = useWords();
  return keys.map((key) => (
    <NumberField
      key={key}
      label={withUnit(w.numbers[key as NumberKey], UNITS[key.split("_").at(-1)!])}
      placeholder={key === "area_mm2" ? undefined : w.unset}
      value={value[key]}
      onChange={(number) => onChange({ ...value, [key]: number })}
    />
  ));
}

export function Finding({ value, onChange }: Editing<Schemas["EventSettings"]>) {
  const w = useWords();
  return (
    <>
      <NativeSelect
        label={w.cut}
        value={value.cut ?? "auto"}
        data={choicesOf(w.cuts)}
        onChange={({ target }) => onChange({ ...value, cut: target.value as typeof value.cut })}
      />
      <Numbers keys={["margin_db"]} value={value} onChange={onChange} />
    </>
  );
}

export function Filtering({ value, onChange }: Editing<Schemas["ClipSettings"]>) {
  const w = useWords();
  return (
    <>
      <Numbers keys={["clip_ms", "high_pass_hz"]} value={value} onChange={onChange} />
      <TagsInput
        label={w.notches}
        value={value.notch_hz?.map(String) ?? []}
        onChange={(tones) => onChange({ ...value, notch_hz: tones.map(Number).filter(Number.isFinite) })}
      />
    </>
  );
}

type Props = Parameters<typeof RecordingFields>[0] & { others?: object[]; children?: ReactNode };

/** How recordings are read, and the fields of any `others`. It starts folded away, unless something in it is set. */
export function MoreSettings({ others = [], children, ...reading }: Props) {
  const [open] = useState(() =>
    [reading.options ?? {}, ...others]
      .flatMap(Object.values)
      .flat()
      .some((each) => each !== undefined),
  );
  const w = useWords();
  return (
    <Fold label={w.more} open={open}>
      <Stack gap="xs">
        {children && <Fields>{children}</Fields>}
        <RecordingFields {...reading} />
      </Stack>
    </Fold>
  );
}
