import { Alert, Autocomplete, Group, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { $api, ApiError, type Schemas } from "@/api/client";
import { choicesOf, defineWords, wordFor } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { SimulatedData } from "@/parts/Simulated";
import { ErrorState, Loading } from "@/parts/states";

type TableRef = Schemas["TableRef"];
type Options = Schemas["TableOptions"];
type Layout = Exclude<Schemas["PreviewRequest"]["layout"], "auto" | undefined>;

const useWords = defineWords({
  keys: {
    dt_ms: ["DT", "动态破坏时间 DT"],
    wet: ["WET", "弹性能量指数 WET"],
    ke: ["KE", "冲击能量指数 KE"],
    rc_mpa: ["RC", "单轴抗压强度 RC"],
    grade: ["Known grade", "已知等级"],
    seam: ["Seam", "煤层"],
    sample: ["Sample", "试样"],
    specimen: ["Specimen", "试件"],
    recording: ["Recording", "声发射记录"],
    load_log: ["Load log", "载荷记录"],
    clock_offset_s: ["Clock offset", "时钟偏移"],
    end_s: ["End", "结束时间"],
    label: ["Label", "标签"],
    start_s: ["Start", "开始时间"],
    curve: ["Curve", "曲线"],
    diameter_mm: ["Diameter", "直径"],
    height_mm: ["Height", "高度"],
    width_mm: ["Width", "宽度"],
    depth_mm: ["Depth", "厚度"],
    time: ["Time", "时间"],
    load: ["Load", "载荷"],
    displacement: ["Displacement", "位移"],
  },
  columnOf: (name: string) => [`Column of ${name}`, `${name} 所在列`],
  unitOf: (name: string) => [`Unit of ${name}`, `${name} 的单位`],
  unit: ["unit", "单位"],
  notFound: ["not found", "未找到"],
  sheet: ["Sheet", "工作表"],
  encoding: ["Encoding", "编码"],
  decimal: ["Decimal mark", "小数点"],
  marks: { auto: ["As found", "自动识别"], point: ["Point (1.5)", "点（1.5）"], comma: ["Comma (1,5)", "逗号（1,5）"] },
  read: (rows: number, header: number | null) => [
    `${rows.toLocaleString("en")} good ${rows === 1 ? "row" : "rows"}${header ? `, under the header in row ${header}` : ""}. If a column or a unit is wrong, correct it here.`,
    `共 ${rows.toLocaleString("en")} 行有效数据${header ? `，表头位于第 ${header} 行` : ""}。如列或单位识别有误，请在此更正。`,
  ],
  first: ["First rows, as understood", "前几行（按识别结果）"],
  row: ["Row", "行"],
  bad: ["Bad rows", "有误的行"],
  leftOut: ["Rows left out", "未计入的行"],
  column: ["Column", "列"],
  cell: ["Content", "内容"],
  reason: ["Reason", "原因"],
  reasons: {
    "a summary": ["A summary, such as a mean", "汇总行（如平均值）"],
    "a note": ["A note", "注释"],
    "the header again": ["The header again", "重复的表头"],
    "the units again": ["The units again", "重复的单位行"],
    "no values": ["No values", "没有数值"],
  },
});

/** Each layout's columns, with the units to suggest. The server takes any other unit that is typed. */
const [TIME, LENGTH] = [
  ["s", "ms", "min"],
  ["mm", "cm", "in"],
];
const COLUMNS: Record<Layout, Record<string, string[]>> = {
  indices: { dt_ms: ["ms", "s"], wet: [], ke: [], rc_mpa: ["MPa", "kPa", "psi"], sample: [], seam: [], grade: [] },
  specimens: { specimen: [], recording: [], load_log: [], clock_offset_s: TIME, end_s: TIME },
  clips: { recording: [], label: [], specimen: [], start_s: TIME },
  curves: {
    specimen: [],
    curve: [],
    seam: [],
    diameter_mm: LENGTH,
    height_mm: LENGTH,
    width_mm: LENGTH,
    depth_mm: LENGTH,
  },
  "load-log": { time: TIME, load: ["kN", "N", "lbf", "MPa"], displacement: ["mm", "µm", "in", "%"] },
};

export function usePreview(table: TableRef, layout: Layout) {
  const options = { staleTime: "static", placeholderData: keepPreviousData } as const;
  return $api.useQuery("post", "/v1/tables/preview", { body: { table, layout } }, options);
}

/** The corrections to a load log, in the form that the routes for load logs take. */
export function asLoadLog({ file_id, options = {} }: TableRef): Schemas["LoadLogRef"] {
  const { column = {}, unit = {}, ...rest } = options;
  const named = (values: Record<string, string>, suffix: string) =>
    Object.entries(values).map(([key, value]) => [`${key}_${suffix}`, value]);
  return { file_id, options: { ...rest, ...Object.fromEntries([...named(column, "column"), ...named(unit, "unit")]) } };
}

/** The headers that a refusal lists. It is a sentence, so a header with a comma in it comes in pieces. */
function headersIn(error: unknown) {
  const detail = error instanceof ApiError ? error.message : "";
  const listed = /Its headers are: (.*?)(?:, …)?\. Name the right one/s.exec(detail)?.[1]?.split(", ");
  return listed ?? /more than one column for \w+: ['"](.*)['"] and ['"](.*)['"]\./.exec(detail)?.slice(1) ?? [];
}

/** Text that counts once it is picked from the list, entered or left, so that half a word is never sent. */
function Entry({
  value = "",
  found,
  choices = [],
  onCommit,
  ...rest
}: {
  value?: string | null;
  found?: string | null;
  choices?: string[];
  onCommit: (text: string) => void;
  label?: string;
  "aria-label"?: string;
  placeholder?: string;
  w?: number;
  flex?: number;
}) {
  const [draft, setDraft] = useState<string>();
  const commit = (text = draft) => {
    setDraft(undefined);
    if (text !== undefined) onCommit(text.trim());
  };
  return (
    <Autocomplete
      {...rest}
      size="xs"
      value={draft ?? (value || found || "")}
      data={choices}
      filter={({ options }) => options}
      onChange={(text) => (choices.includes(text) ? commit(text) : setDraft(text))}
      onBlur={() => commit()}
      onKeyDown={(event) => event.key === "Enter" && commit()}
    />
  );
}

export function RowProblems({
  errors,
  left_out = [],
}: {
  errors: Schemas["RowError"][];
  left_out?: Schemas["LeftOut"][];
}) {
  const w = useWords();
  const row = { header: w.row, width: 56, decimals: 0, value: (each: { row: number }) => each.row };
  return (
    <>
      {errors.length > 0 && (
        <DataTable
          name={w.bad}
          rows={errors}
          height={200}
          columns={[
            row,
            { header: w.column, value: (each) => each.column },
            { header: w.cell, value: (each) => each.value },
            { header: w.reason, width: 420, value: (each) => each.message },
          ]}
        />
      )}
      {left_out.length > 0 && (
        <DataTable
          name={w.leftOut}
          rows={left_out}
          height={200}
          columns={[
            row,
            { header: w.cell, width: 340, value: (each) => each.text },
            { header: w.reason, width: 280, value: (each) => wordFor(w.reasons, each.reason) },
          ]}
        />
      )}
    </>
  );
}

/**
 * How an uploaded table is understood. The user's corrections come back in `onChange`, as the table's options.
 * Keep them in state, which changes at once: the next correction builds on `table`.
 */
export function TablePreview({
  table,
  layout,
  onChange,
}: {
  table: TableRef;
  layout: Layout;
  onChange: (table: TableRef) => void;
}) {
  const w = useWords();
  const { data, error, isPending } = usePreview(table, layout);
  const options = table.options ?? {};
  const change = (changed: Options) => onChange({ ...table, options: { ...options, ...changed } });
  const correct = (what: "column" | "unit", key: string) => (text: string) =>
    change({
      [what]: Object.fromEntries(Object.entries({ ...options[what], [key]: text }).filter(([, value]) => value)),
    });
  const headers = [
    ...new Set(data ? [...data.columns.map((column) => column.header), ...data.other_columns] : headersIn(error)),
  ];
  if (isPending && !table.options) return <Loading />;

  return (
    <Stack gap="sm">
      <ErrorState error={error} />
      {data && <Text size="sm">{w.read(data.row_count, data.origin.header_row)}</Text>}
      <SimpleGrid type="container" cols={{ base: 1, "400px": 2, "860px": 4 }} spacing="sm" verticalSpacing={6}>
        {Object.entries(COLUMNS[layout]).map(([key, units]) => {
          const [name, found] = [wordFor(w.keys, key), data?.columns.find((column) => column.key === key)];
          return (
            <Group key={key} gap={4} align="flex-end" wrap="nowrap">
              <Entry
                flex={1}
                label={name}
                aria-label={w.columnOf(name)}
                placeholder={data ? w.notFound : w.marks.auto}
                value={options.column?.[key]}
                found={found?.header}
                choices={headers}
                onCommit={correct("column", key)}
              />
              {units.length > 0 && (
                <Entry
                  w={64}
                  aria-label={w.unitOf(name)}
                  placeholder={w.unit}
                  value={options.unit?.[key]}
                  found={found?.written_unit ?? found?.unit}
                  choices={units}
                  onCommit={correct("unit", key)}
                />
              )}
            </Group>
          );
        })}
        {(!data || data.origin.sheet) && (
          <Entry
            label={w.sheet}
            value={options.sheet}
            found={data?.origin.sheet}
            onCommit={(sheet) => change({ sheet: sheet || null })}
          />
        )}
        {(!data || data.origin.encoding) && (
          <Entry
            label={w.encoding}
            value={options.encoding}
            found={data?.origin.encoding}
            choices={["utf-8", "gb18030", "big5", "cp1252"]}
            onCommit={(encoding) => change({ encoding: encoding || null })}
          />
        )}
        {(!data || data.origin.encoding) && (
          <NativeSelect
            size="xs"
            label={w.decimal}
            value={options.decimal ?? "auto"}
            data={choicesOf(w.marks)}
            onChange={({ target }) =>
              change({ decimal: target.value === "auto" ? null : (target.value as Options["decimal"]) })
            }
          />
        )}
      </SimpleGrid>
      {data && (
        <SimulatedData value={data.simulated}>
          {data.notes.length > 0 && (
            <Alert color="gray" p="xs">
              {data.notes.map((note) => (
                <div key={note} className="wraps">
                  {note}
                </div>
              ))}
            </Alert>
          )}
          <DataTable
            name={w.first}
            rows={data.rows}
            height={230}
            columns={[
              { header: w.row, width: 56, decimals: 0, value: (row) => row.row },
              ...data.columns.map(({ key, unit }) => ({
                header: wordFor(w.keys, key),
                unit,
                numeric: typeof data.rows[0]?.values[key] === "number",
                value: (row: Schemas["PreviewRow"]) => row.values[key],
              })),
            ]}
          />
          <RowProblems {...data} />
        </SimulatedData>
      )}
    </Stack>
  );
}
