import { Alert, Badge, Button, Group } from "@mantine/core";
import { IconAlertTriangle, IconStar } from "@tabler/icons-react";
import { Link, useParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { formatNumber, formatPercent, formatTime } from "@/format";
import { wordFor, type Language } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { ReportMenu } from "@/parts/JobOutputs";
import { May, Page, Panel, Stat } from "@/parts/layout";
import { saveReply } from "@/parts/save";
import { Simulated, SimulatedData } from "@/parts/Simulated";
import { Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { Fold } from "@/views/specimens/fields";
import { AnalysesOf } from "./AnalysisResult";
import { ofModel, useJobsOf, useModel, type Model, type Validation } from "./data";
import { Confusion, Folds, Operation } from "./Validation";
import { Baselines, Verdict } from "./Verdict";
import { useScoreWords, useWords } from "./words";

type Detail = Schemas["ModelDetail"];
type ButtonProps = { model: Model; size?: string };

export function Marks({ model }: { model: Model }) {
  const w = useWords();
  if (!model.is_default) return <Simulated when={model.simulated} />;
  return (
    <Badge variant="light" leftSection={<IconStar size={12} />}>
      {w.isDefault}
    </Badge>
  );
}

/** A model of simulated data cannot be the default, so it has no button. */
export function DefaultButton({ model, size }: ButtonProps) {
  const w = useWords();
  const [path, init] = ["/v1/models/{model_id}/default", { params: ofModel(model.id) }] as const;
  const change = useAction(() => (model.is_default ? api.DELETE(path, init) : api.PUT(path, init)));
  if (model.simulated) return null;
  return (
    <May role="admin">
      <Button variant="default" size={size} loading={change.isPending} onClick={() => change.mutate()}>
        {model.is_default ? w.clearDefault : w.makeDefault}
      </Button>
    </May>
  );
}

export function DownloadButton({ model, size }: ButtonProps) {
  const w = useWords();
  const save = useAction(() =>
    saveReply(
      api.GET("/v1/models/{model_id}/file", { params: ofModel(model.id), parseAs: "blob" }),
      `${model.name}.model`,
    ),
  );
  return (
    <Button variant="default" size={size} loading={save.isPending} onClick={() => save.mutate()}>
      {w.download}
    </Button>
  );
}

export function ModelButtons({ model }: { model: Model }) {
  const w = useWords();
  const address = `/${model.task === "crack" ? "cracks" : model.task}?model=${model.id}`;
  return (
    <>
      <Marks model={model} />
      <DefaultButton model={model} />
      <DownloadButton model={model} />
      <Button component={Link} to={`/models/compare?first=${model.id}`} variant="default">
        {w.compare.with}
      </Button>
      <May>
        <Button component={Link} to={address} variant="default">
          {w.use}
        </Button>
      </May>
    </>
  );
}

/** The scores that the models of every task have. */
function PlainScores({ scores }: { scores: Schemas["Scores"] & { optimistic?: boolean } }) {
  const s = useScoreWords();
  return (
    <Panel title={s.heldOut}>
      {scores.optimistic && (
        <Alert color="orange" p="xs" icon={<IconAlertTriangle />}>
          {s.optimistic}
        </Alert>
      )}
      <Group gap="xl">
        <Stat label={s.accuracy}>{formatPercent(scores.accuracy, 1)}</Stat>
        <Stat label={s.balanced}>{formatPercent(scores.balanced_accuracy, 1)}</Stat>
      </Group>
      <Confusion name={s.confusion} scores={scores} />
    </Panel>
  );
}

function FailureScores({ model }: { model: Detail }) {
  const validation = model.manifest.validation as Validation;
  const trainings = useJobsOf("failure.train");
  return (
    <>
      <Verdict scores={validation} />
      <Baselines scores={validation} />
      <Operation scores={validation} costs={validation.recall_costs} />
      <Loaded query={trainings}>
        {(jobs) => <AnalysesOf training={jobs.find((job) => job.model_id === model.id)} />}
      </Loaded>
      <Folds validation={validation} />
    </>
  );
}

function OneModel({ model }: { model: Detail }) {
  const [w, common] = [useWords(), useCommonWords()];
  const { sample_rate_hz: rate, validation, training_files } = model.manifest;
  const facts = [
    w.tasks[model.task],
    wordFor(w.terms, model.recipe),
    rate && `${formatNumber(rate / 1e3)} kHz`,
    formatTime(model.created_at),
  ];
  const report = (language: Language) =>
    api.GET("/v1/models/{model_id}/report", { params: { ...ofModel(model.id), query: { language } }, parseAs: "blob" });
  const actions = (
    <>
      <ModelButtons model={model} />
      <ReportMenu name={model.name} ask={report} />
    </>
  );
  return (
    <Page title={model.name} hint={facts.filter(Boolean).join(" · ")} actions={actions}>
      <SimulatedData value={model.simulated}>
        {model.task === "failure" ? (
          <FailureScores model={model} />
        ) : (
          <PlainScores scores={validation as Schemas["Scores"]} />
        )}
        <Fold label={w.trainingFiles}>
          <DataTable
            name={w.trainingFiles}
            rows={training_files}
            columns={[
              { header: common.name, width: 180, value: (file) => file.name },
              { header: "SHA-256", width: 520, value: (file) => file.sha256 },
            ]}
          />
        </Fold>
      </SimulatedData>
    </Page>
  );
}

export function ModelPage() {
  const w = useWords();
  const model = useModel(useParams().id);
  if (model.data) return <OneModel model={model.data} />;
  return (
    <Page title={w.model}>
      <Loaded query={model}>{() => null}</Loaded>
    </Page>
  );
}
