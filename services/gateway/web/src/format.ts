type Maybe<T> = T | null | undefined;
export const NOTHING = "–";

const plain = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
  useGrouping: "min2", // 1,526 is one and a half to some readers.
});
const moment = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });

/** With `decimals` places, or else four significant digits and every whole one. */
export function formatNumber(value: Maybe<number>, decimals?: number) {
  if (value == null) return NOTHING;
  if (decimals !== undefined) return value.toFixed(decimals);
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential(2) : plain.format(value);
}

export const percent = (share: Maybe<number>) => (share == null ? null : 100 * share);

export const formatPercent = (share: Maybe<number>, decimals = 0) =>
  share == null ? NOTHING : `${(100 * share).toFixed(decimals)}%`;

/** A model's probability, which rounding never turns into a certainty. */
export const formatProbability = (chance: Maybe<number>) =>
  chance != null && chance > 0.99 ? ">99%" : chance != null && chance < 0.01 ? "<1%" : formatPercent(chance);

/** Local time, as 2026-03-01 14:05:09, which reads the same in both languages. */
export const formatTime = (iso: Maybe<string>) => (iso ? moment.format(new Date(iso)) : NOTHING);

export function formatBytes(bytes: number) {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** step).toFixed(step ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

export const withUnit = (label: string, unit?: string | null) => (unit ? `${label} (${unit})` : label);
