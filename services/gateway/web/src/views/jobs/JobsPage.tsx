import { Chip, Group } from "@mantine/core";
import { Navigate, useParams, useSearchParams } from "react-router";
import type { Job } from "@/api/jobs";
import { defineWords } from "@/language";
import { JobTable } from "@/parts/JobTable";
import { Page, Panel } from "@/parts/layout";
import { useCommonWords } from "@/parts/words";

const useWords = defineWords({
  title: ["Jobs", "任务"],
  hint: [
    "Everything that the server was asked to compute. Results are kept, and never change.",
    "服务器收到的全部计算任务。结果会被保存，且不再改变。",
  ],
  all: ["All", "全部"],
});

export default function JobsPage() {
  const w = useWords();
  const statuses = useCommonWords().job.status;
  const [search, setSearch] = useSearchParams();
  const status = (Object.keys(statuses) as Job["status"][]).find((each) => each === search.get("status"));
  const id = useParams()["*"];
  if (id) return <Navigate to={`/jobs/results/${id}`} replace />;
  return (
    <Page title={w.title} hint={w.hint}>
      <Panel>
        <Chip.Group
          value={status ?? "all"}
          onChange={(value) => setSearch(value === "all" ? {} : { status: String(value) })}
        >
          <Group gap={6}>
            {Object.entries({ all: w.all, ...statuses }).map(([value, label]) => (
              <Chip key={value} value={value} size="xs">
                {label}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
        <JobTable name={w.title} status={status} height={600} />
      </Panel>
    </Page>
  );
}
