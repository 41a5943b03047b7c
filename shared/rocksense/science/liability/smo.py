"""Cross-validated SVM decisions in one compiled call, for the searches.

A search fits thousands of SVMs to under a hundred rows each, where scikit-learn's checks cost far more than the fit.
This is LIBSVM's algorithm (Fan, Chen and Lin 2005: second-order choice of each pair), with its stopping rule.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from rocksense.science.liability.standard import Codes, Floats
from rocksense.science.liability.svm import PAIRS, WALKOVER

TOLERANCE = 1e-3
MAX_STEPS = 200_000


@numba.njit(cache=True, nogil=True, inline="always")
def _kernel(first: Floats, i: int, second: Floats, j: int, degree: int, gamma: float) -> float:
    total = 0.0
    for index in range(4):
        total += first[i, index] * second[j, index] if degree else (first[i, index] - second[j, index]) ** 2
    return (1 + gamma * total) ** degree if degree else float(np.exp(-gamma * total))


@numba.njit(cache=True, nogil=True)
def _fill(gram: Floats, filled: NDArray[np.bool_], row: int, x: Floats, degree: int, gamma: float) -> None:
    for other in range(len(x)):
        gram[row, other] = _kernel(x, row, x, other, degree, gamma)
    filled[row] = True


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _solve(x: Floats, first: NDArray[np.bool_], cost: float, degree: int, gamma: float) -> tuple[Floats, float]:
    """Each row's α·y, and the intercept. ``first`` marks the rows whose y is +1."""
    count = len(x)
    gram, filled = np.empty((count, count)), np.zeros(count, np.bool_)  # Only the rows that are needed get filled.
    own = np.array([_kernel(x, row, x, row, degree, gamma) for row in range(count)])
    floor, ceiling = np.where(first, 0.0, -cost), np.where(first, cost, 0.0)
    signed = np.zeros(count)
    wanted = np.where(first, 1.0, -1.0)  # The intercept that would put each row on its margin.
    highest = lowest = 0.0
    for _ in range(MAX_STEPS):
        i, highest = 0, -np.inf
        for row in range(count):
            if wanted[row] > highest and signed[row] < ceiling[row]:
                i, highest = row, wanted[row]
        if not filled[i]:
            _fill(gram, filled, i, x, degree, gamma)
        j, lowest, best = 0, np.inf, -1.0
        for row in range(count):
            if signed[row] > floor[row]:
                lowest = min(lowest, wanted[row])
                gap = highest - wanted[row]
                gain = gap * gap / max(own[i] + own[row] - 2 * gram[i, row], 1e-12)
                if gap > 0 and gain > best:
                    j, best = row, gain
        if highest - lowest < TOLERANCE:
            break
        if not filled[j]:
            _fill(gram, filled, j, x, degree, gamma)
        room_i, room_j = ceiling[i] - signed[i], signed[j] - floor[j]
        step = min((highest - wanted[j]) / max(own[i] + own[j] - 2 * gram[i, j], 1e-12), room_i, room_j)
        signed[i] = ceiling[i] if step == room_i else signed[i] + step
        signed[j] = floor[j] if step == room_j else signed[j] - step
        for row in range(count):
            wanted[row] -= step * (gram[i, row] - gram[j, row])
    free = (signed > floor) & (signed < ceiling)
    return signed, wanted[free].mean() if free.any() else (highest + lowest) / 2


@numba.njit(cache=True, nogil=True)
def held_out_decisions(scaled: Floats, grades: Codes, fold: Codes, cost: float, degree: int, gamma: float) -> Floats:
    """Each row's three decisions, shape (3, rows), by SVMs that never saw its fold.

    ``scaled`` (folds, rows, 4) holds all the rows once for each fold, scaled by the rows outside that fold.
    """
    decisions = np.empty((3, len(grades)))
    for number in range(len(scaled)):
        held = np.flatnonzero(fold == number)
        for duel in range(3):
            one, other = PAIRS[duel]
            rows = np.flatnonzero((fold != number) & ((grades == one) | (grades == other)))
            x, first = scaled[number][rows], grades[rows] == one
            if first.all() or not first.any():
                signed, intercept = np.zeros(len(rows)), WALKOVER if first.any() else -WALKOVER
            else:
                signed, intercept = _solve(x, first, cost, degree, gamma)
            support = np.flatnonzero(signed)
            for row in held:
                total = intercept
                for vector in support:
                    total += signed[vector] * _kernel(x, int(vector), scaled[number], int(row), degree, gamma)
                decisions[duel, row] = total
    return decisions
