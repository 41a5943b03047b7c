import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "react";
import { api, body, connected, type Schemas } from "@/api/client";
import { queries } from "@/api/queries";
import { extended, NO_HISTORY } from "./history";
import { ofStream, type Stream } from "./states";

type StreamEvent = Schemas["StreamUpdate" | "BlockAnswer" | "AlarmUpdate" | "StreamEnd"];

/** The server speaks every second, so this much silence means that it is gone. */
export const SILENCE_MS = 2000;
/** A pulled cable ends no reply, so a silent one is given up for a new one. */
const GIVE_UP_MS = 5000;
const RETRY_MS = 500;
const DRAW_MS = 200;

/** Hands on each event once, over any number of connections, until the stream ends or `stop` is aborted. */
async function follow(
  { task, id }: Stream,
  stop: AbortSignal,
  onEvent: (event: StreamEvent) => void,
  onLost: () => void,
) {
  let last = 0;
  while (!stop.aborted) {
    const attempt = new AbortController();
    const end = () => attempt.abort();
    let timers: number[] = [];
    const listen = () => {
      timers.forEach(clearTimeout);
      timers = [window.setTimeout(onLost, SILENCE_MS), window.setTimeout(end, GIVE_UP_MS)];
    };
    stop.addEventListener("abort", end);
    try {
      listen();
      const params = { ...ofStream(id), header: { "Last-Event-ID": last } };
      const reply = await body(
        api.GET(`/v1/${task}/streams/{stream_id}/events`, { params, parseAs: "stream", signal: attempt.signal }),
      );
      const reader = reply!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let read; (read = (await reader.read()).value);) {
        listen();
        const event: StreamEvent = JSON.parse(read.data);
        last = Number(read.id ?? last);
        onEvent(event);
        if (event.type === "end") return;
      }
    } catch {
      // Whatever broke the connection, the page says that it is lost and makes another.
    } finally {
      timers.forEach(clearTimeout);
      stop.removeEventListener("abort", end);
    }
    if (!stop.aborted) onLost();
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

/** A stream as it stands, with its history. `asked` is how it stood when it was last asked for. */
export function useWatching(asked: Stream) {
  const [told, setTold] = useState<Stream>();
  const [history, setHistory] = useState(NO_HISTORY);
  const [link, setLink] = useState<"connecting" | "open" | "lost" | "ended">("connecting");
  const reachable = connected.use();

  useEffect(() => {
    const stop = new AbortController();
    const blocks: Schemas["BlockAnswer"][] = [];
    const drawing = setInterval(() => {
      const fresh = blocks.splice(0);
      if (fresh.length) setHistory((history) => extended(history, fresh));
    }, DRAW_MS);
    function take(event: StreamEvent) {
      if (event.type === "block") blocks.push(event);
      else if (event.type === "alarm") void queries.invalidateQueries({ queryKey: ["list", "alarms"] });
      else if (event.type === "stream") {
        setTold(event.stream);
        setLink("open");
      } else {
        void queries.invalidateQueries({ queryKey: ["stream", asked.id] }).then(() => setLink("ended"));
      }
    }
    void follow(asked, stop.signal, take, () => setLink("lost"));
    return () => {
      stop.abort();
      clearInterval(drawing);
    };
  }, [asked.id]);

  // Alarms can be acknowledged after the events have ended, and only asking shows that.
  const stream = link === "ended" && asked.status !== "open" ? asked : (told ?? asked);
  const { latest } = history;
  const { end_s, probability, running_share } = latest && latest.end_s > stream.end_s ? latest : stream;
  return {
    stream: { ...stream, end_s, probability, running_share },
    history,
    connecting: link === "connecting",
    lost: link === "lost" || !reachable,
  };
}
