import { Text } from "@mantine/core";
import { IconUpload } from "@tabler/icons-react";
import { useEffect, useEffectEvent } from "react";
import { useDropzone } from "react-dropzone";
import { useCommonWords } from "@/parts/words";

const handed = new Map<string, File[]>();

/** Leaves dropped files for the view of this name, whose drop zone takes them when it appears. */
export const handOver = (inbox: string, files: File[]) => void handed.set(inbox, files);

export type DropProps = {
  label: string;
  hint?: string;
  multiple?: boolean;
  /** The view's name, in the one drop zone that takes the files dropped on the start page. */
  inbox?: string;
};

/** Takes files, and uploads nothing. */
export function DropArea({
  label,
  hint,
  multiple = false,
  inbox,
  onDrop,
}: DropProps & { onDrop: (files: File[]) => void }) {
  const w = useCommonWords();
  const zone = useDropzone({ onDropAccepted: (files) => onDrop(files), multiple: true });
  const collect = useEffectEvent(() => {
    const files = handed.get(inbox ?? "");
    if (files && handed.delete(inbox ?? "")) onDrop(files);
  });
  useEffect(() => collect(), []);
  return (
    <div className="drop-area" data-active={zone.isDragActive || undefined}>
      <input {...zone.getInputProps({ "aria-label": label, multiple })} style={{ display: "none" }} />
      <div {...zone.getRootProps({ role: "button" })}>
        <IconUpload size={22} stroke={1.5} />
        <Text size="sm" fw={600}>
          {label}
        </Text>
        <Text size="xs" c="dimmed">
          {w.files.drop}
        </Text>
        {hint && (
          <Text size="xs" c="dimmed">
            {hint}
          </Text>
        )}
      </div>
    </div>
  );
}
