import { SimpleGrid } from "@mantine/core";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { formatNumber } from "@/format";
import { axis, Chart, type EChartsOption } from "@/parts/Chart";
import { DataTable, type Column } from "@/parts/DataTable";
import { Panel, Stat } from "@/parts/layout";
import { Empty } from "@/parts/states";
import type { ResultProps } from "@/shell/views";
import { BARE } from "@/views/models/course";
import { useWords as useSpecimenWords } from "@/views/specimens/words";
import { useWords } from "./words";

type Hit = Schemas["Hit"];
const times = (value: number | null, factor: number) => (value === null ? null : value * factor);

export default function HitsResult({ result }: ResultProps<Schemas["HitList"]>) {
  const [h, sw] = [useWords().hits, useSpecimenWords()];
  const { hits, calibrated } = result;
  const { charts, columns, loudest } = useMemo(() => {
    const t = sw.timeline;
    const unit = (name: string) => (calibrated ? name : `${name}, ${h.uncalibrated}`);
    const [time, dB] = [{ ...axis(t.time, "s"), scale: true }, unit("dB")];
    const level = (name: string, unit: string | null) => ({
      ...axis(name, unit),
      nameGap: 44,
      axisLabel: { formatter: (value: number) => formatNumber(value) },
    });
    const points = (name: string, pick: (hit: Hit) => (number | null)[]) => ({
      name,
      data: hits.map(pick).filter((point) => !point.includes(null)),
    });
    const [dots, line] = [
      { type: "scatter", symbolSize: 4, large: true },
      { type: "line", ...BARE, sampling: "minmax" },
    ] as const;
    const charts: Record<string, EChartsOption> = {
      [h.amplitudes]: {
        xAxis: time,
        yAxis: { ...level(t.amplitude, dB), scale: true },
        series: [{ ...dots, ...points(h.table, (hit) => [hit.time_s, hit.amplitude_db]) }],
      },
      [h.totals]: {
        legend: {},
        tooltip: { trigger: "axis" },
        xAxis: time,
        yAxis: [level(h.count, null), { ...level(h.energy, unit("V²s")), splitLine: { show: false } }],
        series: [
          { ...line, ...points(h.count, (hit) => [hit.time_s, hit.cumulative_hits]) },
          {
            ...line,
            ...points(h.energy, (hit) => [hit.time_s, hit.cumulative_energy_v2s]),
            yAxisIndex: 1,
            lineStyle: { type: "dashed" },
          },
        ],
      },
      [h.raAf]: {
        xAxis: axis("RA", unit("ms/V")),
        yAxis: level("AF", "kHz"),
        series: [{ ...dots, ...points(h.table, (hit) => [hit.ra_ms_per_v, hit.af_khz]) }],
      },
    };
    if (result.b_values.length > 1) {
      const data = result.b_values.map((each) => [each.time_s, each.b_value]);
      charts[h.bCourse] = {
        tooltip: { trigger: "axis" },
        xAxis: time,
        yAxis: { ...level(h.b, null), scale: true },
        series: [{ ...line, name: h.b, data }],
      };
    }
    const columns: Column<Hit>[] = [
      { header: t.time, unit: "s", decimals: 6, width: 104, value: (hit) => hit.time_s },
      { header: sw.channel, width: 72, value: (hit) => hit.channel },
      { header: t.amplitude, unit: dB, decimals: 1, value: (hit) => hit.amplitude_db },
      { header: h.counts, decimals: 0, width: 72, value: (hit) => hit.counts },
      { header: h.rise, unit: "µs", decimals: 1, width: 80, value: (hit) => times(hit.rise_time_s, 1e6) },
      { header: h.duration, unit: "µs", decimals: 1, width: 80, value: (hit) => times(hit.duration_s, 1e6) },
      { header: h.energy, unit: "V²s", width: 84, value: (hit) => hit.energy_v2s },
      { header: h.peakFrequency, unit: "kHz", decimals: 1, value: (hit) => times(hit.peak_frequency_hz, 1e-3) },
      { header: h.centroid, unit: "kHz", decimals: 1, value: (hit) => times(hit.centroid_frequency_hz, 1e-3) },
      { header: "RA", unit: "ms/V", width: 80, value: (hit) => hit.ra_ms_per_v },
      { header: "AF", unit: "kHz", decimals: 1, width: 72, value: (hit) => hit.af_khz },
    ];
    const top = hits.reduce((most, hit) => Math.max(most, hit.amplitude_db ?? most), -Infinity);
    return { charts, columns, loudest: top > -Infinity ? top : null };
  }, [result, hits, calibrated, h, sw]);

  if (!hits.length) {
    return (
      <Panel>
        <Empty title={h.none} hint={h.noneHint} />
      </Panel>
    );
  }
  return (
    <>
      <Panel>
        <SimpleGrid cols={3}>
          <Stat label={h.count}>{formatNumber(hits.length)}</Stat>
          <Stat label={h.loudest} hint={!calibrated && h.uncalibrated}>
            {formatNumber(loudest, 1)} dB
          </Stat>
          <Stat label={h.b}>{formatNumber(result.b_value, 2)}</Stat>
        </SimpleGrid>
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          {Object.entries(charts).map(([name, option]) => (
            <Chart key={name} name={name} option={option} height={260} />
          ))}
        </SimpleGrid>
      </Panel>
      <Panel>
        <DataTable name={h.table} rows={hits} columns={columns} />
      </Panel>
    </>
  );
}
