import { IconChartDots } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

const Validation = lazy(() => import("./ValidationResult"));

export default {
  title: ["Cracks", "裂纹类型"],
  icon: IconChartDots,
  order: 50,
  page: lazy(() => import("./CracksPage")),
  jobs: {
    "crack.predict": { title: ["Crack types", "裂纹类型识别"], result: lazy(() => import("./TestResult")) },
    "crack.train": { title: ["Crack model training", "裂纹模型训练"], result: Validation },
    "crack.evaluate": { title: ["Crack model score", "裂纹模型评估"], result: Validation },
    "crack.events": { title: ["Crack events", "裂纹事件检测"] },
    "crack.stages": { title: ["Stages of loading", "加载阶段划分"] },
  },
} satisfies View;
