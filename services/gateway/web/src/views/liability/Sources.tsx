import { Anchor, Button } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useList } from "@/api/queries";
import { formatNumber } from "@/format";
import { DataTable } from "@/parts/DataTable";
import { May, Panel } from "@/parts/layout";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { SourceForm } from "./SourceForm";
import { useSourceWords } from "./sourceWords";

export const minutesOf = ({ schedule }: Schemas["Source"]) => schedule && formatNumber(schedule.every_s / 60);

export default function Sources() {
  const [w, common] = [useSourceWords(), useCommonWords()];
  const sources = useList(["sources"], (query) => api.GET("/v1/liability/sources", { params: { query } }));
  const [adding, setAdding] = useState(false);
  const add = (
    <May role="admin">
      <Button size="xs" onClick={() => setAdding(true)}>
        {w.add}
      </Button>
    </May>
  );
  return (
    <Panel>
      <Loaded
        query={sources}
        empty={
          <Empty icon={IconDatabase} title={w.none} hint={w.hint}>
            {add}
          </Empty>
        }
      >
        {(rows) => (
          <DataTable
            name={w.title}
            rows={rows}
            more={sources.more}
            actions={add}
            columns={[
              {
                header: common.name,
                width: 160,
                value: (each) => each.name,
                render: (each) => (
                  <Anchor component={Link} to={`/liability/databases/${each.id}`} inherit>
                    {each.name}
                  </Anchor>
                ),
              },
              { header: w.database, width: 280, value: (each) => each.database },
              { header: w.fields.table, value: (each) => each.settings.table },
              { header: w.schedule, value: (each) => w.scheduleOf(minutesOf(each)) },
            ]}
          />
        )}
      </Loaded>
      {adding && <SourceForm onClose={() => setAdding(false)} />}
    </Panel>
  );
}
