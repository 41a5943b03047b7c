import { Alert, Button, Group, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import type { StoredFile } from "@/api/upload";
import { defineWords } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { Panel } from "@/parts/layout";
import { TablePreview, usePreview } from "@/parts/TablePreview";
import { Chosen } from "./Chosen";
import { createDraft, isTable } from "./drafts";
import { storedLabel } from "./terms";
import { Training } from "./Training";

const useWords = defineWords({
  drop: ["A table of clips, with its recordings", "片段表及其所列记录"],
  columns: [
    "Excel or CSV with the columns recording and label, and optionally specimen and start_s.",
    "Excel 或 CSV，包含“记录”和“标签”两列，“试件”和“开始时间”两列可选。",
  ],
  held: (count: number) => [`Recordings here: ${count}`, `已放入记录：${count} 个`],
  needsTable: ["Now drop the table that lists them.", "请再放入列出这些记录的片段表。"],
  clear: ["Start again", "重新开始"],
  missing: (names: string) => [
    `The table names files that are not here. Drop them too: ${names}`,
    `表中列出的以下文件尚未放入，请一并放入：${names}`,
  ],
  twice: (names: string) => [
    `Dropped files lose their folders, so these names could each be two files. Rename them: ${names}`,
    `放入的文件不带文件夹信息，以下名称对应多个文件，请重命名：${names}`,
  ],
  partly: (shown: number, all: number) => [
    `The page was given only ${shown} of the table's ${all} rows. Train on it with "rocksense crack train", and import the model.`,
    `页面仅读到该表 ${all} 行中的 ${shown} 行。请用“rocksense crack train”训练，再导入模型。`,
  ],
});

type Table = { file: StoredFile; table: Schemas["TableRef"] };
const draft = createDraft<{ files: StoredFile[]; listing?: Table }>({ files: [] });

/** Recordings may be saved as text too, and then the table is the smallest. */
function take(dropped: StoredFile[]) {
  const { files, listing } = draft.get();
  const tables = dropped.filter(isTable).sort((a, b) => a.bytes - b.bytes);
  const file = listing ? undefined : tables[0];
  const fresh = dropped.filter(
    (each) => each !== file && ![...files, listing?.file].some((old) => old?.id === each.id),
  );
  draft.change({ files: [...files, ...fresh], listing: file ? { file, table: { file_id: file.id } } : listing });
}

const nameIn = (path: string) => path.split(/[\\/]/).at(-1)!.toLowerCase();
const some = (names: string[]) => names.slice(0, 12).join(", ") + (names.length > 12 ? ` … +${names.length - 12}` : "");

/** The table's rows with their files, and the paths that find no file or more than one. */
function match(rows: Schemas["PreviewRow"][], files: StoredFile[]) {
  const paths = [...new Set(rows.map((row) => String(row.values.recording)))];
  const [byName, pathCount] = [new Map<string, string[]>(), new Map<string, number>()];
  for (const { name, id } of files) byName.set(nameIn(name), [...(byName.get(nameIn(name)) ?? []), id]);
  for (const name of paths.map(nameIn)) pathCount.set(name, (pathCount.get(name) ?? 0) + 1);
  const idsOf = (path: string) => byName.get(nameIn(path)) ?? [];
  return {
    missing: paths.filter((path) => !idsOf(path).length),
    twice: paths.filter((path) => idsOf(path).length > 1 || pathCount.get(nameIn(path))! > 1),
    clips: rows.map(({ values }) => ({
      recording: { file_ids: idsOf(String(values.recording)) },
      label: storedLabel(String(values.label)),
      specimen: (values.specimen as string | null) || null,
      start_s: values.start_s as number | null,
    })),
  };
}

function Listed({ listing, files }: { listing: Table; files: StoredFile[] }) {
  const w = useWords();
  const { data, isPlaceholderData } = usePreview(listing.table, "clips");
  const { clips, missing, twice } = match(data?.rows ?? [], files);
  const problem =
    data && data.rows.length < data.row_count
      ? w.partly(data.rows.length, data.row_count)
      : twice.length
        ? w.twice(some(twice))
        : missing.length > 0 && w.missing(some(missing));
  return (
    <>
      {problem && (
        <Alert color="yellow" className="wraps">
          {problem}
        </Alert>
      )}
      <Panel>
        <TablePreview
          table={listing.table}
          layout="clips"
          onChange={(table) => draft.change({ listing: { ...listing, table } })}
        />
      </Panel>
      <Training clips={problem || isPlaceholderData ? [] : clips} />
    </>
  );
}

export function ClipsTable() {
  const w = useWords();
  const { files, listing } = draft.use();
  return (
    <>
      <Panel>
        <FileDrop multiple label={w.drop} hint={w.columns} onFiles={take} />
        {listing && <Chosen files={[listing.file]} onRemove={() => draft.change({ listing: undefined })} />}
        {files.length > 0 && (
          <Group gap="xs">
            <Text size="sm">{w.held(files.length)}</Text>
            {!listing && <Text size="sm">{w.needsTable}</Text>}
            <Button variant="subtle" size="compact-xs" onClick={draft.clear}>
              {w.clear}
            </Button>
          </Group>
        )}
      </Panel>
      {listing && <Listed key={listing.file.id} listing={listing} files={files} />}
    </>
  );
}
