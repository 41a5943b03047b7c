import type { Schemas } from "@/api/client";
import { Chart } from "@/parts/Chart";
import { Panel } from "@/parts/layout";
import type { ResultProps } from "@/shell/views";
import { courseOption, useCourse } from "./course";
import { Operation } from "./Validation";
import { Baselines, Verdict } from "./Verdict";
import { useScoreWords } from "./words";

export default function EvaluationResult({ result }: ResultProps<Schemas["FailureEvaluation"]>) {
  const s = useScoreWords();
  const [course, choice] = useCourse(result.courses);
  return (
    <>
      <Verdict scores={result} seen={result.seen_in_training} />
      <Panel>
        <Chart name={s.course} option={courseOption(course, s)} actions={choice} />
      </Panel>
      <Baselines scores={result} />
      <Operation scores={result} />
    </>
  );
}
