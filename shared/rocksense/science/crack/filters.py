"""The high-pass and notch filters that take out the test machine's hum."""

import math
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from rocksense.science.crack.settings import Recipe
from rocksense.science.recording import Floats, Floats32

_BUTTERWORTH_Q = (0.5411961001461970, 1.3065629648763766)  # The two sections of order four.
_MAX_SETTLING_SAMPLES = 2**22


def sections(recipe: Recipe) -> Floats:
    """Second-order sections, a row (b0, b1, b2, a1, a2) each, by the bilinear transform."""
    rows = []
    if recipe.high_pass_hz:
        angle = 2 * math.pi * recipe.high_pass_hz / recipe.sample_rate_hz
        for quality in _BUTTERWORTH_Q:
            damping, gain = math.sin(angle) / (2 * quality), (1 + math.cos(angle)) / 2
            rows.append(np.array([gain, -2 * gain, gain, -2 * math.cos(angle), 1 - damping]) / (1 + damping))
    for tone_hz in recipe.notch_hz:
        middle = -2 * math.cos(2 * math.pi * tone_hz / recipe.sample_rate_hz)
        damping = math.tan(math.pi * max(tone_hz / 30, 5.0) / recipe.sample_rate_hz)
        rows.append(np.array([1, middle, 1, middle, 1 - damping]) / (1 + damping))
    return np.array(rows).reshape(-1, 5)


def settling_samples(recipe: Recipe) -> int:
    """After this many samples the filters remember a hundred-millionth of how they started."""
    slowest = float(np.abs(sections(recipe)[:, 4]).max(initial=1e-9))  # A section's a2 is its pole's radius squared.
    return min(math.ceil(2 * math.log(1e-8) / math.log(slowest)), _MAX_SETTLING_SAMPLES)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _cascade(signal: Floats, rows: Floats, memory: Floats) -> None:
    """Filter in place, two sections at a pass so that the processor overlaps their arithmetic."""
    for row in range(0, len(rows), 2):
        b0, b1, b2, a1, a2 = rows[row]
        d0, d1, d2, c1, c2 = rows[row + 1]
        p, q, r, s = memory[row, 0], memory[row, 1], memory[row + 1, 0], memory[row + 1, 1]
        for index in range(len(signal)):
            # The offset keeps silence from decaying into denormal numbers, which are a hundred times slower.
            x = signal[index] + 1e-60
            y = b0 * x + p
            p, q = (b1 * x + q) - a1 * y, b2 * x - a2 * y + 1e-60
            z = d0 * y + r
            r, s = (d1 * y + s) - c1 * z, d2 * y - c2 * z + 1e-60
            signal[index] = z
        memory[row, 0], memory[row, 1], memory[row + 1, 0], memory[row + 1, 1] = p, q, r, s


class Denoiser:
    """A causal filter that carries on from block to block, as if the first sample had always been there."""

    def __init__(self, recipe: Recipe, channels: int) -> None:
        rows = sections(recipe)
        self._rows = np.vstack([rows, [[1.0, 0, 0, 0, 0]]]) if len(rows) % 2 else rows
        self.memory = np.zeros((channels, len(self._rows), 2))
        self.rest = np.full(channels, np.nan if recipe.high_pass_hz else 0.0)

    def __call__(self, block: NDArray[Any]) -> Floats32:
        """Shape (samples, channels) in, and (channels, samples) out."""
        filtered = np.empty(block.shape[::-1], np.float32)
        if len(block) and np.isnan(self.rest[0]):
            self.rest = block[0].astype(np.float64)
        for channel, memory in enumerate(self.memory):
            signal = np.subtract(block[:, channel], self.rest[channel], dtype=np.float64)
            _cascade(signal, self._rows, memory)
            filtered[channel] = signal
        return filtered
