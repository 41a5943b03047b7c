"""Grades with their reasons, for whole columns of samples at once."""

from dataclasses import dataclass

import numpy as np

from rocksense.science.liability import standard as std
from rocksense.science.liability.monotone import DECIMALS, Change, MonotoneModel
from rocksense.science.liability.standard import NONE, SIGN, STRONG, UNKNOWN, WEAK, Codes, Floats, Standard
from rocksense.science.liability.svm import SvmModel

Model = MonotoneModel | SvmModel


@dataclass(frozen=True)
class Graded:
    """The last axis of every array is the sample. What is not known is NaN or ``UNKNOWN``.

    ``possible`` has a bit for each grade, ``review`` for each of ``REVIEW_REASONS``, ``warnings`` for ``WARNINGS``.
    """

    values: Floats
    grade: Codes
    probabilities: Floats
    possible: Codes
    review: Codes
    vote: Codes
    levels: Codes
    nearest_limits: Floats
    margins_percent: Floats
    change: Change
    warnings: Codes


def _least_sure(probabilities: Floats, grade: int) -> Floats:
    """Of points that all have this grade, probabilities that claim no more for it than any point does."""
    if grade != WEAK:
        return probabilities[:, probabilities[grade].argmin()]
    none, strong = probabilities[NONE].max(), probabilities[STRONG].max()
    return np.array([none, round(1 - none - strong, DECIMALS), strong])


def _grade_box(model: Model, standard: Standard, safest: Floats, worst: Floats, knots: Floats) -> list[float]:
    """Grade, possible grades, review, vote and probabilities of all that lies between two corners.

    Nothing changes between knots, so one point in each cell stands for it. An SVM has no such cells, and no answer.
    """
    inside = (knots * SIGN > safest[:, None] * SIGN) & (knots * SIGN <= worst[:, None] * SIGN)
    axes = [np.append(start, steps[wanted]) for start, steps, wanted in zip(safest, knots, inside, strict=True)]
    points = np.array(np.meshgrid(*axes)).reshape(4, -1)
    combinations = std.cell_number(std.levels(points), 3)
    votes = standard.vote[combinations]
    vote = votes[0] if (votes == votes[0]).all() else UNKNOWN
    possible = 0b111
    if isinstance(model, MonotoneModel):
        probabilities = model.probabilities(points)
        grades = std.median_grade(probabilities)
        possible = np.bitwise_or.reduce(1 << grades)
        if (grades == grades[0]).all():
            review = np.bitwise_or.reduce(standard.review[combinations, grades])
            return [grades[0], possible, review, vote, *_least_sure(probabilities, grades[0])]
    return [UNKNOWN, possible, std.GRADE_OPEN, vote, np.nan, np.nan, np.nan]


def grade(model: Model, low: Floats, high: Floats, standard: Standard) -> Graded:
    """Grade samples whose indices lie from ``low`` to ``high``, both included and of shape (4, samples).

    The two are equal for a measured value. An empty cell runs from 0 to infinity.
    """
    exact = low == high
    values = low if exact.all() else np.where(exact, low, np.nan)
    levels = std.levels(low)
    combinations = std.cell_number(levels, 3)
    probabilities = model.probabilities(low)
    grades = std.median_grade(probabilities)
    possible, vote = 1 << grades, standard.vote[combinations]
    review = standard.review[combinations, grades]
    if isinstance(model, MonotoneModel):
        knots, change = np.hstack([model.knots, std.LIMITS]), model.smallest_change(values)
    else:
        nothing = np.full(len(grades), np.nan)
        knots, change = (
            std.LIMITS,
            Change(np.full_like(grades, UNKNOWN), nothing, nothing, np.full_like(grades, UNKNOWN)),
        )
        outside = ~model.covers(low)
        grades[outside], possible[outside], probabilities[:, outside] = UNKNOWN, 0b111, np.nan
        review[outside] = standard.review[combinations[outside], UNKNOWN] | std.OUTSIDE_RANGE
    if not exact.all():
        levels[levels != std.levels(high)] = UNKNOWN
        rows = np.flatnonzero(~exact.all(axis=0))
        safest = np.where(SIGN > 0, low[:, rows], high[:, rows])
        worst = np.where(SIGN > 0, high[:, rows], low[:, rows])
        size = knots.shape[1] + 1
        first, last = (std.cell_number(std.steps_passed(corner, knots), size) for corner in (safest, worst))
        _, examples, box_of_row = np.unique(first * size**4 + last, return_index=True, return_inverse=True)
        boxes = np.array([_grade_box(model, standard, safest[:, each], worst[:, each], knots) for each in examples])
        grades[rows], possible[rows], review[rows], vote[rows] = boxes[box_of_row, :4].T
        probabilities[:, rows] = boxes[box_of_row, 4:].T
    nearest, margins = std.margins(values)
    nearest[~exact] = np.nan
    return Graded(
        values, grades, probabilities, possible, review, vote, levels, nearest, margins, change, std.warnings(values)
    )
