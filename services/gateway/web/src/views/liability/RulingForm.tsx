import { Button, Group, Radio, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { defineWords } from "@/language";
import { ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { cellOf, GRADES, type Grade, type Row } from "./indices";
import { useWords } from "./words";

const useOwnWords = defineWords({
  rule: ["Make a ruling", "作出裁定"],
  save: ["Save the ruling", "保存裁定"],
  hint: [
    "It is kept under your key's name, beside the model's grade, and cannot be deleted.",
    "裁定以您的密钥名称记录，与模型等级并列显示，且不可删除。",
  ],
});

export function RulingForm({ row, name, modelId }: { row: Row; name: string; modelId: string }) {
  const [w, own, common] = [useWords(), useOwnWords(), useCommonWords()];
  const [open, setOpen] = useState(false);
  const [grade, setGrade] = useState<Grade | null>(null);
  const [reason, setReason] = useState("");
  const cells = {
    dt_ms: cellOf(row, "dt_ms"),
    wet: cellOf(row, "wet"),
    ke: cellOf(row, "ke"),
    rc_mpa: cellOf(row, "rc_mpa"),
  };
  const saving = useAction(
    (grade: Grade) =>
      api.POST("/v1/liability/rulings", { body: { ...cells, key: name, grade, reason, model_id: modelId } }),
    { inline: true, onSuccess: () => setOpen(false) },
  );
  if (!open)
    return (
      <Button variant={row.review ? "filled" : "default"} size="xs" onClick={() => setOpen(true)}>
        {own.rule}
      </Button>
    );
  return (
    <Stack gap="xs">
      <Radio.Group label={w.ruling} size="xs" value={grade} onChange={(value) => setGrade(value as Grade)}>
        <Group mt={4}>
          {GRADES.map((each) => (
            <Radio key={each} value={each} label={w.grades[each]} />
          ))}
        </Group>
      </Radio.Group>
      <Textarea label={w.reason} size="xs" value={reason} onChange={(event) => setReason(event.target.value)} />
      <Text size="xs" c="dimmed">
        {own.hint}
      </Text>
      <ErrorState error={saving.error} />
      <Group gap="xs">
        <Button
          size="xs"
          disabled={!grade || !reason.trim()}
          loading={saving.isPending}
          onClick={() => saving.mutate(grade!)}
        >
          {own.save}
        </Button>
        <Button size="xs" variant="default" onClick={() => setOpen(false)}>
          {common.cancel}
        </Button>
      </Group>
    </Stack>
  );
}
