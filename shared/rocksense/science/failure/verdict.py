"""Whether to trust a model: its answers beside the baselines', with intervals, and what an operator would have seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from rocksense.science.failure.scorer import combine, count_runs
from rocksense.science.failure.specimen import CLASSES, Specimen
from rocksense.science.recording import Flags, Floats, Integers
from rocksense.science.scores import Scores, score

Outcome = Literal["better", "no_better", "too_few_specimens", "not_held_out"]
MIN_SPECIMENS = 5
_RESAMPLES = 2000
#: What each baseline that learns is given. The third baseline always answers "safe".
BASELINES: dict[str, Callable[[Specimen], Floats]] = {
    "elapsed_time": lambda specimen: specimen.windows.time_s[:, None],
    "classic_hits": lambda specimen: np.log1p(np.maximum(specimen.classic, 0)),
}
TITLES = {
    "model": "this model",
    "always_safe": "always safe",
    "elapsed_time": "elapsed time alone",
    "classic_hits": "classic hit features",
}


class Contender(TypedDict):
    """``low`` and ``high`` bound the middle 95 % of balanced accuracies when specimens are drawn with replacement."""

    name: str
    accuracy: float
    balanced_accuracy: float
    low: float
    high: float
    pre_peak_balanced_accuracy: float | None
    pre_peak_low: float | None
    pre_peak_high: float | None


class Verdict(TypedDict):
    """``margin`` is the model's balanced accuracy before the peak less the best baseline's, with its 95 % interval."""

    outcome: Outcome
    text: str
    best_baseline: str | None
    margin: float | None
    margin_low: float | None
    margin_high: float | None


class SpecimenOutcome(TypedDict):
    """An alarm warns if it stands between the critical load and the peak, and is false if raised before that load."""

    specimen: str
    windows: int
    hazardous_windows: int
    balanced_accuracy: float
    critical_s: float
    peak_s: float
    warned: bool
    lead_time_s: float | None
    false_alarms: int
    safe_minutes: float
    false_alarm_minutes: float


class Operation(TypedDict):
    """One endless false alarm is a low rate, so ``false_alarm_share`` gives the share of safe loading under alarm."""

    specimens: int
    specimens_warned: int
    median_lead_time_s: float | None
    false_alarms: int
    false_alarms_per_minute: float | None
    false_alarm_share: float | None


class Assessment(Scores):
    """Scores of every window of every channel, and of those before the peak alone."""

    pre_peak_balanced_accuracy: float | None
    pre_peak: Scores | None
    brier_score: float
    verdict: Verdict
    operation: Operation
    contenders: list[Contender]
    specimens: list[SpecimenOutcome]


def watch(specimen: Specimen, probability: Floats, threshold: float, persistence: int) -> SpecimenOutcome:
    """Replay a test with the alarm rule. The lead time runs from the end of the first window that warns."""
    together = specimen.channels if specimen.window_s else 1
    combined, heard = combine(probability, specimen.windows.faults, together)
    time_s, hazardous = specimen.windows.time_s[::together], specimen.hazardous[::together]
    run, known_s = count_runs(heard & (combined >= threshold), time_s, specimen.window_s), time_s + specimen.window_s
    warning = (run >= persistence) & hazardous & (known_s < specimen.peak_s)
    safe_s = np.count_nonzero(~hazardous) * specimen.window_s if specimen.window_s else max(specimen.critical_s, 0.0)
    # An answer stands for its window, or until the next hit.
    stands_s = specimen.window_s or np.diff(np.minimum(time_s, specimen.critical_s), append=specimen.critical_s)
    return SpecimenOutcome(
        specimen=specimen.name,
        windows=len(probability),
        hazardous_windows=int(specimen.hazardous.sum()),
        balanced_accuracy=score(specimen.hazardous, probability >= threshold, CLASSES)["balanced_accuracy"],
        critical_s=specimen.critical_s,
        peak_s=specimen.peak_s,
        warned=bool(warning.any()),
        lead_time_s=float(specimen.peak_s - known_s[warning.argmax()]) if warning.any() else None,
        false_alarms=int(np.count_nonzero((run == persistence) & ~hazardous)),
        safe_minutes=float(safe_s / 60),
        false_alarm_minutes=float((((run >= persistence) & ~hazardous) * stands_s).sum() / 60),
    )


def operation(outcomes: Sequence[SpecimenOutcome]) -> Operation:
    leads = [each["lead_time_s"] for each in outcomes if each["lead_time_s"] is not None]
    false, minutes = sum(each["false_alarms"] for each in outcomes), sum(each["safe_minutes"] for each in outcomes)
    return Operation(
        specimens=len(outcomes),
        specimens_warned=len(leads),
        median_lead_time_s=float(np.median(leads)) if leads else None,
        false_alarms=false,
        false_alarms_per_minute=false / minutes if minutes else None,
        false_alarm_share=sum(each["false_alarm_minutes"] for each in outcomes) / minutes if minutes else None,
    )


def _resampled(truth: Flags, answers: Flags, group: Integers, draws: Floats) -> Floats:
    """The balanced accuracy under each row of ``draws``, which says how often each group is drawn.

    A class that a draw misses counts as a guess. One that no group has is left out, as in ``score``.
    """
    cells = np.bincount(group * 4 + truth * 2 + answers, minlength=4 * draws.shape[1]).reshape(-1, 4)
    confusion = (draws @ cells).reshape(-1, 2, 2)
    totals = confusion.sum(axis=2)
    recalls = np.where(totals > 0, confusion.diagonal(axis1=1, axis2=2) / np.maximum(totals, 1), 0.5)
    return np.asarray(recalls[:, totals.any(axis=0)].mean(axis=1))


def _interval(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def _signed(difference: float) -> str:
    """Two decimals, or more where those would hide which side of zero it is on."""
    return f"{difference:+.2f}" if abs(difference) >= 0.005 else f"{difference:+.1g}" if difference else "0"


def _judge(early: Mapping[str, Floats], groups: int) -> Verdict:
    """``early`` has each contender's balanced accuracy before the peak: as measured, then in each resample."""
    if not early:
        text = "There is too little to tell whether to trust this model: the windows before the peak are of one class."
        return Verdict(
            outcome="too_few_specimens", text=text, best_baseline=None, margin=None, margin_low=None, margin_high=None
        )
    best = max((name for name in early if name != "model"), key=lambda name: early[name][0])
    rivals = np.max([values for name, values in early.items() if name != "model"], axis=0)
    margins = (early["model"] - rivals).round(12)  # Equal scores that were summed in another way are no lead.
    low, high = _interval(margins[1:])
    figures = (
        f"Before the peak its balanced accuracy is {early['model'][0]:.2f}, against {early[best][0]:.2f} for "
        f"{TITLES[best]}"
    )
    spread = f" (difference {_signed(margins[0])}, 95 % interval {_signed(low)} to {_signed(high)})."
    outcome: Outcome
    if groups < MIN_SPECIMENS:
        outcome, beaten = "too_few_specimens", "" if margins[0] > 0 else ", and it is no better than its baselines"
        text = f"Too few specimens to tell whether to trust this model ({groups}; {MIN_SPECIMENS} are needed){beaten}. "
        spread = "."
    elif low > 0:
        outcome, text = "better", f"This model beats all three baselines on these {groups} specimens. "
    else:
        outcome, doubt = "no_better", f", as far as {groups} specimens can tell" if margins[0] > 0 else ""
        text = f"This model is no better than its baselines{doubt}. "
    return Verdict(
        outcome=outcome,
        text=text + figures + spread,
        best_baseline=best,
        margin=float(margins[0]),
        margin_low=low,
        margin_high=high,
    )


def assess(
    specimens: Sequence[Specimen],
    probabilities: Sequence[Floats],
    thresholds: Sequence[float],
    baselines: Mapping[str, Flags],
    persistence: int,
    seed: int,
) -> Assessment:
    """Judge each specimen's probabilities at its threshold. ``baselines`` has their answers, end to end."""
    truth = np.concatenate([each.hazardous for each in specimens])
    early = np.concatenate([each.before_peak for each in specimens])
    sizes = [len(each.windows) for each in specimens]
    groups, group = np.unique(np.repeat([each.group for each in specimens], sizes), return_inverse=True)
    probability = np.concatenate(probabilities)
    answers = {"model": probability >= np.repeat(thresholds, sizes), "always_safe": np.zeros_like(truth), **baselines}
    drawn = np.random.default_rng(seed).multinomial(groups.size, np.full(groups.size, 1 / groups.size), _RESAMPLES)
    draws = np.vstack([np.ones(groups.size), drawn])

    contenders, before = [], {}
    for name, answer in answers.items():
        whole, (low, high) = score(truth, answer, CLASSES), _interval(_resampled(truth, answer, group, draws)[1:])
        if np.unique(truth[early]).size == 2:
            before[name] = _resampled(truth[early], answer[early], group[early], draws)
        early_low, early_high = _interval(before[name][1:]) if before else (None, None)
        contenders.append(
            Contender(
                name=name,
                accuracy=whole["accuracy"],
                balanced_accuracy=whole["balanced_accuracy"],
                low=low,
                high=high,
                pre_peak_balanced_accuracy=float(before[name][0]) if before else None,
                pre_peak_low=early_low,
                pre_peak_high=early_high,
            )
        )
    outcomes = [watch(*each, persistence) for each in zip(specimens, probabilities, thresholds, strict=True)]
    pre_peak = score(truth[early], answers["model"][early], CLASSES) if early.any() else None
    return Assessment(
        **score(truth, answers["model"], CLASSES),
        pre_peak_balanced_accuracy=pre_peak["balanced_accuracy"] if pre_peak else None,
        pre_peak=pre_peak,
        brier_score=float(np.mean((probability - truth) ** 2)),
        verdict=_judge(before, groups.size),
        operation=operation(outcomes),
        contenders=contenders,
        specimens=outcomes,
    )
