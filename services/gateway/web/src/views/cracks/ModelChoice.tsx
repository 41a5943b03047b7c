import { NativeSelect } from "@mantine/core";
import { formatTime } from "@/format";
import { useCommonWords } from "@/parts/words";
import { useModels, type Model } from "@/views/models/data";

/** A task's models, and the one in use: the wanted one, or else the default, or else the newest of real data. */
export function useModelChoice(task: Model["task"], wanted?: string | null) {
  const query = useModels(task);
  const models = query.data ?? [];
  const model =
    models.find(({ id }) => id === wanted) ??
    models.find((each) => each.is_default) ??
    models.find((each) => !each.simulated) ??
    models[0];
  return { query, models, model };
}

export function ModelChoice({
  models,
  model,
  onChange,
}: ReturnType<typeof useModelChoice> & { onChange: (id: string) => void }) {
  const w = useCommonWords();
  const describe = (each: Model) =>
    [...(each.simulated ? [w.simulated] : []), each.name, formatTime(each.created_at)].join(" · ");
  return (
    <NativeSelect
      label={w.job.model}
      w={400}
      maw="100%"
      value={model?.id}
      data={models.map((each) => ({ value: each.id, label: describe(each) }))}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
