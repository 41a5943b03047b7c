import { Anchor, Button, Group, NativeSelect } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { useExample } from "@/api/jobs";
import { useAction } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { choicesOf, defineWords } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { Panel } from "@/parts/layout";
import { Loaded } from "@/parts/states";
import { Chosen } from "@/views/cracks/Chosen";
import { ModelChoice, useModelChoice } from "@/views/cracks/ModelChoice";
import { MoreSettings } from "@/views/cracks/Settings";
import { byName, useSpecimens, type Specimen } from "@/views/specimens/data";
import { streamAddress, useLiveWords, type Task } from "./states";

const useWords = defineWords({
  examples: {
    failure: ["Replay the failure example", "回放破坏示例"],
    crack: ["Replay the crack example", "回放裂纹示例"],
  },
  title: ["Replay a recording", "回放记录"],
  hint: [
    "The server feeds it into a stream as its recorder would have. Its alarms sound, and go to the webhooks.",
    "服务器按采集时的节奏将其送入数据流。回放中的报警同样会发声，并发送 Webhook 通知。",
  ],
  specimen: ["A saved specimen", "已保存的试件"],
  dropped: ["None: drop a recording below", "不选：在下方放入记录"],
  drop: ["The recording to replay", "要回放的记录"],
  task: ["Watch for", "监测内容"],
  speed: ["Speed", "速度"],
  start: ["Start the replay", "开始回放"],
  noModel: ["This takes a model. Train or import one first.", "需要模型，请先训练或导入。"],
});

type Replay = Pick<Schemas["FailureReplayRequest"], "recording" | "model_id" | "speed">;
const SPEEDS = ["0.25", "0.5", "1", "2", "5", "10"];

function useReplay(task: Task) {
  const navigate = useNavigate();
  return useAction((replay: Replay) => body(api.POST(`/v1/${task}/replays`, { body: replay })), {
    onSuccess: (stream) => void navigate(streamAddress(stream)),
  });
}

function Example({ task }: { task: Task }) {
  const w = useWords();
  const example = useExample(`${task}.predict`).data;
  const replay = useReplay(task);
  if (!example) return null;
  const { recording, model_id } = example.params as Replay;
  return (
    <Button
      variant={task === "failure" ? "filled" : "light"}
      leftSection={<IconPlayerPlay size={16} />}
      loading={replay.isPending}
      onClick={() => replay.mutate({ recording, model_id })}
    >
      {w.examples[task]}
    </Button>
  );
}

export function ExampleReplays() {
  return (
    <Group gap="xs" className="examples">
      <Example task="failure" />
      <Example task="crack" />
    </Group>
  );
}

export function ReplayForm() {
  const [w, live] = [useWords(), useLiveWords()];
  const [files, setFiles] = useState<StoredFile[]>();
  const specimens = useSpecimens().data?.toSorted(byName) ?? [];
  const [specimen, setSpecimen] = useState<Specimen>();
  const [task, setTask] = useState<Task>("failure");
  const [wanted, setWanted] = useState<string>();
  const [speed, setSpeed] = useState("1");
  const [options, setOptions] = useState<Schemas["RecordingOptions"]>({});
  const [choice, replay] = [useModelChoice(task, wanted), useReplay(task)];
  const noModel = (
    <Anchor component={Link} to={task === "crack" ? "/cracks/training" : "/models"} size="sm" pb={8}>
      {w.noModel}
    </Anchor>
  );
  const recording = specimen?.recording ?? (files && { file_ids: files.map((file) => file.id), options });
  const start = () => replay.mutate({ recording: recording!, model_id: choice.model!.id, speed: Number(speed) });
  return (
    <Panel title={w.title} hint={w.hint}>
      {files ? (
        <Chosen files={files} onRemove={() => setFiles(undefined)} />
      ) : (
        specimens.length > 0 && (
          <NativeSelect
            label={w.specimen}
            maw={400}
            value={specimen?.id ?? ""}
            data={[{ value: "", label: w.dropped }, ...specimens.map(({ id, name }) => ({ value: id, label: name }))]}
            onChange={({ target }) => setSpecimen(specimens.find(({ id }) => id === target.value))}
          />
        )
      )}
      {recording ? (
        <>
          <Group align="flex-end">
            <NativeSelect
              label={w.task}
              value={task}
              data={choicesOf(live.tasks)}
              onChange={({ target }) => setTask(target.value as Task)}
            />
            <Loaded query={choice.query} empty={noModel}>
              {() => <ModelChoice {...choice} onChange={setWanted} />}
            </Loaded>
            <NativeSelect
              label={w.speed}
              value={speed}
              data={SPEEDS.map((value) => ({ value, label: `${value}×` }))}
              onChange={({ target }) => setSpeed(target.value)}
            />
            <Button disabled={!choice.model} loading={replay.isPending} onClick={start}>
              {w.start}
            </Button>
          </Group>
          {files && <MoreSettings options={options} onChange={setOptions} />}
        </>
      ) : (
        <FileDrop label={w.drop} onFiles={setFiles} />
      )}
    </Panel>
  );
}
