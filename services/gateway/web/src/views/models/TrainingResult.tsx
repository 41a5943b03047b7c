import { Anchor, Group } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import type { ResultProps } from "@/shell/views";
import { AnalysesOf } from "./AnalysisResult";
import { useModel } from "./data";
import { ModelButtons } from "./ModelPage";
import { Folds, Operation } from "./Validation";
import { Baselines, Verdict } from "./Verdict";

export default function TrainingResult({ job, result }: ResultProps<Schemas["FailureTraining"]>) {
  const model = useModel(result.model.id).data;
  return (
    <>
      <Verdict scores={result.validation} />
      {model && (
        <Group gap="xs">
          <Anchor component={Link} to={`/models/${model.id}`} fw={600} mr="auto" className="wraps">
            {model.name}
          </Anchor>
          <ModelButtons model={model} />
        </Group>
      )}
      <Baselines scores={result.validation} />
      <Operation scores={result.validation} costs={result.validation.recall_costs} />
      <AnalysesOf training={job} />
      <Folds validation={result.validation} />
    </>
  );
}
