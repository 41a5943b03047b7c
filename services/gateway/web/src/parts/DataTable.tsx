import { Button, Group, Text, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useContext, useDeferredValue, useEffect, useMemo, useState, type ReactNode } from "react";
import { formatNumber, NOTHING, percent, withUnit } from "@/format";
import { ExportMenu } from "@/parts/ExportMenu";
import type { Cell } from "@/parts/save";
import { Simulated, SimulatedData } from "@/parts/Simulated";
import { useCommonWords } from "@/parts/words";

export type Column<Row> = {
  header: string;
  unit?: string | null;
  /** What is sorted, searched and exported. A column of buttons has none. */
  value?: (row: Row) => Cell;
  /** What is shown, where that is more than the value. */
  render?: (row: Row) => ReactNode;
  /** Aligned to the right. `decimals` and `unit` imply it. */
  numeric?: boolean;
  decimals?: number;
  /** The least width in pixels. Spare room is shared in proportion. */
  width?: number;
};

export const shareColumn = <Row,>(header: string, share: (row: Row) => number | null | undefined): Column<Row> => ({
  header,
  unit: "%",
  decimals: 1,
  width: 84,
  value: (row) => percent(share(row)),
});

type Props<Row> = {
  /** The caption, the accessible name and the exports' file name. */
  name: string;
  rows: readonly Row[];
  /** Memoise these, and `rows`, where the table is long. */
  columns: readonly Column<Row>[];
  /** The greatest height in pixels. */
  height?: number;
  onRowClick?: (row: Row) => void;
  isSelected?: (row: Row) => boolean;
  /** Fetches the list's next page, while there is one. */
  more?: () => void;
  actions?: ReactNode;
};
type Order = { by: number; sign: 1 | -1 };

const ROW_PX = 32;
const SPARE_ROWS = 3;
const collator = new Intl.Collator(undefined, { numeric: true });
const classOf = <Row,>({ numeric, decimals, unit }: Column<Row>) =>
  numeric || decimals !== undefined || unit ? "numeric" : undefined;

function arranged<Row>(rows: readonly Row[], columns: readonly Column<Row>[], search: string, order?: Order) {
  const wanted = search.trim().toLowerCase();
  const found = wanted
    ? rows.filter((row) =>
        columns.some(({ value }) =>
          String(value?.(row) ?? "")
            .toLowerCase()
            .includes(wanted),
        ),
      )
    : rows;
  const value = order && columns[order.by]?.value;
  if (!value) return found;
  return found
    .map((row) => ({ row, key: value(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      return (
        order.sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)))
      );
    })
    .map(({ row }) => row);
}

function Cells<Row>({ row, columns }: { row: Row; columns: readonly Column<Row>[] }): ReactNode {
  const w = useCommonWords();
  return columns.map((column, at) => {
    const value = column.value?.(row);
    const text =
      typeof value === "number"
        ? formatNumber(value, column.decimals)
        : typeof value === "boolean"
          ? value
            ? w.yes
            : w.no
          : (value ?? NOTHING);
    return (
      <div key={at} role="cell" className={classOf(column)} title={typeof value === "string" ? value : undefined}>
        {column.render ? column.render(row) : text}
      </div>
    );
  });
}
const SteadyCells = memo(Cells) as typeof Cells;

type RowsProps<Row> = Omit<Props<Row>, "name" | "actions"> & {
  height: number;
  scroller: HTMLElement | null;
  style: { gridTemplateColumns: string; minWidth: number };
};

/** The rows in sight. Scrolling draws these again, and nothing else of the table. */
function Rows<Row>({ rows, columns, height, onRowClick, isSelected, more, scroller, style }: RowsProps<Row>) {
  const items = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_PX,
    overscan: SPARE_ROWS,
  }).getVirtualItems();
  // A row that scrolls out of sight lends its elements to one that scrolls in.
  const slots = Math.max(items.length, Math.ceil(height / ROW_PX) + 2 * SPARE_ROWS + 1);
  const nearEnd = (items.at(-1)?.index ?? 0) >= rows.length - 20;
  useEffect(() => void (nearEnd && more?.()), [nearEnd, more, rows]);
  return (
    <div role="rowgroup" style={{ height: rows.length * ROW_PX, minWidth: style.minWidth, position: "relative" }}>
      {items.map(({ index, start }) => {
        const row = rows[index]!;
        return (
          <div
            key={index % slots}
            role="row"
            aria-rowindex={index + 2}
            aria-current={isSelected?.(row) || undefined}
            tabIndex={onRowClick && 0}
            onClick={onRowClick && (() => onRowClick(row))}
            onKeyDown={
              onRowClick &&
              ((event) => event.key === "Enter" && event.target === event.currentTarget && onRowClick(row))
            }
            style={{ ...style, top: start, height: ROW_PX }}
          >
            <SteadyCells row={row} columns={columns} />
          </div>
        );
      })}
    </div>
  );
}

/** Only the rows in sight exist in the page, so its length costs nothing. It sorts, searches and exports. */
export function DataTable<Row>({ name, rows, columns, height = 440, more, actions, ...choosing }: Props<Row>) {
  const w = useCommonWords();
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState<Order>();
  const settled = useDeferredValue(search);
  const shown = useMemo(() => arranged(rows, columns, settled, order), [rows, columns, settled, order]);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);

  const widths = columns.map((column) => column.width ?? 100);
  const style = {
    gridTemplateColumns: widths.map((px) => `minmax(${px}px, ${px}fr)`).join(" "),
    minWidth: widths.reduce((sum, px) => sum + px, 0),
  };
  const exported = columns.filter((column) => column.value);
  const sheet = () => [
    exported.map((column) => withUnit(column.header, column.unit)),
    ...shown.map((row) => exported.map((column) => column.value!(row))),
  ];
  const sortBy = (by: number) =>
    setOrder(order?.by !== by ? { by, sign: 1 } : order.sign > 0 ? { by, sign: -1 } : undefined);

  return (
    <div style={{ minWidth: 0 }}>
      <Group gap="xs" mb={6}>
        <Text size="sm" fw={600} className="wraps">
          {name}
        </Text>
        <Text size="xs" c="dimmed">
          {w.rowCount(shown.length, rows.length)}
        </Text>
        {more && (
          <Button variant="subtle" size="compact-xs" onClick={more}>
            {w.loadMore}
          </Button>
        )}
        <Simulated when={useContext(SimulatedData)} />
        <Group gap="xs" ml="auto">
          {actions}
          {(rows.length > 12 || search) && (
            <TextInput
              size="xs"
              w={150}
              type="search"
              leftSection={<IconSearch size={14} />}
              placeholder={w.search}
              aria-label={w.searchIn(name)}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          )}
          <ExportMenu name={name} sheet={sheet} />
        </Group>
      </Group>
      <div
        ref={setScroller}
        className="data-table"
        role="table"
        aria-label={name}
        aria-rowcount={shown.length + 1}
        tabIndex={0}
        style={{ maxHeight: height }}
      >
        <div role="row" aria-rowindex={1} className="head" style={style}>
          {columns.map((column, at) => {
            const label = withUnit(column.header, column.unit);
            const sign = order?.by === at ? order.sign : 0;
            return (
              <div
                key={at}
                role="columnheader"
                className={classOf(column)}
                title={label}
                aria-sort={sign ? (sign > 0 ? "ascending" : "descending") : undefined}
              >
                {column.value ? (
                  <button type="button" onClick={() => sortBy(at)}>
                    {label}
                    {sign !== 0 && (sign > 0 ? " ↑" : " ↓")}
                  </button>
                ) : (
                  label
                )}
              </div>
            );
          })}
        </div>
        <Rows rows={shown} {...{ columns, height, more, scroller, style }} {...choosing} />
      </div>
      {!shown.length && (
        <Text size="sm" c="dimmed" ta="center" py="md">
          {w.noRows}
        </Text>
      )}
    </div>
  );
}
