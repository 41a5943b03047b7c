import { Alert, Anchor, Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { IconBellOff, IconBellRinging } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useList, useMay } from "@/api/queries";
import { formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import { Simulated } from "@/parts/Simulated";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { streamAddress, useLiveWords } from "./states";

const useWords = defineWords({
  acknowledge: (count: number) => [
    count > 1 ? `Acknowledge ${count} alarms` : "Acknowledge",
    count > 1 ? `确认 ${count} 次报警` : "确认报警",
  ],
  noteHint: ["What was done (optional)", "处置情况（可不填）"],
  viewer: ["Acknowledging takes an operator's key.", "确认报警需要操作员密钥。"],
  waiting: (count: number) => [
    count > 1 ? `${count} alarms are not acknowledged` : "An alarm is not acknowledged",
    `${count} 次报警尚未确认`,
  ],
  history: ["History of alarms", "报警记录"],
  none: ["No alarm has been raised", "尚未发生报警"],
  kept: ["Each one is kept here, with who acknowledged it and when.", "每次报警及其确认人、确认时间都将记录在此。"],
  raised: ["Raised", "报警时间"],
  at: ["In the signal", "信号时刻"],
  highest: ["Highest probability", "最高概率"],
  by: ["Acknowledged by", "确认人"],
  when: ["Acknowledged", "确认时间"],
  notYet: ["not yet", "尚未确认"],
  note: ["Note", "处置情况"],
  faults: ["Faults in the signal", "信号异常"],
});

type Alarm = Schemas["StreamAlarm"];
const addressOf = (alarm: Alarm) => streamAddress({ task: "failure", id: alarm.stream_id });

export function useAlarms(filter: { stream_id?: string; acknowledged?: boolean }) {
  return useList(
    ["alarms", filter],
    (page) => api.GET("/v1/failure/alarms", { params: { query: { ...page, limit: 200, ...filter } } }),
    { refetchInterval: filter.acknowledged === false ? 1000 : 3000, refetchIntervalInBackground: true },
  );
}

function useAcknowledging(onSuccess?: () => void) {
  return useAction(
    async ({ alarms, note }: { alarms: Alarm[]; note?: string }) => {
      for (const { id } of alarms) {
        const params = { path: { alarm_id: id } };
        await api.POST("/v1/failure/alarms/{alarm_id}/acknowledge", { params, body: { note: note?.trim() || null } });
      }
    },
    { onSuccess },
  );
}

/** For the alarms that the page knows of. One that is raised meanwhile stays. */
export function Acknowledging({ streamId }: { streamId: string }) {
  const w = useWords();
  const alarms = useAlarms({ stream_id: streamId, acknowledged: false }).data ?? [];
  const [note, setNote] = useState("");
  const action = useAcknowledging(() => setNote(""));
  if (!useMay("operator")) return <Text fw={600}>{w.viewer}</Text>;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate({ alarms, note });
      }}
    >
      <Group gap="sm">
        <Button type="submit" size="lg" variant="white" color="red.9" loading={action.isPending || !alarms.length}>
          {w.acknowledge(alarms.length)}
        </Button>
        <TextInput
          size="lg"
          flex="1 1 14rem"
          maw={480}
          aria-label={w.note}
          placeholder={w.noteHint}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
      </Group>
    </form>
  );
}

/** Says where the sound comes from. */
export function WaitingAlarms({ alarms }: { alarms: Alarm[] }) {
  const w = useWords();
  if (!alarms.length) return null;
  const streams = [...new Map(alarms.map((alarm) => [alarm.stream_id, alarm])).values()];
  return (
    <Alert color="red" icon={<IconBellRinging />} title={w.waiting(alarms.length)}>
      <Stack gap={2}>
        {streams.slice(0, 5).map((alarm) => (
          <Group key={alarm.id} gap="xs">
            <Anchor component={Link} to={addressOf(alarm)} underline="always" className="wraps">
              {alarm.stream_name} · {formatTime(alarm.created_at)}
            </Anchor>
            <Simulated when={alarm.simulated} />
          </Group>
        ))}
      </Stack>
    </Alert>
  );
}

function NotYet({ alarm }: { alarm: Alarm }) {
  const w = useWords();
  const action = useAcknowledging();
  return (
    <Group gap="xs" wrap="nowrap">
      <b>{w.notYet}</b>
      <May>
        <Button
          size="compact-xs"
          color="red.9"
          loading={action.isPending}
          onClick={() => action.mutate({ alarms: [alarm] })}
        >
          {w.acknowledge(1)}
        </Button>
      </May>
    </Group>
  );
}

/** Of one stream, or of all. */
export function AlarmHistory({ streamId }: { streamId?: string }) {
  const [w, live, common] = [useWords(), useLiveWords(), useCommonWords()];
  const alarms = useAlarms({ stream_id: streamId });
  const origin: Column<Alarm>[] = [
    {
      header: live.stream,
      width: 150,
      value: (alarm) => alarm.stream_name,
      render: (alarm) => (
        <Anchor component={Link} to={addressOf(alarm)} inherit>
          {alarm.stream_name}
        </Anchor>
      ),
    },
    {
      header: common.simulated,
      width: 136,
      value: (alarm) => alarm.simulated,
      render: (alarm) => <Simulated when={alarm.simulated} />,
    },
  ];
  const columns: Column<Alarm>[] = [
    ...(streamId ? [] : origin),
    { header: w.raised, width: 150, value: (alarm) => formatTime(alarm.created_at) },
    { header: w.by, width: 116, value: (alarm) => alarm.acknowledged_by },
    {
      header: w.when,
      width: 168,
      value: (alarm) => alarm.acknowledged_at && formatTime(alarm.acknowledged_at),
      render: (alarm) =>
        alarm.acknowledged_at ? formatTime(alarm.acknowledged_at) : <NotYet key={alarm.id} alarm={alarm} />,
    },
    { header: w.note, width: 140, value: (alarm) => alarm.note },
    { header: w.at, unit: "s", width: 76, decimals: 2, value: (alarm) => alarm.time_s },
    { header: w.highest, unit: "%", width: 96, decimals: 1, value: (alarm) => 100 * alarm.highest_probability },
    { header: w.faults, width: 100, value: (alarm) => live.faults(alarm.flags).join(", ") || null },
  ];
  return (
    <Panel>
      <Loaded query={alarms} empty={<Empty icon={IconBellOff} title={w.none} hint={w.kept} />}>
        {(rows) => <DataTable name={w.history} rows={rows} columns={columns} more={alarms.more} />}
      </Loaded>
    </Panel>
  );
}
