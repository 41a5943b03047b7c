"""The recipes: each makes a classifier and its threshold from training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import numpy as np

from rocksense.science.failure.classifier import Classifier, logistic
from rocksense.science.failure.context import NAMES, columns_of
from rocksense.science.failure.learning import Rows, add_up, assign_folds, fit_forest, fit_logistic, held_out, widen
from rocksense.science.failure.mfcc import COEFFICIENTS
from rocksense.science.failure.settings import Recipe, TrainSettings
from rocksense.science.recording import Floats

_INNER_FOLDS = 4
#: Neighbouring windows say the same, so ``auto`` learns from no more than this many.
_MAX_ROWS = 8000
_TRIAL_TREES, _FINAL_TREES = 20, 100
_STRENGTH = 0.03
#: Scores this near in log-odds count as half ordered, which makes choices steadier than a hard count would.
_SOFTNESS = 0.5
#: A few specimens cannot rank close candidates, so up to this many vote, if they come this near the best.
_VOTERS, _NEAR_THE_BEST = 3, 0.1
#: The sound alone needs no clock and no recording from the start, so it wins if it comes this near.
_AS_GOOD = 0.01


@dataclass(frozen=True)
class Choice:
    """Groups of features, a classifier, and the weight of hazard: None balances the classes before the peak."""

    features: tuple[str, ...]
    classifier: Literal["logistic", "extra_trees"]
    hazard_weight: float | None

    def __str__(self) -> str:
        weight = "balanced" if self.hazard_weight is None else f"hazard weight {self.hazard_weight:g}"
        return f"{self.classifier.replace('_', ' ')} on {' + '.join(self.features)}, {weight}"


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    threshold: float
    choices: list[Choice]


#: A recipe calls this between steps, so that its caller can report or stop it.
Tick = Callable[[], None]


def recall_threshold(probability: Floats, rows: Rows, recall: float) -> float:
    """The highest threshold that still catches this share of the hazardous windows before the peak."""
    caught = probability[rows.hazardous & rows.decisive]
    return float(np.quantile(caught, 1 - recall, method="lower")) if caught.size else 0.5


def _inner_scores(rows: Rows, fit: Callable[[Rows], Classifier], seed: int) -> Floats:
    fold = assign_folds(rows.group, _INNER_FOLDS, seed)
    return held_out(rows, fold, fit) if fold.any() else fit(rows).score(rows.features)


def fit_paper(rows: Rows, settings: TrainSettings, tick: Tick) -> Fitted:
    """Unpenalised logistic regression on a window's twelve MFCCs (eqs. 3 and 15), hazardous from 0.5."""
    weight = settings.hazard_weight or 1.0

    def fit(part: Rows) -> Classifier:
        tick()
        fitted = fit_logistic(part.features[:, :COEFFICIENTS], part.hazardous, part.weights(weight))
        return widen(fitted, np.arange(COEFFICIENTS), part.features.shape[1])

    threshold = 0.5
    if settings.hazard_recall is not None:
        threshold = recall_threshold(logistic(_inner_scores(rows, fit, settings.seed)), rows, settings.hazard_recall)
    return Fitted(fit(rows), threshold, [Choice(("mfcc",), "logistic", weight)])


def _fit_choice(rows: Rows, choice: Choice, trees: int, seed: int) -> Classifier:
    columns, weights = columns_of(choice.features), rows.weights(choice.hazard_weight)
    if choice.classifier == "logistic":
        fitted = fit_logistic(rows.features[:, columns], rows.hazardous, weights, _STRENGTH)
    else:
        fitted = fit_forest(rows.features[:, columns], rows.hazardous, weights, trees, seed)
    return widen(fitted, columns, len(NAMES))


def _merit(scores: Floats, rows: Rows) -> float:
    """Balanced accuracy before the peak, cutting the scores where a soft step does best."""
    scores, hazardous = scores[rows.decisive], rows.hazardous[rows.decisive]
    if hazardous.all() or not hazardous.any():
        return 0.5
    cuts = np.linspace(np.quantile(scores, 0.01), np.quantile(scores, 0.99), 99)
    over = logistic((scores[:, None] - cuts) / _SOFTNESS)
    cut = cuts[(over[hazardous].mean(axis=0) - over[~hazardous].mean(axis=0)).argmax()]
    return float((scores[hazardous] >= cut).mean() + (scores[~hazardous] < cut).mean()) / 2


def fit_auto(rows: Rows, settings: TrainSettings, tick: Tick) -> Fitted:
    """Choose features and classifier, then the class weight, on inner folds; calibrate on the same held-out scores."""
    rows = rows.thinned(_MAX_ROWS, settings.seed)
    history = ("activity", "clock") if settings.use_clock else ("activity",)
    trials: dict[Choice, Floats] = {}

    @cache
    def merit(choice: Choice) -> float:
        tick()
        fit = partial(_fit_choice, choice=choice, trees=_TRIAL_TREES, seed=settings.seed)
        trials[choice] = _inner_scores(rows, fit, settings.seed)
        return _merit(trials[choice], rows)

    plain = Choice(("sound", "trend"), "logistic", settings.hazard_weight)
    full = replace(plain, features=(*plain.features, *history))
    others = [full, replace(full, classifier="extra_trees"), Choice(history, "extra_trees", settings.hazard_weight)]
    chosen = [plain]
    # One specimen leaves nothing to hold out, and its own scores would favour the trees.
    if (
        np.ptp(rows.group)
        and merit(plain) < 1 - _AS_GOOD
        and merit(plain) < (top := max(map(merit, others))) - _AS_GOOD
    ):
        ranked = sorted([plain, *others], key=merit, reverse=True)
        chosen = [each for each in ranked[:_VOTERS] if merit(each) >= top - _NEAR_THE_BEST]
    chosen[0] = max([chosen[0], replace(chosen[0], hazard_weight=settings.hazard_weight or 1.0)], key=merit)

    scores, early = np.sum([trials[each] for each in chosen], axis=0), rows.decisive
    platt = fit_logistic(scores[early, None], rows.hazardous[early], np.ones(early.sum()), strength=10).weights
    rate = float((rows.hazardous[early].sum() + 1) / (early.sum() + 2))
    if platt[0] < 1e-3:  # Scores that mean nothing are flattened to the base rate, never turned over.
        platt = np.array([1e-3, np.log(rate / (1 - rate))])
    voters = [_fit_choice(rows, each, _FINAL_TREES, settings.seed) for each in chosen]
    classifier = replace(add_up(voters), calibration=platt)
    if settings.hazard_recall is not None:
        return Fitted(classifier, recall_threshold(classifier.calibrated(scores), rows, settings.hazard_recall), chosen)
    # Calibrated probabilities give the best balanced accuracy when they are cut at the base rate.
    return Fitted(classifier, rate, chosen)


RECIPES: dict[Recipe, Callable[[Rows, TrainSettings, Tick], Fitted]] = {"auto": fit_auto, "paper": fit_paper}
