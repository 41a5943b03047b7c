import { Badge, Button, Group, Loader, Text } from "@mantine/core";
import { useState } from "react";
import { useAction, useMay } from "@/api/queries";
import { formatNumber, withUnit } from "@/format";
import { Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { changeSpecimen, useProposal, type Load, type Specimen } from "./data";
import { NumberField } from "./fields";
import type { Range } from "./timelineOption";
import { useWords } from "./words";

type Props = {
  specimen: Specimen;
  load: Load;
  /** The offset on show, while it is not the saved one. */
  moved: number | undefined;
  onMove: (offset: number | undefined) => void;
  onShow: (range: Range) => void;
};

export const toMilliseconds = (seconds: number) => Number(seconds.toFixed(3));

export function Sureness({ sure }: { sure: boolean }) {
  const w = useWords();
  return (
    <Badge variant="light" color={sure ? "teal" : "orange"}>
      {sure ? w.clock.sure : w.clock.unsure}
    </Badge>
  );
}

export function OffsetPanel({ specimen, load, moved, onMove, onShow }: Props) {
  const w = useWords();
  const may = useMay("operator");
  const saved = specimen.clock_offset_s;
  const unset = saved == null && !load.shares_clock;
  const [asked, setAsked] = useState(unset);
  const [emptied, setEmptied] = useState(false);
  const { data: proposal, error, isLoading, refetch } = useProposal(specimen, may && asked);
  const save = useAction(() => changeSpecimen(specimen, { clock_offset_s: moved }));
  const changed = moved !== undefined && moved !== saved;
  const state = changed ? w.clock.unsaved : unset ? w.clock.unset : saved == null && w.clock.shared;
  if (!may) return <Text size="sm">{state || `${w.offset}: ${formatNumber(saved, 3)} s`}</Text>;

  return (
    <Panel title={w.offset} hint={w.clock.hint}>
      <Group gap="xs" align="center">
        <NumberField
          w={140}
          aria-label={withUnit(w.offset, "s")}
          rightSection="s"
          placeholder={w.notSet}
          value={emptied ? undefined : (moved ?? saved)}
          onBlur={() => setEmptied(false)}
          onChange={(value) => (setEmptied(value === undefined), onMove(value))}
        />
        <Button disabled={!changed} loading={save.isPending} onClick={() => save.mutate()}>
          {w.clock.save}
        </Button>
        {changed && (
          <Button variant="default" onClick={() => onMove(undefined)}>
            {w.clock.undo}
          </Button>
        )}
        {!asked && !proposal && (
          <Button variant="default" onClick={() => setAsked(true)}>
            {w.clock.ask}
          </Button>
        )}
        <Text size="sm" c="dimmed" role="status">
          {state}
        </Text>
      </Group>
      {isLoading && (
        <Group gap="xs" role="status">
          <Loader size="xs" /> <Text size="sm">{w.clock.asking}</Text>
        </Group>
      )}
      <ErrorState error={error} retry={refetch} />
      {proposal && (
        <Group gap="xs">
          <Sureness sure={proposal.sure} />
          <Text size="sm">
            {w.clock.proposed(formatNumber(proposal.clock_offset_s, 3), formatNumber(proposal.confidence, 2))}
          </Text>
          <Button variant="light" size="compact-sm" onClick={() => onMove(toMilliseconds(proposal.clock_offset_s))}>
            {w.clock.use}
          </Button>
          <Button
            variant="subtle"
            size="compact-sm"
            onClick={() => onShow([proposal.burst_s - 2, proposal.burst_s + 2])}
          >
            {w.clock.look}
          </Button>
        </Group>
      )}
    </Panel>
  );
}
