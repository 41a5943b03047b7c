import { Text } from "@mantine/core";
import { useMemo } from "react";
import { formatNumber, formatPercent } from "@/format";
import { defineWords } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { DataTable } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { Empty } from "@/parts/states";
import { runningShare, soundSeries, useTerms, type Labels } from "@/views/cracks/terms";
import { AlarmHistory, useAlarms } from "./Alarms";
import { MOST_EVENTS, type History } from "./history";
import { useLiveWords, type Stream } from "./states";

const useWords = defineWords({
  threshold: (value: string) => [`Threshold ${value}`, `阈值 ${value}`],
  gap: ["no data", "无数据"],
  alarm: ["Alarm", "报警"],
  thinned: (span: string) => [`Each point is the highest in ${span} s.`, `每个点为 ${span} s 内的最高值。`],
  cracks: ["Events and the running share", "事件与滑动占比"],
  latest: ["Events, latest first", "事件（最新的在前）"],
  cut: (kept: number, all: number) => [
    `The latest ${kept} of ${all} events.`,
    `共 ${all} 个事件，显示最近的 ${kept} 个。`,
  ],
  noEvents: ["No crack has been heard", "尚未监听到裂纹事件"],
});

type Props = { stream: Stream; history: History };

const gapAreas = (gaps: History["gaps"], name: string) => ({
  silent: true,
  itemStyle: { color: "#00000018" },
  label: { position: "insideTop" as const, color: COLOURS.ink, show: gaps.length <= 5 },
  data: gaps.map((gap): [object, object] => [{ name, xAxis: gap.start_s }, { xAxis: gap.end_s }]),
});

export function FailureCourse({ stream, history }: Props) {
  const [w, live, terms] = [useWords(), useLiveWords(), useTerms()];
  const alarms = useAlarms({ stream_id: stream.id }).data;
  const [{ points, gaps, span_s }, threshold, name] = [history, stream.threshold!, live.probability];
  const option = useMemo((): EChartsOption => {
    // A point without a value breaks the line, so that none is drawn through a gap.
    const data = [...points.map(([time, chance]) => [time, 100 * chance]), ...gaps.map((gap) => [gap.start_s, null])];
    return {
      legend: {},
      tooltip: { trigger: "axis" },
      xAxis: { ...axis(terms.time, "s"), scale: true },
      yAxis: { ...axis(name, "%"), min: 0, max: 100 },
      series: [
        {
          type: "line",
          name,
          symbol: "none",
          color: COLOURS.blue,
          data: data.sort((a, b) => a[0]! - b[0]!),
          markArea: gapAreas(gaps, w.gap),
          markLine: {
            silent: true,
            symbol: "none",
            lineStyle: { color: COLOURS.ink },
            label: { position: "insideStartTop", formatter: w.threshold(formatPercent(threshold)) },
            data: [{ yAxis: 100 * threshold }],
          },
        },
        {
          type: "scatter",
          name: w.alarm,
          symbol: "triangle",
          symbolSize: 16,
          color: COLOURS.red,
          data: alarms?.map((alarm) => [alarm.time_s, 100 * threshold]) ?? [],
        },
      ],
    };
  }, [points, gaps, alarms, threshold, name, w, terms]);
  return (
    <>
      <Panel>
        <Chart name={name} option={option} height={260} merge />
        {span_s > 0 && (
          <Text size="xs" c="dimmed">
            {w.thinned(formatNumber(span_s))}
          </Text>
        )}
      </Panel>
      <AlarmHistory streamId={stream.id} />
    </>
  );
}

export function CrackCourse({ stream: { positive_label, other_label }, history }: Props) {
  const [w, terms] = [useWords(), useTerms()];
  const { events, gaps, eventCount } = history;
  const labels = useMemo((): Labels => [positive_label!, other_label!], [positive_label, other_label]);
  const [positive, other] = [terms.label(labels[0]), terms.label(labels[1])];
  const option = useMemo(
    (): EChartsOption => ({
      legend: {},
      grid: { left: 56, right: 56, top: 36, bottom: 44 },
      xAxis: { ...axis(terms.time, "s"), scale: true },
      yAxis: [
        { ...axis(terms.probabilityOf(positive), null), min: 0, max: 1 },
        { ...axis(terms.runningShareOf(other), "%"), min: 0, max: 100 },
      ],
      series: [
        ...soundSeries(events, terms.kindNames(labels), (event) => event.probability),
        {
          type: "line",
          name: terms.runningShareOf(other),
          yAxisIndex: 1,
          symbol: "none",
          color: COLOURS.amber,
          lineStyle: { width: 3 },
          data: runningShare(events),
          markArea: gapAreas(gaps, w.gap),
        },
      ],
    }),
    [events, gaps, labels, positive, other, w, terms],
  );
  const rows = useMemo(() => events.toReversed(), [events]);
  return (
    <Panel>
      {events.length ? (
        <>
          <Chart name={w.cracks} option={option} height={260} />
          <DataTable
            name={w.latest}
            rows={rows}
            height={260}
            columns={[...terms.columns(labels), { header: terms.channel, value: (event) => event.channel }]}
          />
        </>
      ) : (
        <Empty title={w.noEvents} />
      )}
      {eventCount > MOST_EVENTS && (
        <Text size="xs" c="dimmed">
          {w.cut(MOST_EVENTS, eventCount)}
        </Text>
      )}
    </Panel>
  );
}
