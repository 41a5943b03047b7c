"""Whether a recording can be trusted: its level, clipping, silence, and samples that are not numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.science.recording import Flags, Floats

#: Silence is judged in frames of this many samples. A live sensor's noise never holds one value for so long.
FRAME = 1024
#: Where the recorder's limit is not known, this many samples in a row at the extreme value show it.
FLAT_TOP = 3
#: Measures of a block, by their place in the row that ``measure`` gives.
COUNT, LOW, HIGH, SUM, SQUARES, NOT_FINITE, CLIPPED, FLAT_LOW, FLAT_HIGH, SILENT = range(10)


def _flat_top(at_extreme: Flags) -> int:
    """The samples at an extreme, if enough of them lie in a row."""
    places = np.flatnonzero(at_extreme)
    return len(places) if (places[FLAT_TOP - 1 :] - places[: 1 - FLAT_TOP] == FLAT_TOP - 1).any() else 0


def measure(samples: NDArray[Any], clip_level: float | None) -> tuple[Floats, Flags]:
    """One channel's block: a row of measures in the samples' own unit, and for each frame whether it is silent.

    A last, short frame is silent if it holds the value of a silent frame before it, or is the only frame.
    """
    row, starts = np.zeros(SILENT + 1), np.arange(0, len(samples), FRAME)
    lows, highs = np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)
    silent = lows == highs
    if len(samples) % FRAME and len(starts) > 1:
        silent[-1] &= silent[-2] and lows[-1] == lows[-2]
    low, high = lows.min(), highs.max()
    row[SILENT] = np.diff(starts, append=len(samples))[silent].sum()
    if not np.isfinite([low, high]).all():
        finite = samples[np.isfinite(samples)]
        row[NOT_FINITE], samples = len(samples) - len(finite), finite
        low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
    exact = samples.astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        row[[COUNT, LOW, HIGH, SUM, SQUARES]] = len(samples), low, high, exact.sum(), np.einsum("i,i", exact, exact)
    if clip_level is not None:
        # A hair less, since the level has been through a scale and perhaps float32.
        if max(row[HIGH], -row[LOW]) >= (level := clip_level * (1 - 1e-6)):
            row[CLIPPED] = np.count_nonzero(np.abs(exact) >= level)
    elif low < 0 < high:
        row[[FLAT_LOW, FLAT_HIGH]] = _flat_top(samples == low), _flat_top(samples == high)
    return row, silent


def clipped(rows: Floats) -> Floats:
    """Each block's clipped samples. A flat top counts only at the whole channel's extreme."""
    at_low, at_high = rows[:, LOW] == rows[:, LOW].min(), rows[:, HIGH] == rows[:, HIGH].max()
    counts: Floats = rows[:, CLIPPED] + rows[:, FLAT_LOW] * at_low + rows[:, FLAT_HIGH] * at_high
    return counts


def runs(flags: Flags) -> NDArray[np.int64]:
    """Start and stop of each run of true flags, shape (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
