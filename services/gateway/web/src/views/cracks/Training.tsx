import { Button, Divider, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { choicesOf, defineWords } from "@/language";
import { Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { createDraft } from "./drafts";
import { ModelChoice, useModelChoice } from "./ModelChoice";
import { Filtering, Finding, MoreSettings } from "./Settings";

const useWords = defineWords({
  name: ["The model's name", "模型名称"],
  recipe: ["Recipe", "方案"],
  recipes: { auto: ["Recommended", "推荐方案"], paper: ["As in the paper", "论文原方案"] },
  train: ["Train and validate", "训练并验证"],
  or: ["or check an existing model on these", "或用这些数据检验已有模型"],
  score: ["Score this model", "评估此模型"],
});

type Request = Required<Schemas["CrackTrainingRequest"]>;
type Recipe = Request["settings"]["recipe"];

const draft = createDraft<
  Pick<Request, "clip" | "events"> & { name: string; recipe: Recipe; options: Schemas["RecordingOptions"] }
>({ name: "", recipe: "auto", options: {}, clip: {}, events: {} });

/** Trains on `clips`, or scores a model on them. `lacking` says why a model cannot be trained yet. */
export function Training({ clips, lacking }: { clips: Request["clips"]; lacking?: string | false }) {
  const w = useWords();
  const { name, recipe, options, clip, events } = draft.use();
  const [wanted, setWanted] = useState<string>();
  const choice = useModelChoice("crack", wanted);
  const labelled = () => ({
    clips: clips.map((row) => ({ ...row, recording: { ...row.recording, options } })),
    events,
  });
  const training = useStartJob(() =>
    api.POST("/v1/crack/trainings", { body: { ...labelled(), name: name.trim() || null, settings: { recipe }, clip } }),
  );
  const scoring = useStartJob(() =>
    api.POST("/v1/crack/evaluations", { body: { ...labelled(), model_id: choice.model!.id } }),
  );
  return (
    <Panel>
      <Group align="flex-end">
        <TextInput
          label={w.name}
          w={224}
          value={name}
          onChange={({ target }) => draft.change({ name: target.value })}
        />
        <NativeSelect
          label={w.recipe}
          w={160}
          value={recipe}
          data={choicesOf(w.recipes)}
          onChange={({ target }) => draft.change({ recipe: target.value as Recipe })}
        />
        <Button disabled={!!lacking || !clips.length} loading={training.isPending} onClick={() => training.mutate()}>
          {w.train}
        </Button>
        <Text size="sm" c="dimmed" pb={8}>
          {lacking}
        </Text>
      </Group>
      <ErrorState error={training.error} />
      <MoreSettings others={[clip, events]} options={options} onChange={(options) => draft.change({ options })}>
        <Filtering value={clip} onChange={(clip) => draft.change({ clip })} />
        <Finding value={events} onChange={(events) => draft.change({ events })} />
      </MoreSettings>
      {choice.model && clips.length > 0 && (
        <>
          <Divider label={w.or} labelPosition="left" />
          <Group align="flex-end">
            <ModelChoice {...choice} onChange={setWanted} />
            <Button variant="default" loading={scoring.isPending} onClick={() => scoring.mutate()}>
              {w.score}
            </Button>
          </Group>
          <ErrorState error={scoring.error} />
        </>
      )}
    </Panel>
  );
}
