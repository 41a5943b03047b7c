import { IconCylinder } from "@tabler/icons-react";
import { lazy } from "react";
import type { View } from "@/shell/views";

export default {
  title: ["Specimens", "试件"],
  icon: IconCylinder,
  order: 20,
  page: lazy(() => import("./SpecimensPage")),
  jobs: {
    "failure.align": { title: ["Clock offsets", "时钟偏移推定"], result: lazy(() => import("./AlignmentResult")) },
    "recording.overview": { title: ["Waveform overview", "波形概览"] },
    "recording.inspect": { title: ["Check of a recording", "记录检查"] },
  },
} satisfies View;
