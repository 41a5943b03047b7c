"""Many samples as few points, with no peak lost: the lowest and the highest value of each bucket."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.science.recording import Floats, Integers


def extremes(low: NDArray[Any], high: NDArray[Any], edges: Integers) -> Floats:
    """The least of ``low`` and the greatest of ``high`` between each edge and the next, shape (2, buckets).

    ``edges`` are indexes that never fall. A bucket that is empty, or holds no number, is NaN.
    """
    found, filled = np.full((2, len(edges) - 1), np.nan), np.diff(edges) > 0
    if filled.any():
        starts = edges[:-1][filled]
        found[:, filled] = np.fmin.reduceat(low[: edges[-1]], starts), np.fmax.reduceat(high[: edges[-1]], starts)
    return np.where(np.isfinite(found), found, np.nan)


def widest(first: Floats, second: Floats) -> Floats:
    """The extremes of two sets of samples in the same buckets."""
    return np.array([np.fmin(first[0], second[0]), np.fmax(first[1], second[1])])


def highest_of_each(values: Floats, edges: Integers) -> Integers:
    """The index of the highest value in each bucket that has any. The values are all numbers."""
    tops = np.repeat(extremes(values, values, edges)[1], np.diff(edges))
    places = edges[0] + np.flatnonzero(values[edges[0] : edges[-1]] == tops)
    firsts: Integers = places[np.unique(np.searchsorted(edges, places, "right"), return_index=True)[1]]
    return firsts


def turning_points(values: Floats, points: int) -> Integers:
    """The indexes of at most ``points`` values that keep a curve's ends, peaks and troughs."""
    if len(values) <= points:
        return np.arange(len(values))
    edges = np.linspace(0, len(values), points // 2).round().astype(np.int64)
    return np.unique(np.r_[0, highest_of_each(values, edges), highest_of_each(-values, edges), len(values) - 1])
