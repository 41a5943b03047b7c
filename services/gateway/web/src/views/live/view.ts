import { IconBroadcast } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

const SAVING = { title: ["Saving a stream", "保存数据流"] } as const;

export default {
  title: ["Live", "实时监测"],
  icon: IconBroadcast,
  order: 60,
  page: lazy(() => import("./LivePage")),
  jobs: { "failure.save_stream": SAVING, "crack.save_stream": SAVING },
} satisfies View;
