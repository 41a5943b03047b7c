"""Corners of a noisy trace: where it leaves a level, and where it turns. Each is found by a small least-squares fit,
because a threshold or a plain maximum is biased by the noise."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rocksense.science.liability.standard import Floats

_MOST_FITTED = 1500
#: The columns of a model, from the positions less the corner's.
Basis = Callable[[Floats], list[Floats]]


class Fit(NamedTuple):
    corner: float
    curve: Callable[[Floats], Floats]
    squared_error: float
    terms: int


def noise_of(trace: Floats) -> float:
    """The standard deviation of white noise, from the smaller nine tenths of the second differences."""
    if len(trace) < 30:
        return 0.0
    sizes = np.abs(np.diff(trace, 2))
    return float(sizes[sizes <= np.quantile(sizes, 0.9)].mean() / (0.657 * np.sqrt(6)))


def smooth(trace: Floats, noise: float) -> Floats:
    """A moving mean just wide enough to bring the noise to 0.3 % of the range."""
    half = int(min((noise / (0.003 * np.ptp(trace) or 1)) ** 2, len(trace) / 50) / 2 + 0.5)
    if not half:
        return trace
    sums: Floats = np.append(0, np.pad(trace, half, mode="mean", stat_length=max(1, half // 4)).cumsum())
    return (sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)


def _thin(trace: Floats) -> Floats:
    """Means of blocks, so that a fit costs the same on a log of any length."""
    starts = np.arange(0, len(trace), -(-len(trace) // _MOST_FITTED))
    means: Floats = np.add.reduceat(trace, starts) / np.diff(starts, append=len(trace))
    return means


def _design(offsets: Floats, basis: Basis) -> Floats:
    return np.stack([np.ones_like(offsets), *basis(offsets)], axis=-1)


def _fit_at(x: Floats, y: Floats, basis: Basis, corner: float) -> Fit:
    span = np.ptp(x) or 1.0
    columns = _design((x - corner) / span, basis)
    weights = np.linalg.lstsq(columns, y)[0]
    error = float(((columns @ weights - y) ** 2).sum())
    return Fit(corner, lambda at: _design((at - corner) / span, basis) @ weights, error, len(weights))


def _best_corner(x: Floats, y: Floats, basis: Basis, first: float, last: float) -> Fit:
    """On ever finer grids, each solved at once by its normal equations."""
    low, high, level = first, last, y - y.mean()
    for _ in range(3):
        corners = np.linspace(low, high, 25)
        columns = _design((x - corners[:, None]) / (np.ptp(x) or 1.0), basis)
        columns /= np.abs(columns).max(axis=1, keepdims=True).clip(1e-30)
        weights = np.linalg.pinv(columns.mT @ columns, hermitian=True) @ (level @ columns)[..., None]
        best = corners[(((columns @ weights)[..., 0] - level) ** 2).sum(axis=1).argmin()]
        low, high = max(first, best - (high - low) / 24), min(last, best + (high - low) / 24)
    return _fit_at(x, y, basis, float(best))


def _best_fit(x: Floats, y: Floats, bases: Sequence[Basis]) -> Fit:
    """The best model by the Bayesian criterion. Where others fit about as well, their corners have a say too."""
    first, last, x, y = x[0], x[-1], _thin(x), _thin(y)
    fits = [_best_corner(x, y, basis, first, last) for basis in bases]
    floor = len(x) * (1e-7 * np.ptp(y)) ** 2 + 1e-300
    criteria = np.array([len(x) * np.log(fit.squared_error + floor) + fit.terms * np.log(len(x)) for fit in fits])
    corner = np.average([fit.corner for fit in fits], weights=np.exp((criteria.min() - criteria) / 2))
    return fits[criteria.argmin()]._replace(corner=float(corner))


def departure(x: Floats, y: Floats) -> tuple[float, float]:
    """Where a trace leaves the level that it starts at, in a line or in a curve; and that level."""
    if len(y) < 6:
        return float(x[np.flatnonzero(y == y[0])[-1]]), float(y[0])
    shapes: list[Basis] = [lambda u: [u.clip(0)], lambda u: [u.clip(0) ** 2]]
    fit = _best_fit(x, y, [*shapes, lambda u: [u.clip(0), u.clip(0) ** 2], lambda u: [u.clip(0) ** 2, u.clip(0) ** 3]])
    return fit.corner, float(fit.curve(x[:1])[0])


def _kink(u: Floats) -> list[Floats]:
    return [u.clip(max=0), u.clip(0)]


def _bent_kink(u: Floats) -> list[Floats]:
    return [*_kink(u), *(arm**2 for arm in _kink(u))]


_SUMMITS: list[Basis] = [
    _kink,
    lambda u: [arm**2 for arm in _kink(u)],
    lambda u: [u.clip(max=0) ** 2, u.clip(0)],
    lambda u: [u.clip(max=0), u.clip(0) ** 2],
    _bent_kink,
]


def _is_noise(residuals: Floats, noise: float) -> bool:
    return bool(residuals @ residuals <= noise**2 * (1.1 * len(residuals) + 3 * np.sqrt(len(residuals))))


def summit(trace: Floats, smoothed: Floats, noise: float) -> tuple[int, float]:
    """The sample at which a trace is highest once its noise is taken off, and its height there."""
    top = int(smoothed.argmax())
    lower = np.flatnonzero(smoothed < smoothed[top] - 15 * noise)
    start, stop = lower[lower < top].max(initial=-1) + 1, lower[lower > top].min(initial=len(trace))
    if stop - start < 12 or not noise:
        return int(trace.argmax()), float(trace.max())
    # A steep fall leaves the band at once, and its line needs a few samples to place the corner.
    stop += int((trace[stop : stop + 6] > 0.6 * smoothed[top]).cumprod().sum())
    # The start of a fall alone hardly shows whether it is straight or bent, so more is taken where the model holds.
    deep = np.flatnonzero(smoothed[top:] < smoothed[top] - min(40 * noise, 0.12 * np.ptp(smoothed)))
    for end in sorted({stop, max([stop, *top + deep[:1]])}, reverse=True):
        positions = np.arange(start, end, dtype=np.float64)
        fit = _best_fit(positions, trace[start:end], _SUMMITS)
        if _is_noise(fit.curve(positions[top - start :]) - trace[top:end], noise):
            break
    # A ragged top, as after small falls.
    if fit.squared_error > min(len(positions), _MOST_FITTED) * (1.5 * noise) ** 2:
        return top, float(smoothed[top])
    positions = np.append(positions, fit.corner)
    clean = fit.curve(positions)
    return round(positions[clean.argmax()]), float(clean.max())


def value_at(trace: Floats, sample: int, noise: float, before: int, after: int) -> float:
    """A trace's value without its noise, from as many of the samples around it as two parabolas can follow."""
    while noise and before + after >= 8:
        positions = np.arange(sample - before, sample + after + 1, dtype=np.float64)
        fit = _fit_at(positions, near := trace[sample - before : sample + after + 1], _bent_kink, sample)
        if _is_noise(fit.curve(positions) - near, noise):
            return float(fit.curve(np.array([float(sample)]))[0])
        before, after = before // 2, after // 2
    return float(trace[sample])
