"""Features of a window and of the recording's past. No later sample and no load enters them."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from rocksense.science.failure.mfcc import COEFFICIENTS
from rocksense.science.failure.windows import DEAF, Windows
from rocksense.science.recording import Flags, Floats, Integers

_SOUND = (*(f"mfcc_{order + 1}" for order in range(COEFFICIENTS)), "log_peak", "log_energy")
GROUPS = {
    "sound": _SOUND,
    "trend": (*(f"recent_{name}" for name in _SOUND), *(f"drift_{name}" for name in _SOUND)),
    "activity": ("rate_1s", "rate_5s", "rate_30s", "rate_under_best", "rate_5s_over_mean", "rate_30s_over_mean"),
    "clock": ("elapsed", "activity_so_far", "centre", "since_centre", "centre_share", "spread_share"),
}
NAMES = tuple(name for group in GROUPS.values() for name in group)
_WIDTH, _FEATURES = len(_SOUND), len(NAMES)
RECENT = slice(_WIDTH, _WIDTH + COEFFICIENTS)
#: The recent mean forgets over this many windows of a channel.
_MEMORY = 20
_RATE_TIMES_S = (1.0, 5.0, 30.0)
_TINY = 1e-30


def columns_of(groups: tuple[str, ...]) -> Integers:
    return np.array([NAMES.index(name) for group in groups for name in GROUPS[group]], np.int64)


@njit(cache=True, nogil=True)
def _advance(
    time_s: Floats,
    channel: Integers,
    sound: Floats,
    deaf: Flags,
    triggered: bool,
    means: Floats,
    floors: Floats,
    activity: Floats,
) -> tuple[Floats, Floats]:
    features, levels = np.empty((time_s.size, _FEATURES)), np.empty((time_s.size, 2))
    for row in range(time_s.size):
        now, out = max(time_s[row], 0.0), features[row]
        mean, floor = means[channel[row]], floors[channel[row]]
        weight = 0.0
        if not deaf[row]:
            first = floor[0] == 0
            floor[0] += 1
            floor[1] = sound[row, 0] if first else min(floor[1], sound[row, 0])
            floor[2] = sound[row, -1] if first else min(floor[2], sound[row, -1])
            for at in range(_WIDTH):
                mean[0, at] += (sound[row, at] - mean[0, at]) / min(floor[0], _MEMORY)
                mean[1, at] += (sound[row, at] - mean[1, at]) / floor[0]
            # A hit is one event. A window counts by its decades of energy above the quietest so far.
            weight = 1.0 if triggered else sound[row, -1] - floor[2]
        levels[row, 0], levels[row, 1] = floor[0], floor[1]
        for at in range(_WIDTH):
            out[at], out[_WIDTH + at], out[2 * _WIDTH + at] = sound[row, at], mean[0, at], mean[0, at] - mean[1, at]

        # Hits of all channels make one history, counted per channel heard so far.
        past, heard = activity[0 if triggered else channel[row]], 0
        for other in range(len(floors) if triggered else 0):
            heard += floors[other, 0] > 0
        heard, at = max(heard, 1), 3 * _WIDTH
        for index in range(3):
            past[index] = past[index] * np.exp(min(past[3] - now, 0.0) / _RATE_TIMES_S[index]) + weight
            out[at + index] = np.log((past[index] + 0.01) / _RATE_TIMES_S[index] / heard)
        past[3], past[4] = now, max(past[4], past[2])
        past[5] += weight
        past[6] += weight * now
        past[7] += weight * now * now
        total, span = past[5] + 0.01, now + 0.01
        usual, centre = np.log(total / span / heard), past[6] / total
        out[at + 3] = np.log((past[2] + 0.01) / (past[4] + 0.01))
        out[at + 4], out[at + 5] = out[at + 1] - usual, out[at + 2] - usual
        out[at + 6], out[at + 7] = np.log1p(now), np.log(total / heard)
        out[at + 8], out[at + 9] = np.log1p(centre), np.log1p(max(now - centre, 0.0))
        out[at + 10], out[at + 11] = centre / span, np.sqrt(max(past[7] / total - centre**2, 0.0)) / span
    return features, levels


@dataclass(frozen=True)
class Context:
    """For each row: ``features`` as in ``NAMES``, its channel's windows ``heard`` so far, and their lowest c0."""

    features: Floats
    heard: Floats
    floor: Floats


def new_history(channels: int) -> dict[str, Floats]:
    """All that is remembered of the past, before anything is heard."""
    return {
        "means": np.zeros((channels, 2, _WIDTH)),  # Recent, and since the start.
        "floors": np.zeros((channels, 3)),  # Windows heard, lowest c0, lowest log energy.
        "activity": np.zeros((channels, 8)),  # Three decaying sums, last time, best slow sum, three moments in time.
    }


def add_context(windows: Windows, history: dict[str, Floats], *, triggered: bool) -> Context:
    """Describe the next rows, and bring ``history`` up to their end. Silence adds nothing to it."""
    sound = np.column_stack([windows.mfcc, np.log10(np.maximum([windows.peak, windows.energy], _TINY)).T])
    features, levels = _advance(
        np.array(windows.time_s, np.float64),
        np.array(windows.channel, np.int64),
        np.ascontiguousarray(sound),
        windows.faults & DEAF > 0,
        triggered,
        history["means"],
        history["floors"],
        history["activity"],
    )
    return Context(features, levels[:, 0], levels[:, 1])
