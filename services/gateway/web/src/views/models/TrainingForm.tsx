import { Anchor, Button, Checkbox, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { choicesOf } from "@/language";
import { JobTable } from "@/parts/JobTable";
import { May, Panel } from "@/parts/layout";
import { ErrorState, notifyError } from "@/parts/states";
import { Fields, Fold, NumberField } from "@/views/specimens/fields";
import { SpecimenChooser } from "@/views/specimens/SpecimenTable";
import { analysisOf } from "./data";
import { useWords } from "./words";

type Request = Required<Pick<Schemas["FailureTrainingRequest"], "settings" | "features" | "clock">>;

/** Each number's group, and the server's default where it is a plain number. An empty field sends nothing. */
const NUMBERS = [
  ["settings", "critical_ratio", "0.8"],
  ["settings", "hazard_recall"],
  ["settings", "hazard_weight"],
  ["settings", "folds", "5"],
  ["settings", "persistence_s", "0.2"],
  ["settings", "persistence_hits", "5"],
  ["settings", "hit_threshold_db"],
  ["settings", "seed", "0"],
  ["features", "window_ms", "40"],
  ["features", "frame_ms"],
  ["features", "hop_ms"],
  ["clock", "clock_offset_s"],
  ["features", "band_low_hz", "50000"],
  ["features", "band_high_hz", "400000"],
] as const;

function Form() {
  const w = useWords();
  const t = w.train;
  const [chosen, setChosen] = useState<string[]>([]);
  const [name, setName] = useState("");
  const [analyse, setAnalyse] = useState(true);
  const [request, setRequest] = useState<Request>({
    settings: { recipe: "auto", use_clock: true },
    features: {},
    clock: {},
  });
  const set = (group: keyof Request, key: string, value: unknown) =>
    setRequest({ ...request, [group]: { ...request[group], [key]: value } });
  const train = useStartJob(async () => {
    const reply = await api.POST("/v1/failure/trainings", {
      body: { ...request, specimen_ids: chosen, name: name.trim() || null },
    });
    if (analyse) await api.POST("/v1/failure/analyses", { body: analysisOf(reply.data!) }).catch(notifyError);
    return reply;
  });
  return (
    <>
      <Panel title={t.specimens} hint={t.specimensHint}>
        <SpecimenChooser chosen={chosen} onChange={setChosen} />
      </Panel>
      <Panel title={t.how}>
        <Group grow align="flex-start" maw={680}>
          <TextInput
            label={t.name}
            placeholder={t.optional}
            maxLength={255}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
          <NativeSelect
            label={w.recipe}
            data={choicesOf(t.recipes)}
            value={request.settings.recipe}
            onChange={({ target }) => set("settings", "recipe", target.value)}
          />
        </Group>
        <Checkbox label={t.analyse} checked={analyse} onChange={({ target }) => setAnalyse(target.checked)} />
        <Fold label={t.more}>
          <Stack gap="sm">
            <Fields>
              {NUMBERS.map(([group, key, usual]) => (
                <NumberField
                  key={key}
                  label={t.fields[key]}
                  placeholder={usual ?? t.chosen}
                  value={(request[group] as Record<string, number>)[key]}
                  onChange={(value) => set(group, key, value)}
                />
              ))}
            </Fields>
            <Checkbox
              label={t.useClock}
              description={t.useClockHint}
              checked={request.settings.use_clock}
              onChange={({ target }) => set("settings", "use_clock", target.checked)}
            />
          </Stack>
        </Fold>
        <ErrorState error={train.error} />
        <Group justify="space-between">
          <Button disabled={!chosen.length} loading={train.isPending} onClick={() => train.mutate()}>
            {t.start(chosen.length)}
          </Button>
          <Text size="xs" c="dimmed">
            {t.others}{" "}
            <Anchor component={Link} to="/liability/comparison" inherit underline="always">
              {w.tasks.liability}
            </Anchor>
            {" · "}
            <Anchor component={Link} to="/cracks/training" inherit underline="always">
              {w.tasks.crack}
            </Anchor>
          </Text>
        </Group>
      </Panel>
    </>
  );
}

export function TrainingForm() {
  return (
    <>
      <May explain>
        <Form />
      </May>
      <Panel>
        <JobTable kind="failure.train" />
      </Panel>
    </>
  );
}
