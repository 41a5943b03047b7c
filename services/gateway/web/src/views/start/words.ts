import { defineWords } from "@/language";

export const useWords = defineWords({
  title: ["What would you like to know?", "您想了解什么？"],
  hint: ["Open a worked example, or drop your own files.", "打开一个示例，或放入您自己的文件。"],
  example: ["Open the example", "打开示例"],
  noExample: ["This server has no example. To see one, run", "此服务器上没有示例。如需查看，请运行"],
  liability: {
    question: ["Is this coal liable to burst?", "这种煤是否具有冲击倾向性？"],
    answer: [
      "A grade from the four indices DT, WET, KE and RC, with its reasons, and the rows that need an engineer's ruling.",
      "根据 DT、WET、KE、RC 四项指数判定等级，给出理由，并标出需要工程师裁定的试样。",
    ],
    drop: ["A table of indices", "指数表"],
    formats: ["Excel or CSV, as the lab saved it", "Excel 或 CSV，保持实验室原格式即可"],
  },
  failure: {
    question: ["How close is this specimen to failure?", "这个试件离破坏还有多远？"],
    answer: [
      "The probability of failure through a test, from its acoustic emission, with alarms and their lead time.",
      "根据声发射给出试验全过程的破坏概率，以及预警和预警提前量。",
    ],
    drop: ["A recording, with its load log", "声发射记录及载荷记录"],
    formats: ["WAV, Vallen, Mistras, TDMS, MATLAB", "WAV、Vallen、Mistras、TDMS、MATLAB"],
  },
  cracks: {
    question: ["Are its cracks tensile or shear?", "裂纹是张拉型还是剪切型？"],
    answer: [
      "Each event in a recording, classed by its spectrogram, and how the shares change as the load rises.",
      "根据时频谱对记录中的每个事件分类，并给出各类占比随加载的变化。",
    ],
    drop: ["A recording of a test", "一次试验的声发射记录"],
    formats: ["WAV, Vallen, Mistras, TDMS, MATLAB", "WAV、Vallen、Mistras、TDMS、MATLAB"],
  },
});
