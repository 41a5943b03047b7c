import { SimpleGrid, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { formatNumber } from "@/format";
import { wordFor } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { DataTable, shareColumn } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { BARE } from "./course";
import { type Assessment, type Validation } from "./data";
import { useScoreWords, useWords } from "./words";

export function Confusion({ name, scores }: { name: string; scores: Schemas["Scores"] }) {
  const [w, s] = [useWords(), useScoreWords()];
  const classes = scores.classes.map((each) => wordFor(w.terms, each));
  return (
    <DataTable<number>
      name={name}
      rows={classes.map((_, at) => at)}
      columns={[
        { header: s.truth, width: 90, value: (at) => classes[at] },
        ...classes.map((each, called) => ({
          header: s.called(each),
          numeric: true,
          width: 84,
          value: (at: number) => scores.confusion[at]?.[called],
        })),
        shareColumn(s.recall, (at) => scores.recall[scores.classes[at]!]),
      ]}
    />
  );
}

export function Operation({ scores, costs = [] }: { scores: Assessment; costs?: Validation["recall_costs"] }) {
  const s = useScoreWords();
  return (
    <Panel title={s.operator}>
      <DataTable<Schemas["SpecimenOutcome"]>
        name={s.specimens}
        rows={scores.specimens}
        height={330}
        columns={[
          { header: s.specimen, width: 130, value: (row) => row.specimen },
          { header: s.critical, unit: "s", decimals: 2, value: (row) => row.critical_s },
          { header: s.peak, unit: "s", decimals: 2, value: (row) => row.peak_s },
          {
            header: s.lead,
            unit: "s",
            value: (row) => row.lead_time_s,
            render: (row) =>
              row.warned ? (
                formatNumber(row.lead_time_s, 2)
              ) : (
                <Text inherit fw={600} c="red.9">
                  {s.missed}
                </Text>
              ),
          },
          { header: s.falseAlarms, decimals: 0, value: (row) => row.false_alarms },
          { ...shareColumn(s.balanced, (row) => row.balanced_accuracy), width: 130 },
        ]}
      />
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        {scores.pre_peak && <Confusion name={s.beforePeak} scores={scores.pre_peak} />}
        <Confusion name={s.allWindows} scores={scores} />
      </SimpleGrid>
      {costs.length > 0 && (
        <DataTable<Schemas["RecallCost"]>
          name={s.costs}
          rows={costs}
          columns={[
            shareColumn(s.hazardRecall, (row) => row.hazard_recall),
            { header: s.threshold, decimals: 3, width: 84, value: (row) => row.threshold },
            shareColumn(s.safeRecall, (row) => row.safe_recall),
            { header: s.warned, decimals: 0, width: 130, value: (row) => row.specimens_warned },
            { header: s.perMinute, decimals: 2, value: (row) => row.false_alarms_per_minute },
            { ...shareColumn(s.underAlarm, (row) => row.false_alarm_share), width: 130 },
          ]}
        />
      )}
    </Panel>
  );
}

export function Folds({ validation }: { validation: Validation }) {
  const s = useScoreWords();
  const option: EChartsOption = {
    legend: {},
    xAxis: { ...axis(s.given, "%"), min: 0, max: 100 },
    yAxis: { ...axis(s.happened, "%"), min: 0, max: 100 },
    series: [
      {
        name: s.heldOutWindows,
        type: "line",
        symbolSize: 7,
        data: validation.calibration.map((bin) => [100 * bin.mean_probability, 100 * bin.hazardous_share]),
      },
      {
        name: s.perfect,
        type: "line",
        color: COLOURS.grey,
        ...BARE,
        lineStyle: { type: "dashed" },
        data: [
          [0, 0],
          [100, 100],
        ],
      },
    ],
  };
  return (
    <Panel title={s.foldsTitle} hint={`${s.brier} ${formatNumber(validation.brier_score, 3)}`}>
      <SimpleGrid cols={{ base: 1, lg: 2 }}>
        <DataTable<Schemas["FoldScores"]>
          name={s.folds}
          rows={validation.folds}
          columns={[
            { header: s.fold, decimals: 0, width: 46, value: (row) => row.fold },
            { header: s.foldSpecimens, width: 150, value: (row) => row.specimens.join(", ") },
            { header: s.threshold, decimals: 3, width: 84, value: (row) => row.threshold },
            shareColumn(s.safeRecall, (row) => row.recall.safe),
            shareColumn(s.hazardRecall, (row) => row.recall.hazardous),
          ]}
        />
        <Chart name={s.calibration} option={option} height={260} />
      </SimpleGrid>
    </Panel>
  );
}
