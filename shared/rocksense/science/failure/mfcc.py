"""Mel-frequency cepstral coefficients, as MATLAB's ``mfcc`` computes them.

A frame gets a periodic Hamming window, an FFT of its own length, the magnitude, triangular filters, log10 and an
orthonormal DCT-II. The DCT is linear, so it is taken once, of a window's mean log bands.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numba import njit

from rocksense.errors import InputError
from rocksense.science.recording import Flags, Floats, Floats32, Integers

FILTERS = 40
COEFFICIENTS = 12
FLOOR = 1e-30
MAX_FRAME = 2**17
#: Samples transformed in one call: the frames and their spectra stay in the processor's cache.
_BLOCK_SAMPLES = 112_000
_DCT = np.sqrt(2 / FILTERS) * np.cos(np.pi * np.outer(np.arange(FILTERS) + 0.5, np.arange(COEFFICIENTS)) / FILTERS)
_DCT[:, 0] /= np.sqrt(2)


@njit(cache=True, nogil=True, fastmath=True)
def _taper(samples: Floats32, starts: Integers, taper: Floats32, frames: Floats32) -> None:
    for row in range(starts.size):
        source, frame = samples[starts[row] : starts[row] + taper.size], frames[row]
        for index in range(taper.size):
            frame[index] = source[index] * taper[index]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})
def _filter(spectra: Floats32, first: Integers, ends: Integers, weights: Floats32, bands: Floats32) -> None:
    """``spectra`` holds real and imaginary parts in turn. Filter i has ``weights[ends[i]:ends[i + 1]]``."""
    low, high = first.min(), (first + ends[1:] - ends[:-1]).max()
    magnitude = np.empty(high - low, np.float32)
    for row in range(spectra.shape[0]):
        parts = spectra[row, 2 * low : 2 * high]
        for index in range(magnitude.size):
            magnitude[index] = np.sqrt(parts[2 * index] ** 2 + parts[2 * index + 1] ** 2)
        for band in range(first.size):
            total, source, start = np.float32(0), np.uint64(first[band] - low), np.uint64(ends[band])
            for step in range(np.uint64(ends[band + 1] - ends[band])):
                total += magnitude[source + step] * weights[start + step]
            bands[row, band] = total


@dataclass(frozen=True)
class Cepstrum:
    """Frames of ``frame`` samples every ``hop``, and a filter bank without its zeros.

    Filter i covers ``widths[i]`` FFT bins from ``first[i]``; ``weights`` holds the filters' values end to end.
    """

    frame: int
    hop: int
    first: tuple[int, ...]
    widths: tuple[int, ...]
    weights: tuple[float, ...]

    @classmethod
    def design(cls, sample_rate_hz: float, frame: int, hop: int, low_hz: float, high_hz: float) -> "Cepstrum":
        """Forty HTK-mel triangles of peak 2/bandwidth between ``low_hz`` and ``high_hz``."""
        if high_hz > sample_rate_hz / 2:
            raise InputError(
                f"A sample rate of {sample_rate_hz:,.10g} Hz holds nothing above {sample_rate_hz / 2:,.10g} Hz, and "
                f"the band ends at {high_hz:,.10g} Hz. Set `--band-low-hz` and `--band-high-hz` to the sensor's band.",
                code="band_past_nyquist",
            )
        from librosa.filters import mel

        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Its warning is our error, below.
            bank = mel(
                sr=sample_rate_hz, n_fft=frame, n_mels=FILTERS, fmin=low_hz, fmax=high_hz, htk=True, norm="slaney"
            )
        used = bank > 0
        if empty := int((~used.any(axis=1)).sum()):
            raise InputError(
                f"{empty} of the {FILTERS} mel filters are empty: a frame of {frame} samples cannot resolve "
                f"{low_hz:,.10g}–{high_hz:,.10g} Hz. Lengthen `--frame-ms` or widen the band.",
                code="empty_filter",
            )
        first, widths = used.argmax(axis=1), used.sum(axis=1)
        return cls(frame, hop, tuple(first.tolist()), tuple(widths.tolist()), tuple(bank[used].tolist()))

    def is_sound(self) -> bool:
        """Whether the filters lie inside the spectrum, and the work a sample is bounded."""
        return (
            2 <= self.frame <= min(MAX_FRAME, 20 * self.hop)
            and self.hop < 2**40
            and len(self.first) == len(self.widths) == FILTERS
            and len(self.weights) == sum(self.widths)
            and all(
                0 <= low < low + width <= self.frame // 2 + 1
                for low, width in zip(self.first, self.widths, strict=True)
            )
        )

    @cached_property
    def _tables(self) -> tuple[Floats32, Integers, Integers, Floats32]:
        hamming = 0.54 - 0.46 * np.cos(2 * np.pi * np.arange(self.frame) / self.frame)
        ends = np.cumsum([0, *self.widths], dtype=np.int64)
        return hamming.astype(np.float32), np.array(self.first, np.int64), ends, np.array(self.weights, np.float32)

    def _bands(self, samples: Floats32, starts: Integers) -> Floats32:
        taper, first, ends, weights = self._tables
        step = max(4, _BLOCK_SAMPLES // self.frame // 4 * 4)  # The FFT takes four frames at a time.
        frames = np.empty((min(step, starts.size), self.frame), np.float32)
        bands = np.empty((starts.size, FILTERS), np.float32)
        for row in range(0, starts.size, step):
            block = starts[row : row + step]
            _taper(samples, block, taper, frames)
            spectra = scipy.fft.rfft(frames[: block.size])
            _filter(spectra.view(np.float32), first, ends, weights, bands[row : row + step])
        return bands

    def __call__(self, samples: Floats32, bounds: Integers) -> tuple[Floats, Flags]:
        """Mean c0..c11 of each window, shape (windows, 12), and whether it has a frame of digital silence.

        Window i is ``samples[bounds[i]:bounds[i + 1]]`` of one channel, and at least a frame long.
        """
        counts = (np.diff(bounds) - self.frame) // self.hop + 1
        if (counts < 1).any() or bounds[0] < 0 or bounds[-1] > samples.size:
            raise InputError("Every window must lie inside the samples and hold a whole frame.")
        firsts = np.cumsum(counts) - counts
        starts = np.repeat(bounds[:-1] - firsts * self.hop, counts) + np.arange(counts.sum()) * self.hop
        bands = self._bands(samples, starts)
        silent = np.minimum.reduceat(bands[:, 0], firsts) <= FLOOR
        logs = np.log10(np.maximum(bands, np.float32(FLOOR), out=bands), out=bands)
        return _mean_cepstra(logs, counts, _DCT), silent


@njit(cache=True, nogil=True)
def _mean_cepstra(logs: Floats32, counts: Integers, dct: Floats) -> Floats:
    # Plain loops, because a BLAS product's last bits depend on how many rows it is given.
    cepstra, row = np.zeros((counts.size, dct.shape[1])), 0
    total = np.empty(logs.shape[1])
    for window in range(counts.size):
        total[:] = 0
        for _ in range(counts[window]):
            for band in range(total.size):
                total[band] += logs[row, band]
            row += 1
        for band in range(total.size):
            mean = total[band] / counts[window]
            for order in range(dct.shape[1]):
                cepstra[window, order] += mean * dct[band, order]
    return cepstra
