"""Training of the monotone model. Its weights are shrunk toward the vote's, by an amount chosen on inner folds."""

from itertools import product
from typing import NamedTuple

import numba
import numpy as np

from rocksense.science.liability.folds import deal_folds
from rocksense.science.liability.monotone import MonotoneModel
from rocksense.science.liability.standard import LIMITS, WEIGHT_TENTHS, Codes, Floats, cell_number, steps_passed

# Knots on a log scale on which an index's two limits are 0 and 1. Those between and beyond let a table whose grades
# follow other limits be learnt.
_POSITIONS = np.array([-1, -0.5, 0, 0.5, 1, 1.5, 2])
_AT_LIMIT = np.isin(_POSITIONS, (0, 1))
KNOTS = (LIMITS[:, :1] * (LIMITS[:, 1:] / LIMITS[:, :1]) ** _POSITIONS).round(2)
#: A freer candidate must beat a plainer one by this much held-out log loss, summed over the rows.
_WORTH_NATS = 1.0
#: Half of the vote's weight is enough for the more dangerous side, so the prior's border lies between 0.4 and 0.5. The
#: vote never calls an even split none, and a prior that sat on the fence would, even with two indices strong.
_CAUTION = 0.05


class Shrinkage(NamedTuple):
    """``penalty`` pulls the weights toward the vote's times ``gain``; ``extra_knots`` frees the other knots."""

    extra_knots: bool
    penalty: float
    gain: float


CANDIDATES = [Shrinkage(*each) for each in product((False, True), (3.0, 0.3, 0.03), (10.0, 20.0))]  # Plainest first.


@numba.njit(cache=True, nogil=True)
def _newton_step(slope: Floats, curvature: Floats, weights: Floats) -> Floats:
    """The lowest point of the loss's quadratic model at which all weights but the first are non-negative."""
    step = np.zeros(len(weights))
    for _ in range(5000):
        largest = 0.0
        for column in range(len(weights)):
            pull = slope[column]
            for other in range(len(weights)):
                pull += curvature[column, other] * step[other]
            move = -pull / curvature[column, column]
            if column:
                move = max(move, -weights[column] - step[column])
            step[column] += move
            largest = max(largest, abs(move))
        if largest < 1e-8:
            break
    return step


@numba.njit(cache=True, nogil=True)
def _descend(design: Floats, counts: Floats, hits: Floats, prior: Floats, penalties: Floats) -> Floats:
    """Penalised logistic regression by Newton steps. A validation fits thousands, and SciPy's set-up outlasts each."""
    weights, step, least = prior.copy(), np.zeros(len(prior)), np.inf
    for _ in range(200):
        tried = weights + step
        logits = tried @ design
        loss = counts @ np.logaddexp(0.0, logits) - hits @ logits + penalties @ (tried - prior) ** 2 / 2
        if loss <= least:
            weights, least, chance = tried, float(loss), 0.5 + 0.5 * np.tanh(logits / 2)
            slope = design @ (counts * chance - hits) + penalties * (weights - prior)
            curvature = (design * (counts * chance * (1 - chance))) @ design.T + np.diag(penalties)
            step = _newton_step(slope, curvature, weights)
        else:
            step /= 2
        if np.abs(step).max() < 1e-6:
            break
    return weights


def _fit_head(design: Floats, counts: Floats, hits: Floats, head: int, shrinkage: Shrinkage) -> Floats:
    prior = shrinkage.gain * np.append(_CAUTION, np.outer(WEIGHT_TENTHS / 10, head == _POSITIONS))
    stiffness = np.append(1.0, np.tile(np.where(_AT_LIMIT, 1.0, 10.0), 4))
    free, weights = np.append(True, np.tile(_AT_LIMIT | shrinkage.extra_knots, 4)), np.zeros(len(prior))
    weights[free] = _descend(design[free], counts, hits, prior[free], shrinkage.penalty * stiffness[free])
    return weights


def fit_monotone(values: Floats, grades: Codes, *, folds: int, seed: int) -> tuple[MonotoneModel, list[Shrinkage]]:
    """The model, and the shrinkage chosen for each of its two parts. Rows that share a cell are fitted as one."""
    steps = steps_passed(values, KNOTS)
    _, examples, cell_of_row = np.unique(
        cell_number(steps, len(_POSITIONS) + 1), return_index=True, return_inverse=True
    )
    cells = steps[:, examples]
    reached = cells[:, None, :] > np.arange(len(_POSITIONS))[:, None]
    design = np.vstack([np.ones(cells.shape[1]), reached.reshape(-1, cells.shape[1]) - 0.5]).copy(order="C")
    fold = deal_folds(grades, folds, seed)

    def tally(rows: np.ndarray) -> Floats:
        """Of these rows, how many each fold has in each cell."""
        return np.array([np.bincount(cell_of_row, rows & (fold == each), design.shape[1]) for each in range(folds)])

    counts = tally(np.ones(len(grades), bool))
    fitted, chosen = [], []
    for head in range(2):
        hits = tally(grades > head)
        all_counts, all_hits = counts.sum(axis=0), hits.sum(axis=0)
        losses = np.zeros(len(CANDIDATES))
        for (number, shrinkage), (held, held_hits) in product(enumerate(CANDIDATES), zip(counts, hits, strict=True)):
            logits = _fit_head(design, all_counts - held, all_hits - held_hits, head, shrinkage) @ design
            losses[number] += held @ np.logaddexp(0, logits) - held_hits @ logits
        chosen.append(CANDIDATES[int(np.argmax(losses <= losses.min() + _WORTH_NATS))])
        fitted.append(_fit_head(design, all_counts, all_hits, head, chosen[-1]))
    biases, weights = np.array(fitted)[:, 0], np.array(fitted)[:, 1:].reshape(2, *KNOTS.shape)
    # Rounding makes the file the same on machines whose last digits differ.
    return MonotoneModel(KNOTS, weights.round(3) + 0.0, (biases - weights.sum(axis=(1, 2)) / 2).round(3)), chosen
