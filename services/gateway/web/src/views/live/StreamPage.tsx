import { Alert, Anchor, Button, Group, Stack, Text } from "@mantine/core";
import { IconMaximize } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { api, body } from "@/api/client";
import { formatNumber, formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { ConfirmButton, May, Panel, Stat } from "@/parts/layout";
import { Notes } from "@/parts/Notes";
import { SimulatedData } from "@/parts/Simulated";
import { Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { useTerms } from "@/views/cracks/terms";
import { Acknowledging } from "./Alarms";
import { Board } from "./Board";
import { CrackCourse, FailureCourse } from "./Courses";
import { ofStream, useLiveWords, type Stream, type Task } from "./states";
import { useWatching } from "./watching";

const useWords = defineWords({
  all: ["← All streams", "← 全部数据流"],
  fullScreen: ["Full screen", "全屏"],
  close: ["End the stream", "结束数据流"],
  closing: [
    "Monitoring stops, and the stream takes no more data. Its recording is kept.",
    "监测将停止，此数据流不再接收数据。已接收的记录会保留。",
  ],
  summary: (channels: string, time: string) => [
    `Channels: ${channels} · at ${time} s`,
    `通道：${channels} · ${time} s`,
  ],
  replay: (speed: number) => [`Replay at ${speed}×`, `回放，${speed} 倍速`],
  early: ["The server ended this stream early", "服务器提前结束了此数据流"],
  kept: ["Its recording is among the uploaded files.", "其记录已存入“已上传的文件”。"],
  rate: ["Sample rate", "采样率"],
  kinds: { continuous: ["continuous", "连续采集"], triggered: ["triggered", "触发采集"] },
  opened: ["Opened", "开始时间"],
  gaps: ["Gaps", "数据缺失次数"],
  persistence: ["Windows to an alarm", "报警所需的连续超限时窗数"],
  sound: ["No fault found", "未发现异常"],
  suspect: (faults: string) => [`${faults}: this one or another`, `${faults}：本通道或其他通道`],
  unit: ["Unit", "单位"],
  saturation: ["Saturates at", "饱和电平"],
});

const toggleFullScreen = () =>
  void (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());

/** A stream's flags do not name their channel, so of several channels each is only suspect. */
const CHANNEL_FAULTS = ["dead_channel", "silence", "clipped"];

function Details({ stream, stale }: { stream: Stream; stale: boolean }) {
  const [w, live, terms, common] = [useWords(), useLiveWords(), useTerms(), useCommonWords()];
  const faults = live.faults(stream.flags.filter((flag) => CHANNEL_FAULTS.includes(flag))).join(", ");
  const heard = faults
    ? stream.channels.length > 1
      ? w.suspect(faults)
      : faults
    : stream.signal === "no_data"
      ? live.states.no_data
      : w.sound;
  const state =
    stream.status !== "open"
      ? live.states.ended
      : stale || stream.flags.includes("stalled")
        ? live.states.no_data
        : heard;
  return (
    <Panel>
      <Group gap="xl" align="flex-start">
        <Stat label={w.rate} hint={w.kinds[stream.kind]}>
          {formatNumber(stream.sample_rate_hz / 1e3)} kHz
        </Stat>
        <Stat label={w.opened}>{formatTime(stream.created_at)}</Stat>
        <Stat label={w.gaps}>{stream.gaps}</Stat>
        {stream.persistence !== null && <Stat label={w.persistence}>{stream.persistence}</Stat>}
        <Stat label={common.job.model} hint={stream.model.recipe}>
          {stream.model.id.slice(0, 8)}
        </Stat>
      </Group>
      <DataTable
        name={live.channels}
        rows={stream.channels}
        height={200}
        columns={[
          { header: common.name, value: (channel) => channel.name },
          { header: common.job.state, width: 240, value: () => state },
          { header: w.unit, value: (channel) => terms.unitName(channel.unit) },
          { header: w.saturation, numeric: true, value: (channel) => channel.clip_level },
        ]}
      />
    </Panel>
  );
}

function Watched({ asked }: { asked: Stream }) {
  const w = useWords();
  const { stream, history, connecting, lost } = useWatching(asked);
  const Course = stream.task === "failure" ? FailureCourse : CrackCourse;
  const facts = [
    w.summary(stream.channels.map((channel) => channel.name).join(", "), formatNumber(stream.end_s, 1)),
    stream.replay && w.replay(stream.replay.speed ?? 1),
    stream.file_id && w.kept,
  ];
  const close = () => api.POST(`/v1/${stream.task}/streams/{stream_id}/close`, { params: ofStream(stream.id) });
  return (
    <SimulatedData value={stream.simulated}>
      <Group gap="xs">
        <Anchor component={Link} to="/live" size="sm" mr="auto">
          {w.all}
        </Anchor>
        {stream.status === "open" && (
          <May>
            <ConfirmButton label={w.close} question={w.closing} act={close} />
          </May>
        )}
        {document.fullscreenEnabled && (
          <Button
            variant="default"
            size="compact-sm"
            leftSection={<IconMaximize size={14} />}
            onClick={toggleFullScreen}
          >
            {w.fullScreen}
          </Button>
        )}
      </Group>
      <Board stream={stream} stale={lost || connecting} lost={lost}>
        {stream.unacknowledged > 0 && <Acknowledging streamId={stream.id} />}
        <Text size="lg" className="wraps">
          {facts.filter(Boolean).join(" · ")}
        </Text>
      </Board>
      {stream.error && (
        <Alert color="red" title={w.early}>
          <span lang="en">{stream.error}</span>
        </Alert>
      )}
      <Course stream={stream} history={history} />
      <Details stream={stream} stale={lost || connecting} />
      <Notes notes={stream.notes} />
    </SimulatedData>
  );
}

export function StreamPage({ task }: { task: Task }) {
  const id = useParams().streamId!;
  const asked = useQuery({
    queryKey: ["stream", id],
    queryFn: () => body(api.GET(`/v1/${task}/streams/{stream_id}`, { params: ofStream(id) })),
    // An open stream tells its own news. A closed one may yet be saved, or have its alarms acknowledged.
    refetchInterval: ({ state: { data } }) =>
      data && data.status !== "open" && (data.status === "closed" || data.unacknowledged) ? 1000 : false,
    gcTime: 0,
  });
  return (
    <Stack className="stream-page">
      <Loaded query={asked}>{(stream) => <Watched key={stream.id} asked={stream} />}</Loaded>
    </Stack>
  );
}
