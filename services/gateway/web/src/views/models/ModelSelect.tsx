import { NativeSelect } from "@mantine/core";
import { useCommonWords } from "@/parts/words";
import type { Model } from "./data";
import { useWords } from "./words";

type Props = { label: string; models: Model[]; value: string | null | undefined; onChange: (id: string) => void };

export function ModelSelect({ label, models, value, onChange }: Props) {
  const [w, common] = [useWords(), useCommonWords()];
  const mixed = new Set(models.map((model) => model.task)).size > 1;
  const choices = models.map(({ id, name, task, simulated, is_default }) => ({
    value: id,
    label: [name, mixed && w.tasks[task], simulated && common.simulated, is_default && w.isDefault]
      .filter(Boolean)
      .join(" · "),
  }));
  return (
    <NativeSelect
      label={label}
      value={value ?? ""}
      data={[{ value: "", label: w.compare.choose }, ...choices]}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
