"""A fitted classifier as plain arrays, so that predicting needs no scikit-learn."""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from rocksense.science.recording import Floats, Integers

#: A forest's share of votes is kept this far from 0 and 1, so that it has a log-odds.
_VOTE_MARGIN = 0.005


def logistic(score: Floats) -> Floats:
    probability: Floats = 1 / (1 + np.exp(-np.clip(score, -700, 700)))
    return probability


@njit(cache=True, nogil=True)
def _score(features: Floats, weights: Floats, roots: Integers, nodes: Integers, values: Floats) -> Floats:
    scores, votes = np.zeros(len(features)), np.empty(len(features))
    for forest in range(roots.shape[0]):
        votes[:] = 0
        for tree in range(roots.shape[1]):
            for row in range(len(features)):
                node = roots[forest, tree]
                while nodes[node, 0] >= 0:
                    # scikit-learn's trees see single precision.
                    node = nodes[node, 1 + (np.float32(features[row, nodes[node, 0]]) > values[node])]
                votes[row] += values[node]
        for row in range(len(features)):
            share = _VOTE_MARGIN + (1 - 2 * _VOTE_MARGIN) * min(max(votes[row] / roots.shape[1], 0.0), 1.0)
            scores[row] += np.log(share / (1 - share))
    for row in range(len(features)):
        for column in range(weights.size - 1):
            scores[row] += weights[column] * features[row, column]
        scores[row] += weights[-1]
    return scores


@dataclass(frozen=True)
class Classifier:
    """Log-odds: a linear part (``weights``, the intercept last), plus that of each forest's mean vote.

    ``roots`` has a row for each forest. A row of ``nodes`` is feature, left child and right child, with feature −1 at a
    leaf. ``values`` is a node's threshold or a leaf's vote. ``calibration`` is the slope and intercept that make the
    score a probability.
    """

    weights: Floats
    roots: Integers = field(default_factory=lambda: np.empty((0, 1), np.int64))
    nodes: Integers = field(default_factory=lambda: np.empty((0, 3), np.int64))
    values: Floats = field(default_factory=lambda: np.empty(0))
    calibration: Floats = field(default_factory=lambda: np.array([1.0, 0.0]))

    def score(self, features: Floats) -> Floats:
        return _score(np.ascontiguousarray(features), self.weights, self.roots, self.nodes, self.values)

    def calibrated(self, score: Floats) -> Floats:
        return logistic(self.calibration[0] * score + self.calibration[1])

    def probability(self, features: Floats) -> Floats:
        return self.calibrated(self.score(features))

    def is_sound(self, features: int) -> bool:
        """Whether scoring rows of this many features stays inside the arrays, and ends."""
        size = len(self.nodes)
        if (
            (self.weights.shape, self.calibration.shape) != ((features + 1,), (2,))
            or (self.nodes.shape, self.values.shape, self.roots.ndim) != ((size, 3), (size,), 2)
            or self.roots.size > 10_000
            or not self.roots.shape[1]
        ):
            return False
        inner = np.flatnonzero(self.nodes[:, 0] >= 0)
        children = self.nodes[inner, 1:]
        if not (
            ((self.roots >= 0) & (self.roots < size)).all()
            and (self.nodes[:, 0] < features).all()
            and ((children > inner[:, None]) & (children < size)).all()
        ):
            return False
        level = self.roots.ravel()
        for _ in range(256):
            if not (level := level[self.nodes[level, 0] >= 0]).size:
                return True
            level = np.unique(self.nodes[level, 1:])
        return False
