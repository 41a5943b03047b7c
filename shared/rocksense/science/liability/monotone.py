"""The default model: two logistic models on steps, whose grade cannot fall as an index grows more dangerous.

    logit P(not none) = b₀ + Σ w₀[i, k] · [index i has reached knot k]
    logit P(strong)   = b₁ + Σ w₁[i, k] · [index i has reached knot k],    every w ≥ 0

The knots cut the four indices into a few thousand cells, so each answer is worked out once and looked up.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocksense.science.liability.standard import SIGN, UNKNOWN, Codes, Floats, cell_number, median_grade, steps_passed

#: Probabilities are rounded before the grade is read from them, so that it follows from the figures that are shown.
DECIMALS = 4
_BLOCK_ROWS = 4096  # Eight shares for each then stay in the processor's cache.
_FURTHEST = 1e12


class Change(NamedTuple):
    """The smallest relative change in one index that gives another grade.

    ``move`` is 2 × the index, plus 1 if it must grow more dangerous; or ``UNKNOWN`` where no one index can do it.
    """

    move: Codes
    limit: Floats
    percent: Floats
    grade: Codes


@dataclass(frozen=True, eq=False)
class MonotoneModel:
    """``knots`` (4, steps) run toward danger. ``weights`` (2, 4, steps) and ``biases`` (2,): not none, then strong."""

    knots: Floats
    weights: Floats
    biases: Floats

    @cached_property
    def _probabilities(self) -> Floats:
        climbed = np.concatenate([np.zeros((2, 4, 1)), self.weights.cumsum(axis=2)], axis=2)
        logits = np.array([bias + sum(np.ix_(*head)) for bias, head in zip(self.biases, climbed, strict=True)])
        not_none, strong = (0.5 + 0.5 * np.tanh(logits.reshape(2, -1) / 2)).round(DECIMALS)
        strong = np.minimum(strong, not_none)
        return np.array([1 - not_none, not_none - strong, strong]).round(DECIMALS)

    @cached_property
    def _changes(self) -> tuple[Floats, Codes]:
        """For each move and cell, the first knot past which the grade differs (or infinity), and that grade."""
        size = self.knots.shape[1] + 1
        grades = median_grade(self._probabilities).reshape((size,) * 4)
        limits = np.full((8, *grades.shape), np.inf)
        after = np.full(limits.shape, UNKNOWN, np.int8)
        for move in range(8):
            index, rising = divmod(move, 2)
            grade, limit, new = (np.moveaxis(each, index, 0) for each in (grades, limits[move], after[move]))
            for here in range(size - 2, -1, -1) if rising else range(1, size):
                there = here + 1 if rising else here - 1
                differs = grade[there] != grade[here]
                limit[here] = np.where(differs, self.knots[index, min(here, there)], limit[there])
                new[here] = np.where(differs, grade[there], new[there])
        return limits.reshape(8, -1), after.reshape(8, -1)

    def cells(self, values: Floats) -> Codes:
        return cell_number(steps_passed(values, self.knots), self.knots.shape[1] + 1)

    def probabilities(self, values: Floats) -> Floats:
        """Of none, weak and strong, shape (3, samples)."""
        return self._probabilities.take(self.cells(values), axis=1)

    def smallest_change(self, values: Floats) -> Change:
        limits, grades = self._changes
        cells = self.cells(values)
        move, share = np.empty(len(cells), np.int8), np.empty(len(cells))
        with np.errstate(divide="ignore", over="ignore"):
            for start in range(0, len(cells), _BLOCK_ROWS):
                block = slice(start, start + _BLOCK_ROWS)
                shares = (limits.take(cells[block], axis=1).reshape(4, 2, -1) / values[:, None, block]).reshape(
                    8, -1
                ) - 1
                move[block] = np.abs(shares).argmin(axis=0)
                share[block] = shares[move[block], np.arange(shares.shape[1])]
        limit, grade, nothing = limits[move, cells], grades[move, cells], ~(np.abs(share) < _FURTHEST)
        move[nothing], grade[nothing], limit[nothing], share[nothing] = UNKNOWN, UNKNOWN, np.nan, np.nan
        return Change(move, limit, np.rint(share * 1000) / 10 + 0.0, grade)

    def is_sound(self) -> bool:
        """Whether arrays from a file make a monotone model of a size that can be tabulated."""
        steps = self.knots.shape[-1] if self.knots.ndim == 2 else 0
        return bool(
            (self.knots.shape, self.weights.shape, self.biases.shape) == ((4, steps), (2, 4, steps), (2,))
            and 1 <= steps <= 12
            and all((np.abs(array) < 1e9).all() for array in (self.knots, self.weights, self.biases))
            and (self.knots > 0).all()
            and (np.diff(self.knots * SIGN) > 0).all()
            and (self.weights >= 0).all()
        )
