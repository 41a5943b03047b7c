"""What is measured of each window. Nothing here depends on another window, so any split gives the same rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from enum import IntFlag
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.science.failure.mfcc import COEFFICIENTS, Cepstrum
from rocksense.science.hits.features import first_reaching
from rocksense.science.recording import Channel, Floats, Floats32, Integers

#: The hit-definition time of the classic baseline.
_HIT_DEFINITION_S = 400e-6


class Fault(IntFlag):
    """Why a window cannot be called safe."""

    SILENCE = 1
    DEAD_CHANNEL = 2
    CLIPPED = 4
    UNLIKE_TRAINING = 8
    OTHER_LEVEL = 16


#: These leave nothing to listen to.
DEAF = int(Fault.SILENCE | Fault.DEAD_CHANNEL)
FAULTS = {name.lower(): fault.value for name, fault in Fault.__members__.items()}


def fault_names(faults: int) -> list[str]:
    return [name for name, bit in FAULTS.items() if faults & bit] if faults else []


@dataclass(frozen=True)
class Windows:
    """A row for each window of each channel, by time and then by channel.

    ``time_s`` is a window's start or a hit's trigger. ``peak`` and ``rms`` are in the channel's unit, and ``energy``
    in its square times seconds. ``hits`` and ``counts`` are zero unless a threshold was given.
    """

    time_s: Floats
    channel: Integers
    mfcc: Floats
    peak: Floats
    rms: Floats
    energy: Floats
    faults: Integers
    hits: Integers
    counts: Integers

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Windows":
        return Windows(**{name: array[rows] for name, array in vars(self).items()})

    @classmethod
    def join(cls, parts: Sequence["Windows"]) -> "Windows":
        if not parts:
            real, whole = np.empty(0), np.empty(0, np.int64)
            return cls(real, whole, np.empty((0, COEFFICIENTS)), real, real, real, whole, whole, whole)
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


@njit(cache=True, nogil=True)
def _column(interleaved: NDArray[Any], channels: int, scale: np.float32, column: Floats32) -> None:
    if channels == 1:  # A known stride is vectorised.
        for index in range(column.size):
            column[index] = np.float32(interleaved[index]) * scale
    else:
        for index in range(column.size):
            column[index] = np.float32(interleaved[np.uint64(index * channels)]) * scale


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _levels(samples: Floats32, starts: Integers, stops: Integers) -> Floats:
    """For each window: peak magnitude, variance, whether it is constant, and whether its tops are flat."""
    levels = np.empty((starts.size, 4))
    for row in range(starts.size):
        window = samples[starts[row] : stops[row]]
        bits, origin = window.view(np.int32), window[0]
        top, moved, total, squares = np.int32(0), np.int32(0), np.float32(0), np.float32(0)
        for index in range(window.size):
            top = max(top, np.int32(bits[index] & 0x7FFFFFFF))  # Magnitudes sort as their bits do.
            moved = np.int32(moved | np.int32(window[index] != origin))
            step = window[index] - origin
            total += step
            squares += step * step
        peak = np.int32(top).view(np.float32)
        shoulder, at_peak, near_peak = np.float32(0.95) * peak, np.int32(0), np.int32(0)
        for index in range(window.size):
            at_peak = np.int32(at_peak + np.int32(abs(window[index]) == peak))
            near_peak = np.int32(near_peak + np.int32(abs(window[index]) >= shoulder))
        # Clipping piles samples on one value. Coarse steps do too, but they leave none just under it.
        flat = at_peak >= 8 and 0 < near_peak - at_peak < at_peak
        variance = max(np.float64(squares) / window.size - (np.float64(total) / window.size) ** 2, 0.0)
        levels[row, 0], levels[row, 1], levels[row, 2], levels[row, 3] = peak, variance, moved == 0, flat
    return levels


@njit(cache=True, nogil=True)
def _crossings(samples: Floats32, starts: Integers, stops: Integers, thresholds: Floats32, quiet: int) -> Integers:
    """For each window: hits that begin in it after ``quiet`` samples without a crossing, and upward crossings."""
    found = np.zeros((starts.size, 2), np.int64)
    for row in range(starts.size):
        window, level, last, index = samples[starts[row] : stops[row]], thresholds[row], -quiet - 1, 0
        while (index := index + first_reaching(window[index:], level)) < window.size:
            stop = min(index + 128, window.size)
            for at in range(index, stop):
                if abs(window[at]) >= level:
                    found[row, 0] += at - last > quiet
                    found[row, 1] += window[at] >= level and (at == 0 or window[at - 1] < level)
                    last = at
            index = stop
    return found


@dataclass(frozen=True)
class Meter:
    """Measures the windows of a recording's ``channels``. ``thresholds`` has a level a channel, for counts."""

    cepstrum: Cepstrum
    sample_rate_hz: float
    channels: Sequence[Channel]
    thresholds: Sequence[float] | None = None

    def _measure(self, samples: Floats32, bounds: Integers, stops: Integers, time_s: Floats, on: Integers) -> Windows:
        starts = bounds[:-1]
        peak, variance, constant, flat = _levels(samples, starts, stops).T
        mfcc, silent = self.cepstrum(samples, bounds)
        if not (good := np.isfinite(mfcc[:, 0] + variance + peak)).all():
            raise InputError(
                f"The window at {time_s[good.argmin()]:.3f} s has samples that are not numbers, or are absurdly large.",
                code="bad_samples",
            )
        limits = np.array([channel.clip_level or np.inf for channel in self.channels])
        clipped = (flat > 0) | (peak >= 0.999 * limits[on])
        faults = (
            silent * Fault.SILENCE.value + (constant > 0) * Fault.DEAD_CHANNEL.value + clipped * Fault.CLIPPED.value
        )
        classic = np.zeros((starts.size, 2), np.int64)
        if self.thresholds is not None:
            quiet = round(_HIT_DEFINITION_S * self.sample_rate_hz)
            classic = _crossings(samples, starts, stops, np.array(self.thresholds, np.float32)[on], quiet)
        energy = variance * (stops - starts) / self.sample_rate_hz
        return Windows(time_s, on, mfcc, peak, np.sqrt(variance), energy, faults, classic[:, 0], classic[:, 1])

    def continuous(self, stored: NDArray[Any], window: int, start_s: float = 0.0, before: int = 0) -> Windows:
        """Whole windows of stored samples, shape (samples, channels); a last partial one is dropped.

        They follow ``before`` windows of an unbroken stretch that began at ``start_s``.
        """
        count, channels = len(stored) // window, len(self.channels)
        if stored.shape[1:] != (channels,):
            raise InputError(f"The samples must have {channels} columns, one a channel.", code="bad_samples")
        if not count:
            return Windows.join([])
        interleaved, columns = (
            np.ascontiguousarray(stored).reshape(-1),
            np.empty((channels, count * window), np.float32),
        )
        for index, channel in enumerate(self.channels):
            _column(interleaved[index:], channels, np.float32(channel.scale), columns[index])
        bounds = np.arange(channels * count + 1) * window
        time_s = np.tile(start_s + (before + np.arange(count)) * window / self.sample_rate_hz, channels)
        rows = self._measure(columns.reshape(-1), bounds, bounds[1:], time_s, np.arange(channels).repeat(count))
        return rows if channels == 1 else rows[np.arange(channels * count).reshape(channels, count).T.ravel()]

    def triggered(self, waveforms: Iterable[Floats32], time_s: Floats, channel: Integers) -> Windows:
        """Each hit as a window, padded with zeros where it is shorter than a frame."""
        hits = list(waveforms)
        if not hits:
            return Windows.join([])
        lengths = np.array([hit.size for hit in hits])
        bounds = np.concatenate([[0], np.maximum(lengths, self.cepstrum.frame).cumsum()])
        samples = np.zeros(bounds[-1], np.float32)
        for start, hit in zip(bounds.tolist(), hits, strict=False):
            samples[start : start + hit.size] = hit
        return self._measure(samples, bounds, bounds[:-1] + np.maximum(lengths, 1), time_s, channel.astype(np.int64))
