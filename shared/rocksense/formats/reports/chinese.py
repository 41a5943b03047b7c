"""The Chinese of settings' names, and of the notes that bear most on a result. Other notes stay English."""

from rocksense.formats.figures.catalogue import Catalogue
from rocksense.formats.figures.chinese import PHRASES

_TERMS = {
    "silence": "数字静音",
    "dead channel": "通道无信号",
    "clipped": "削波",
    "unlike training": "频谱与训练数据不符",
    "other level": "本底噪声与训练数据不符",
    "a summary": "汇总行",
    "a note": "注释",
    "the header again": "重复的表头",
    "the units again": "重复的单位行",
}
_NOTES = {
    "The vote and its limits are a reconstruction of GB/T 25217.2-2010; no conformity is claimed.": (
        "加权综合评判及其界限值是对 GB/T 25217.2-2010 的重构，不声明符合该标准。"
    ),
    "The vote is read from the table that was given.": "综合评判取自用户提供的判别表。",
    "Rows whose values suggest a wrong unit or swapped columns: #.": "数值疑似单位有误或列错位的行：{} 行。",
    "Counted with a group whose name differs only in letter case or spacing: {}.": (
        "以下名称与某组仅大小写或空格不同，已并入该组：{}。"
    ),
    "See their warnings.": "详见各行的提示。",
    "Rows too far from this SVM's training rows for a grade: #.": "远离该 SVM 的训练数据而未定级的行：{} 行。",
    "The default model grades any.": "默认模型可对任何行定级。",
    "Where each specimen gives only some indices, `--by` grades each group's means.": (
        "若每个试件只测定部分指标，可用 --by 按各组均值定级。"
    ),
    "{} is under {}: is it in seconds, or swapped with another column?": "{} 小于 {}：单位是否为秒，或与其他列错位？",
    "DT is over # ms: is it in microseconds?": "DT 大于 {} ms：单位是否为微秒？",
    "WET is over #: is it a percentage, or swapped with another column?": "WET 大于 {}：是否为百分数，或与其他列错位？",
    "KE is over #: is it swapped with another column?": "KE 大于 {}：是否与其他列错位？",
    "RC is over # MPa: is it in kPa or psi, or swapped with DT?": (
        "RC 大于 {} MPa：单位是否为 kPa 或 psi，或与 DT 错位？"
    ),
    "RC is under # MPa: is it in GPa?": "RC 小于 {} MPa：单位是否为 GPa？",
    "RC is under # MPa although WET or KE is strong: are columns swapped?": (
        "RC 小于 {} MPa，而 WET 或 KE 为强：各列是否错位？"
    ),
    "An index is 0: does it stand for an empty cell?": "有指标为 0：是否表示空白单元格？",
    "Row # ({}), column {}: {} is negative.": "第 {} 行（{}）{} 列：{} 为负数。",
    "Row # ({}), column {}: {} is not a number.": "第 {} 行（{}）{} 列：{} 不是数值。",
    "Scores are held out: # shuffles of # folds, with all tuning inside the folds.": (
        "得分均为留出验证：{} 次随机划分，每次 {} 折，全部调参在折内完成。"
    ),
    "Scores are held out: # shuffle of # folds, with all tuning inside the folds.": (
        "得分均为留出验证：{} 次随机划分，共 {} 折，全部调参在折内完成。"
    ),
    "The monotone model and the vote take their limits from the standard, which also guided the 95 published labels.": (
        "单调模型与综合评判的界限值取自标准，已发表的 95 组数据的等级也参照了该标准。"
    ),
    "On such labels a score shows agreement with that way of grading, not that bursts are foreseen.": (
        "在此类数据上，得分只表明与该定级方法一致，不表明能够预测冲击地压。"
    ),
    "A search's own score is the best of many tries on the same folds.": "寻优自身的得分是同一划分上多次尝试的最优值。",
    "The held-out score is the one to trust.": "应以留出验证的得分为准。",
    "The recall of {} rests on only # of the rows.": "“{}”等级的召回率仅基于 {} 行数据。",
    "# rows repeat another row's indices, which flatters held-out scores.": "有 {} 行与其他行的指标相同，使得分偏高。",
    "monotone is the default model.": "单调模型为默认模型。",
    "The vote learns nothing, and takes the more dangerous of a tie.": "综合评判不经训练，得票相同时取较危险的等级。",
    "The model was trained on simulated data, and says nothing of real rock.": "模型由模拟数据训练，不反映真实岩石。",
    "The model uses elapsed time, so it holds only for recordings that start with the test, at the loading rate of its "
    "training.": "模型使用了加载时间，因此只适用于与试验同时开始、且加载速率与训练时相同的记录。",
    "`--no-use-clock` trains one that does not.": "用 --no-use-clock 可训练不使用加载时间的模型。",
    "# of # windows hold digital silence.": "{1} 个时窗中有 {0} 个为数字静音。",
    "# of # windows are clipped.": "{1} 个时窗中有 {0} 个发生削波。",
    "# of # windows have a dead channel ({}).": "{1} 个时窗中有 {0} 个存在无信号通道（可用 --channel 选择其他通道）。",
    "# of # windows have a spectrum unlike the training data's (another sensor or gain?).": (
        "{1} 个时窗中有 {0} 个的频谱与训练数据不符（传感器或增益可能不同）。"
    ),
    "# of # windows have a noise floor unlike the training data's (another gain or coupling?).": (
        "{1} 个时窗中有 {0} 个的本底噪声与训练数据不符（增益或耦合可能不同）。"
    ),
    "They are flagged, and never reported as safe.": "这些时窗已标记为信号异常，不会判为安全。",
    "In the model's training, so not held out: {}.": "下列试件参与过训练，不属于留出验证：{}。",
    "The score is optimistic: the model was trained on {}.": "得分偏高：模型曾用 {} 训练。",
    "The score is optimistic: there are too few {} to hold any out, so the folds hold out {}.": (
        "得分偏高：{}太少，无法整体留出，各折改按{}留出。"
    ),
    "Record at least two specimens of each class.": "每一类请至少记录两个试件。",
    "The model was trained on simulated sounds, so its answers say nothing of this recording.": (
        "模型由模拟声信号训练，其判别结果不反映本记录的实际情况。"
    ),
    "The fracture's sound and the drop in load give a clock offset of # s (confidence #).": (
        "由破断声信号与载荷跌落推定，时钟偏移为 {} s（置信度 {}）。"
    ),
    "The clocks could not be aligned, so the load log gives no stages.": "未能对时，故未据载荷记录划分阶段。",
    "The best guess is a clock offset of # s (confidence #): check it in the alignment figure, then give {}.": (
        "推测的时钟偏移为 {} s（置信度 {}）：请在对时图中核对，再用 {} 给定。"
    ),
    "# hits make # events: hits within # ms on different channels are one.": (
        "{} 次撞击合并为 {} 个事件：不同通道上相距 {} ms 以内的撞击视为同一事件。"
    ),
    "No events were found in {}.": "{} 中未检出事件。",
    "Stages come from load against time, which holds only at a steady rate of displacement.": (
        "各阶段按载荷-时间曲线划分，仅在位移速率恒定时成立。"
    ),
    "# of the {} saturated the recorder, which distorts their spectra.": "有 {} 个{}使记录仪饱和，其频谱失真。",
    "# of the {} run past the end of their file or hit, and were padded.": "有 {} 个{}超出文件或撞击的末尾，已补齐。",
    "# of # events resemble neither class.": "{1} 个事件中有 {0} 个与两类均不相似。",
    "Was the model trained with this rock, microphone and background?": "训练时的岩石、传声器和背景是否与本次相同？",
}
CHINESE = Catalogue(_TERMS | _NOTES | PHRASES)

SETTINGS = {
    "area_mm2": "受载面积 (mm²)",
    "band_high_hz": "频带上限 (Hz)",
    "band_low_hz": "频带下限 (Hz)",
    "by": "分组列",
    "c": "惩罚系数",
    "calibrated": "已标定",
    "channel": "通道",
    "chosen": "选定的分类器",
    "clip_ms": "片段长度 (ms)",
    "clip_samples": "片段采样点数",
    "clock_offset_s": "时钟偏移 (s)",
    "coincidence_ms": "多通道同一事件时限 (ms)",
    "critical_ratio": "临界应力水平",
    "cut": "截取方式",
    "depth_mm": "厚度 (mm)",
    "diameter_mm": "直径 (mm)",
    "folds": "折数",
    "frame_ms": "帧长 (ms)",
    "frame_samples": "每帧采样点数",
    "gain_db": "增益 (dB)",
    "gamma": "核参数",
    "grade_column": "等级列",
    "grid_search": "网格搜索",
    "hazard_recall": "目标危险召回率",
    "hazard_weight": "危险类权重",
    "height_mm": "高度 (mm)",
    "high_pass_hz": "高通截止频率 (Hz)",
    "hit_threshold_db": "撞击门槛 (dB)",
    "hop_ms": "帧移 (ms)",
    "hop_samples": "帧移采样点数",
    "iterations": "迭代次数",
    "key_column": "编号列",
    "kind": "记录类型",
    "lead_samples": "起跳前采样点数",
    "load_column": "载荷列",
    "load_unit": "载荷单位",
    "margin_db": "高于噪声的裕量 (dB)",
    "method": "方法",
    "name": "方案",
    "notch_hz": "陷波频率 (Hz)",
    "numerals": "等级序号方向",
    "persistence": "报警所需连续时窗数",
    "persistence_hits": "报警所需连续撞击数",
    "persistence_s": "报警所需持续时间 (s)",
    "population": "种群规模",
    "ra_af_intercept_khz": "RA-AF 分界线截距 (kHz)",
    "ra_af_slope": "RA-AF 分界线斜率",
    "recipe": "方案",
    "repeats": "随机划分次数",
    "running_events": "滑动占比的事件数",
    "sample_rate_hz": "采样率 (Hz)",
    "seed": "随机种子",
    "stage_ends_s": "各阶段结束时刻 (s)",
    "threshold": "概率阈值",
    "threshold_db": "门槛 (dB)",
    "uncertain_within": "不确定区半宽",
    "use_clock": "允许使用加载时间",
    "width_mm": "宽度 (mm)",
    "window_ms": "时窗长度 (ms)",
    "window_samples": "时窗采样点数",
    "with_published": "并入已发表的 95 组数据",
}
