import { Alert, Group, Text } from "@mantine/core";
import { formatTime } from "@/format";
import { GradeBadge } from "./GradeBadge";
import type { Row } from "./indices";

/** A ruling with its whole reason, which a table's cell would cut short. */
export function RulingNote({ ruling, name }: { ruling: NonNullable<Row["ruling"]>; name: string }) {
  return (
    <Alert color="gray" p="xs" role="note">
      <Group gap="xs">
        <b className="wraps">{name}</b>
        <GradeBadge grade={ruling.grade} />
      </Group>
      <Text size="sm" className="wraps">
        {ruling.reason}
      </Text>
      <Text size="xs" c="dimmed" className="wraps">
        {ruling.ruled_by} · {formatTime(ruling.ruled_at)}
      </Text>
    </Alert>
  );
}
