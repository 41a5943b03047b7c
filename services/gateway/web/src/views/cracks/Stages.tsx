import { Button, Group, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { formatPercent, NOTHING, percent, withUnit } from "@/format";
import { defineWords } from "@/language";
import { axis, Chart, type EChartsOption } from "@/parts/Chart";
import { DataTable, type Column } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { Fields, NumberField } from "@/views/specimens/fields";
import { STAGE_LETTERS } from "./EventChart";
import { Numbers } from "./Settings";
import { LOOKS, useTerms } from "./terms";

const useWords = defineWords({
  title: ["Stages and shares", "阶段与占比"],
  origin: {
    given: ["The stages' ends were set by hand.", "各阶段的结束时刻为手动设定。"],
    fitted: ["The stages were fitted to the load curve.", "各阶段由载荷曲线拟合得到。"],
    none: [
      "There are no stages. They take an aligned load log, or their three ends.",
      "未划分阶段。需要已对时的载荷记录，或给定三个结束时刻。",
    ],
  },
  table: ["Shares by stage", "各阶段的占比"],
  chart: ["Each stage's mix", "各阶段的构成"],
  share: ["Share of judged events", "占已判别事件的比例"],
  whole: ["Whole test", "全程"],
  from: ["From", "开始"],
  to: ["To", "结束"],
  interval: ["95% interval", "95% 区间"],
  wilson: [
    "Uncertain and unfamiliar events are in no share. Wilson's interval allows for the number of events, and not for the model's mistakes.",
    "不确定事件和陌生信号不计入占比。Wilson 区间只反映事件数量的影响，不含模型误判。",
  ],
  endOf: (stage: string) => [`${stage} ends`, `${stage}结束`],
  apply: ["Apply", "应用"],
  refit: ["Fit the stages again", "重新自动划分"],
  rising: ["Give three rising times, or none.", "请给出三个递增的时刻，或全部留空。"],
  area: ["With the loaded area, load is shown as stress.", "给定受压面积后，载荷将显示为应力。"],
});

type Result = Schemas["CrackPrediction"];
type Request = Schemas["CrackPredictionRequest"];
type Row = Schemas["Shares"] & { name: string; start_s?: number; end_s?: number };
const ENDED = ["compaction", "elastic", "elastic-plastic"];

/** Runs the job again with other stages. Its features are cached, so that takes a moment. */
function Override({ result, request }: { result: Result; request: Request }) {
  const [w, terms] = [useWords(), useTerms()];
  const [story, setStory] = useState(request.story ?? {});
  const [typed, setTyped] = useState<(number | undefined)[]>();
  const found = ENDED.map((_, at) => result.stages[at] && Number(result.stages[at].end_s.toFixed(3)));
  const ends = (typed ?? found).filter((end) => end !== undefined);
  const wrong = ends.length % 3 !== 0 || ends.some((end, at) => end < (ends[at - 1] ?? 0));
  const judging = useStartJob((stage_ends_s: number[] | undefined) =>
    api.POST("/v1/crack/predictions", { body: { ...request, story: { ...story, stage_ends_s } } }),
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        // Ends that the user left alone follow the curve when the clock offset moves it.
        judging.mutate(typed ? ends : story.stage_ends_s);
      }}
    >
      <Fields>
        {ENDED.map((stage, at) => (
          <NumberField
            key={stage}
            label={withUnit(w.endOf(terms.stageName(stage)), "s")}
            value={(typed ?? found)[at]}
            onChange={(end) => setTyped((typed ?? found).with(at, end))}
          />
        ))}
        {request.load_log && <Numbers keys={["clock_offset_s", "area_mm2"]} value={story} onChange={setStory} />}
      </Fields>
      <Group gap="xs" mt="xs">
        <Button type="submit" size="xs" disabled={wrong} loading={judging.isPending}>
          {w.apply}
        </Button>
        {request.load_log && !!story.stage_ends_s?.length && (
          <Button variant="default" size="xs" onClick={() => judging.mutate([])}>
            {w.refit}
          </Button>
        )}
        <Text size="xs" c={wrong ? "red.9" : "dimmed"}>
          {wrong ? w.rising : request.load_log && w.area}
        </Text>
      </Group>
      <ErrorState error={judging.error} />
    </form>
  );
}

export function Stages({ result, request }: { result: Result; request: Request }) {
  const [w, terms] = [useWords(), useTerms()];
  const [positive, other] = [terms.label(result.positive_label), terms.label(result.other_label)];
  const rows = useMemo(
    (): Row[] => [
      ...result.stages.map((each, at) => ({ ...each, name: `${STAGE_LETTERS[at]} ${terms.stageName(each.stage)}` })),
      { ...result.totals, name: w.whole },
    ],
    [result, w, terms],
  );
  const option = useMemo(
    (): EChartsOption => ({
      legend: {},
      aria: { enabled: true, label: { description: w.chart }, decal: { show: true } },
      xAxis: { ...axis(w.share, "%"), max: 100 },
      yAxis: { type: "category", inverse: true, data: rows.map((row) => row.name) },
      series: (["positive", "other"] as const).map((side, at) => ({
        type: "bar",
        stack: "all",
        name: at ? other : positive,
        color: LOOKS[at]!.color,
        data: rows.map((row) => percent(row[`${side}_share`])),
      })),
    }),
    [rows, positive, other, w],
  );
  const count = (header: string, value: (row: Row) => number) => ({ header, width: 76, decimals: 0, value });
  const columns: Column<Row>[] = [
    { header: terms.stage, width: 130, value: (row) => row.name },
    { header: w.from, unit: "s", width: 64, decimals: 2, value: (row) => row.start_s },
    { header: w.to, unit: "s", width: 64, decimals: 2, value: (row) => row.end_s },
    count(positive, (row) => row.positive),
    count(other, (row) => row.other),
    { header: terms.shareOf(other), unit: "%", width: 76, decimals: 0, value: (row) => percent(row.other_share) },
    {
      header: w.interval,
      numeric: true,
      value: ({ other_share_low: low, other_share_high: high }) =>
        low === null ? NOTHING : `${formatPercent(low)}–${formatPercent(high)}`,
    },
    count(terms.uncertain, (row) => row.uncertain),
    count(terms.unfamiliar, (row) => row.unfamiliar),
  ];
  const origin = request.story?.stage_ends_s?.length ? "given" : result.stages.length ? "fitted" : "none";
  return (
    <Panel title={w.title} hint={w.origin[origin]}>
      <May>
        <Override result={result} request={request} />
      </May>
      <DataTable name={w.table} rows={rows} columns={columns} />
      <Text size="xs" c="dimmed">
        {w.wilson}
      </Text>
      {result.stages.length > 0 && <Chart name={w.chart} option={option} height={250} />}
    </Panel>
  );
}
