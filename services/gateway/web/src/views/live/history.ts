import type { Schemas } from "@/api/client";

type Point = [time_s: number, probability: number];
const MOST_POINTS = 4000;
export const MOST_EVENTS = 5000;

/** What a stream has said so far, in bounded memory, since a page may watch one for weeks. */
export type History = {
  /** The highest probability in each span of `span_s`, or with 0 that of every window. */
  points: Point[];
  span_s: number;
  gaps: Schemas["Gap"][];
  /** The latest ones, out of `eventCount`. */
  events: Schemas["LiveEvent"][];
  eventCount: number;
  latest?: Schemas["BlockAnswer"];
};

export const NO_HISTORY: History = { points: [], span_s: 0, gaps: [], events: [], eventCount: 0 };

function thinned(points: Point[], span_s: number) {
  const kept: Point[] = [];
  for (const point of points) {
    const last = kept.at(-1);
    if (!last || Math.floor(last[0] / span_s) !== Math.floor(point[0] / span_s)) kept.push(point);
    else if (point[1] > last[1]) kept[kept.length - 1] = point;
  }
  return kept;
}

export function extended(history: History, blocks: Schemas["BlockAnswer"][]): History {
  const windows = blocks.flatMap((block) => block.windows.map((each): Point => [each.time_s, each.probability]));
  const events = blocks.flatMap((block) => block.events);
  const gaps = blocks.flatMap((block) => block.gap ?? []);
  let [points, span_s] = [history.points.concat(windows), history.span_s];
  if (points.length > MOST_POINTS) {
    const length_s = points.at(-1)![0] - points[0]![0];
    // Each span is then two of the spans before, so no peak is lost.
    span_s = 2 ** Math.ceil(Math.log2(Math.max((2 * length_s) / MOST_POINTS, 1e-6)));
  }
  if (span_s) points = thinned(points, span_s);
  return {
    points,
    span_s,
    gaps: gaps.length ? history.gaps.concat(gaps).slice(-MOST_POINTS) : history.gaps,
    events: events.length ? history.events.concat(events).slice(-MOST_EVENTS) : history.events,
    eventCount: history.eventCount + events.length,
    latest: blocks.at(-1),
  };
}
