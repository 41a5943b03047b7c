import { Alert, Button, Group, Text } from "@mantine/core";
import { useCallback, useMemo } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { defineWords } from "@/language";
import type { Column } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { RowProblems, usePreview } from "@/parts/TablePreview";
import type { ResultProps } from "@/shell/views";
import { GradeCounts } from "./GradeBadge";
import { GradedRows } from "./GradedRows";
import { IndexCharts } from "./IndexCharts";
import { ownCell, ownColumns, type Row } from "./indices";
import { useRulingOn } from "./rulings";
import { tableAddress, type TableRequest } from "./TableGrading";
import { useWords } from "./words";

const useOwnWords = defineWords({
  samples: ["Graded samples", "试样判定结果"],
  groups: ["Graded groups", "分组判定结果"],
  correct: ["Change columns, units or groups", "修改列、单位或分组"],
  bySeam: ["Grade by seam", "按煤层判定"],
  bad: (rows: number) => [
    `${rows.toLocaleString("en")} ${rows === 1 ? "row has a bad cell and is" : "rows have a bad cell and are"} not graded. See below.`,
    `有 ${rows.toLocaleString("en")} 行含错误单元格，未予判定，详见下方。`,
  ],
  later: [
    "Rulings made since this grading are not in its report or its exported result.",
    "本次判定之后作出的裁定，尚未包含在报告和导出结果中。",
  ],
  again: ["Grade again, with the rulings", "重新判定并纳入裁定"],
});

export default function GradesResult({ job, result }: ResultProps<Schemas["Grades"]>) {
  const [w, own] = [useWords(), useOwnWords()];
  const request = job.params as TableRequest;
  const { by, key_column } = request.settings ?? {};
  const grading = useStartJob((body: TableRequest) => api.POST("/v1/liability/table-grades", { body }));
  // The result does not say which of the user's columns names the samples.
  const found = usePreview(request.table, "indices").data?.columns;
  const carried = useMemo(() => ownColumns(result.rows[0]), [result]);
  const headerOf = (key: string) => found?.find((column) => column.key === key)?.header;
  const [sample, seam] = [headerOf("sample"), headerOf("seam")];
  const wanted = key_column ?? sample;
  const keyHeader = by
    ? carried[0]
    : wanted && carried.find((header) => header === wanted || header === `input_${wanted}`);
  const byNumber = found !== undefined && !by && !wanted;

  const keyOf = useCallback(
    (row: Row) => (keyHeader ? ownCell(row, keyHeader) : byNumber ? String(row.row) : null),
    [keyHeader, byNumber],
  );
  const naming = useMemo((): Column<Row>[] => {
    const telling = carried.filter((header) => header === keyHeader || header === seam);
    return [
      by
        ? { header: w.specimens, width: 82, decimals: 0, value: (row) => row.specimens }
        : { header: w.row, width: result.rows.length > 9999 ? 62 : 44, decimals: 0, value: (row) => row.row },
      ...(telling.length ? telling : carried.slice(0, 1)).map((header) => ({
        header,
        width: header === keyHeader ? 76 : 60,
        value: (row: Row) => ownCell(row, header),
      })),
    ];
  }, [w, by, carried, keyHeader, seam, result]);
  const rulingOn = useRulingOn(keyOf);
  const ruledSince = useMemo(
    () =>
      result.rows.some((row) =>
        ["ruled_at", "grade", "reason"].some(
          (field) => rulingOn(row)?.[field as "grade"] !== row.ruling?.[field as "grade"],
        ),
      ),
    [result, rulingOn],
  );

  return (
    <>
      <Panel>
        <Group justify="space-between">
          <GradeCounts counts={result.counts} />
          <May>
            <Group gap="xs">
              {seam && !by && (
                <Button
                  variant="default"
                  size="xs"
                  loading={grading.isPending}
                  onClick={() => grading.mutate({ ...request, settings: { ...request.settings, by: seam } })}
                >
                  {own.bySeam}
                </Button>
              )}
              <Button component={Link} to={tableAddress(request)} variant="default" size="xs">
                {own.correct}
              </Button>
            </Group>
          </May>
        </Group>
        <ErrorState error={grading.error} />
        {result.errors.length > 0 && (
          <Alert color="red" p="xs">
            {own.bad(new Set(result.errors.map((error) => error.row)).size)}
          </Alert>
        )}
        {ruledSince && (
          <Alert p="xs" role="status">
            <Group justify="space-between" gap="xs">
              {own.later}
              <May>
                <Button size="compact-sm" loading={grading.isPending} onClick={() => grading.mutate(request)}>
                  {own.again}
                </Button>
              </May>
            </Group>
          </Alert>
        )}
        <GradedRows
          name={by ? own.groups : own.samples}
          rows={result.rows}
          naming={naming}
          keyOf={keyOf}
          modelOf={() => result.model.id}
        />
        {!request.standard && (
          <Text size="xs" c="dimmed">
            {w.reconstruction}
          </Text>
        )}
      </Panel>
      {result.errors.length + result.left_out.length > 0 && (
        <Panel>
          <RowProblems {...result} />
        </Panel>
      )}
      {/* The charts' limits are those that ship. */}
      {result.rows.length > 1 && !request.standard && (
        <Panel>
          <IndexCharts rows={result.rows} nameOf={keyOf} />
        </Panel>
      )}
    </>
  );
}
