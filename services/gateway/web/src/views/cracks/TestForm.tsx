import { Button, Group, NativeSelect, SimpleGrid } from "@mantine/core";
import { IconSchool } from "@tabler/icons-react";
import { Link, useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { useAction } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { defineWords } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { asLoadLog, TablePreview } from "@/parts/TablePreview";
import { Chosen } from "./Chosen";
import { createDraft, isTable, sortFiles, type Sorted } from "./drafts";
import { ModelChoice, useModelChoice } from "./ModelChoice";
import { Finding, MoreSettings, Numbers } from "./Settings";

const useWords = defineWords({
  recording: ["The test's recording", "试验的声信号记录"],
  formats: [
    "WAV, Vallen, Mistras, TDMS or MATLAB. The load log may come with it.",
    "WAV、Vallen、Mistras、TDMS 或 MATLAB。可与载荷记录一并放入。",
  ],
  which: ["Several recordings were dropped. Judge this one", "放入了多个记录，请选择要判别的一个"],
  log: ["The load log", "载荷记录"],
  optional: ["Optional. It gives the stress curve and the stages.", "可选。用于绘制应力曲线并划分阶段。"],
  logRead: ["How the load log was read", "载荷记录的识别结果"],
  judge: ["Judge the cracks", "判别裂纹"],
  noModel: ["There is no crack model yet", "尚无裂纹模型"],
  why: [
    "None ships, because no labelled set is public. Record a Brazilian test for tensile sounds and a direct shear test for shear ones. Files dropped above wait here meanwhile.",
    "因没有公开的标注数据，本软件不附带模型。请录制巴西劈裂试验（张拉）和直剪试验（剪切）的声信号。上方已放入的文件会保留。",
  ],
  train: ["Train a model", "训练模型"],
});

const draft = createDraft<{
  dropped: StoredFile[];
  recordings: Sorted[];
  recording?: Sorted;
  log?: { file: StoredFile; table: Schemas["TableRef"] };
  options: Schemas["RecordingOptions"];
  events: Schemas["EventSettings"];
  story: Schemas["StorySettings"];
}>({ dropped: [], recordings: [], options: {}, events: {}, story: {} });

const takeLog = (file?: StoredFile) => draft.change({ log: file && { file, table: { file_id: file.id } } });

function choose(recording: Sorted) {
  const { dropped, recordings, story } = draft.get();
  const tables = dropped.filter(
    (file) => file.id === recording.logId || (isTable(file) && !recording.files.includes(file)),
  );
  const alone = recordings.length === 1 && tables.length === 1;
  draft.change({ recording, story: { ...story, clock_offset_s: undefined } });
  if (tables.length) takeLog(alone ? tables[0] : tables.find(({ id }) => id === recording.logId));
}

async function takeFiles(dropped: StoredFile[]) {
  const recordings = await sortFiles(dropped);
  // The last test's load log and settings would give this one a wrong result.
  if (draft.get().dropped.length) draft.clear();
  draft.change({ dropped, recordings });
  choose(recordings[0]!);
}

export function TestForm() {
  const w = useWords();
  const { recordings, recording, log, options, events, story } = draft.use();
  const [search, setSearch] = useSearchParams();
  const choice = useModelChoice("crack", search.get("model"));
  const sorting = useAction(takeFiles, { inline: true });
  const judging = useStartJob(() =>
    api.POST("/v1/crack/predictions", {
      body: {
        recording: { file_ids: recording!.files.map((file) => file.id), options },
        model_id: choice.model!.id,
        load_log: log && asLoadLog(log.table),
        events,
        story,
      },
    }),
  );
  const noModel = (
    <Empty icon={IconSchool} title={w.noModel} hint={w.why}>
      <Button component={Link} to="/cracks/training">
        {w.train}
      </Button>
    </Empty>
  );

  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Panel>
          <FileDrop multiple inbox="cracks" label={w.recording} hint={w.formats} onFiles={sorting.mutate} />
          {recordings.length > 1 && recording && (
            <NativeSelect
              label={w.which}
              value={recordings.indexOf(recording)}
              data={recordings.map(({ name }, at) => ({ value: String(at), label: name }))}
              onChange={({ target }) => choose(recordings[Number(target.value)]!)}
            />
          )}
          {recording && <Chosen files={recording.files} onRemove={() => draft.change({ recording: undefined })} />}
          <ErrorState error={sorting.error} />
        </Panel>
        <Panel>
          <FileDrop label={w.log} hint={w.optional} onFiles={([file]) => takeLog(file)} />
          {log && <Chosen files={[log.file]} onRemove={() => takeLog()} />}
        </Panel>
      </SimpleGrid>
      <Panel>
        <Loaded query={choice.query} empty={noModel}>
          {() => (
            <>
              <Group align="flex-end">
                <ModelChoice {...choice} onChange={(model) => setSearch({ model }, { replace: true })} />
                <Button disabled={!recording} loading={judging.isPending} onClick={() => judging.mutate()}>
                  {w.judge}
                </Button>
              </Group>
              <ErrorState error={judging.error} />
              <MoreSettings
                others={[story, events]}
                options={options}
                onChange={(options) => draft.change({ options })}
              >
                <Numbers
                  keys={[
                    "area_mm2",
                    "clock_offset_s",
                    "uncertain_within",
                    "running_events",
                    "ra_af_slope",
                    "ra_af_intercept_khz",
                  ]}
                  value={story}
                  onChange={(story) => draft.change({ story })}
                />
                <Finding value={events} onChange={(events) => draft.change({ events })} />
              </MoreSettings>
            </>
          )}
        </Loaded>
      </Panel>
      {log && (
        <Panel title={w.logRead}>
          <TablePreview
            key={log.file.id}
            table={log.table}
            layout="load-log"
            onChange={(table) => draft.change({ log: { ...log, table } })}
          />
        </Panel>
      )}
    </>
  );
}
