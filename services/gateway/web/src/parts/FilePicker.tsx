import { Button, Group, Modal } from "@mantine/core";
import { useState } from "react";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import type { StoredFile } from "@/api/upload";
import { formatBytes, formatTime } from "@/format";
import { DataTable } from "@/parts/DataTable";
import { Empty, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

export const useFiles = () => useList(["files"], (query) => api.GET("/v1/files", { params: { query } }));

type Props = { multiple?: boolean; onPick: (files: StoredFile[]) => void; onClose: () => void };

/** A dialog of the files that the server already has. */
export function FilePicker({ multiple, onPick, onClose }: Props) {
  const w = useCommonWords();
  const files = useFiles();
  const [chosen, setChosen] = useState<StoredFile[]>([]);
  const has = (file: StoredFile) => chosen.some(({ id }) => id === file.id);
  const toggle = (file: StoredFile) =>
    setChosen(has(file) ? chosen.filter(({ id }) => id !== file.id) : [...chosen, file]);
  const pick = (picked: StoredFile[]) => {
    onClose();
    onPick(picked);
  };
  return (
    <Modal opened onClose={onClose} title={w.files.pick} size="lg">
      <Loaded query={files} empty={<Empty title={w.files.none} />}>
        {(rows) => (
          <DataTable
            name={w.files.uploaded}
            rows={rows}
            more={files.more}
            isSelected={has}
            onRowClick={multiple ? toggle : (file) => pick([file])}
            columns={[
              {
                header: w.name,
                width: 260,
                value: (file) => file.name,
                render: (file) => (has(file) ? "✓ " : "") + file.name,
              },
              {
                header: w.files.size,
                numeric: true,
                value: (file) => file.bytes,
                render: (file) => formatBytes(file.bytes),
              },
              { header: w.files.when, width: 160, value: (file) => formatTime(file.created_at) },
            ]}
          />
        )}
      </Loaded>
      {multiple && (
        <Group justify="flex-end" mt="md">
          <Button disabled={!chosen.length} onClick={() => pick(chosen)}>
            {w.files.use(chosen.length)}
          </Button>
        </Group>
      )}
    </Modal>
  );
}
