import { api, body, key, type Schemas } from "@/api/client";
import type { StoredFile } from "@/api/upload";
import { createStore } from "@/store";

/** A form's content. It outlasts a visit to another view, but not the key that filled it in. */
export function createDraft<Draft extends object>(empty: Draft) {
  const store = createStore(empty);
  const clear = () => store.set(empty);
  key.subscribe(clear);
  return { ...store, clear, change: (changed: Partial<Draft>) => store.set({ ...store.get(), ...changed }) };
}

export const isTable = (file: StoredFile) => /\.(csv|tsv|txt|dat|xls[xm]?|ods)$/i.test(file.name);

export type Sorted = { name: string; files: StoredFile[]; logId: Schemas["PairedFiles"]["load_log_id"] };

/** The recordings among files that were dropped together, each with its load log if that came too. */
export async function sortFiles(files: StoredFile[]): Promise<Sorted[]> {
  const pairing = await body(api.POST("/v1/pairings", { body: { file_ids: files.map((file) => file.id) } }));
  const found = pairing.specimens
    .filter((each) => each.recording_ids.length)
    .map((each) => ({
      name: each.name,
      files: each.recording_ids.map((id) => files.find((file) => file.id === id)!),
      logId: each.load_log_id,
    }));
  // Samples can be saved as text too, which is taken to be so where there is nothing else. A .pridb has no waveforms.
  const spare = (file: StoredFile) =>
    pairing.unused_ids.includes(file.id) && !isTable(file) && !/\.pridb$/i.test(file.name);
  const rest = found.length ? files.filter(spare) : files;
  return [...found, ...rest.map((file) => ({ name: file.name, files: [file], logId: null }))];
}
