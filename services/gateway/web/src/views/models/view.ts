import { IconBrain } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Models", "模型"],
  icon: IconBrain,
  order: 30,
  page: lazy(() => import("./ModelsPage")),
  jobs: {
    "failure.train": {
      title: ["Failure model training", "破坏概率模型训练"],
      result: lazy(() => import("./TrainingResult")),
    },
    "failure.evaluate": {
      title: ["Scores of a failure model", "破坏概率模型评估"],
      result: lazy(() => import("./EvaluationResult")),
    },
    "failure.analyse": {
      title: ["The paper's analyses", "论文中的各项分析"],
      result: lazy(() => import("./AnalysisResult")),
    },
  },
} satisfies View;
