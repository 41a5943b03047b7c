import { Accordion, NativeSelect, SimpleGrid, TagsInput, TextInput, type TextInputProps } from "@mantine/core";
import { useState, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { withUnit } from "@/format";
import { useWords } from "./words";

type NumberProps = Omit<TextInputProps, "value" | "onChange"> & {
  value: number | null | undefined;
  onChange: (value: number | undefined) => void;
};

/** A number that may be left empty. What is being typed, such as "-0.", stays as it is typed. */
export function NumberField({ value, onChange, ...rest }: NumberProps) {
  const [typed, setTyped] = useState<{ text: string; value: number | undefined }>();
  return (
    <TextInput
      type="number"
      step="any"
      {...rest}
      value={typed && typed.value === (value ?? undefined) ? typed.text : (value ?? "")}
      onChange={({ target }) => {
        const number = Number.isFinite(target.valueAsNumber) ? target.valueAsNumber : undefined;
        setTyped({ text: target.value, value: number });
        onChange(number);
      }}
    />
  );
}

/** What most users leave as it is. Its content exists only while it is open. */
export function Fold({ label, open = false, children }: { label: string; open?: boolean; children: ReactNode }) {
  const [chosen, setChosen] = useState<boolean>();
  const opened = chosen ?? open;
  return (
    <Accordion variant="contained" value={opened ? "fold" : null} onChange={(value) => setChosen(value !== null)}>
      <Accordion.Item value="fold" bg="white">
        <Accordion.Control fz="sm">{label}</Accordion.Control>
        <Accordion.Panel>{opened && children}</Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}

export const Fields = ({ children }: { children: ReactNode }) => (
  <SimpleGrid type="container" cols={{ base: 1, "400px": 2, "640px": 3, "900px": 4 }} spacing="sm" verticalSpacing="xs">
    {children}
  </SimpleGrid>
);

type Options = Schemas["RecordingOptions"];
const RAW_TYPES = ["int8", "uint8", "int16", "uint16", "int24", "int32", "float32", "float64"];

export function RecordingFields({
  options = {},
  onChange,
}: {
  options?: Options;
  onChange: (options: Options) => void;
}) {
  const w = useWords();
  const number = (
    key: "sample_rate_hz" | "gain_db" | "full_scale_v" | "raw_channels",
    label: string,
    unit?: string,
  ) => (
    <NumberField
      label={withUnit(label, unit)}
      placeholder={w.reading.asInFile}
      value={options[key]}
      onChange={(value) => onChange({ ...options, [key]: value })}
    />
  );
  const choice = (key: "sample_unit" | "raw_type", label: string, choices: string[]) => (
    <NativeSelect
      label={label}
      data={[{ value: "", label: w.reading.asInFile }, ...choices]}
      value={options[key] ?? ""}
      onChange={({ target }) =>
        onChange({ ...options, [key]: target.value || undefined, ...(key === "raw_type" && { raw_channels: 1 }) })
      }
    />
  );
  return (
    <Fields>
      {number("sample_rate_hz", w.rate, "Hz")}
      {number("gain_db", w.reading.gain, "dB")}
      {number("full_scale_v", w.reading.fullScale, "V")}
      <TagsInput
        label={w.reading.channels}
        placeholder={options.channel?.length ? "" : "1, 2"}
        value={options.channel ?? []}
        onChange={(channel) => onChange({ ...options, channel })}
      />
      {choice("sample_unit", w.reading.sampleUnit, ["V", "mV", "uV"])}
      {choice("raw_type", w.reading.rawType, RAW_TYPES)}
      {options.raw_type && number("raw_channels", w.reading.rawChannels)}
    </Fields>
  );
}
