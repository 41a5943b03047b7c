"""Finding the hits of one channel of a continuous signal, block by block."""

import numpy as np
from numba import njit

from rocksense.science.hits.features import first_reaching, last_reaching
from rocksense.science.recording import Floats32, Integers


@njit(cache=True, nogil=True)
def _find(
    samples: Floats32, at: int, level: np.float32, definition: int, lockout: int, longest: int, final: bool
) -> tuple[Integers, int]:
    """Start and stop of each finished hit from sample ``at`` on, and where the search must resume."""
    spans, found = np.empty((samples.size // (min(definition, longest) + lockout) + 1, 2), np.int64), 0
    while at < samples.size:
        first = last = at + first_reaching(samples[at:], level)
        if first == samples.size:
            return spans[:found], first
        while True:
            end = min(last + 1 + definition, first + longest)
            later = last_reaching(samples[last + 1 : end], level)
            if later < 0:
                break
            last += later + 1
        if end > samples.size and not final:
            return spans[:found], first
        spans[found, 0], spans[found, 1] = first, last + 1
        found, at = found + 1, end + lockout
    return spans[:found], at


class HitDetector:
    """A hit starts at a sample whose magnitude reaches the threshold. It ends after ``definition`` samples without
    one, or at ``longest`` samples, and the next ``lockout`` samples start no hit.

    The hits do not depend on how the signal is cut into blocks.
    """

    def __init__(self, threshold_v: float, definition: int, lockout: int, longest: int) -> None:
        self._rule = np.float32(threshold_v), max(definition, 1), max(lockout, 0), max(longest, 1)
        self._tail, self._skip, self._seen = np.empty(0, np.float32), 0, 0

    def feed(self, block: Floats32, *, final: bool = False) -> tuple[Floats32, Integers, int]:
        """Samples, the start and stop in them of each hit that ended, and the number of their first in the signal."""
        samples = np.ascontiguousarray(np.append(self._tail, block) if self._tail.size else block, np.float32)
        origin, self._seen = self._seen - self._tail.size, self._seen + block.size
        spans, resume = _find(samples, self._skip, *self._rule, final)
        self._tail, self._skip = samples[resume:].copy(), max(resume - samples.size, 0)
        return samples, spans, origin
