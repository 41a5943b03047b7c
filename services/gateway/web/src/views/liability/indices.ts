import type { Schemas } from "@/api/client";
import { formatNumber, NOTHING, withUnit } from "@/format";
import type { Column } from "@/parts/DataTable";

export type Row = Schemas["GradedRow"];
export type Grade = NonNullable<Row["grade"]>;
export type Index = Schemas["SmallestChange"]["index"];
/** The four indices, as a graded row and a ruling both hold them. */
export type Measured = Pick<Row, Index | "bounds">;

export const GRADES: Grade[] = ["strong", "weak", "none"];
export const INDICES: Index[] = ["dt_ms", "wet", "ke", "rc_mpa"];
export const SYMBOLS = { dt_ms: "DT", wet: "WET", ke: "KE", rc_mpa: "RC" };
export const UNITS = { dt_ms: "ms", wet: null, ke: null, rc_mpa: "MPa" };
export const labelOf = (index: Index) => withUnit(SYMBOLS[index], UNITS[index]);

/** The number, or else a bound such as ">500", a range such as "2–3", or null. */
export function cellOf(row: Measured, index: Index) {
  const [above, below] =
    row.bounds
      ?.split("; ")
      .find((bound) => bound.includes(index))
      ?.replaceAll(" ", "")
      .split(index) ?? [];
  return row[index] ?? (above ? `${above.slice(0, -1)}–${below?.slice(1)}` : (below ?? null));
}

export function showCell(row: Measured, index: Index) {
  const cell = cellOf(row, index);
  return typeof cell === "number" ? formatExactly(cell) : (cell ?? NOTHING);
}

/** Rounding 13.9996 to 14 would put it on the other side of a limit. */
const formatExactly = (value: number) =>
  Math.abs(value - Math.round(2 * value) / 2) < 0.05 ? String(+value.toPrecision(9)) : formatNumber(value);

export const indexColumns = <T>(measured: (row: T) => Measured) =>
  INDICES.map((index): Column<T> => ({
    header: SYMBOLS[index],
    unit: UNITS[index],
    numeric: true,
    width: UNITS[index] ? 70 : 54,
    value: (row) => cellOf(measured(row), index),
    render: (row) => showCell(measured(row), index),
  }));

const FIELDS: Record<keyof Row, true> = {
  row: true,
  dt_ms: true,
  wet: true,
  ke: true,
  rc_mpa: true,
  grade: true,
  probabilities: true,
  review: true,
  review_reasons: true,
  vote: true,
  levels: true,
  nearest_limits: true,
  margins_percent: true,
  smallest_change: true,
  possible_grades: true,
  bounds: true,
  warnings: true,
  specimens: true,
  counts: true,
  standard_deviations: true,
  ruling: true,
};

/** The headers of the user's own columns, which a graded row carries along. */
export const ownColumns = (row: Row | undefined) =>
  Object.keys(row ?? {}).filter((name) => !Object.hasOwn(FIELDS, name));
export const ownCell = (row: Row, header: string) =>
  String((row as Record<string, unknown>)[header] ?? "").trim() || null;
