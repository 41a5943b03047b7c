import { Flex, Paper, Stack, Switch, Title } from "@mantine/core";
import { useMemo, useState, type ReactNode } from "react";
import { formatProbability } from "@/format";
import { defineWords, wordFor } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { May } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { GradeBadge } from "./GradeBadge";
import { indexColumns, type Row } from "./indices";
import { Reasons } from "./Reasons";
import { RulingForm } from "./RulingForm";
import { RulingNote } from "./RulingNote";
import { useRulingOn } from "./rulings";
import { useWords } from "./words";

const useOwnWords = defineWords({
  onlyReview: ["Only rows for review", "仅显示待复核"],
  reasons: ["Reasons for the grade", "定级理由"],
  flag: ["Flag", "标记"],
});

type Props<R> = {
  name: string;
  rows: readonly R[];
  /** The columns that say which row it is. Memoise them, and `keyOf`. */
  naming: Column<R>[];
  /** What a ruling calls the row. Null where it can take none. */
  keyOf: (row: R) => string | null;
  modelOf: (row: R) => string;
  more?: () => void;
  /** For a list that the server filters. */
  onOnlyReview?: (only: boolean) => void;
  actions?: ReactNode;
};

/** Graded rows, beside the reasons and the ruling of the one that is chosen. */
export function GradedRows<R extends Row & { error?: string | null }>({
  name,
  rows,
  naming,
  keyOf,
  modelOf,
  more,
  onOnlyReview,
  actions,
}: Props<R>) {
  const [w, own] = [useWords(), useOwnWords()];
  const [onlyReview, setOnlyReview] = useState(false);
  const [clicked, setClicked] = useState<R>();
  const rulingOn = useRulingOn(keyOf);
  const shown = useMemo(() => (onlyReview ? rows.filter((row) => row.review) : rows), [rows, onlyReview]);
  const chosen = useMemo(
    () => shown.find((row) => clicked && row.row === clicked.row && keyOf(row) === keyOf(clicked)) ?? shown[0],
    [shown, clicked, keyOf],
  );
  const columns = useMemo((): Column<R>[] => {
    const doubts = (row: R) =>
      [
        row.error,
        ...row.review_reasons.map((reason) => wordFor(w.reasons, reason)),
        row.warnings.length && w.checkValues,
      ]
        .filter(Boolean)
        .join("; ");
    const ruled = (row: R) => rulingOn(row)?.grade;
    const chance = (row: R) => row.grade && row.probabilities?.[row.grade];
    return [
      ...naming,
      ...indexColumns((row: R) => row),
      {
        header: w.grade,
        width: 92,
        value: (row) => row.grade && w.grades[row.grade],
        render: (row) => <GradeBadge grade={row.grade} />,
      },
      {
        header: w.probability,
        width: 80,
        numeric: true,
        value: chance,
        render: (row) => formatProbability(chance(row)),
      },
      {
        header: own.flag,
        width: 92,
        value: (row) => doubts(row) || null,
        render: (row) => (row.review ? `⚑ ${w.review}` : row.warnings.length > 0 && `⚠ ${w.checkValues}`),
      },
      { header: w.ruling, width: 58, value: (row) => ruled(row) && w.grades[ruled(row)!] },
    ];
  }, [w, own, naming, rulingOn]);
  const [key, ruling] = [chosen && keyOf(chosen), chosen && rulingOn(chosen)];

  return (
    <Flex gap="md" direction={{ base: "column", lg: "row" }} align={{ lg: "flex-start" }}>
      <div style={{ flex: 1, minWidth: 0 }}>
        <DataTable
          name={name}
          rows={shown}
          columns={columns}
          more={more}
          onRowClick={setClicked}
          isSelected={(row) => row === chosen}
          actions={
            <>
              <Switch
                size="xs"
                label={own.onlyReview}
                checked={onlyReview}
                onChange={({ target }) => {
                  setOnlyReview(target.checked);
                  onOnlyReview?.(target.checked);
                }}
              />
              {actions}
            </>
          }
        />
      </div>
      {chosen && (
        <Paper component="aside" aria-label={own.reasons} withBorder p="sm" w={{ lg: 330 }} flex="none">
          <Stack gap="xs">
            <Title order={2} className="wraps">
              {key ?? `${w.row} ${chosen.row}`}
            </Title>
            {chosen.error ? <ErrorState error={chosen.error} /> : <Reasons row={chosen} />}
            {ruling && <RulingNote ruling={ruling} name={w.ruling} />}
            {key && !chosen.error && (
              <May>
                <RulingForm key={`${chosen.row} ${key}`} row={chosen} name={key} modelId={modelOf(chosen)} />
              </May>
            )}
          </Stack>
        </Paper>
      )}
    </Flex>
  );
}
