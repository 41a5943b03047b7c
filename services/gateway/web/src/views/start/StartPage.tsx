import { Button, Code, SimpleGrid, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "react-router";
import { api, body } from "@/api/client";
import { DropArea, handOver } from "@/parts/DropArea";
import { JobTable } from "@/parts/JobTable";
import { May, Page, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { jobAddress } from "@/shell/views";
import { useWords } from "./words";

const KINDS = { liability: "liability.grade", failure: "failure.predict", cracks: "crack.predict" };
type Method = keyof typeof KINDS;

/** The demo runs its examples before anything else. */
async function oldestResult(kind: string) {
  for (let after = 0; ;) {
    const page = await body(
      api.GET("/v1/jobs", { params: { query: { kind, status: "succeeded", limit: 1000, after } } }),
    );
    if (page.next === null) return page.items.at(-1) ?? null;
    after = page.next;
  }
}

function Question({ method }: { method: Method }) {
  const w = useWords();
  const navigate = useNavigate();
  const example = useQuery({
    queryKey: ["example", method],
    queryFn: () => oldestResult(KINDS[method]),
    staleTime: ({ state }) => (state.data ? "static" : 0),
    refetchInterval: ({ state }) => (state.data ? false : 3000),
  });
  const address = example.data ? jobAddress(example.data) : method === "liability" && "/liability?example";
  const take = (files: File[]) => {
    handOver(method, files);
    void navigate(`/${method}`);
  };
  return (
    <Panel title={w[method].question}>
      <Text size="sm" c="dimmed" flex={1}>
        {w[method].answer}
      </Text>
      <Stack mih={40} justify="center">
        {example.error ? (
          <ErrorState error={example.error} retry={example.refetch} />
        ) : address || example.isPending ? (
          <Button component={Link} to={address || ""} variant="light" loading={example.isPending}>
            {w.example}
          </Button>
        ) : (
          <Text size="xs" c="dimmed">
            {w.noExample} <Code>rocksense demo</Code>
          </Text>
        )}
      </Stack>
      <May>
        <DropArea label={w[method].drop} hint={w[method].formats} multiple={method !== "liability"} onDrop={take} />
      </May>
    </Panel>
  );
}

export default function StartPage() {
  const w = useWords();
  return (
    <Page title={w.title} hint={w.hint}>
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        {(Object.keys(KINDS) as Method[]).map((method) => (
          <Question key={method} method={method} />
        ))}
      </SimpleGrid>
      <Panel>
        <JobTable />
      </Panel>
    </Page>
  );
}
