import { Group } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { formatNumber, formatPercent } from "@/format";
import { wordFor } from "@/language";
import { Panel, Stat } from "@/parts/layout";
import { RowProblems } from "@/parts/TablePreview";
import type { ResultProps } from "@/shell/views";
import { Mistakes } from "./Mistakes";
import { useModelWords } from "./modelWords";
import { useWords } from "./words";

export default function TrainingResult({ result }: ResultProps<Schemas["Training"]>) {
  const [w, own] = [useWords(), useModelWords()];
  const { validation, settings, search } = result;
  const method = wordFor(w.methods, result.model.recipe);
  return (
    <Panel
      title={method}
      hint={`${own.heldOut(settings.repeats, settings.folds)} ${result.model.recipe === "monotone" ? own.caution : ""}`}
    >
      <Group gap={40}>
        <Stat label={own.accuracy}>{formatPercent(validation.accuracy, 1)}</Stat>
        <Stat label={own.balanced}>{formatPercent(validation.balanced_accuracy, 1)}</Stat>
        <Stat label={own.f1}>{formatNumber(validation.macro_f1, 3)}</Stat>
        <Stat label={own.kappa}>{formatNumber(validation.kappa, 3)}</Stat>
        {search && <Stat label={own.search}>{formatPercent(search.accuracy, 1)}</Stat>}
      </Group>
      <Mistakes method={method} scores={validation} />
      <RowProblems errors={result.errors} />
    </Panel>
  );
}
