"""Train a recipe, and validate the whole of it on folds of specimens that it never saw."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

import numpy as np
from threadpoolctl import threadpool_limits

from rocksense.errors import InputError
from rocksense.science.cores import available_cores
from rocksense.science.failure.classifier import Classifier
from rocksense.science.failure.context import Context
from rocksense.science.failure.familiarity import Familiarity
from rocksense.science.failure.learning import Rows, assign_folds, fit_forest, fit_logistic, held_out
from rocksense.science.failure.recipes import RECIPES, Fitted, recall_threshold
from rocksense.science.failure.results import CalibrationBin, FoldScores, RecallCost, Validation
from rocksense.science.failure.scorer import Predictor
from rocksense.science.failure.settings import TrainSettings
from rocksense.science.failure.specimen import CLASSES, Specimen
from rocksense.science.failure.verdict import BASELINES, assess, operation, watch
from rocksense.science.recording import Flags, Floats, Integers
from rocksense.science.scores import score

_RECALLS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_BASELINE_ROWS, _BASELINE_TREES = 4000, 10


@dataclass(frozen=True)
class Trained:
    """``probabilities`` has each specimen's, from the fold that held it out."""

    predictor: Predictor
    chosen: list[str]
    baselines: dict[str, Classifier]
    validation: Validation
    probabilities: list[Floats]


def fold_specimens(specimens: Sequence[Specimen], settings: TrainSettings) -> Integers:
    """Each specimen's fold. Refuses a set that cannot be both learnt from and validated."""
    present = np.unique(np.concatenate([each.hazardous[each.audible] for each in specimens]))
    if present.size < 2:
        raise InputError(
            f"Every window is {CLASSES[int(present[0])] if present.size else 'silent'}, and training needs both "
            "classes, not one class only. Check the load logs, `clock_offset_s` and `end_s`.",
            code="one_class",
        )
    if len({each.group for each in specimens if each.audible.any()}) < 2:
        raise InputError(
            "Training needs at least two different specimens, so that one can be held out, and five for a verdict.",
            code="too_few_specimens",
        )
    if silent := [each.name for each in specimens if not each.audible.any()]:
        raise InputError(f"The recording of {silent[0]} is digital silence throughout.", code="silent_recording")
    return assign_folds(np.array([each.group for each in specimens]), settings.folds, settings.seed)


def split(values: Floats, specimens: Sequence[Specimen]) -> list[Floats]:
    return np.split(values, np.cumsum([len(each.windows) for each in specimens])[:-1])


def _baseline(rows: Rows, fold: Integers, seed: int) -> tuple[Flags, Classifier]:
    """The held-out answers and the final fit of a line or of trees, whichever answers better.

    Trees learn from the clock what a line cannot, such as two usual lengths of test. A model must get no credit for
    that. Both are fitted for the score that they are judged by: balanced, before the peak.
    """

    def line(part: Rows) -> Classifier:
        early = part[part.decisive]
        return fit_logistic(early.features, early.hazardous, early.weights(None), strength=100)

    def trees(part: Rows) -> Classifier:
        early = part[part.decisive].thinned(_BASELINE_ROWS, seed)
        return fit_forest(early.features, early.hazardous, early.weights(None), _BASELINE_TREES, seed)

    answers, judged = {fit: held_out(rows, fold, fit) >= 0 for fit in (line, trees)}, rows.decisive
    best = max(
        answers, key=lambda fit: score(rows.hazardous[judged], answers[fit][judged], CLASSES)["balanced_accuracy"]
    )
    return answers[best], best(rows[rows.audible])


def _fit_folds(rows: Rows, fold: Integers, settings: TrainSettings, progress: Callable[[float], None]) -> list[Fitted]:
    """The recipe without each fold in turn, and last on all rows."""
    stopped = Event()

    def tick() -> None:
        if stopped.is_set():
            raise InterruptedError

    def fit(held: int) -> Fitted:
        tick()
        return RECIPES[settings.recipe](rows[(fold != held) & rows.audible], settings, tick)

    with ThreadPoolExecutor(min(available_cores(), 8)) as pool:
        fits = [pool.submit(fit, held) for held in range(fold.max() + 2)]
        try:
            while pending := wait(fits, timeout=0.5).not_done:
                progress(1 - len(pending) / len(fits))
        finally:
            stopped.set()
    return [each.result() for each in fits]


def _recall_costs(
    specimens: Sequence[Specimen], rows: Rows, probability: Floats, persistence: int, asked: float | None
) -> list[RecallCost]:
    costs, safe = [], probability[~rows.hazardous]
    for recall in sorted({*_RECALLS, asked or _RECALLS[0]}):
        threshold = recall_threshold(probability, rows, recall)
        pairs = zip(specimens, split(probability, specimens), strict=True)
        seen = operation([watch(specimen, own, threshold, persistence) for specimen, own in pairs])
        recalled = float((safe < threshold).mean())
        costs.append(RecallCost(hazard_recall=recall, threshold=threshold, safe_recall=recalled, **seen))
    return costs


def _calibration(rows: Rows, probability: Floats) -> list[CalibrationBin]:
    """Before the peak, which is where probabilities are calibrated and of use."""
    hazardous, probability = rows.hazardous[rows.decisive], probability[rows.decisive]
    tenth = np.minimum(probability * 10, 9).astype(np.int64)
    return [
        CalibrationBin(
            windows=int((tenth == each).sum()),
            mean_probability=float(probability[tenth == each].mean()),
            hazardous_share=float(hazardous[tenth == each].mean()),
        )
        for each in np.unique(tenth)
    ]


def train(specimens: Sequence[Specimen], settings: TrainSettings, progress: Callable[[float], None]) -> Trained:
    """Every choice, scale, calibration and threshold behind a held-out answer comes from the other folds."""
    folds = fold_specimens(specimens, settings)
    rows = Rows.of(specimens, lambda each: each.context.features)
    fold = np.repeat(folds, [len(each.windows) for each in specimens])
    with threadpool_limits(1, "blas"):  # The matrices are small, and the sums must not depend on the cores.
        *fits, final = _fit_folds(rows, fold, settings, progress)
        answers, baselines = {}, {}
        for name, features in BASELINES.items():
            answers[name], baselines[name] = _baseline(Rows.of(specimens, features), fold, settings.seed)
        heard = [Context(*(array[each.audible] for array in vars(each.context).values())) for each in specimens]
        familiarity = Familiarity.fit(heard, folds)

    probability, fold_scores = np.empty(len(rows)), []
    for held, fitted in enumerate(fits):
        inside = fold == held
        probability[inside] = fitted.classifier.probability(rows.features[inside])
        fold_scores.append(
            FoldScores(
                fold=held + 1,
                specimens=[each.name for each, its in zip(specimens, folds, strict=True) if its == held],
                chosen=list(map(str, fitted.choices)),
                threshold=fitted.threshold,
                **score(rows.hazardous[inside], probability[inside] >= fitted.threshold, CLASSES),
            )
        )
    window_s, probabilities = specimens[0].window_s, split(probability, specimens)
    persistence = max(1, math.ceil(settings.persistence_s / window_s - 1e-9)) if window_s else settings.persistence_hits
    thresholds = [fits[held].threshold for held in folds]
    validation = Validation(
        **assess(specimens, probabilities, thresholds, answers, persistence, settings.seed),
        folds=fold_scores,
        recall_costs=_recall_costs(specimens, rows, probability, persistence, settings.hazard_recall),
        calibration=_calibration(rows, probability),
    )
    predictor = Predictor(final.classifier, familiarity, final.threshold, persistence, window_s)
    return Trained(predictor, list(map(str, final.choices)), baselines, validation, probabilities)
