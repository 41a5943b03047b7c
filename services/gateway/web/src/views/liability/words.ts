import { defineWords } from "@/language";

/** Words that several of this view's pages use. */
export const useWords = defineWords({
  indices: {
    dt_ms: ["Dynamic failure time", "动态破坏时间"],
    wet: ["Elastic energy index", "弹性能量指数"],
    ke: ["Bursting energy index", "冲击能量指数"],
    rc_mpa: ["Uniaxial compressive strength", "单轴抗压强度"],
  },
  grades: { strong: ["Strong", "强冲击"], weak: ["Weak", "弱冲击"], none: ["None", "无冲击"] },
  noGrade: ["No grade", "未定级"],
  grade: ["Grade", "等级"],
  index: ["Index", "指数"],
  row: ["Row", "行"],
  sample: ["Sample", "试样"],
  specimens: ["Specimens", "试件数"],
  group: ["Group", "分组"],
  probability: ["Probability", "概率"],
  review: ["For review", "待复核"],
  ruling: ["Ruling", "裁定"],
  reason: ["Reason", "理由"],
  ruledBy: ["Ruled by", "裁定人"],
  modelGrade: ["Model's grade", "模型等级"],
  all: ["All", "全部"],
  model: ["Model", "模型"],
  defaultModel: ["The default", "默认模型"],
  otherFile: ["Use another file", "更换文件"],
  reasons: {
    vote_tied: ["The standard's vote is tied", "标准的综合评判持平"],
    vote_differs: ["The standard's vote gives another grade", "标准的综合评判给出不同等级"],
    none_with_strong_index: ["Graded none, although an index is strong", "判为无冲击，但有指数达到强冲击"],
    grade_open: ["A missing or bounded index leaves the grade open", "指数缺失或仅有界限，无法定级"],
    outside_training_range: ["Too far from the model's training rows", "超出模型的训练范围"],
  },
  // By the part of the server's sentence that comes before its colon.
  warnings: {
    "DT is under 3 ms": [
      "DT is under 3 ms. Is it in seconds, or in another's column?",
      "DT 小于 3 ms：单位是否为秒，或列是否错位？",
    ],
    "DT is over 10,000 ms": ["DT is over 10,000 ms. Is it in microseconds?", "DT 大于 10,000 ms：单位是否为微秒？"],
    "WET is over 40": [
      "WET is over 40. Is it a percentage, or in another's column?",
      "WET 大于 40：是否为百分数，或列是否错位？",
    ],
    "KE is over 50": ["KE is over 50. Is it in another's column?", "KE 大于 50：列是否错位？"],
    "RC is over 100 MPa": [
      "RC is over 100 MPa. Is it in kPa or psi, or in DT's column?",
      "RC 大于 100 MPa：单位是否为 kPa 或 psi，或与 DT 错位？",
    ],
    "RC is under 0.1 MPa": ["RC is under 0.1 MPa. Is it in GPa?", "RC 小于 0.1 MPa：单位是否为 GPa？"],
    "RC is under 3 MPa although WET or KE is strong": [
      "RC is under 3 MPa, yet WET or KE is strong. Are columns swapped?",
      "RC 小于 3 MPa，而 WET 或 KE 为强冲击：列是否错位？",
    ],
    "An index is 0": ["An index is 0. Does it stand for an empty cell?", "有指数为 0：是否表示未测？"],
  },
  checkValues: ["Odd values", "数值可疑"],
  reconstruction: [
    "The limits and the vote are a reconstruction of GB/T 25217.2-2010. No conformity is claimed, and the probabilities are not calibrated against bursts.",
    "界限值与综合评判是对 GB/T 25217.2-2010 的重构，不声明符合该标准；所示概率未经实际冲击事件校准。",
  ],
  methods: {
    monotone: ["Monotone (default)", "单调模型（默认）"],
    "linear-svm": ["Linear SVM", "线性 SVM"],
    "quadratic-svm": ["Quadratic SVM", "二次 SVM"],
    "cubic-svm": ["Cubic SVM", "三次 SVM"],
    "fine-gaussian-svm": ["Fine Gaussian SVM", "精细高斯 SVM"],
    "medium-gaussian-svm": ["Medium Gaussian SVM", "中等高斯 SVM"],
    "coarse-gaussian-svm": ["Coarse Gaussian SVM", "粗略高斯 SVM"],
    "apso-svm": ["APSO-SVM", "APSO-SVM"],
    "gwo-svm": ["GWO-SVM", "GWO-SVM"],
  },
});
