import { Alert, Group, Stack, Table, Text } from "@mantine/core";
import { IconAlertTriangle, IconFlag } from "@tabler/icons-react";
import { formatNumber, formatProbability, NOTHING } from "@/format";
import { defineWords, wordFor } from "@/language";
import { GradeBadge } from "./GradeBadge";
import { GRADES, INDICES, labelOf, showCell, SYMBOLS, UNITS, type Row } from "./indices";
import { useWords } from "./words";

const size = (percent: number) => `${formatNumber(Math.abs(percent), Math.abs(percent) < 10 ? 1 : 0)}%`;

const useOwnWords = defineWords({
  value: ["Value", "数值"],
  mean: ["Mean ± SD (n)", "均值 ± 标准差（n）"],
  level: ["Its own level", "单项等级"],
  limit: ["Nearest limit", "距最近界限"],
  margin: (percent: number, limit: unknown) =>
    percent
      ? [
          `${size(percent)} ${percent > 0 ? "over" : "under"} ${limit}`,
          `比 ${limit} ${percent > 0 ? "高" : "低"} ${size(percent)}`,
        ]
      : [`at ${limit}`, `位于 ${limit}`],
  vote: (grade: string) => [`The standard's weighted vote: ${grade.toLowerCase()}.`, `标准的综合评判：${grade}。`],
  undecided: ["tied", "持平"],
  change: (condition: string, percent: string, grade: string) => [
    `It would be ${grade.toLowerCase()} with ${condition}, a change of ${percent}.`,
    `若 ${condition}（变化 ${percent}），则为${grade}。`,
  ],
  possible: (grades: string[]) => [`It could be ${grades.join(" or ").toLowerCase()}.`, `可能为${grades.join("或")}。`],
});

const SIGNS = { "<": "<", "<=": "≤", ">": ">", ">=": "≥" };
const signed = (percent: number) => (percent < 0 ? "−" : "+") + size(percent);

/** Why a row has its grade. */
export function Reasons({ row }: { row: Row }) {
  const [w, own] = [useWords(), useOwnWords()];
  const { probabilities, smallest_change: change, vote } = row;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <GradeBadge grade={row.grade} size="xl" fz="lg" />
        {probabilities && (
          <Text size="xs" c="dimmed">
            {GRADES.map((grade) => `${w.grades[grade]} ${formatProbability(probabilities[grade])}`).join(" · ")}
          </Text>
        )}
      </Group>
      {row.review_reasons.map((reason) => (
        <Alert key={reason} color="brand" p={6} role="note" icon={<IconFlag size={16} />}>
          <b>{w.review}</b> · {wordFor(w.reasons, reason)}
        </Alert>
      ))}
      {row.warnings.map((warning) => (
        <Alert key={warning} color="yellow" p={6} role="note" icon={<IconAlertTriangle size={16} />}>
          {(w.warnings as Record<string, string>)[warning.split(":")[0]!] ?? warning}
        </Alert>
      ))}
      <Table fz="xs" horizontalSpacing={4} verticalSpacing={4}>
        <Table.Thead>
          <Table.Tr>
            {[w.index, row.counts ? own.mean : own.value, own.level, own.limit].map((header) => (
              <Table.Th key={header}>{header}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {INDICES.map((index) => {
            const [level, margin, deviation] = [
              row.levels[index],
              row.margins_percent[index],
              row.standard_deviations?.[index],
            ];
            return (
              <Table.Tr key={index}>
                <Table.Td title={w.indices[index]} style={{ whiteSpace: "nowrap" }}>
                  {labelOf(index)}
                </Table.Td>
                <Table.Td>
                  {showCell(row, index)}
                  {deviation != null && ` ± ${formatNumber(+deviation.toPrecision(2))}`}
                  {row.counts && ` (${row.counts[index]})`}
                </Table.Td>
                <Table.Td>{level ? <GradeBadge grade={level} miw="max-content" /> : NOTHING}</Table.Td>
                <Table.Td>{margin == null ? NOTHING : own.margin(margin, row.nearest_limits[index])}</Table.Td>
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
      <Text size="sm">
        {[
          vote && own.vote(vote === "undecided" ? own.undecided : w.grades[vote]),
          change &&
            own.change(
              `${SYMBOLS[change.index]} ${SIGNS[change.when]} ${formatNumber(change.limit)} ${UNITS[change.index] ?? ""}`.trim(),
              signed(change.percent),
              w.grades[change.grade],
            ),
          row.possible_grades.length > 1 && own.possible(row.possible_grades.map((grade) => w.grades[grade])),
        ]
          .filter(Boolean)
          .join(" ")}
      </Text>
    </Stack>
  );
}
