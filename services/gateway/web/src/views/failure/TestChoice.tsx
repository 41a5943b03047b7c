import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { FileDrop } from "@/parts/FileDrop";
import { Panel } from "@/parts/layout";
import { ErrorState, Loading } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { byName, sameFiles, useHeaders, useSpecimens } from "@/views/specimens/data";
import { Fold, RecordingFields } from "@/views/specimens/fields";
import { NO_PAIR, specimenOf } from "@/views/specimens/pairs";
import { useWords as useSpecimenWords } from "@/views/specimens/words";
import { useWords } from "./words";

type Dropped = { files: StoredFile[]; pair: Schemas["PairedFiles"]; options: Schemas["RecordingOptions"] };

/** The test to work on: a saved specimen, which the address may name, or files that were just dropped. */
export function useTest() {
  const [chosen, setChosen] = useState(useSearchParams()[0].get("specimen"));
  const [dropped, setDropped] = useState<Dropped>();
  const specimens = useSpecimens().data ?? [];
  const specimen = specimens.find((each) => each.id === chosen);
  const headers = useHeaders(specimens);
  const simulated = new Set(specimens.filter((_, at) => headers[at]!.data?.simulated));
  function choose(id: string) {
    setDropped(undefined);
    setChosen(id);
  }
  /** A recording that came with its load log becomes a specimen, so that the result can find the load. */
  async function recording(): Promise<Schemas["RecordingRef"]> {
    if (!dropped) return specimen!.recording;
    const { pair, options } = dropped;
    if (pair.load_log_id) choose((await body(api.POST("/v1/specimens", { body: specimenOf(pair, options) }))).id);
    return { file_ids: pair.recording_ids, options };
  }
  return {
    specimens,
    simulated,
    specimen,
    dropped,
    setDropped,
    choose,
    recording,
    ready: Boolean(dropped ?? specimen),
  };
}
export type Test = ReturnType<typeof useTest>;

export function TestChoice({ test: { specimens, simulated, specimen, dropped, setDropped, choose } }: { test: Test }) {
  const [w, sw, common] = [useWords(), useSpecimenWords(), useCommonWords()];
  const navigate = useNavigate();
  const take = useAction(
    async (files: StoredFile[]) => {
      const found = await body(api.POST("/v1/pairings", { body: { file_ids: files.map((file) => file.id) } }));
      const pairs = found.specimens.filter((each) => each.recording_ids.length);
      if (pairs.length > 1) return navigate("/specimens", { state: { files } });
      if (!pairs.length && files.length > 1) throw new Error(w.noRecording);
      // A lone file is the recording, whatever its suffix. Of two, the other is the load log, whatever its name.
      const pair = pairs[0] ?? { ...NO_PAIR, name: files[0]!.name, recording_ids: [files[0]!.id] };
      const spare = files.filter((file) => !pair.recording_ids.includes(file.id) && !/\.pridb$/i.test(file.name));
      if (spare.length === 1) pair.load_log_id ??= spare[0]!.id;
      const known = specimens.find(
        (each) => sameFiles(each.recording.file_ids, pair.recording_ids) && each.load_log.file_id === pair.load_log_id,
      );
      choose(known?.id ?? "");
      if (!known) setDropped({ files, pair, options: {} });
    },
    { inline: true },
  );

  if (dropped) {
    const names = (ids: (string | null)[]) =>
      dropped.files.flatMap((file) => (ids.includes(file.id) ? file.name : [])).join(", ");
    return (
      <Panel title={w.test}>
        <Group justify="space-between" align="flex-start">
          <Stack gap={2} fz="sm" className="wraps">
            <div>
              <b>{sw.recording}</b> · {names(dropped.pair.recording_ids)}
            </div>
            <div>
              <b>{sw.loadLog}</b> · {names([dropped.pair.load_log_id]) || w.noLog}
            </div>
          </Stack>
          <Button variant="default" size="xs" onClick={() => setDropped(undefined)}>
            {w.clear}
          </Button>
        </Group>
        <Fold label={sw.reading.title}>
          <RecordingFields options={dropped.options} onChange={(options) => setDropped({ ...dropped, options })} />
        </Fold>
      </Panel>
    );
  }
  return (
    <Panel title={w.test}>
      <NativeSelect
        label={w.specimen}
        value={specimen?.id ?? ""}
        data={[
          { value: "", label: w.choose },
          ...specimens.toSorted(byName).map((each) => ({
            value: each.id,
            label: simulated.has(each) ? `${each.name} · ${common.simulated}` : each.name,
          })),
        ]}
        onChange={({ target }) => choose(target.value)}
      />
      {take.isPending ? (
        <Loading height={112} />
      ) : (
        <FileDrop label={w.drop} multiple inbox="failure" onFiles={take.mutate} />
      )}
      <Text size="xs" c="dimmed">
        {w.dropHint}
      </Text>
      <ErrorState error={take.error} />
    </Panel>
  );
}
