"""Nested, repeated, stratified validation: each outer fold is graded by a model tuned and trained without it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import product
from threading import Event
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from rocksense.science.cores import available_cores
from rocksense.science.liability.folds import deal_folds
from rocksense.science.liability.methods import Method, Tuning
from rocksense.science.liability.monotone import MonotoneModel
from rocksense.science.liability.monotone_fit import fit_monotone
from rocksense.science.liability.standard import GRADES, STRONG, Codes, Floats, median_grade
from rocksense.science.liability.svm import SvmModel
from rocksense.science.scores import Scores, score


class GradeScores(Scores):
    """Pooled over all shuffles. ``paper_f1`` is the harmonic mean of macro precision and macro recall."""

    macro_f1: float
    paper_f1: float
    kappa: float
    accuracy_sd: float


class SearchReport(TypedDict):
    """``accuracy`` is the best of many tries on the same folds, so it flatters. ``curve`` has it round by round."""

    accuracy: float
    evaluations: int
    curve: list[float]
    #: The mean over each round's tries.
    means: list[float]


@dataclass(frozen=True)
class Trained:
    model: MonotoneModel | SvmModel
    chosen: dict[str, Any]
    search: SearchReport | None = None


def fit(
    values: Floats, grades: Codes, method: Method, tuning: Tuning, tick: Callable[[], None] = lambda: None
) -> Trained:
    """Tune on inner folds of these rows, and train on them all. ``tick`` is called often, and may raise to stop."""
    tick()
    if method == "monotone":
        model, shrinkages = fit_monotone(values, grades, folds=tuning.folds, seed=tuning.seed)
        return Trained(model, {"not_none": shrinkages[0]._asdict(), "strong": shrinkages[1]._asdict()})
    from rocksense.science.liability.svm_fit import fit_svm  # scikit-learn takes a second to import.

    fitted = fit_svm(values, grades, method, tuning, tick)
    report = None
    if (search := fitted.search) is not None:
        report = SearchReport(
            accuracy=search.curve[-1], evaluations=search.evaluations, curve=search.curve, means=search.means
        )
    return Trained(fitted.model, {"c": fitted.cost, "gamma": fitted.model.kernel.gamma}, report)


class _Stopped(Exception):
    """Ends the fits on other threads once their result is no longer wanted."""


def held_out_grades(
    values: Floats, grades: Codes, method: Method, tuning: Tuning, progress: Callable[[float], None] = lambda _: None
) -> Codes:
    """Raw predictions, shape (repeats, rows). Every method meets the same folds. The thread count changes nothing."""
    folds = [deal_folds(grades, tuning.folds, tuning.seed + repeat) for repeat in range(tuning.repeats)]
    splits = list(product(range(tuning.repeats), range(min(tuning.folds, len(grades)))))
    predicted, stop = np.empty((tuning.repeats, len(grades)), np.int8), Event()

    def tick() -> None:
        if stop.is_set():
            raise _Stopped

    def predict(number: int, repeat: int, fold: int) -> None:
        held = folds[repeat] == fold
        inner = replace(tuning, seed=(tuning.seed + number) % 2**32)
        model = fit(values[:, ~held], grades[~held], method, inner, tick).model
        predicted[repeat, held] = median_grade(model.probabilities(values[:, held]))

    with ThreadPoolExecutor(min(available_cores(), 8)) as pool:
        try:
            for done, future in enumerate([pool.submit(predict, n, *split) for n, split in enumerate(splits)]):
                while not wait([future], timeout=1).done:
                    progress(done / len(splits))
                future.result()
                progress((done + 1) / len(splits))
        finally:
            stop.set()
    return predicted


def score_grades(grades: Codes, predicted: Codes) -> GradeScores:
    """Scores of predictions (repeats, rows), listing strong first. Grades that are in neither are left out."""
    scores = score(STRONG - np.broadcast_to(grades, predicted.shape), STRONG - predicted, GRADES[::-1])
    confusion = np.array(scores["confusion"], float)
    right, true, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    seen = true + called > 0
    precision, recall = ((right / np.maximum(total, 1))[seen].mean() for total in (called, true))
    chance = true @ called / confusion.sum() ** 2
    return GradeScores(
        **scores,
        macro_f1=float((2 * right[seen] / (true + called)[seen]).mean()),
        paper_f1=float(2 * precision * recall / (precision + recall)) if right.any() else 0.0,
        kappa=float((scores["accuracy"] - chance) / (1 - chance)) if chance < 1 else 0.0,
        accuracy_sd=float((predicted == grades).sum(axis=1).std() / len(grades)),
    )
