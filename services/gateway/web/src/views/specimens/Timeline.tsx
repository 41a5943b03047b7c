import { ActionIcon, Button, Group, NativeSelect, Text } from "@mantine/core";
import { useDebouncedCallback, useElementSize, useThrottledValue } from "@mantine/hooks";
import { IconArrowLeft, IconArrowRight, IconZoomIn, IconZoomOut } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type PointerEvent } from "react";
import { useSearchParams } from "react-router";
import { api, body } from "@/api/client";
import { withUnit } from "@/format";
import { Chart } from "@/parts/Chart";
import { ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { ofSpecimen, type Header, type Load, type Specimen } from "./data";
import { NumberField } from "./fields";
import { decimalsFor, FRAME, timelineOption, timelineSheet, type Range } from "./timelineOption";
import { useWords } from "./words";

const FEWEST_SAMPLES = 10;
const CLICK_PX = 4;

/** The range on show. The address keeps it, so a link opens the same stretch. */
export function useRange(header: Header, load: Load | undefined, offset: number) {
  const [search, setSearch] = useSearchParams();
  const [from, to] = ["from", "to"].map((name) => Number(search.get(name) ?? NaN)) as Range;
  const [chosen, setChosen] = useState<Range | undefined>(from < to && to - from < Infinity ? [from, to] : undefined);
  const remember = useDebouncedCallback(
    (range?: Range) => setSearch(range ? { from: String(range[0]), to: String(range[1]) } : {}, { replace: true }),
    500,
  );
  const shortest = FEWEST_SAMPLES / (header.sample_rate_hz ?? 1e4);
  const margin = header.kind === "continuous" ? 0 : Math.max(0.5, 0.02 * (header.end_s - header.start_s));
  const heard: Range = [Math.min(0, header.start_s), header.end_s + margin];
  // A recorder's clock may be the time of day, and a log's may be far from it.
  if (header.start_s > header.end_s - header.start_s + 60) heard[0] = header.start_s - margin;
  const logged = load ? [load.time_s[0]! + offset, load.time_s.at(-1)! + offset] : [];
  const near = logged.filter((time) => Math.abs(time - heard[1]) < 3 * (heard[1] - heard[0]));
  const whole: Range = [Math.min(heard[0], ...near), Math.max(heard[1], ...near)];

  function show(wanted?: Range) {
    let range: Range | undefined;
    const span = wanted ? Math.max(shortest, wanted[1] - wanted[0]) : Infinity;
    if (wanted && span < whole[1] - whole[0]) {
      const start = Math.min(Math.max(whole[0], (wanted[0] + wanted[1] - span) / 2), whole[1] - span);
      range = [start, start + span].map((time) => Number(time.toFixed(decimalsFor([0, span]) + 1))) as Range;
    }
    setChosen(range);
    remember(range);
  }
  return { range: chosen ?? whole, zoomed: chosen !== undefined, show };
}
type View = ReturnType<typeof useRange>;

const scaled = ([start, end]: Range, factor: number, about = (start + end) / 2): Range => [
  about + (start - about) * factor,
  about + (end - about) * factor,
];

function Controls({ view: { range, zoomed, show } }: { view: View }) {
  const w = useWords().timeline;
  const [typed, setTyped] = useState<{ of: string; ends: (number | undefined)[] }>();
  const ends =
    typed?.of === range.join() ? typed.ends : range.map((time) => Number(time.toFixed(decimalsFor(range) + 1)));
  const step = (range[1] - range[0]) / 2;
  const buttons = [
    [w.zoomIn, IconZoomIn, scaled(range, 1 / 4)],
    [w.zoomOut, IconZoomOut, scaled(range, 4)],
    [w.earlier, IconArrowLeft, [range[0] - step, range[1] - step]],
    [w.later, IconArrowRight, [range[0] + step, range[1] + step]],
  ] as const;
  return (
    <Group component="form" gap={6} onSubmit={(event) => (event.preventDefault(), show(ends as Range))}>
      {buttons.map(([label, Picture, target]) => (
        <ActionIcon
          key={label}
          variant="default"
          size={30}
          aria-label={label}
          title={label}
          onClick={() => show([...target])}
        >
          <Picture size={16} />
        </ActionIcon>
      ))}
      <Button variant="default" size="xs" disabled={!zoomed} onClick={() => show()}>
        {w.whole}
      </Button>
      {[w.from, w.to].map((label, at) => (
        <NumberField
          key={at}
          size="xs"
          w={150}
          ml={at ? 0 : "sm"}
          aria-label={withUnit(label, "s")}
          leftSection={
            <Text size="xs" c="dimmed">
              {label}
            </Text>
          }
          leftSectionWidth={44}
          rightSection={
            <Text size="xs" c="dimmed">
              s
            </Text>
          }
          value={ends[at]}
          onChange={(value) => setTyped({ of: range.join(), ends: ends.with(at, value!) })}
        />
      ))}
      <Button type="submit" variant="default" size="xs" disabled={!(ends[0]! < ends[1]!)}>
        {w.go}
      </Button>
    </Group>
  );
}

type Props = {
  specimen: Specimen;
  header: Header;
  load?: Load;
  offset: number;
  view: View;
  /** The hits have been found too. */
  complete: boolean;
  /** Without it, the load cannot be dragged. */
  onOffset?: (offset: number) => void;
};
type Drag = { from: number; to: number; range: Range; offset?: number };

export function Timeline({ specimen, header, load, offset, view, complete, onOffset }: Props) {
  const w = useWords();
  const { series } = useCommonWords();
  const [channel, setChannel] = useState(0);
  const [drag, setDrag] = useState<Drag>();
  const { ref, width } = useElementSize();
  const surface = useRef<HTMLDivElement>(null);
  const plot = width - FRAME.left - FRAME.right;
  // The whole test's extent follows the load, so it is held still while the load is dragged.
  const [start, end] = drag?.range ?? view.range;
  const asked = useThrottledValue(
    useMemo(
      () => ({ start_s: start, end_s: end, channel: channel + 1, points: Math.min(2000, Math.round(plot)) }),
      [start, end, channel, plot],
    ),
    60,
  );
  const {
    data: waveform,
    error,
    refetch,
  } = useQuery({
    queryKey: ["waveform", specimen.recording, complete, asked],
    queryFn: ({ signal }) =>
      body(
        api.GET("/v1/specimens/{specimen_id}/waveform", {
          params: { ...ofSpecimen(specimen.id), query: asked },
          signal,
        }),
      ),
    enabled: asked.points > 1,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 30_000,
    structuralSharing: false,
  });
  // The chart moves when the new range has arrived: drawing the old data there first would only delay that.
  const [first, last] = waveform ? [waveform.start_s, waveform.end_s] : [start, end];
  const scene = useMemo(
    () => ({
      range: [first, last] as Range,
      waveform,
      channel: header.channels[channel]!,
      load,
      offset,
      end: specimen.end_s,
    }),
    [first, last, waveform, header, channel, load, offset, specimen.end_s],
  );
  const option = useMemo(() => timelineOption(scene, w), [scene, w]);
  // The chart's own effect has drawn it by now. Tests and the benchmark wait for this.
  useEffect(() => surface.current?.setAttribute("data-drawn", `${waveform?.start_s} ${waveform?.end_s}`), [waveform]);

  const across = (event: { clientX: number }) => event.clientX - surface.current!.getBoundingClientRect().left;
  const timeAt = (x: number) => start + ((end - start) * x) / plot;
  const turn = useEffectEvent((event: WheelEvent) => {
    // With nothing left to zoom out of, the wheel scrolls the page.
    if (event.deltaY > 0 && !view.zoomed) return;
    event.preventDefault();
    view.show(scaled([start, end], 2 ** Math.max(-1, Math.min(1, event.deltaY / 100)), timeAt(across(event))));
  });
  useEffect(() => {
    const listening = new AbortController();
    surface.current?.addEventListener("wheel", (event) => turn(event), { passive: false, signal: listening.signal });
    return () => listening.abort();
  }, []);

  function openHit(x: number) {
    const hits = waveform?.hits;
    const near = (hits?.time_s ?? [])
      .map((time, at) => ({ time, level: hits!.amplitude_db[at]! }))
      .filter(({ time }) => timeAt(x - CLICK_PX) <= time && time <= timeAt(x + CLICK_PX));
    const loudest = near.sort((a, b) => b.level - a.level)[0];
    const span = Math.max(0.002, 2500 / (header.sample_rate_hz ?? 2500));
    if (loudest && span < end - start) view.show([loudest.time - 0.1 * span, loudest.time + 0.9 * span]);
  }
  const grab = (load: boolean) => (event: PointerEvent) => {
    if (event.button !== 0) return;
    surface.current!.setPointerCapture(event.pointerId);
    setDrag({ from: across(event), to: across(event), range: [start, end], offset: load ? offset : undefined });
  };
  function move(event: PointerEvent) {
    if (!drag || (drag.from === drag.to && Math.abs(across(event) - drag.from) < CLICK_PX)) return;
    const to = across(event);
    setDrag({ ...drag, to });
    if (drag.offset === undefined) return;
    onOffset?.(Number((drag.offset + timeAt(to) - timeAt(drag.from)).toFixed(decimalsFor(drag.range) + 1)));
  }
  // A quick drag ends before its last moves are drawn, so its end is read from the event.
  function release(event: PointerEvent) {
    if (!drag) return;
    const [from, to] = [drag.from, across(event)];
    move(event);
    setDrag(undefined);
    if (from === drag.to && Math.abs(to - from) < CLICK_PX) openHit(from);
    else if (drag.offset === undefined) view.show([timeAt(Math.min(from, to)), timeAt(Math.max(from, to))]);
  }

  const movable = Boolean(onOffset && load);
  const hits = waveform?.hits;
  const channels = header.channels.map(({ name }, at) => ({ value: String(at), label: `${w.channel} ${name}` }));
  return (
    <>
      <Group gap="xs" justify="space-between">
        <Controls view={view} />
        {channels.length > 1 && (
          <NativeSelect
            size="xs"
            aria-label={w.channel}
            data={channels}
            value={channel}
            onChange={({ target }) => setChannel(Number(target.value))}
          />
        )}
      </Group>
      <ErrorState error={error} retry={refetch} />
      <div ref={ref} style={{ position: "relative" }}>
        <Chart
          name={w.timeline.name}
          option={option}
          height={FRAME.height}
          sheet={() => timelineSheet(scene, w, series)}
        />
        <div
          ref={surface}
          data-testid="timeline"
          onPointerMove={move}
          onPointerUp={release}
          onPointerCancel={() => setDrag(undefined)}
          style={{
            position: "absolute",
            inset: `auto ${FRAME.right}px ${FRAME.height - FRAME.bottom}px ${FRAME.left}px`,
            touchAction: "pan-y",
            userSelect: "none",
            overflow: "hidden",
          }}
        >
          <div onPointerDown={grab(false)} style={{ height: FRAME.divide - FRAME.top, cursor: "crosshair" }} />
          <div
            onPointerDown={grab(movable)}
            style={{ height: FRAME.bottom - FRAME.divide, cursor: movable ? "ew-resize" : "crosshair" }}
          />
          {drag && drag.offset === undefined && (
            <div
              style={{
                position: "absolute",
                insetBlock: 0,
                left: Math.min(drag.from, drag.to),
                width: Math.abs(drag.to - drag.from),
                background: "#0072B233",
              }}
            />
          )}
        </div>
      </div>
      <Text size="xs" c="dimmed">
        {[
          w.timeline.help,
          header.kind === "hits" ? w.timeline.noWaveform : waveform?.exact ? w.timeline.exact : w.timeline.buckets,
          hits && w.timeline.inView(hits.count),
          hits?.threshold_db != null && w.timeline.threshold(hits.threshold_db),
        ]
          .filter(Boolean)
          .join(" ")}
      </Text>
    </>
  );
}
