import { Alert, Badge, Button, CloseButton, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { $api, api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { DataTable, type Column } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { ErrorState, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { sameFiles, type Specimen } from "./data";
import { Fold, NumberField, RecordingFields } from "./fields";
import { nextNumber, NO_PAIR, repaired, specimenOf, type Draft, type Pair } from "./pairs";
import { useWords } from "./words";

type Row = Pair & { number: number };
type Props = { files: StoredFile[]; saved: Specimen[]; onDone: () => void };

function stateOf({ name, recording_ids, load_log_id }: Pair, saved: Specimen[]) {
  if (!recording_ids.length) return "noRecording";
  if (!load_log_id) return "noLog";
  const same = (each: Specimen) =>
    sameFiles(each.recording.file_ids, recording_ids) && each.load_log.file_id === load_log_id;
  if (saved.some(same)) return "exists";
  return name.trim() ? "ready" : "noName";
}

/** The specimens that these files seem to be, to correct before they are saved. */
export function Pairing({ files, saved, onDone }: Props) {
  const w = useWords();
  const { cancel } = useCommonWords();
  const file_ids = files.map((file) => file.id);
  const pairing = $api.useQuery("post", "/v1/pairings", { body: { file_ids } }, { staleTime: "static" });
  const [found, setFound] = useState<Schemas["Pairing"]>();
  const [drafts, setDrafts] = useState<Draft[]>([]);
  if (pairing.data && pairing.data !== found) {
    setFound(pairing.data);
    setDrafts(repaired(drafts, pairing.data.specimens));
  }
  const change = (row: Row, by: (draft: Draft) => Partial<Draft>) =>
    setDrafts((all) => all.map((each) => (each.number === row.number ? { ...each, ...by(each) } : each)));
  const edit = (row: Row, more: Partial<Pair>) => change(row, ({ edits }) => ({ edits: { ...edits, ...more } }));
  const remove = (row: Row) => change(row, () => ({ gone: true }));
  const rows = drafts.flatMap(({ number, found, edits, gone }): Row[] =>
    gone ? [] : [{ ...NO_PAIR, ...found, ...edits, number }],
  );
  const [options, setOptions] = useState<Schemas["RecordingOptions"]>({});
  const ready = rows.filter((row) => stateOf(row, saved) === "ready");
  const save = useAction(
    async () => {
      for (const row of ready) {
        await api.POST("/v1/specimens", { body: specimenOf(row, options) });
        remove(row);
      }
    },
    {
      inline: true,
      onSuccess: () => rows.every((row) => ["ready", "exists"].includes(stateOf(row, saved))) && onDone(),
    },
  );
  if (!found) {
    return (
      <Panel title={w.pairing.title}>
        <Loaded query={pairing}>{() => null}</Loaded>
      </Panel>
    );
  }

  const nameOf = (id: string | null | undefined) => files.find((file) => file.id === id)?.name;
  const choices = files
    .map((file) => ({ value: file.id, label: file.name }))
    .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  // Each field has its row's key, or sorting by what is being typed would send the next letter to another row.
  const field = (row: Row, what: string) => ({ size: "xs", "aria-label": w.pairing.inRow(what, row.number) });
  const fileChoice = (row: Row, what: string, ids: string[], choose: (id: string) => Partial<Pair>) => (
    <NativeSelect
      key={row.number}
      {...field(row, what)}
      value={ids.length === 1 ? ids[0] : ""}
      data={[
        { value: "", label: ids.length > 1 ? w.pairing.parts(nameOf(ids[0])!, ids.length) : w.pairing.choose },
        ...choices,
      ]}
      onChange={({ target }) => edit(row, choose(target.value))}
    />
  );
  const seconds = (key: "clock_offset_s" | "end_s", header: string): Column<Row> => ({
    header,
    unit: "s",
    width: 96,
    value: (row) => row[key],
    render: (row) => (
      <NumberField
        key={row.number}
        {...field(row, header)}
        value={row[key]}
        onChange={(value) => edit(row, { [key]: value ?? null })}
      />
    ),
  });
  const columns: Column<Row>[] = [
    {
      header: w.specimen,
      width: 120,
      value: (row) => row.name,
      render: (row) => (
        <TextInput
          key={row.number}
          {...field(row, w.specimen)}
          maxLength={255}
          value={row.name}
          onChange={({ target }) => edit(row, { name: target.value })}
        />
      ),
    },
    {
      header: w.recording,
      width: 140,
      value: (row) => row.recording_ids.map(nameOf).join(", "),
      render: (row) => fileChoice(row, w.recording, row.recording_ids, (id) => ({ recording_ids: id ? [id] : [] })),
    },
    {
      header: w.loadLog,
      width: 140,
      value: (row) => nameOf(row.load_log_id),
      render: (row) =>
        fileChoice(row, w.loadLog, row.load_log_id ? [row.load_log_id] : [], (id) => ({ load_log_id: id || null })),
    },
    seconds("clock_offset_s", w.offset),
    seconds("end_s", w.end),
    {
      header: w.pairing.state,
      width: 120,
      value: (row) => w.pairing.states[stateOf(row, saved)],
      render(row) {
        const state = stateOf(row, saved);
        return (
          <Badge variant="light" color={state === "ready" ? "teal" : state === "exists" ? "gray" : "red"}>
            {w.pairing.states[state]}
          </Badge>
        );
      },
    },
    {
      header: "",
      width: 40,
      render: (row) => (
        <CloseButton {...field(row, w.pairing.leaveOut)} size="sm" display="flex" onClick={() => remove(row)} />
      ),
    },
  ];
  const used = new Set(rows.flatMap((row) => [...row.recording_ids, row.load_log_id]));
  const unused = found.unused_ids.filter((id) => !used.has(id)).map(nameOf);
  const addRow = () => setDrafts([...drafts, { number: nextNumber(drafts), edits: {} }]);
  return (
    <Panel title={w.pairing.title}>
      <ErrorState error={pairing.error} retry={pairing.refetch} />
      <Text size="sm">{w.pairing.hint(rows.length, rows.filter((row) => row.from_table).length)}</Text>
      {found.errors.length > 0 && (
        <Alert color="yellow" p="xs" className="wraps">
          {found.errors.slice(0, 10).join("\n")}
        </Alert>
      )}
      <DataTable
        name={w.pairing.table}
        rows={rows}
        columns={columns}
        height={700}
        actions={
          <Button variant="default" size="compact-xs" onClick={addRow}>
            {w.pairing.add}
          </Button>
        }
      />
      {unused.length > 0 && (
        <Text size="xs" c="dimmed" lineClamp={3}>
          <b>{w.pairing.unused(unused.length)}</b> ·{" "}
          {unused.some((name) => /\.pridb$/i.test(name ?? "")) && w.pairing.pridb}
          {unused.join(", ")}
        </Text>
      )}
      <Fold label={w.reading.title}>
        <RecordingFields options={options} onChange={setOptions} />
      </Fold>
      <ErrorState error={save.error} />
      <Group gap="xs">
        <Button disabled={!ready.length || pairing.isPending} loading={save.isPending} onClick={() => save.mutate()}>
          {w.pairing.save(ready.length)}
        </Button>
        <Button variant="default" onClick={onDone}>
          {cancel}
        </Button>
      </Group>
    </Panel>
  );
}
