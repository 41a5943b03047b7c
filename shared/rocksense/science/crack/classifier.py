"""The Gaussian process on a recipe's features, with its scaling and its sense of what is unfamiliar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from rocksense.science.crack import expectation_propagation as propagation
from rocksense.science.crack.expectation_propagation import Posterior
from rocksense.science.recording import Flags, Floats, Floats32, Integers

#: An exact Gaussian process costs the cube of its clips: it keeps this many, and tunes its settings on fewer.
MAX_KEPT, MAX_TUNING = 1500, 400
_AUTO_START = (0.0, 2.0)
_AUTO_RADIUS = 2.0
_LEAST_VIEW_SHARE = 0.15
_NEIGHBOURS = 3
_ROWS_AT_ONCE = 2048


def _distances(left: Floats, right: Floats) -> Floats:
    squares = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    distances: Floats = np.sqrt(np.maximum(squares, 0))
    return distances


def _nearest(distances: Floats, count: int) -> Floats:
    nearest: Floats = np.partition(distances, count - 1, axis=1)[:, :count].mean(axis=1)
    return nearest


@dataclass(frozen=True, kw_only=True)
class Classifier:
    """The process sees (features − ``centre``) × ``scale``.

    Likeness is measured with ``likeness_scale``, which weighs all features alike, since a stray sound may differ in
    ways that the two classes do not. A clip farther than ``reach`` from its nearest training clips is unfamiliar.
    """

    features: Floats32
    centre: Floats
    scale: Floats
    likeness_scale: Floats
    reach: float
    precision: Floats
    weights: Floats
    log_length: float
    log_scale: float

    @cached_property
    def _posterior(self) -> Posterior:
        inputs = (self.features - self.centre) * self.scale
        return Posterior(inputs, self.precision, self.weights, self.log_length, self.log_scale)

    @cached_property
    def _known(self) -> Floats:
        return (self.features - self.centre) * self.likeness_scale

    def judge(self, features: Floats32) -> tuple[Floats, Floats]:
        """Each clip's probability of the positive class, and its novelty: above 1 it resembles neither class."""
        probability, novelty = np.empty(len(features)), np.empty(len(features))
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            centred = features[rows] - self.centre
            probability[rows] = self._posterior.probability(centred * self.scale)
            distances = _distances(centred * self.likeness_scale, self._known)
            novelty[rows] = _nearest(distances, min(_NEIGHBOURS, len(self._known))) / self.reach
        return probability, novelty


def spread_evenly(positive: Flags, groups: Integers, limit: int, random: np.random.Generator) -> Integers:
    """At most ``limit`` rows, drawn from the two classes in turn, and within a class from its groups in turn."""
    if len(positive) <= limit:
        return np.arange(len(positive))

    def turns(kinds: Integers) -> Integers:
        by_kind = np.argsort(kinds, kind="stable")
        turn = np.empty_like(by_kind)
        turn[by_kind] = np.arange(len(kinds)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
        return np.argsort(turn, kind="stable")

    rows = random.permutation(len(positive))
    rows = rows[turns((2 * groups + positive)[rows])]
    return np.sort(rows[turns(positive[rows].astype(np.int64))][:limit])


def _to_unit_radius(centred: Floats, scale: Floats) -> Floats:
    unit: Floats = scale / max(np.sqrt(((centred * scale) ** 2).sum(axis=1).mean()), 1e-12)
    return unit


def _standardising(centred: Floats) -> Floats:
    """A scale that evens out a view's features, without blowing up those that hardly vary."""
    deviation = centred.std(axis=0)
    if deviation.max() < 1e-6:
        return np.zeros(len(deviation))
    return _to_unit_radius(centred, 1 / (deviation + 0.25 * deviation.mean()))


def _telling(centred: Floats, scale: Floats, signs: Floats) -> Floats:
    """The same scale, leaning toward the features that correlate with the class."""
    correlation = np.abs(centred.T @ (signs - signs.mean())) / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return _to_unit_radius(centred, scale * (correlation + correlation.mean() + 1e-12))


def _view_shares(views: Sequence[Floats], signs: Floats) -> Floats:
    """Weigh each view by how well it alone predicts left-out clips. None is dropped: small samples mislead."""
    fits = [propagation.fit(_AUTO_RADIUS * view, signs, *_AUTO_START, tolerance=1e-2) for view in views]
    merit = np.array([fit.left_out.sum() for fit in fits]) / max(2.0, len(signs) / 50)
    odds = np.exp(merit - merit.max())
    shares: Floats = (1 - _LEAST_VIEW_SHARE) * odds / odds.sum() + _LEAST_VIEW_SHARE / len(views)
    return shares


def _reach(known: Floats) -> float:
    """Well past the distances at which training clips lie from their own neighbours."""
    distances = _distances(known, known)
    # A clip is no neighbour of itself, nor of a copy.
    distances[distances < 1e-4] = np.inf
    nearest = _nearest(distances, min(_NEIGHBOURS, len(known) - 1))
    nearest = nearest[np.isfinite(nearest)]
    return float(max(1.5 * np.median(nearest), 1.2 * np.quantile(nearest, 0.95))) if len(nearest) else 1.0


def train(features: Floats32, positive: Flags, groups: Integers, view_lengths: Sequence[int], seed: int) -> Classifier:
    """With one view this is the paper's classifier on raw vectors. With several, all scaling is learned here."""
    # The work is many small products, and BLAS threads that share their cores with others mostly wait for each other.
    with threadpool_limits(1, "blas"):
        return _train(features, positive, groups, view_lengths, seed)


def _train(features: Floats32, positive: Flags, groups: Integers, view_lengths: Sequence[int], seed: int) -> Classifier:
    random = np.random.default_rng(seed)
    kept = spread_evenly(positive, groups, MAX_KEPT, random)
    features, signs = features[kept], np.where(positive[kept], 1.0, -1.0)
    tuning = spread_evenly(positive[kept], groups[kept], MAX_TUNING, random)
    centre = features.mean(axis=0, dtype=np.float64)
    centred = features - centre
    views = np.split(centred, np.cumsum(view_lengths)[:-1], axis=1)
    scales = [_standardising(view) for view in views]
    likeness_scale = np.concatenate(scales) / np.sqrt(len(views))
    if len(views) == 1:
        centre, scale = np.zeros_like(centre), np.ones_like(centre)
        tuned = propagation.optimise(features[tuning].astype(np.float64), signs[tuning]).posterior
    else:
        shares = _view_shares([view[tuning] * each for view, each in zip(views, scales, strict=True)], signs[tuning])
        radii = _AUTO_RADIUS * np.sqrt(np.repeat(shares, view_lengths))
        # Tuned before the features lean toward the labels, which would make any labels look separable.
        tuned = propagation.optimise(
            centred[tuning] * np.concatenate(scales) * radii, signs[tuning], _AUTO_START
        ).posterior
        scale = radii * np.concatenate([_telling(view, each, signs) for view, each in zip(views, scales, strict=True)])
    final = propagation.fit((features - centre) * scale, signs, tuned.log_length, tuned.log_scale, tolerance=1e-4)
    return Classifier(
        features=features,
        centre=centre,
        scale=scale,
        likeness_scale=likeness_scale,
        reach=_reach(centred * likeness_scale),
        precision=final.posterior.precision,
        weights=final.posterior.weights,
        log_length=tuned.log_length,
        log_scale=tuned.log_scale,
    )
