import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import { queries } from "@/api/queries";
import { uploadFile, type StoredFile, type UploadStage } from "@/api/upload";
import { formatBytes, formatPercent } from "@/format";
import { DropArea, type DropProps } from "@/parts/DropArea";
import { FilePicker } from "@/parts/FilePicker";
import { ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

type Sending = { file: File; place: string; stage: UploadStage; done: number; stop: () => void };

/** Uploads what is dropped, or lets the user pick what the server has. Either way `onFiles` gets stored files. */
export function FileDrop({ onFiles, ...area }: DropProps & { onFiles: (files: StoredFile[]) => void }) {
  const w = useCommonWords();
  const [sending, setSending] = useState<Sending>();
  const [failure, setFailure] = useState<{ error: unknown; files?: File[] }>();
  const [picking, setPicking] = useState(false);
  useWindowEvent("beforeunload", (event) => sending && event.preventDefault());
  // An upload outlasts the view that began it, and then only adds to the uploaded files.
  const deliver = useRef<typeof onFiles>(undefined);
  useEffect(() => {
    deliver.current = onFiles;
    return () => void (deliver.current = undefined);
  });

  async function send(files: File[]) {
    if (files.length > 1 && !area.multiple) return setFailure({ error: w.files.onlyOne });
    const control = new AbortController();
    const stored: StoredFile[] = [];
    setFailure(undefined);
    try {
      for (const [at, file] of files.entries()) {
        const place = files.length > 1 ? `${at + 1}/${files.length} · ` : "";
        const show = (stage: UploadStage, done: number) =>
          setSending({ file, place, stage, done, stop: () => control.abort() });
        show("reading", 0);
        stored.push(await uploadFile(file, show, control.signal));
      }
      void queries.invalidateQueries({ queryKey: ["list", "files"] });
      deliver.current?.(stored);
    } catch (error) {
      if (!control.signal.aborted) setFailure({ error, files });
    }
    setSending(undefined);
  }

  if (sending) {
    return (
      <Stack gap={6} className="drop-area" p="md" justify="center">
        <Text size="sm" fw={600} truncate>
          {sending.place}
          {sending.file.name} · {formatBytes(sending.file.size)}
        </Text>
        <Progress value={100 * sending.done} aria-label={w.files.stage[sending.stage]} />
        <Group justify="space-between">
          <Text size="xs" c="dimmed">
            {w.files.stage[sending.stage]} {sending.done > 0 && formatPercent(sending.done)}
          </Text>
          <Button variant="default" size="compact-xs" onClick={sending.stop}>
            {w.cancel}
          </Button>
        </Group>
      </Stack>
    );
  }
  return (
    <Stack gap={6}>
      <DropArea {...area} onDrop={send} />
      <Group>
        <Button variant="subtle" size="compact-xs" onClick={() => setPicking(true)}>
          {w.files.pick}
        </Button>
      </Group>
      <ErrorState error={failure?.error} retry={failure?.files && (() => send(failure.files!))} />
      {picking && <FilePicker multiple={area.multiple} onPick={onFiles} onClose={() => setPicking(false)} />}
    </Stack>
  );
}
