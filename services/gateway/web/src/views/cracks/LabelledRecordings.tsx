import { SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useAction } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { defineWords } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { Chosen } from "./Chosen";
import { createDraft, sortFiles } from "./drafts";
import { storedLabel, useTerms } from "./terms";
import { Training } from "./Training";

const useWords = defineWords({
  tests: { tensile: ["Brazilian tests", "巴西劈裂试验"], shear: ["Direct shear tests", "直剪试验"] },
  of: (label: string) => [`Recordings of ${label}`, `${label}的记录`],
  label: ["Every event in these is called", "其中每个事件的标签"],
  own: ["Type another label if you like", "也可输入其他标签"],
  advice: [
    "At least two specimens, with the machine and microphone of the test.",
    "至少两个试件，试验机和传声器应与待判别的试验相同。",
  ],
  specimen: ["Specimen", "试件"],
  specimenOf: (name: string) => [`Specimen of ${name}`, `${name} 的试件`],
  same: [
    "Name the specimen where several files are of one, so that validation keeps them together.",
    "若多个文件来自同一试件，请填写试件名称，以便验证时一并留出。",
  ],
  needsBoth: ["Both classes need a recording.", "两个类别都需要记录。"],
  needsTwo: ["The two labels must differ.", "两个标签必须不同。"],
});

const SIDES = ["tensile", "shear"] as const;
type Side = (typeof SIDES)[number];
type Row = { files: StoredFile[]; side: Side; specimen: string };

const draft = createDraft({ rows: [] as Row[], tensile: "", shear: "" });
const labelOf = (side: Side) => storedLabel(draft.get()[side].trim() || side);

/** A recording that is dropped again moves to where it was dropped. */
async function add(side: Side, dropped: StoredFile[]) {
  const added = (await sortFiles(dropped)).map(({ files }) => ({ files, side, specimen: "" }));
  const kept = draft.get().rows.filter((row) => !dropped.some(({ id }) => id === row.files[0]!.id));
  draft.change({ rows: [...kept, ...added] });
}

function Class({ side }: { side: Side }) {
  const [w, terms] = [useWords(), useTerms()];
  const { rows, [side]: typed } = draft.use();
  const adding = useAction((files: StoredFile[]) => add(side, files), { inline: true });
  const replace = (row: Row, ...by: Row[]) =>
    draft.change({ rows: rows.flatMap((each) => (each === row ? by : each)) });
  const [mine, title] = [rows.filter((row) => row.side === side), w.of(terms.label(labelOf(side)))];
  return (
    <Panel title={labelOf(side) === side ? w.tests[side] : title}>
      <TextInput
        label={w.label}
        description={w.own}
        placeholder={terms.label(side)}
        value={typed}
        onChange={({ target }) => draft.change({ [side]: target.value })}
      />
      <FileDrop multiple label={title} hint={w.advice} onFiles={adding.mutate} />
      <ErrorState error={adding.error} />
      <Stack gap={2} mah={260} style={{ overflowY: "auto" }}>
        {mine.map((row) => (
          <Chosen key={row.files[0]!.id} files={row.files} onRemove={() => replace(row)}>
            <TextInput
              size="xs"
              w={100}
              flex="none"
              placeholder={w.specimen}
              aria-label={w.specimenOf(row.files[0]!.name)}
              value={row.specimen}
              onChange={({ target }) => replace(row, { ...row, specimen: target.value })}
            />
          </Chosen>
        ))}
      </Stack>
      {mine.length > 1 && (
        <Text size="xs" c="dimmed">
          {w.same}
        </Text>
      )}
    </Panel>
  );
}

export function LabelledRecordings() {
  const w = useWords();
  const { rows } = draft.use();
  const clips = rows.map(({ files, side, specimen }) => ({
    recording: { file_ids: files.map((file) => file.id) },
    label: labelOf(side),
    specimen: specimen.trim() || null,
  }));
  const lacking =
    labelOf("tensile").toLowerCase() === labelOf("shear").toLowerCase()
      ? w.needsTwo
      : new Set(rows.map((row) => row.side)).size < 2 && w.needsBoth;
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        {SIDES.map((side) => (
          <Class key={side} side={side} />
        ))}
      </SimpleGrid>
      <Training clips={clips} lacking={lacking} />
    </>
  );
}
