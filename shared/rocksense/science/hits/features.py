"""The classic features of a hit. Samples are in volts at the sensor."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from rocksense.science.recording import Floats, Floats32, Integers

MICROVOLT = 1e-6
#: Samples summed at once, which also keeps single-precision sums short.
_STRETCH = 1024


def to_volts(level_db: float) -> float:
    """From dB re 1 µV."""
    return float(MICROVOLT * 10 ** (level_db / 20))


def to_decibels(volts: ArrayLike) -> Floats:
    """To dB re 1 µV."""
    levels: Floats = 20 * np.log10(np.asarray(volts, np.float64) / MICROVOLT)
    return levels


def ra_value(rise_time_s: ArrayLike, amplitude_v: ArrayLike) -> Floats:
    """RA in ms/V: rise time over amplitude."""
    values: Floats = 1e3 * np.asarray(rise_time_s, np.float64) / np.asarray(amplitude_v, np.float64)
    return values


def average_frequency(counts: ArrayLike, duration_s: ArrayLike) -> Floats:
    """AF in kHz: counts over duration. NaN for a hit of no duration."""
    duration = np.asarray(duration_s, np.float64)
    values: Floats = 1e-3 * np.asarray(counts, np.float64) / np.where(duration > 0, duration, np.nan)
    return values


class HitFeatures(NamedTuple):
    """One hit. ``first`` and ``last`` are the samples at which the magnitude first and last reaches the threshold."""

    first: int
    last: int
    amplitude_v: float
    counts: int
    rise_time_s: float
    duration_s: float
    energy_v2s: float

    @property
    def amplitude_db(self) -> float:
        return float(to_decibels(self.amplitude_v))

    @property
    def ra_ms_per_v(self) -> float:
        return float(ra_value(self.rise_time_s, self.amplitude_v))

    @property
    def af_khz(self) -> float | None:
        return float(average_frequency(self.counts, self.duration_s)) if self.duration_s else None


@njit(cache=True, nogil=True, fastmath=True)
def _reaches(samples: Floats32, level: np.float32) -> bool:
    found = np.int32(0)
    for index in range(samples.size):
        found = np.int32(found | np.int32(abs(samples[index]) >= level))
    return bool(found)


@njit(cache=True, nogil=True)
def first_reaching(samples: Floats32, level: np.float32) -> int:
    """The first sample whose magnitude is ``level`` or more, or the length if there is none."""
    # A loop that can stop early is not vectorised, so whole stretches are ruled out first.
    for start in range(0, samples.size, 128):
        stretch = samples[start : start + 128]
        if _reaches(stretch, level):
            for index in range(stretch.size):
                if abs(stretch[index]) >= level:
                    return start + index
    return samples.size


@njit(cache=True, nogil=True)
def last_reaching(samples: Floats32, level: np.float32) -> int:
    """The last sample whose magnitude is ``level`` or more, or −1."""
    for stop in range(samples.size, 0, -128):
        start = max(stop - 128, 0)
        if _reaches(samples[start:stop], level):
            for index in range(stop - 1, start - 1, -1):
                if abs(samples[index]) >= level:
                    return index
    return -1


@njit(cache=True, nogil=True, fastmath=True)
def _sums(samples: Floats32, threshold: np.float32) -> tuple[np.float32, int, float]:
    """Peak magnitude, upward crossings and sum of squares of all samples but the first, in one vectorised pass."""
    now = samples[1:]
    # The bits of a float's magnitude sort as it does, and an integer maximum vectorises.
    bits, top, crossings, squares = now.view(np.int32), np.int32(0), np.int32(0), np.float32(0)
    for index in range(now.size):
        top = max(top, np.int32(bits[index] & 0x7FFFFFFF))
        crossings = np.int32(crossings + np.int32((now[index] >= threshold) & (samples[index] < threshold)))
        squares += now[index] * now[index]
    return np.int32(top).view(np.float32), int(crossings), float(squares)


@njit(cache=True, nogil=True)
def _measure(waveform: Floats32, threshold: float, rate: float) -> tuple[int, int, float, int, float, float, float]:
    level = np.float32(threshold)
    first = first_reaching(waveform, level)
    if first == waveform.size:
        return -1, -1, 0.0, 0, 0.0, 0.0, 0.0
    # Memory is read fastest forwards. So one pass notes the stretches with the peak and with the last crossing, and
    # only those two are read again.
    hit = waveform[first:]
    peak, counts, squares = np.float32(abs(hit[0])), int(hit[0] >= level), float(hit[0]) ** 2
    loudest, latest, squares_before = 0, 0, squares
    for start in range(0, hit.size - 1, _STRETCH):
        top, crossings, part = _sums(hit[start : start + _STRETCH + 1], level)
        if top > peak:
            peak, loudest = top, start
        if top >= level:
            latest, squares_before = start, squares
        counts, squares = counts + crossings, squares + part
    last = latest + last_reaching(hit[latest : latest + _STRETCH + 1], level)
    rise = loudest + first_reaching(hit[loudest:], peak)
    energy = squares_before + _sums(hit[latest : last + 1], level)[2]
    return first, first + last, float(peak), counts, rise / rate, last / rate, energy / rate


def hit_features(waveform: ArrayLike, threshold_v: float, sample_rate_hz: float) -> HitFeatures | None:
    """Measure a waveform as one hit, from its first threshold crossing to its last; None if it has no crossing."""
    measured = _measure(np.ascontiguousarray(waveform, np.float32), float(threshold_v), float(sample_rate_hz))
    return HitFeatures._make(measured) if measured[0] >= 0 else None


@njit(cache=True, nogil=True)
def measure_hits(samples: Floats32, starts: Integers, stops: Integers, threshold_v: float, rate_hz: float) -> Floats:
    """``hit_features`` of each ``samples[start:stop]``, as rows in the order of ``HitFeatures``.

    ``first`` is −1 where there is no crossing.
    """
    table = np.empty((starts.size, 7))
    for index in range(starts.size):
        row = table[index]
        row[0], row[1], row[2], row[3], row[4], row[5], row[6] = _measure(
            samples[starts[index] : stops[index]], threshold_v, rate_hz
        )
    return table


def hit_frequencies(samples: Floats32, starts: Integers, stops: Integers, sample_rate_hz: float) -> Floats:
    """Peak and centroid frequency in Hz of each ``samples[start:stop]``, shape (hits, 2).

    Both come from the magnitude spectrum without its zero-frequency bin, of the hit padded to a power of two.
    They are NaN for a hit of under eight samples, which has no spectrum to speak of.
    """
    import scipy.fft

    sizes = 2 ** np.ceil(np.log2(np.maximum(stops - starts, 256))).astype(np.int64)
    frequencies = np.empty((starts.size, 2))
    for size in np.unique(sizes).tolist():
        alike, step = np.flatnonzero(sizes == size), max(4, 2**17 // size)
        hertz = np.arange(1, size // 2 + 1) * sample_rate_hz / size
        for rows in np.split(alike, range(step, alike.size, step)):
            magnitude = np.abs(scipy.fft.rfft(_padded(samples, starts[rows], stops[rows], size))[:, 1:])
            frequencies[rows, 0] = hertz[magnitude.argmax(axis=1)]
            frequencies[rows, 1] = np.einsum("hf,f->h", magnitude, hertz) / magnitude.sum(axis=1, dtype=np.float64)
    frequencies[stops - starts < 8] = np.nan
    return frequencies


@njit(cache=True, nogil=True)
def _padded(samples: Floats32, starts: Integers, stops: Integers, size: int) -> Floats32:
    rows = np.zeros((starts.size, size), np.float32)
    for row in range(starts.size):
        hit, padded = samples[starts[row] : stops[row]], rows[row]
        for index in range(hit.size):
            padded[index] = hit[index]
    return rows
