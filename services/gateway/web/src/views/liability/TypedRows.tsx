import { ActionIcon, Button, Flex, Group, Paper, Stack, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconKeyboard, IconPlus, IconX } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState, type ClipboardEvent } from "react";
import { useNavigate } from "react-router";
import { $api, api, key } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { useAction } from "@/api/queries";
import { defineWords } from "@/language";
import { Panel } from "@/parts/layout";
import { Simulated } from "@/parts/Simulated";
import { Empty, ErrorState } from "@/parts/states";
import { createStore } from "@/store";
import { GradeBadge } from "./GradeBadge";
import { INDICES, labelOf } from "./indices";
import { uploadRows, uploadText } from "./lists";
import { ModelChoice } from "./ModelChoice";
import { Reasons } from "./Reasons";
import { tableAddress } from "./TableGrading";
import { useWords } from "./words";

const useOwnWords = defineWords({
  title: ["Type the indices, or paste from Excel", "输入指数，或从 Excel 粘贴"],
  hint: [
    "Paste into any cell, with or without headers. A bound such as >500 is understood.",
    "可粘贴到任意单元格，有无表头均可。支持 >500 这样的界限值。",
  ],
  cell: (name: string, row: number) => [`${name}, row ${row}`, `${name}，第 ${row} 行`],
  add: ["Add a row", "添加一行"],
  remove: (row: number) => [`Remove row ${row}`, `删除第 ${row} 行`],
  example: ["Fill in an example", "填入示例"],
  keep: ["Save, for rulings and a report", "保存，以便裁定和出具报告"],
  waiting: ["The grade shows here as you type", "输入后，等级将显示在此处"],
  badCell: ["Bad cell", "数值有误"],
  tooWide: (columns: number) => [
    `${columns} columns were pasted without headers. Copy the headers too, so that each column is known.`,
    `粘贴了 ${columns} 列但没有表头。请连同表头一起复制，以便识别各列。`,
  ],
});

const KEYS = ["sample", ...INDICES] as const;
type Typed = Record<(typeof KEYS)[number], string>;
const BLANK: Typed = { sample: "", dt_ms: "", wet: "", ke: "", rc_mpa: "" };
/** More pasted rows than this are read as a table. */
const MOST_ROWS = 30;
/** Made up, to show each grade and a row for review. */
const EXAMPLE: Typed[] = [
  { sample: "A-1", dt_ms: "38", wet: "6.4", ke: "7.1", rc_mpa: "21.5" },
  { sample: "A-2", dt_ms: "240", wet: "3.1", ke: "2.4", rc_mpa: "10.2" },
  { sample: "A-3", dt_ms: "170", wet: "8.2", ke: "1.9", rc_mpa: "17.5" },
  { sample: "A-4", dt_ms: ">500", wet: "1.3", ke: "1.1", rc_mpa: "4.4" },
];

/** Kept while other views are visited, but not for the next key. */
const typed = createStore([BLANK]);
key.subscribe(() => typed.set([BLANK]));
export const fillInExample = () => typed.set(EXAMPLE);

const isNumber = (cell: string) => /^[\s<>≤≥=]*[-+]?[\d.,]+(e[-+]?\d+)?\s*$/i.test(cell);
const hasIndex = (row: Typed) => INDICES.some((index) => row[index].trim());

export function TypedRows({ model_id, onModel }: { model_id: string | null; onModel: (id: string | null) => void }) {
  const [w, own] = [useWords(), useOwnWords()];
  const navigate = useNavigate();
  const rows = typed.use();
  const [focused, setFocused] = useState(0);
  const [settled] = useDebouncedValue(rows, 120);
  const sent = settled.filter(hasIndex);
  const graded = $api.useQuery(
    "post",
    "/v1/liability/grades",
    { body: { rows: sent, model_id } },
    { enabled: sent.length > 0, placeholderData: keepPreviousData },
  );
  // A grade is never shown beside numbers that it was not given for.
  const outcomeOf = (row: Typed | undefined) => {
    const number = row && !graded.isPlaceholderData ? sent.indexOf(row) + 1 : 0;
    return {
      row: graded.data?.rows.find((each) => each.row === number),
      error: graded.data?.errors.find((each) => each.row === number),
    };
  };
  const keeping = useStartJob(async () => {
    const file = await uploadRows(
      rows.filter(hasIndex).map((row, at) => ({
        sample: row.sample || String(at + 1),
        ...Object.fromEntries(INDICES.map((index) => [index, row[index]])),
      })),
      "typed.csv",
    );
    return api.POST("/v1/liability/table-grades", {
      body: { table: { file_id: file.id, options: { decimal: "point" } }, model_id },
    });
  });

  const pasting = useAction(
    async ({ text, row, column }: { text: string; row: number; column: number }) => {
      const { parse } = (await import("papaparse")).default;
      // An empty cell of a pasted column is an empty line, and the cells beneath it must stay in their rows.
      const cells = parse<string[]>(text.replace(/[\r\n]+$/, ""), { delimiter: "\t" }).data;
      const [top, ...below] = cells.filter((line) => line.some((cell) => cell.trim()));
      const width = cells.reduce((most, line) => Math.max(most, line.length), 0);
      const readAsTable = async (text: string) =>
        navigate(tableAddress({ table: { file_id: (await uploadText(text, "pasted.txt")).id }, model_id }));
      if (width >= INDICES.length && below.length && !top!.some(isNumber)) return readAsTable(text);
      const first = width >= INDICES.length ? KEYS.length - width : column;
      if (first < 0 || first + width > KEYS.length) throw new Error(own.tooWide(width));
      const keys = KEYS.slice(first, first + width);
      // Only the reader of tables can tell a decimal comma from one between thousands.
      const commas = width >= INDICES.length && /\d,\d/.test(text);
      if (cells.length > MOST_ROWS || commas) return readAsTable(`${keys.join("\t")}\n${text}`);
      const next = [...rows];
      cells.forEach(
        (line, at) =>
          (next[row + at] = {
            ...(next[row + at] ?? BLANK),
            ...Object.fromEntries(keys.map((key, place) => [key, line[place] ?? ""])),
          }),
      );
      typed.set(next);
    },
    { inline: true },
  );
  const paste = (row: number, column: number) => (event: ClipboardEvent) => {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    pasting.mutate({ text, row, column });
  };

  const shown = outcomeOf(rows[focused] ?? rows[0]);
  return (
    <Panel title={own.title} hint={own.hint} actions={<ModelChoice value={model_id} onChange={onModel} />}>
      <Flex gap="md" direction={{ base: "column", md: "row" }}>
        <Stack gap="xs" flex={1} miw={0}>
          <Table layout="fixed" horizontalSpacing={3} verticalSpacing={3} withRowBorders={false} fz="xs">
            <Table.Thead>
              <Table.Tr>
                <Table.Th style={{ verticalAlign: "top" }}>{w.sample}</Table.Th>
                {INDICES.map((index) => (
                  <Table.Th key={index} style={{ verticalAlign: "top" }}>
                    {labelOf(index)}
                    <Text size="xs" c="dimmed" lh={1.2}>
                      {w.indices[index]}
                    </Text>
                  </Table.Th>
                ))}
                <Table.Th w={116} style={{ verticalAlign: "top" }}>
                  {w.grade}
                </Table.Th>
                <Table.Td w={30} />
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {rows.map((row, at) => {
                const outcome = outcomeOf(row);
                return (
                  <Table.Tr
                    key={at}
                    onFocus={() => setFocused(at)}
                    onClick={() => setFocused(at)}
                    bg={rows.length > 1 && at === focused ? "brand.0" : undefined}
                  >
                    {KEYS.map((key, column) => (
                      <Table.Td key={key}>
                        <TextInput
                          size="xs"
                          autoComplete="off"
                          aria-label={own.cell(key === "sample" ? w.sample : labelOf(key), at + 1)}
                          error={outcome.error?.column === key}
                          value={row[key]}
                          onPaste={paste(at, column)}
                          onChange={({ target }) => typed.set(rows.with(at, { ...row, [key]: target.value }))}
                        />
                      </Table.Td>
                    ))}
                    <Table.Td>
                      {outcome.row && (
                        <Group gap={4} wrap="nowrap">
                          <GradeBadge grade={outcome.row.grade} />
                          {outcome.row.review && <span title={w.review}>⚑</span>}
                          {outcome.row.warnings.length > 0 && <span title={w.checkValues}>⚠</span>}
                        </Group>
                      )}
                      {outcome.error && (
                        <Text size="xs" c="red.9">
                          {own.badCell}
                        </Text>
                      )}
                    </Table.Td>
                    <Table.Td>
                      <ActionIcon
                        variant="subtle"
                        color="gray"
                        size="sm"
                        aria-label={own.remove(at + 1)}
                        onClick={() => typed.set(rows.length > 1 ? rows.toSpliced(at, 1) : [BLANK])}
                      >
                        <IconX size={14} />
                      </ActionIcon>
                    </Table.Td>
                  </Table.Tr>
                );
              })}
            </Table.Tbody>
          </Table>
          <Group gap="xs">
            <Button
              variant="default"
              size="xs"
              leftSection={<IconPlus size={14} />}
              onClick={() => typed.set([...rows, BLANK])}
            >
              {own.add}
            </Button>
            {!rows.some(hasIndex) && (
              <Button variant="subtle" size="xs" onClick={fillInExample}>
                {own.example}
              </Button>
            )}
            <Button
              size="xs"
              ml="auto"
              disabled={!rows.some(hasIndex)}
              loading={keeping.isPending}
              onClick={() => keeping.mutate()}
            >
              {own.keep}
            </Button>
          </Group>
          <ErrorState error={pasting.error ?? keeping.error ?? graded.error} />
          <Text size="xs" c="dimmed" mt="auto">
            {w.reconstruction}
          </Text>
        </Stack>
        <Paper withBorder p="sm" w={{ md: 350 }} mih={250} flex="none">
          <Simulated when={graded.data?.simulated ?? false} />
          {shown.row ? (
            <Reasons row={shown.row} />
          ) : shown.error ? (
            <ErrorState error={shown.error.message} />
          ) : (
            <Empty icon={IconKeyboard} title={own.waiting} />
          )}
        </Paper>
      </Flex>
    </Panel>
  );
}
