import { Button, Checkbox, Fieldset, Group, Modal, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { INDICES, SYMBOLS, UNITS } from "./indices";
import { useSourceWords } from "./sourceWords";

type Source = Schemas["Source"];

function save(form: FormData, source?: Source) {
  const text = (name: string) => String(form.get(name) ?? "").trim() || undefined;
  const byIndex = (what: string) =>
    Object.fromEntries(
      INDICES.flatMap((index) => (text(`${what} ${index}`) ? [[index, text(`${what} ${index}`)!]] : [])),
    );
  const every_s = Math.round(60 * Number(text("minutes") ?? 0));
  const shared = {
    name: text("name")!,
    url: text("url")!,
    results_url: text("results_url"),
    schedule: every_s ? { ...source?.schedule, every_s } : null,
  };
  if (source)
    return api.PATCH("/v1/liability/sources/{source_id}", { params: { path: { source_id: source.id } }, body: shared });
  const settings = {
    table: text("table")!,
    key_column: text("key_column")!,
    schema_name: text("schema_name"),
    results_table: text("results_table"),
    column: byIndex("column"),
    unit: byIndex("unit"),
    decimal: form.has("comma") ? ("comma" as const) : ("point" as const),
  };
  return api.POST("/v1/liability/sources", { body: { ...shared, settings } });
}

/** Connects a database, or changes what can be changed of `source`. */
export function SourceForm({ source, onClose }: { source?: Source; onClose: () => void }) {
  const [w, common] = [useSourceWords(), useCommonWords()];
  const navigate = useNavigate();
  const saving = useAction((form: FormData) => body(save(form, source)), {
    inline: true,
    onSuccess(saved) {
      onClose();
      void navigate(`/liability/databases/${saved.id}`);
    },
  });
  const secret = { type: "password", autoComplete: "new-password" };
  return (
    <Modal opened onClose={onClose} title={source ? source.name : w.add} size="lg" closeOnClickOutside={false}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          saving.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack gap="sm">
          <SimpleGrid cols={2}>
            <TextInput name="name" label={common.name} required defaultValue={source?.name} data-autofocus />
            <TextInput
              name="minutes"
              label={w.every}
              type="number"
              min={0}
              step="any"
              defaultValue={source?.schedule ? source.schedule.every_s / 60 : ""}
            />
          </SimpleGrid>
          <TextInput
            name="url"
            label={w.url}
            description={source ? w.keepUrl : w.urlHint}
            required={!source}
            {...secret}
          />
          {!source && (
            <>
              <SimpleGrid cols={2} verticalSpacing="sm">
                {Object.entries(w.fields).map(([name, label]) => (
                  <TextInput
                    key={name}
                    name={name}
                    label={label}
                    required={name === "table" || name === "key_column"}
                  />
                ))}
              </SimpleGrid>
              <Fieldset legend={w.mapping}>
                <SimpleGrid cols={4} spacing="xs" mb="xs">
                  {INDICES.map((index) => (
                    <Stack key={index} gap={4}>
                      <TextInput size="xs" name={`column ${index}`} label={w.columnOf(SYMBOLS[index])} />
                      {UNITS[index] && <TextInput size="xs" name={`unit ${index}`} label={w.unitOf(SYMBOLS[index])} />}
                    </Stack>
                  ))}
                </SimpleGrid>
                <Checkbox size="xs" name="comma" label={w.comma} />
              </Fieldset>
            </>
          )}
          {(!source || source.settings.results_table) && (
            <TextInput name="results_url" label={w.resultsUrl} {...secret} />
          )}
          <ErrorState error={saving.error} />
          <Group justify="flex-end">
            <Button variant="default" onClick={onClose}>
              {common.cancel}
            </Button>
            <Button type="submit" loading={saving.isPending}>
              {w.connect}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
