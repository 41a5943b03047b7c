import {
  IconAlertTriangle,
  IconBellRinging,
  IconCircleCheck,
  IconEar,
  IconPlayerStop,
  IconPlugConnectedX,
} from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { defineWords, wordFor } from "@/language";

export type Stream = Schemas["Stream"];
export type Task = Stream["task"];
export const streamAddress = ({ task, id }: Pick<Stream, "task" | "id">) => `/live/${task}/${id}`;
export const ofStream = (id: string) => ({ path: { stream_id: id } });

export const ICONS = {
  safe: IconCircleCheck,
  warning: IconAlertTriangle,
  alarm: IconBellRinging,
  no_data: IconPlugConnectedX,
  listening: IconEar,
  ended: IconPlayerStop,
};

/** An alarm stands until it is acknowledged. Any other state is old news once the server is `lost`. */
export function stateOf(stream: Stream, lost: boolean): keyof typeof ICONS {
  if (stream.state === "alarm" && stream.unacknowledged) return "alarm";
  return stream.status !== "open" ? "ended" : lost ? "no_data" : stream.state;
}

const useWords = defineWords({
  states: {
    safe: ["SAFE", "安全"],
    warning: ["WARNING", "预警"],
    alarm: ["ALARM", "报警"],
    no_data: ["NO DATA", "无数据"],
    listening: ["LISTENING", "监听中"],
    ended: ["ENDED", "已结束"],
  },
  flags: {
    stalled: ["The feed has stalled", "数据已中断"],
    gap: ["Data was lost", "数据有缺失"],
    silence: ["Digital silence", "数字静音"],
    dead_channel: ["A channel is dead", "通道无信号"],
    clipped: ["Clipped", "削波"],
    unlike_training: ["The spectrum is unlike the training data", "频谱与训练数据不符"],
    other_level: ["The noise floor is unlike the training data", "本底噪声与训练数据不符"],
  },
  tasks: { failure: ["Failure", "失稳破坏"], crack: ["Crack type", "裂纹类型"] },
  standing: [
    "The alarm stands until it is acknowledged. The stream is closed.",
    "报警在确认前持续有效。数据流已关闭。",
  ],
  lost: ["No connection to the server", "与服务器的连接已断开"],
  probability: ["Failure probability", "破坏概率"],
  stream: ["Stream", "数据流"],
  alarms: ["Alarms", "报警"],
  channels: ["Channels", "通道"],
});

export function useLiveWords() {
  const w = useWords();
  return { ...w, faults: (flags: string[]) => flags.map((flag) => wordFor(w.flags, flag)) };
}
