import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { percent } from "@/format";
import { wordFor } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { DataTable, shareColumn, type Column } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { RowProblems } from "@/parts/TablePreview";
import type { ResultProps } from "@/shell/views";
import { GRADES } from "./indices";
import { Mistakes } from "./Mistakes";
import { useModelWords } from "./modelWords";
import { useWords } from "./words";

type Contender = Schemas["Comparison"]["models"][number];

export default function ComparisonResult({ result }: ResultProps<Schemas["Comparison"]>) {
  const [w, own] = [useWords(), useModelWords()];
  const { models, settings } = result;
  const [method, setMethod] = useState(models[0]?.method);
  const chosen = models.find((model) => model.method === method);
  const names = useMemo(() => ({ ...w.methods, vote: own.vote }), [w, own]);
  const hasPaper = models.some((model) => model.paper);
  const share = shareColumn<Contender>;
  const columns: Column<Contender>[] = [
    { header: own.method, width: 170, value: (model) => wordFor(names, model.method) },
    share(own.accuracy, (model) => model.accuracy),
    share(own.sd, (model) => model.accuracy_sd),
    { header: own.f1, width: 70, decimals: 3, value: (model) => model.macro_f1 },
    { header: own.kappa, width: 70, decimals: 3, value: (model) => model.kappa },
    ...GRADES.map((grade) => share(own.recallOf(w.grades[grade]), (model) => model.recall[grade])),
    share(own.search, (model) => model.search?.accuracy),
    ...(hasPaper ? [share(own.paper, (model) => model.paper?.accuracy)] : []),
  ];
  const option = useMemo(
    (): EChartsOption => ({
      legend: {},
      tooltip: { trigger: "axis" },
      xAxis: { ...axis(own.accuracy, "%"), scale: true, max: 100 },
      yAxis: {
        type: "category",
        inverse: true,
        data: models.map((model) => wordFor(names, model.method)),
        splitLine: { show: true },
        axisLine: { onZero: false },
      },
      series: [
        { type: "scatter", name: own.ours, symbolSize: 12, data: models.map((model) => percent(model.accuracy)) },
        ...(hasPaper
          ? [
              {
                type: "scatter" as const,
                name: own.paper,
                symbol: "emptyDiamond",
                symbolSize: 11,
                color: COLOURS.red,
                data: models.map((model) => percent(model.paper?.accuracy)),
              },
            ]
          : []),
      ],
    }),
    [models, names, own, hasPaper],
  );
  return (
    <Panel title={own.scores} hint={`${own.heldOut(settings.repeats, settings.folds)} ${own.caution}`}>
      <DataTable
        name={own.method}
        rows={models}
        columns={columns}
        onRowClick={(model) => setMethod(model.method)}
        isSelected={(model) => model === chosen}
      />
      {chosen && <Mistakes method={wordFor(names, chosen.method)} scores={chosen} />}
      <Chart name={hasPaper ? own.chart : own.accuracy} option={option} height={340} />
      <RowProblems errors={result.errors} />
    </Panel>
  );
}
