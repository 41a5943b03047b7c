import { NativeSelect } from "@mantine/core";
import { useCommonWords } from "@/parts/words";
import { useModels } from "@/views/models/data";
import { useWords } from "./words";

/** Nothing, until the server has a liability model of its own. */
export function ModelChoice({
  value,
  onChange,
}: {
  value: string | null | undefined;
  onChange: (id: string | null) => void;
}) {
  const [w, common] = [useWords(), useCommonWords()];
  const models = useModels("liability").data;
  if (!models?.length) return null;
  const choices = models.map(({ id, name, simulated }) => ({
    value: id,
    label: simulated ? `${name} · ${common.simulated}` : name,
  }));
  return (
    <NativeSelect
      size="xs"
      maw={240}
      label={w.model}
      value={value ?? ""}
      data={[{ value: "", label: w.defaultModel }, ...choices]}
      onChange={({ target }) => onChange(target.value || null)}
    />
  );
}
