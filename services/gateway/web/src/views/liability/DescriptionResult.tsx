import { Group } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { formatPercent } from "@/format";
import { wordFor } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { Panel, Stat } from "@/parts/layout";
import { RowProblems } from "@/parts/TablePreview";
import type { ResultProps } from "@/shell/views";
import { labelOf, SYMBOLS, type Index } from "./indices";
import { useModelWords } from "./modelWords";
import { useWords } from "./words";

export default function DescriptionResult({ result }: ResultProps<Schemas["Description"]>) {
  const [w, own] = [useWords(), useModelWords()];
  const grades = { ...w.grades, all: w.all };
  const measures = Object.keys(own.measures) as (keyof typeof own.measures)[];
  return (
    <Panel>
      <Group gap={40}>
        {result.shares.map(({ grade, count, share }) => (
          <Stat key={grade} label={wordFor(grades, grade)} hint={formatPercent(share, 1)}>
            {count}
          </Stat>
        ))}
      </Group>
      <DataTable
        name={own.statistics}
        rows={result.statistics}
        height={560}
        columns={[
          { header: w.index, value: (each) => labelOf(each.index as Index) },
          { header: w.grade, width: 80, value: (each) => wordFor(grades, each.grade) },
          ...measures.map((measure) => ({
            header: own.measures[measure],
            width: 72,
            numeric: true,
            value: (each: Schemas["Statistics"]) => each[measure],
          })),
        ]}
      />
      <DataTable
        name={own.correlations}
        rows={result.correlations}
        columns={[
          { header: own.pair, value: (each) => `${wordFor(SYMBOLS, each.first)}, ${wordFor(SYMBOLS, each.second)}` },
          { header: "r", decimals: 3, value: (each) => each.r },
          { header: "p", numeric: true, value: (each) => each.p },
        ]}
      />
      <RowProblems errors={result.errors} />
    </Panel>
  );
}
