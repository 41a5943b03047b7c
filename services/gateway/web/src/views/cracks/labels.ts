import { useMemo, useState } from "react";
import { useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useList, useWhole } from "@/api/queries";
import type { Judged } from "./terms";

/** A sound with the recording that it can be cut from, if that is known. */
export type Located = Judged & { source: Schemas["RecordingRef"] | undefined };
export type Relabelling = Schemas["CrackLabel"];

/** The labels that people gave these sounds. As in training, a label belongs to the sound within half a clip of it. */
export function useRelabellings(sounds: readonly Located[], clipMs: number) {
  const { data, error } = useWhole(
    useList(["crack labels"], (query) => api.GET("/v1/crack/labels", { params: { query } })),
  );
  const given = useMemo(() => {
    const reach = clipMs / 2e3;
    const slot = (file: string | undefined, start: number, shift = 0) => `${file} ${Math.floor(start / reach) + shift}`;
    const slots = new Map<string, Relabelling>();
    for (const label of data?.toReversed() ?? []) slots.set(slot(label.recording.file_ids[0], label.start_s), label);
    const found = new Map<Located, Relabelling>();
    for (const sound of slots.size ? sounds : []) {
      const label = [0, -1, 1]
        .map((shift) => slots.get(slot(sound.source?.file_ids[0], sound.start_s, shift)))
        .find((each) => each && Math.abs(each.start_s - sound.start_s) <= reach);
      if (label) found.set(sound, label);
    }
    return found;
  }, [data, sounds, clipMs]);
  return { given, error };
}

/** The event in view, which the address names. Keys can come faster than the address changes, so it only follows. */
export function useSelection(count: number, first: number) {
  const [search, setSearch] = useSearchParams();
  const named = Number(search.get("event")) - 1;
  const [picked, setPicked] = useState<number>();
  const inAddress = Number.isInteger(named) && named >= 0 && named < count;
  const select = (index: number) => {
    setPicked(index);
    setSearch({ event: String(index + 1) }, { replace: true });
  };
  return { index: picked ?? (inAddress ? named : first), picked: picked !== undefined, select };
}
export type Selection = ReturnType<typeof useSelection>;

/** Indexes: those of `first`, and then the rest by how near their probability is to a half. */
export function doubtfulFirst(sounds: readonly Judged[], first: number[]) {
  const margin = (index: number) => Math.abs(sounds[index]!.probability - 0.5);
  return [...new Set([...first, ...[...sounds.keys()].sort((a, b) => margin(a) - margin(b))])];
}
