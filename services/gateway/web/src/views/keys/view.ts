import { IconKey } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Keys", "密钥"],
  icon: IconKey,
  order: 90,
  role: "admin",
  page: lazy(() => import("./KeysPage")),
} satisfies View;
