import type { Schemas } from "@/api/client";

export type Pair = Schemas["PairedFiles"];
/** A row of the pairing: what the server `found`, unless the user added the row, and the user's `edits` to that. */
export type Draft = { number: number; found?: Pair; edits: Partial<Pair>; gone?: boolean };

export const NO_PAIR: Pair = {
  name: "",
  recording_ids: [],
  load_log_id: null,
  from_table: false,
  clock_offset_s: null,
  end_s: null,
};

export const specimenOf = (pair: Pair, options: Schemas["RecordingOptions"]): Schemas["SpecimenBody"] => ({
  name: pair.name.trim(),
  recording: { file_ids: pair.recording_ids, options },
  load_log: { file_id: pair.load_log_id! },
  clock_offset_s: pair.clock_offset_s,
  end_s: pair.end_s,
});

export const nextNumber = (drafts: Draft[]) => 1 + Math.max(0, ...drafts.map((draft) => draft.number));
const filesOf = (pair: Pair) => [...pair.recording_ids, pair.load_log_id].join();

/** The rows after more files were paired. Edits stay with their recording, or with their name while they lack one. */
export function repaired(drafts: Draft[], pairs: Pair[]) {
  const free = new Set(drafts);
  function take(fits: (found: Pair) => boolean) {
    const draft = [...free].find(({ found }) => found && fits(found));
    if (draft) free.delete(draft);
    return draft;
  }
  let number = nextNumber(drafts);
  const rows = pairs.map((pair): Draft => {
    const old =
      take((found) => found.recording_ids.some((id) => pair.recording_ids.includes(id))) ??
      take((found) => !found.recording_ids.length && found.name === pair.name);
    // A row that was left out comes back once it has other files.
    const gone = old?.gone && filesOf(old.found!) === filesOf(pair);
    return { number: old?.number ?? number++, found: pair, edits: old?.edits ?? {}, gone };
  });
  return [...rows, ...[...free].filter(({ edits }) => Object.keys(edits).length)];
}
