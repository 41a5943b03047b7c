import { IconListCheck } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Jobs", "任务"],
  icon: IconListCheck,
  order: 80,
  page: lazy(() => import("./JobsPage")),
  jobs: { "ingest.complete": { title: ["Check of an upload", "上传校验"] } },
} satisfies View;
