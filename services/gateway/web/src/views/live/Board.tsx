import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { formatPercent, formatProbability } from "@/format";
import { Simulated } from "@/parts/Simulated";
import { useTerms } from "@/views/cracks/terms";
import "./live.css";
import { ICONS, stateOf, useLiveWords, type Stream } from "./states";

type Props = {
  stream: Stream;
  /** Nothing fresh is known of it. */
  stale: boolean;
  /** And that is because the server is out of reach. */
  lost: boolean;
  name?: ReactNode;
  children?: ReactNode;
};

/** A stream's state in letters that grow with the room they have. A number that may be old is never shown. */
export function Board({ stream, stale, lost, name = stream.name, children }: Props) {
  const [w, terms] = [useLiveWords(), useTerms()];
  const [state, open] = [stateOf(stream, stale), stream.status === "open"];
  const Picture = ICONS[state];
  const current = open && !stale && stream.signal !== "no_data";
  const [label, value, format] =
    stream.task === "crack"
      ? [terms.runningShareOf(terms.label(stream.other_label!)), stream.running_share, formatPercent]
      : [w.probability, stream.probability, formatProbability];
  const reasons = !open ? (state === "alarm" ? [w.standing] : []) : lost ? [w.lost] : w.faults(stream.flags);
  return (
    <div className="board" data-state={state}>
      <Group gap="sm" wrap="nowrap" justify="space-between">
        <div className="name wraps">{name}</div>
        <Simulated when={stream.simulated} />
      </Group>
      <div className="reading">
        <div role="status">
          <Picture stroke={2.2} />
          {w.states[state]}
        </div>
        {open && (
          <div>
            <small>{label}</small>
            {format(current ? value : null)}
          </div>
        )}
      </div>
      <div className="reasons">{reasons.join(" · ")}</div>
      {children}
    </div>
  );
}
