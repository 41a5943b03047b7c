import { IconHome } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Start", "首页"],
  icon: IconHome,
  order: 0,
  page: lazy(() => import("./StartPage")),
} satisfies View;
