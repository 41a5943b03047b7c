import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { formatNumber } from "@/format";
import { DataTable } from "@/parts/DataTable";
import { Panel, Stat } from "@/parts/layout";
import type { ResultProps } from "@/shell/views";
import { GradeCounts } from "./GradeBadge";
import { SourceRows } from "./SourceRows";
import { useSourceWords } from "./sourceWords";
import { useWords } from "./words";

export default function BatchResult({ result }: ResultProps<Schemas["Batch"]>) {
  const [w, own] = [useWords(), useSourceWords()];
  return (
    <Panel>
      <Group gap={40} style={{ rowGap: 8 }}>
        <GradeCounts counts={result.counts} />
        {Object.entries(own.counts).map(
          ([name, label]) =>
            !!result.counts[name] && (
              <Stat key={name} label={label}>
                {formatNumber(result.counts[name])}
              </Stat>
            ),
        )}
        <Button component={Link} to={`/liability/databases/${result.source_id}`} variant="default" size="xs" ml="auto">
          {own.toSource}
        </Button>
      </Group>
      <SourceRows sourceId={result.source_id} batchId={result.id} />
      {result.errors.length > 0 && (
        <DataTable
          name={own.faults}
          rows={result.errors}
          height={200}
          columns={[
            { header: own.key, value: (fault) => fault.key },
            { header: w.reason, width: 500, value: (fault) => fault.message },
          ]}
        />
      )}
    </Panel>
  );
}
