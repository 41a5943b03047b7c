"""A trained one-against-one SVM, as plain arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocksense.science.liability.monotone import DECIMALS
from rocksense.science.liability.standard import Codes, Floats

#: The three duels. A positive decision favours the first grade.
PAIRS = ((0, 1), (0, 2), (1, 2))
#: The decision of a duel in which one side had no training rows.
WALKOVER = 1e3
#: A sample is well outside the training range if an index is this share of its range past either end,
RANGE_SLACK = 0.25
#: or if no training row lies within this distance, with each index's range as its unit.
MAX_GAP = 0.5
_BLOCK_ENTRIES = 2**18


class Kernel(NamedTuple):
    """exp(−gamma·|x − z|²) at degree 0, and else (1 + gamma·x·z)^degree. The linear kernel's 1 has no effect."""

    degree: int
    gamma: float


def min_max_scaler(rows: Floats) -> tuple[Floats, Floats]:
    """The centre and scale that take rows (rows, 4) to [0, 1]: the paper's eq. 13."""
    span = np.ptp(rows, axis=0)
    return rows.min(axis=0), np.where(span > 1e-12, span, 1.0)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    distances: Floats = (first**2).sum(axis=1)[:, None] - 2 * first @ second.T + (second**2).sum(axis=1)
    return distances


def _blocks(samples: Floats, others: Floats) -> list[Floats]:
    return np.array_split(samples, len(samples) * len(others) // _BLOCK_ENTRIES + 1)


def duel_winner(decisions: Floats) -> tuple[Codes, Floats]:
    """The grade whose worst duel is best, and that duel's margin. It is the one that wins both, if any does."""
    none_weak, none_strong, weak_strong = decisions
    worst = np.minimum([none_weak, -none_weak, -none_strong], [none_strong, weak_strong, -weak_strong])
    return worst.argmax(axis=0), worst.max(axis=0)


def duel_probabilities(decisions: Floats, sharpness: float) -> Floats:
    """Probabilities (3, samples) from the duels' decisions (3, samples).

    The winner gets the sigmoid of its margin, so over one half, and the other two share the rest by their own duel.
    The median, the likeliest grade and the winner are therefore the same grade.
    """
    (winner, margin), rows = duel_winner(decisions), np.arange(decisions.shape[1])
    margins = np.array([np.maximum(sharpness * margin, 1e-3), sharpness * decisions[2 - winner, rows]])
    won, share = 0.5 + 0.5 * np.tanh(margins / 2)
    won = won.round(DECIMALS)
    first = ((1 - won) * share).round(DECIMALS)
    others = np.array(PAIRS)[2 - winner].T
    probabilities = np.empty((3, len(rows)))
    probabilities[[winner, *others], rows] = won, first, np.abs(1 - won - first).round(DECIMALS)
    return probabilities


@dataclass(frozen=True, eq=False)
class SvmModel:
    """``rows`` (rows, 4) are the training rows, unscaled; ``coefficients`` (3, rows) is 0 off the support vectors."""

    kernel: Kernel
    centre: Floats
    scale: Floats
    rows: Floats
    coefficients: Floats
    intercepts: Floats
    sharpness: float

    def decisions(self, values: Floats) -> Floats:
        used = self.coefficients.any(axis=0)
        vectors, (degree, gamma) = (self.rows[used] - self.centre) / self.scale, self.kernel
        parts = []
        for block in _blocks(np.clip((values.T - self.centre) / self.scale, -1e9, 1e9), vectors):
            if degree:
                similarity = (1 + gamma * block @ vectors.T) ** degree
            else:
                similarity = np.exp(-gamma * _squared_distances(block, vectors).clip(0))
            parts.append(self.coefficients[:, used] @ similarity.T)
        return np.hstack(parts) + self.intercepts[:, None]

    def probabilities(self, values: Floats) -> Floats:
        """Of none, weak and strong, shape (3, samples), however far out a sample lies."""
        return duel_probabilities(self.decisions(values), self.sharpness)

    def covers(self, values: Floats) -> NDArray[np.bool_]:
        """Which samples are near enough to the training rows for the decisions to mean anything."""
        lowest, span = self.rows.min(axis=0), np.ptp(self.rows, axis=0)
        span = np.where(span > 0, span, np.maximum(lowest, 1.0))
        known, samples = (self.rows - lowest) / span, np.clip((values.T - lowest) / span, -2, 3)
        gaps = np.concatenate([_squared_distances(block, known).min(axis=1) for block in _blocks(samples, known)])
        covered: NDArray[np.bool_] = (np.abs(samples - 0.5) <= 0.5 + RANGE_SLACK).all(axis=1) & (gaps <= MAX_GAP**2)
        return covered

    def is_sound(self) -> bool:
        """Whether arrays from a file fit together."""
        count = len(self.rows) if self.rows.ndim else 0
        arrays = (self.centre, self.scale, self.rows, self.coefficients, self.intercepts)
        return bool(
            [array.shape for array in arrays] == [(4,), (4,), (count, 4), (3, count), (3,)]
            and 1 <= count <= 100_000
            and all((np.abs(array) < 1e15).all() for array in arrays)
            and (self.scale > 1e-15).all()
            and self.kernel.degree in range(4)
            and 0 < self.kernel.gamma < 1e9
            and 0 < self.sharpness < 1e9
        )
