import { Button, Group, SimpleGrid } from "@mantine/core";
import { IconBrain } from "@tabler/icons-react";
import { useState } from "react";
import { Link, Route, Routes, useLocation, useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { JobTable } from "@/parts/JobTable";
import { AddressTabs, May, Page, Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { useModel, useModels, type Validation } from "@/views/models/data";
import { ModelSelect } from "@/views/models/ModelSelect";
import { VerdictLine } from "@/views/models/Verdict";
import { useWords as useModelWords } from "@/views/models/words";
import { Fields, Fold, NumberField } from "@/views/specimens/fields";
import { TestChoice, useTest, type Test } from "./TestChoice";
import { useWords } from "./words";

function Start({ label, ready, job }: { label: string; ready: boolean; job: ReturnType<typeof useStartJob<void>> }) {
  return (
    <>
      <ErrorState error={job.error} />
      <Group>
        <Button disabled={!ready} loading={job.isPending} onClick={() => job.mutate()}>
          {label}
        </Button>
      </Group>
    </>
  );
}

function Prediction({ test }: { test: Test }) {
  const [w, mw] = [useWords(), useModelWords()];
  const [search] = useSearchParams();
  const [chosen, setChosen] = useState(search.get("model"));
  const [alarms, setAlarms] = useState<Schemas["AlarmSettings"]>({});
  const models = useModels("failure");
  // For a real recording, a model of simulated data is used only if the user picks it.
  const simulated = test.specimen !== undefined && test.simulated.has(test.specimen);
  const fitting = models.data?.filter((model) => model.simulated === simulated) ?? [];
  const model_id = chosen ?? (fitting.length === 1 ? fitting[0] : fitting.find((model) => model.is_default))?.id;
  const validation = useModel(model_id).data?.manifest.validation as Validation | undefined;
  const job = useStartJob(async () =>
    api.POST("/v1/failure/predictions", { body: { recording: await test.recording(), model_id, alarms } }),
  );
  const none = (
    <Empty icon={IconBrain} title={w.noModel} hint={w.noModelHint}>
      <Group gap="xs" justify="center">
        {test.dropped && (
          <Button component={Link} to="/specimens" state={{ files: test.dropped.files }} variant="default">
            {w.saveSpecimen}
          </Button>
        )}
        <Button component={Link} to="/models/train">
          {mw.train.how}
        </Button>
      </Group>
    </Empty>
  );
  return (
    <Panel title={w.tabs.probability}>
      <Loaded query={models} empty={none}>
        {(models) => (
          <>
            <ModelSelect label={w.model} models={models} value={model_id} onChange={setChosen} />
            {validation?.verdict && <VerdictLine scores={validation} />}
            <Fold label={w.alarmRule}>
              <Fields>
                <NumberField
                  label={w.thresholdField}
                  placeholder={w.validated}
                  value={alarms.threshold}
                  onChange={(threshold) => setAlarms({ ...alarms, threshold })}
                />
                <NumberField
                  label={w.persistence}
                  placeholder={w.validated}
                  value={alarms.persistence}
                  onChange={(persistence) => setAlarms({ ...alarms, persistence })}
                />
              </Fields>
            </Fold>
            <Start label={w.predict} ready={test.ready && Boolean(model_id)} job={job} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** The server's defaults, shown in fields that are left empty. */
const USUAL = { hit_definition_us: "400", lockout_us: "400", max_duration_ms: "100", b_value_hits: "100" } as const;

function Hits({ test }: { test: Test }) {
  const [w, mw] = [useWords(), useModelWords()];
  const [settings, setSettings] = useState<Partial<Schemas["HitSettings"]>>({});
  const field = (key: keyof typeof settings) => ({
    value: settings[key],
    onChange: (value?: number) => setSettings({ ...settings, [key]: value }),
  });
  const job = useStartJob(async () =>
    api.POST("/v1/hits", { body: { recording: await test.recording(), settings: settings as Schemas["HitSettings"] } }),
  );
  return (
    <Panel title={w.tabs.hits}>
      <NumberField label={w.hits.threshold} description={w.hits.thresholdHint} {...field("threshold_db")} />
      <Fold label={mw.train.more}>
        <Fields>
          {(Object.keys(USUAL) as (keyof typeof USUAL)[]).map((key) => (
            <NumberField key={key} label={w.hits.fields[key]} placeholder={USUAL[key]} {...field(key)} />
          ))}
        </Fields>
      </Fold>
      <Start label={w.hits.find} ready={test.ready && settings.threshold_db !== undefined} job={job} />
    </Panel>
  );
}

export default function FailurePage() {
  const w = useWords();
  const test = useTest();
  const kind = useLocation().pathname.startsWith("/failure/hits") ? "hits.list" : "failure.predict";
  const forms = (
    <Routes>
      <Route path="hits" element={<Hits test={test} />} />
      <Route path="*" element={<Prediction test={test} />} />
    </Routes>
  );
  return (
    <Page title={w.title} hint={w.hint}>
      <AddressTabs tabs={{ "/failure": w.tabs.probability, "/failure/hits": w.tabs.hits }}>
        <May explain>
          <SimpleGrid cols={{ base: 1, md: 2 }}>
            <TestChoice test={test} />
            {forms}
          </SimpleGrid>
        </May>
        <Panel>
          <JobTable kind={kind} />
        </Panel>
      </AddressTabs>
    </Page>
  );
}
