import { IconBolt } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Liability", "冲击倾向性"],
  icon: IconBolt,
  order: 10,
  page: lazy(() => import("./LiabilityPage")),
  jobs: {
    "liability.grade": { title: ["Liability grades", "冲击倾向性判定"], result: lazy(() => import("./GradesResult")) },
    "liability.indices": {
      title: ["Indices from a curve", "由曲线计算指数"],
      result: lazy(() => import("./CurveResult")),
    },
    "liability.groups": {
      title: ["Grades from curves", "由曲线判定等级"],
      result: lazy(() => import("./GroupsResult")),
    },
    "liability.compare": {
      title: ["Liability comparison", "冲击倾向性模型对比"],
      result: lazy(() => import("./ComparisonResult")),
    },
    "liability.train": {
      title: ["Liability model training", "冲击倾向性模型训练"],
      result: lazy(() => import("./TrainingResult")),
    },
    "liability.describe": {
      title: ["Statistics of the indices", "指数统计"],
      result: lazy(() => import("./DescriptionResult")),
    },
    "liability.batch": { title: ["Database batch", "数据库批次"], result: lazy(() => import("./BatchResult")) },
  },
} satisfies View;
