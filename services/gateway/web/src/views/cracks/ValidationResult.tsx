import { Alert, Button, Grid, Group, SimpleGrid } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useMemo } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useWhole } from "@/api/queries";
import { formatPercent } from "@/format";
import { defineWords, wordFor } from "@/language";
import { axis, Chart, type EChartsOption } from "@/parts/Chart";
import { DataTable, type Column } from "@/parts/DataTable";
import { useFiles } from "@/parts/FilePicker";
import { May, Panel, Stat } from "@/parts/layout";
import { ErrorState, Loaded } from "@/parts/states";
import type { ResultProps } from "@/shell/views";
import { doubtfulFirst, useRelabellings, useSelection, type Located } from "./labels";
import { Retraining } from "./Retraining";
import { Review, useRelabelledColumn } from "./Review";
import { Spectrogram } from "./Spectrogram";
import { useTerms, type Labels } from "./terms";

const useWords = defineWords({
  guessing: ["The model is no better than guessing", "本模型不优于随机猜测"],
  optimistic: (share: string) => [
    `Right for ${share} of clips, but that score is optimistic`,
    `准确率为 ${share}，但该得分偏高`,
  ],
  right: (share: string) => [`Right for ${share} of held-out clips`, `留出片段的准确率为 ${share}`],
  heldOut: (what: string) => [`Each fold held out whole ${what}.`, `各折按${what}留出。`],
  groups: { specimens: ["specimens", "试件"], recordings: ["recordings", "记录"], clips: ["clips", "片段"] },
  mixed: [
    "Clips of one specimen were used both to train and to test, so a new specimen may score lower. Record at least two specimens of each class.",
    "同一试件的片段既用于训练又用于检验，在新试件上的得分可能更低。每个类别请至少录制两个试件。",
  ],
  seen: ["The model was trained on some of these recordings.", "其中部分记录参与过该模型的训练。"],
  oneClass: [
    "The clips are all of one class, so the other is not tested.",
    "片段全部属于同一类别，另一类别未得到检验。",
  ],
  balanced: ["Balanced accuracy", "平衡准确率"],
  chance: ["Guessing scores 50%", "随机猜测为 50%"],
  recall: (label: string) => [`Recall of ${label}`, `${label}的召回率`],
  clips: (count: number) => [`${count} clips`, `${count} 个片段`],
  use: ["Judge a test with this model", "用此模型判别试验"],
  confusion: ["Confusion matrix", "混淆矩阵"],
  truth: ["True class", "真实类别"],
  calledAs: (label: string) => [`Called ${label}`, `判为${label}`],
  labelled: (label: string) => [`labelled ${label}`, `标签为${label}`],
  folds: ["Accuracy by fold", "各折的准确率"],
  fold: ["Fold", "折"],
  accuracy: ["Accuracy", "准确率"],
  typical: (label: string) => [`Typical of ${label}`, `${label}最典型的片段`],
  ordered: ["Clips, least sure first", "片段（误判和最不确定的在前）"],
  leftOut: ["Rows that were left out", "未计入的行"],
  reason: ["Reason", "原因"],
});

type Training = Schemas["CrackTraining"];
type Result = Training | Schemas["CrackEvaluation"];
type Row = Schemas["LabelledClip"];
type Sound = Schemas["JudgedClip"] & Located;
const scoresOf = (result: Result) => ("validation" in result ? result.validation : result);

function Verdict({ result }: { result: Result }) {
  const [w, terms] = [useWords(), useTerms()];
  const [scores, validation] = [scoresOf(result), "validation" in result ? result.validation : undefined];
  const oneClass = Object.values(scores.recall).includes(null);
  const seen = "optimistic" in result && result.optimistic;
  const warnings = [validation?.optimistic && w.mixed, seen && w.seen, oneClass && w.oneClass].filter(Boolean);
  const share = formatPercent(scores.accuracy, 1);
  const headline =
    scores.balanced_accuracy <= 0.5 && !oneClass
      ? w.guessing
      : (validation?.optimistic || seen ? w.optimistic : w.right)(share);
  return (
    <Panel
      title={headline}
      hint={validation && w.heldOut(wordFor(w.groups, validation.held_out))}
      actions={
        <May>
          <Button component={Link} to={`/cracks?model=${result.model.id}`}>
            {w.use}
          </Button>
        </May>
      }
    >
      {warnings.map((warning, at) => (
        <Alert key={at} color="orange" p="xs" icon={<IconAlertTriangle />}>
          {warning}
        </Alert>
      ))}
      <Group gap="xl" align="flex-start">
        {!oneClass && (
          <Stat label={w.balanced} hint={w.chance}>
            {formatPercent(scores.balanced_accuracy, 1)}
          </Stat>
        )}
        {scores.classes.map((label, at) => (
          <Stat
            key={label}
            label={w.recall(terms.label(label))}
            hint={w.clips(scores.confusion[at]!.reduce((sum, count) => sum + count))}
          >
            {formatPercent(scores.recall[label], 1)}
          </Stat>
        ))}
      </Group>
      {result.errors.length > 0 && (
        <DataTable
          name={w.leftOut}
          rows={result.errors}
          height={170}
          columns={[{ header: w.reason, value: (each) => each.message }]}
        />
      )}
    </Panel>
  );
}

function Folds({ folds }: { folds: Training["folds"] }) {
  const w = useWords();
  const option = useMemo(
    (): EChartsOption => ({
      xAxis: { ...axis(w.fold, null), type: "category", data: folds.map((each) => each.fold) },
      yAxis: { ...axis(w.accuracy, "%"), min: 0, max: 100 },
      series: { type: "bar", name: w.accuracy, barMaxWidth: 40, data: folds.map((each) => 100 * each.accuracy) },
    }),
    [folds, w],
  );
  return <Chart name={w.folds} option={option} height={230} />;
}

/** A result names a clip's recording, where the server wants its files. Two of one name cannot be told apart. */
function locate(clips: Result["clips"], rows: Row[], files: Schemas["File"][]): Sound[] {
  const names = new Map(files.map((file) => [file.id, file.name]));
  const listed = new Map<string | undefined, Row[]>();
  for (const row of new Map(rows.toReversed().map((each) => [each.recording.file_ids[0]!, each])).values()) {
    const name = names.get(row.recording.file_ids[0]!);
    listed.set(name, [...(listed.get(name) ?? []), row]);
  }
  return clips.map((clip) => {
    const named = listed.get(clip.recording) ?? [];
    return { ...clip, source: named.length === 1 ? named[0]!.recording : undefined };
  });
}

function Clips({ result, rows, files }: { result: Result; rows: Row[]; files: Schemas["File"][] }) {
  const [w, terms] = [useWords(), useTerms()];
  const { classes, confusion } = scoresOf(result);
  const labels = classes as unknown as Labels;
  const sounds = useMemo(() => locate(result.clips, rows, files), [result, rows, files]);
  const doubtful = useMemo(() => {
    const wrong = sounds.flatMap((each, index) => (each.label === each.true_label ? [] : index));
    return doubtfulFirst(sounds, wrong);
  }, [sounds]);
  const ordered = useMemo(() => doubtful.map((index) => sounds[index]!), [doubtful, sounds]);
  const selection = useSelection(sounds.length, doubtful[0]!);
  const { given, error } = useRelabellings(sounds, result.settings.clip_ms as number);
  const relabelled = useRelabelledColumn(given);
  const columns = useMemo((): Column<Sound>[] => {
    const [time, called, probability, remarks] = terms.columns(labels);
    const truth = { header: w.truth, width: 80, value: (each: Sound) => terms.label(each.true_label) };
    const recording = { header: terms.recording, width: 120, value: (each: Sound) => each.recording };
    return [recording, time!, truth, called!, probability!, relabelled, remarks!];
  }, [labels, relabelled, w, terms]);
  const current = sounds[selection.index]!;
  return (
    <>
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7 }} display="grid">
          <Panel>
            <DataTable
              name={w.confusion}
              rows={[0, 1]}
              columns={[
                { header: w.truth, value: (row) => terms.label(labels[row]!) },
                ...labels.map((label, at) => ({
                  header: w.calledAs(terms.label(label)),
                  decimals: 0,
                  value: (row: number) => confusion[row]![at],
                })),
              ]}
            />
            <DataTable
              name={w.ordered}
              rows={ordered}
              columns={columns}
              isSelected={(each) => each === current}
              onRowClick={(each) => selection.select(sounds.indexOf(each))}
            />
          </Panel>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }} display="grid">
          <Review
            {...{ sounds, doubtful, selection, given, labels, result }}
            about={`${current.recording}, ${w.labelled(terms.label(current.true_label))}`}
          />
        </Grid.Col>
      </Grid>
      <ErrorState error={error} />
      <Retraining count={given.size} modelId={"validation" in result ? result.model.id : undefined} />
    </>
  );
}

export default function ValidationResult({ job, result }: ResultProps<Result>) {
  const [w, terms] = [useWords(), useTerms()];
  const files = useWhole(useFiles());
  return (
    <>
      <Verdict result={result} />
      {"validation" in result && (
        <Panel>
          <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
            {Object.entries(result.typical).map(([label, { spectrogram }]) => (
              <Spectrogram key={label} name={w.typical(terms.label(label))} spectrogram={spectrogram} />
            ))}
            <Folds folds={result.folds} />
          </SimpleGrid>
        </Panel>
      )}
      <Loaded query={files}>
        {(files) => <Clips result={result} rows={job.params.clips as Row[]} files={files} />}
      </Loaded>
    </>
  );
}
