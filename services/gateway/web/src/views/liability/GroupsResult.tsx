import { Text } from "@mantine/core";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { wordFor } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { RowProblems } from "@/parts/TablePreview";
import type { ResultProps } from "@/shell/views";
import { readingOf } from "./CurveResult";
import { useCurveWords } from "./curveWords";
import { GradeCounts } from "./GradeBadge";
import { GradedRows } from "./GradedRows";
import { INDICES, ownCell, ownColumns, SYMBOLS, UNITS, type Row } from "./indices";
import { useWords } from "./words";

type Specimen = Schemas["SpecimenIndices"];
const groupOf = (row: Row) => ownCell(row, ownColumns(row)[0] ?? "");

export default function GroupsResult({ result }: ResultProps<Schemas["GroupIndices"]>) {
  const [w, own] = [useWords(), useCurveWords()];
  const naming = useMemo(
    (): Column<Row>[] => [
      { header: w.group, value: groupOf },
      { header: w.specimens, width: 82, decimals: 0, value: (row) => row.specimens },
    ],
    [w],
  );
  const columns: Column<Specimen>[] = [
    { header: w.sample, width: 140, value: (each) => each.specimen },
    { header: w.group, width: 80, value: (each) => each.group },
    ...INDICES.map((index) => ({
      header: SYMBOLS[index],
      unit: UNITS[index],
      numeric: true,
      width: 76,
      value: (each: Specimen) => readingOf(each, index),
    })),
    { header: own.rate, unit: "MPa/s", value: (each) => each.loading_rate_mpa_per_s },
    {
      header: own.counted,
      width: 140,
      value: (each) => each.counted.map((index) => wordFor(SYMBOLS, index)).join(", "),
    },
    {
      header: own.why,
      width: 280,
      value: (each) =>
        Object.entries(each.reasons)
          .map(([index, reason]) => `${wordFor(SYMBOLS, index)} · ${own.notGiven(reason)}`)
          .join(" "),
    },
  ];
  return (
    <>
      <Panel>
        <GradeCounts counts={result.counts} />
        <GradedRows
          name={own.groups}
          rows={result.rows}
          naming={naming}
          keyOf={groupOf}
          modelOf={() => result.model.id}
        />
        <Text size="xs" c="dimmed">
          {w.reconstruction}
        </Text>
      </Panel>
      <Panel>
        <DataTable name={own.specimens} rows={result.specimens} columns={columns} />
        <RowProblems errors={result.errors} />
      </Panel>
    </>
  );
}
