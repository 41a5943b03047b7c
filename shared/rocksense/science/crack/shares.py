"""How the mix of the two classes changes through a test. ``shear`` flags the events of the second class, in order."""

import math

import numpy as np

from rocksense.science.recording import Flags, Floats

_Z = 1.959964
_LEAST_EVENTS = 5


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95 % interval for a share of at least one event."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return max(0.0, min(middle - half, count / total)), min(1.0, max(middle + half, count / total))


def running_share(shear: Flags, window: int) -> Floats:
    """The share among each event and those just before it, so that a live stream gives the same values."""
    totals = np.r_[0, np.cumsum(shear)]
    ends = np.arange(1, len(shear) + 1)
    starts = np.maximum(ends - window, 0)
    share: Floats = (totals[ends] - totals[starts]) / (ends - starts)
    return share


def takeover(shear: Flags) -> int | None:
    """The event from which shear leads to the end, after tensile led before it.

    It is the one at which tensile's lead in the running count is greatest. As that point is picked from many, the
    shear lead after it must pass three deviations of a fair coin.
    """
    lead = np.r_[0, np.cumsum(np.where(shear, -1, 1))]
    turn = len(lead) - 1 - int(np.argmax(lead[::-1]))
    after = len(shear) - turn
    tensile_led = lead[turn] >= max(3, math.sqrt(turn))
    return turn if tensile_led and after >= _LEAST_EVENTS and lead[turn] - lead[-1] >= 3 * math.sqrt(after) else None
