import { Alert, Button, Center, Loader, Stack, Text, ThemeIcon } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconAlertTriangle, IconInbox, type Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { ApiError } from "@/api/client";
import { useCommonWords } from "@/parts/words";

export function Empty({
  title,
  hint,
  icon: Picture = IconInbox,
  children,
}: {
  title: string;
  hint?: ReactNode;
  icon?: Icon;
  children?: ReactNode;
}) {
  return (
    <Stack align="center" gap={6} py="xl" px="md" ta="center">
      <ThemeIcon variant="light" color="gray" size={44} radius="xl">
        <Picture size={24} stroke={1.5} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {hint && (
        <Text size="sm" c="dimmed" maw={480}>
          {hint}
        </Text>
      )}
      {children}
    </Stack>
  );
}

export function Loading({ height = 160 }: { height?: number }) {
  const w = useCommonWords();
  return (
    <Center h={height} role="status" className="appears-late">
      <Loader size="sm" />
      <Text size="sm" c="dimmed" ml="sm">
        {w.loading}
      </Text>
    </Center>
  );
}

function Cause({ error }: { error: unknown }) {
  const w = useCommonWords();
  const known = error instanceof ApiError ? error : undefined;
  const titles: Record<string, string> = w.problems;
  return (
    <>
      <Text size="sm" fw={600} c="red.9">
        {(known && titles[known.code]) ?? w.failed}
      </Text>
      {known?.status !== 0 && (
        <Text size="sm" c="dark" className="wraps">
          {error instanceof Error ? error.message : String(error)}
        </Text>
      )}
      {known && known.status >= 500 && known.requestId && (
        <Text size="xs" c="dimmed">
          {w.request}: {known.requestId}
        </Text>
      )}
    </>
  );
}

/** Shows nothing without an error, so it can stand under any form. */
export function ErrorState({ error, retry }: { error: unknown; retry?: () => unknown }) {
  const w = useCommonWords();
  if (!error) return null;
  return (
    <Alert color="red" icon={<IconAlertTriangle />}>
      <Cause error={error} />
      {retry && (
        <Button variant="default" size="xs" mt="xs" onClick={() => retry()}>
          {w.tryAgain}
        </Button>
      )}
    </Alert>
  );
}

export function notifyError(error: unknown) {
  notifications.show({ color: "red", autoClose: 12_000, message: <Cause error={error} /> });
}

type Query<T> = { data: T | undefined; error: unknown; refetch: () => unknown };

/** A query's loading, error and, for an empty list, `empty` state. Data that has arrived stays through later errors. */
export function Loaded<T>({
  query,
  empty,
  children,
}: {
  query: Query<T>;
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}) {
  if (query.data === undefined)
    return query.error ? <ErrorState error={query.error} retry={query.refetch} /> : <Loading />;
  return empty && Array.isArray(query.data) && !query.data.length ? empty : children(query.data);
}
