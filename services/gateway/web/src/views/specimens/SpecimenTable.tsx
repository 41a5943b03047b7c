import { Anchor, Button, Checkbox, Group, Text } from "@mantine/core";
import { IconCylinder } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { formatNumber } from "@/format";
import { DataTable, type Column } from "@/parts/DataTable";
import { useFiles } from "@/parts/FilePicker";
import { Simulated } from "@/parts/Simulated";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { byName, useHeaders, useSpecimens, type Header, type Specimen } from "./data";
import { useWords } from "./words";

type Row = Specimen & { header?: Header; error: Error | null };
type Props = { specimens: Specimen[]; first?: Column<Row>; actions?: ReactNode; height?: number };

export function SpecimenTable({ specimens, first, ...table }: Props) {
  const w = useWords();
  const { simulated } = useCommonWords();
  const names = new Map(useFiles().data?.map((file) => [file.id, file.name]));
  const headers = useHeaders(specimens);
  const rows = specimens.map((each, at): Row => ({ ...each, header: headers[at]?.data, error: headers[at]!.error }));
  const kind = ({ header, error }: Row) =>
    header ? w.kinds[header.kind] + (header.simulated ? ` · ${simulated}` : "") : error && w.unreadable;
  const columns: Column<Row>[] = [
    {
      header: w.specimen,
      width: 120,
      value: (row) => row.name,
      render: (row) => (
        <Anchor component={Link} to={`/specimens/${row.id}`} inherit>
          {row.name}
        </Anchor>
      ),
    },
    {
      header: w.kind,
      width: rows.some((row) => row.header?.simulated) ? 204 : 96,
      value: kind,
      render: ({ header, error }) => (
        <Group gap={6} wrap="nowrap" title={error?.message} c={error ? "red.9" : undefined}>
          {header ? w.kinds[header.kind] : error && w.unreadable}
          <Simulated when={header?.simulated ?? false} />
        </Group>
      ),
    },
    {
      header: w.offset,
      unit: "s",
      width: 100,
      value: (row) => row.clock_offset_s,
      render: ({ clock_offset_s: offset }) =>
        offset == null ? (
          <Text inherit c="dimmed">
            {w.notSet}
          </Text>
        ) : (
          formatNumber(offset, 2)
        ),
    },
    { header: w.length, unit: "s", width: 72, decimals: 1, value: (row) => row.header?.end_s },
    {
      header: w.rate,
      unit: "kHz",
      width: 84,
      value: ({ header }) => header?.sample_rate_hz && header.sample_rate_hz / 1e3,
    },
    { header: w.channels, width: 76, decimals: 0, value: (row) => row.header?.channels.length },
    { header: w.recording, width: 140, value: (row) => row.recording.file_ids.map((id) => names.get(id)).join(", ") },
    { header: w.loadLog, width: 140, value: (row) => names.get(row.load_log.file_id) },
  ];
  return (
    <DataTable name={w.title} rows={rows.sort(byName)} columns={first ? [first, ...columns] : columns} {...table} />
  );
}

/** The table of specimens, with a box to tick for each. */
export function SpecimenChooser({ chosen, onChange }: { chosen: string[]; onChange: (ids: string[]) => void }) {
  const w = useWords();
  const list = useSpecimens();
  // Their order deals out the folds, so it must not be that of the ticking.
  const choose = (wanted: (id: string) => boolean) =>
    onChange(
      list
        .data!.toSorted(byName)
        .map((each) => each.id)
        .filter(wanted),
    );
  const first: Column<Row> = {
    header: w.choose.chosen,
    width: 48,
    render: ({ id, name }) => (
      <Checkbox
        size="xs"
        aria-label={w.choose.one(name)}
        checked={chosen.includes(id)}
        onChange={({ target }) => choose((each) => (each === id ? target.checked : chosen.includes(each)))}
      />
    ),
  };
  const none = (
    <Empty icon={IconCylinder} title={w.none} hint={w.noneHint}>
      <Button component={Link} to="/specimens" variant="default">
        {w.choose.add}
      </Button>
    </Empty>
  );
  return (
    <Loaded query={list} empty={none}>
      {(specimens) => {
        const all = chosen.length === specimens.length;
        const button = (
          <Button variant="default" size="compact-xs" onClick={() => choose(() => !all)}>
            {all ? w.choose.none : w.choose.all}
          </Button>
        );
        return <SpecimenTable specimens={specimens} first={first} actions={button} height={360} />;
      }}
    </Loaded>
  );
}
