import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { flushSync } from "react-dom";
import { Link, Navigate, useParams } from "react-router";
import { $api, api, type Schemas } from "@/api/client";
import { useAction, useMay } from "@/api/queries";
import { formatNumber, withUnit } from "@/format";
import { JobProgress } from "@/parts/JobProgress";
import { ConfirmButton, May, Page, Panel } from "@/parts/layout";
import { Notes } from "@/parts/Notes";
import { Simulated, SimulatedData } from "@/parts/Simulated";
import { ErrorState, Loaded } from "@/parts/states";
import { asLoadLog, TablePreview } from "@/parts/TablePreview";
import { useCommonWords } from "@/parts/words";
import { changeSpecimen, ofSpecimen, useHeader, useLoad, type Header, type Load, type Specimen } from "./data";
import { Fields, Fold, NumberField, RecordingFields } from "./fields";
import { OffsetPanel } from "./OffsetPanel";
import { Timeline, useRange } from "./Timeline";
import { useWords } from "./words";

function asTable({ file_id, options = {} }: Schemas["LoadLogRef"]): Schemas["TableRef"] {
  const keys = ["time", "load", "displacement"] as const;
  const given = (what: "column" | "unit") =>
    Object.fromEntries(keys.map((key) => [key, options[`${key}_${what}`]]).filter(([, value]) => value));
  const { encoding, sheet, decimal } = options;
  return { file_id, options: { encoding, sheet, decimal, column: given("column"), unit: given("unit") } };
}

function Settings({ specimen }: { specimen: Specimen }) {
  const w = useWords();
  const common = useCommonWords();
  const [changes, setChanges] = useState<Partial<Schemas["SpecimenBody"]>>({});
  const { name, end_s, recording, load_log } = { ...specimen, ...changes };
  const change = (more: typeof changes) => setChanges({ ...changes, ...more });
  const save = useAction(() => changeSpecimen(specimen, changes), { inline: true });
  return (
    <Stack gap="sm">
      <Fields>
        <TextInput
          label={common.name}
          maxLength={255}
          value={name}
          onChange={({ target }) => change({ name: target.value })}
        />
        <NumberField
          label={withUnit(w.end, "s")}
          title={w.endHint}
          placeholder={w.notSet}
          value={end_s}
          onChange={(value) => change({ end_s: value ?? null })}
        />
      </Fields>
      <Text fw={600}>{w.reading.title}</Text>
      <RecordingFields
        options={recording.options}
        onChange={(options) => change({ recording: { ...recording, options } })}
      />
      <Text fw={600}>{w.loadLog}</Text>
      <TablePreview
        layout="load-log"
        table={asTable(load_log)}
        onChange={(table) => change({ load_log: asLoadLog(table) })}
      />
      <ErrorState error={save.error} />
      <Group>
        <Button
          disabled={!name.trim() || !Object.keys(changes).length}
          loading={save.isPending}
          onClick={() => save.mutate(undefined, { onSuccess: () => setChanges({}) })}
        >
          {common.save}
        </Button>
      </Group>
    </Stack>
  );
}

function Viewer({ specimen, header, load }: { specimen: Specimen; header: Header; load?: Load }) {
  const may = useMay("operator");
  const [moved, setMoved] = useState<number>();
  const offset = moved ?? specimen.clock_offset_s ?? 0;
  const view = useRange(header, load, offset);
  const overview = $api.useQuery(
    "get",
    "/v1/specimens/{specimen_id}/overview",
    { params: ofSpecimen(specimen.id) },
    { refetchInterval: ({ state }) => (state.data?.job && !state.data.job.finished_at ? 400 : false) },
  );
  return (
    <Loaded query={overview}>
      {({ drawable, job }) => (
        <>
          {drawable && (
            <Panel>
              <Timeline
                {...{ specimen, header, load, offset, view }}
                complete={!job}
                onOffset={may ? setMoved : undefined}
              />
            </Panel>
          )}
          {job && <JobProgress job={job} />}
          {drawable && load && <OffsetPanel {...{ specimen, load, moved }} onMove={setMoved} onShow={view.show} />}
        </>
      )}
    </Loaded>
  );
}

function OneSpecimen({ specimen, onDeleted }: { specimen: Specimen; onDeleted: () => void }) {
  const w = useWords();
  const common = useCommonWords();
  const [header, load] = [useHeader(specimen), useLoad(specimen)];
  const simulated = Boolean(header.data?.simulated || load.data?.simulated);
  const rate = header.data?.sample_rate_hz;
  const facts = header.data && [
    w.kinds[header.data.kind],
    rate && `${formatNumber(rate / 1e3)} kHz`,
    `${formatNumber(header.data.end_s)} s`,
  ];
  const notes = [...(header.data?.notes ?? []), ...(load.data?.notes ?? [])];
  async function remove() {
    await api.DELETE("/v1/specimens/{specimen_id}", { params: ofSpecimen(specimen.id) });
    onDeleted();
  }
  const actions = (
    <>
      <Simulated when={simulated} />
      <May>
        <ConfirmButton label={common.remove} question={w.removeQuestion(specimen.name)} act={remove} />
        <Button component={Link} to={`/failure?specimen=${specimen.id}`}>
          {w.predict}
        </Button>
      </May>
    </>
  );
  return (
    <Page title={specimen.name} hint={facts?.filter(Boolean).join(" · ")} actions={actions}>
      <SimulatedData value={simulated}>
        <ErrorState error={load.error} retry={load.refetch} />
        <Loaded query={header}>
          {(header) => (
            <Viewer key={JSON.stringify(specimen.recording)} specimen={specimen} header={header} load={load.data} />
          )}
        </Loaded>
      </SimulatedData>
      <Notes notes={notes} />
      <May>
        <Fold label={w.settings} open={Boolean(header.error ?? load.error)}>
          <Settings specimen={specimen} />
        </Fold>
      </May>
    </Page>
  );
}

function Fetched({ id, onDeleted }: { id: string; onDeleted: () => void }) {
  const w = useWords();
  const specimen = $api.useQuery("get", "/v1/specimens/{specimen_id}", { params: ofSpecimen(id) });
  if (specimen.data) return <OneSpecimen specimen={specimen.data} onDeleted={onDeleted} />;
  return (
    <Page title={w.specimen}>
      <Loaded query={specimen}>{() => null}</Loaded>
    </Page>
  );
}

export function SpecimenPage() {
  const id = useParams().id!;
  const [deleted, setDeleted] = useState(false);
  if (deleted) return <Navigate to="/specimens" replace />;
  // The page must be gone before every query is fetched again, or it would ask for what was just deleted.
  return <Fetched key={id} id={id} onDeleted={() => flushSync(() => setDeleted(true))} />;
}
