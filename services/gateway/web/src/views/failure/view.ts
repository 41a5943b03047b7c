import { IconAlertTriangle } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Failure", "破坏概率"],
  icon: IconAlertTriangle,
  order: 40,
  page: lazy(() => import("./FailurePage")),
  jobs: {
    "failure.predict": { title: ["Failure probability", "破坏概率"], result: lazy(() => import("./PredictionResult")) },
    "hits.list": { title: ["Classic hits", "声发射常规参数"], result: lazy(() => import("./HitsResult")) },
    "failure.features": { title: ["MFCCs", "梅尔倒谱系数"] },
  },
} satisfies View;
