import { Button, Code, SimpleGrid, Stack, Text } from "@mantine/core";
import { Link, useNavigate } from "react-router";
import { useExample } from "@/api/jobs";
import { useMay } from "@/api/queries";
import { DropArea, handOver } from "@/parts/DropArea";
import { JobTable } from "@/parts/JobTable";
import { May, Page, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { jobAddress } from "@/shell/views";
import { useWords } from "./words";

const KINDS = { liability: "liability.grade", failure: "failure.predict", cracks: "crack.predict" };
type Method = keyof typeof KINDS;

function Question({ method }: { method: Method }) {
  const w = useWords();
  const navigate = useNavigate();
  const mayType = useMay("operator");
  const example = useExample(KINDS[method]);
  const address = example.data ? jobAddress(example.data) : method === "liability" && mayType && "/liability?example";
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
            {w.noExample} <Code style={{ whiteSpace: "nowrap" }}>rocksense demo</Code>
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
