import { Alert, Button, Group, Text } from "@mantine/core";
import { IconTag } from "@tabler/icons-react";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { useList } from "@/api/queries";
import { defineWords } from "@/language";
import { May } from "@/parts/layout";
import { ErrorState } from "@/parts/states";

const useWords = defineWords({
  stored: (count: number) => [
    `Relabelled or excluded here: ${count}. These count in later trainings, and change nothing in this result.`,
    `已重新标注或排除 ${count} 个。这些标注用于今后的训练，不改变本结果。`,
  ],
  again: ["Train again with these labels", "用这些标注重新训练"],
});

type Request = Schemas["CrackTrainingRequest"];

/** Repeats the model's training, with the labels stored since on its own recordings and on `recording`. */
export function Retraining({
  count,
  modelId,
  recording,
}: {
  count: number;
  modelId?: string;
  recording?: Schemas["RecordingRef"];
}) {
  const w = useWords();
  const trainings = useList(
    ["crack trainings"],
    (page) => api.GET("/v1/jobs", { params: { query: { ...page, kind: "crack.train", status: "succeeded" } } }),
    { enabled: count > 0 },
  );
  const request = trainings.data?.find((job) => job.model_id === modelId)?.params as Request | undefined;
  const training = useStartJob(({ clips, ...rest }: Request) => {
    const kept = clips.filter((row) => !row.corrects);
    const listed = !recording || kept.some((row) => row.recording.file_ids[0] === recording.file_ids[0]);
    return api.POST("/v1/crack/trainings", {
      body: { ...rest, clips: listed ? kept : [...kept, { recording }], use_stored_labels: true },
    });
  });
  if (!count) return null;
  return (
    <>
      <Alert role="status" p="xs" icon={<IconTag />}>
        <Group justify="space-between" gap="xs">
          <Text size="sm">{w.stored(count)}</Text>
          {request && (
            <May>
              <Button size="compact-sm" loading={training.isPending} onClick={() => training.mutate(request)}>
                {w.again}
              </Button>
            </May>
          )}
        </Group>
      </Alert>
      <ErrorState error={training.error} />
    </>
  );
}
