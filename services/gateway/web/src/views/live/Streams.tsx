import { Anchor, Code, SimpleGrid, Text } from "@mantine/core";
import { IconBroadcastOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, body, connected } from "@/api/client";
import { useList } from "@/api/queries";
import { formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import { Simulated } from "@/parts/Simulated";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { Board } from "./Board";
import { ExampleReplays, ReplayForm } from "./Replays";
import { streamAddress, useLiveWords, type Stream, type Task } from "./states";
import { SILENCE_MS } from "./watching";

const useWords = defineWords({
  none: ["No stream is open", "当前没有数据流"],
  how: ["At the rig, this sends one:", "可在试验机旁用以下命令发送："],
  past: ["Past streams", "历史数据流"],
  noPast: ["No stream has ended yet", "尚无已结束的数据流"],
  task: ["Watching for", "监测内容"],
  opened: ["Opened", "开始时间"],
  length: ["Length", "时长"],
  unacknowledged: ["Not acknowledged", "未确认"],
});

const TASKS: Task[] = ["failure", "crack"];
const ASK_MS = 500;
const listOf = (task: Task, query: { status: "open" | "closed"; limit: number }, signal?: AbortSignal) =>
  api.GET(`/v1/${task}/streams`, { params: { query }, signal });

/** True once `ms` have passed since `time`. */
function useOlderThan(ms: number, time: number) {
  const [expired, setExpired] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setExpired(time), time + ms - Date.now());
    return () => clearTimeout(timer);
  }, [ms, time]);
  return expired === time || Date.now() > time + ms;
}

/** These are asked for, and not watched: a browser allows a page only six connections. */
function OpenStreams() {
  const w = useWords();
  const open = useQuery({
    queryKey: ["open streams"],
    queryFn: async () => {
      const ask = (task: Task) => body(listOf(task, { status: "open", limit: 1000 }, AbortSignal.timeout(5000)));
      return (await Promise.all(TASKS.map(ask))).flatMap((page) => page.items);
    },
    refetchInterval: ASK_MS,
    refetchIntervalInBackground: true,
    retry: false,
    gcTime: 0,
  });
  const [old, reachable] = [useOlderThan(SILENCE_MS, open.dataUpdatedAt), connected.use()];
  const lost = old || open.isError || !reachable;
  const none = (
    <Panel>
      <Empty icon={IconBroadcastOff} title={w.none} hint={w.how}>
        <Code className="wraps">
          rocksense failure watch test.wav --model FILE --follow --url {location.origin} --key KEY
        </Code>
      </Empty>
    </Panel>
  );
  return (
    <Loaded query={open} empty={none}>
      {(streams) => (
        <SimpleGrid cols={{ base: 1, sm: Math.min(streams.length, 2) }}>
          {streams.map((stream) => (
            <Board
              key={stream.id}
              stream={stream}
              stale={lost}
              lost={lost}
              name={
                <Anchor component={Link} to={streamAddress(stream)} inherit c="inherit" underline="always">
                  {stream.name}
                </Anchor>
              }
            />
          ))}
        </SimpleGrid>
      )}
    </Loaded>
  );
}

const usePast = (task: Task) =>
  useList(["past streams", task], (page) => listOf(task, { ...page, status: "closed", limit: 100 }), {
    refetchInterval: 3000,
  });

function PastStreams() {
  const [w, live, common] = [useWords(), useLiveWords(), useCommonWords()];
  const lists = [usePast("failure"), usePast("crack")];
  const failed = lists.find((list) => list.error);
  const query = {
    data: lists.every((list) => list.data)
      ? lists.flatMap((list) => list.data!).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at))
      : undefined,
    error: failed?.error,
    refetch: () => failed?.refetch(),
  };
  const count = (header: string, value: (stream: Stream) => number | null) => ({
    header,
    width: 60,
    decimals: 0,
    value,
  });
  const columns: Column<Stream>[] = [
    {
      header: live.stream,
      width: 146,
      value: (stream) => stream.name,
      render: (stream) => (
        <Anchor component={Link} to={streamAddress(stream)} inherit>
          {stream.name}
        </Anchor>
      ),
    },
    {
      header: common.simulated,
      width: 136,
      value: (stream) => stream.simulated,
      render: (stream) => <Simulated when={stream.simulated} />,
    },
    { header: w.task, width: 90, value: (stream) => live.tasks[stream.task] },
    { header: w.opened, width: 150, value: (stream) => formatTime(stream.created_at) },
    { header: w.length, unit: "s", width: 76, decimals: 1, value: (stream) => stream.end_s },
    count(live.alarms, (stream) => (stream.task === "failure" ? stream.alarms : null)),
    { ...count(w.unacknowledged, (stream) => (stream.task === "failure" ? stream.unacknowledged : null)), width: 104 },
  ];
  const none = (
    <Text size="sm" c="dimmed">
      {w.noPast}
    </Text>
  );
  return (
    <Panel>
      <Loaded query={query} empty={none}>
        {(rows) => (
          <DataTable name={w.past} rows={rows} columns={columns} more={lists.find((list) => list.more)?.more} />
        )}
      </Loaded>
    </Panel>
  );
}

export function Streams() {
  return (
    <>
      <May>
        <ExampleReplays />
      </May>
      <OpenStreams />
      <May>
        <ReplayForm />
      </May>
      <PastStreams />
    </>
  );
}
