import { CloseButton, Group, Text } from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { StoredFile } from "@/api/upload";
import { formatBytes } from "@/format";
import { defineWords } from "@/language";

const useWords = defineWords({ takeOut: (name: string) => [`Take out ${name}`, `移除 ${name}`] });

/** Files that a form holds as one thing. */
export function Chosen({
  files,
  onRemove,
  children,
}: {
  files: StoredFile[];
  onRemove: () => void;
  children?: ReactNode;
}) {
  const w = useWords();
  const names = files.map((file) => file.name).join(", ");
  return (
    <Group gap="xs" wrap="nowrap" bg="gray.0" px="xs" py={4}>
      <IconFile size={16} style={{ flex: "none" }} />
      <Text size="sm" truncate title={names}>
        {names}
      </Text>
      <Text size="xs" c="dimmed" mr="auto" flex="none">
        {formatBytes(files.reduce((sum, file) => sum + file.bytes, 0))}
      </Text>
      {children}
      <CloseButton aria-label={w.takeOut(names)} onClick={onRemove} />
    </Group>
  );
}
