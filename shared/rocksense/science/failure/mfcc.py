"""Mel-frequency cepstral coefficients, as MATLAB's ``mfcc`` computes them.

A frame gets a periodic Hamming window, an FFT of its own length, the magnitude, triangular filters, log10 and an
orthonormal DCT-II. The DCT is linear, so it is taken once, of a window's mean log bands.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from rocksense.errors import InputError
from rocksense.science.failure import spectrum
from rocksense.science.recording import Flags, Floats, Floats32, Integers

FILTERS = 40
COEFFICIENTS = 12
FLOOR = 1e-30
MAX_FRAME = 2**17
#: Samples given to SciPy's FFT at once, for frame lengths that ``spectrum`` cannot plan: the frames stay in cache.
_BLOCK_SAMPLES = 112_000
_DCT = np.sqrt(2 / FILTERS) * np.cos(np.pi * np.outer(np.arange(FILTERS) + 0.5, np.arange(COEFFICIENTS)) / FILTERS)
_DCT[:, 0] /= np.sqrt(2)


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
        # This is librosa.filters.mel(htk=True, norm="slaney"), whose module takes most of a second to import.
        from librosa import fft_frequencies, mel_frequencies

        hertz = fft_frequencies(sr=sample_rate_hz, n_fft=frame)
        edges = mel_frequencies(FILTERS + 2, fmin=low_hz, fmax=high_hz, htk=True)
        triangles = np.array([np.interp(hertz, edges[at : at + 3], [0, 1, 0]) for at in range(FILTERS)], np.float32)
        used = triangles > 0
        if empty := int((~used.any(axis=1)).sum()):
            raise InputError(
                f"{empty} of the {FILTERS} mel filters are empty: a frame of {frame} samples cannot resolve "
                f"{low_hz:,.10g}–{high_hz:,.10g} Hz. Lengthen `--frame-ms` or widen the band.",
                code="empty_filter",
            )
        bank = (triangles * (2 / (edges[2:] - edges[:-2]))[:, None]).astype(np.float32)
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
    def _tables(self) -> tuple[Floats32, spectrum.Plan | None, Integers, Integers, Floats32]:
        hamming = 0.54 - 0.46 * np.cos(2 * np.pi * np.arange(self.frame) / self.frame)
        bank = np.array(self.first, np.int64), np.array(self.widths, np.int64), np.array(self.weights, np.float32)
        return hamming.astype(np.float32), spectrum.plan(self.frame), *bank

    def _bands(self, samples: Floats32, starts: Integers) -> Floats32:
        taper, plan, first, widths, weights = self._tables
        if plan is not None:
            return spectrum.filter_frames(samples, starts, taper, *plan, first, widths, weights)
        from scipy.fft import rfft

        frames, ends = np.lib.stride_tricks.sliding_window_view(samples, self.frame), np.cumsum(widths)
        bins, step = np.arange(ends[-1]) + np.repeat(first - ends + widths, widths), 1 + _BLOCK_SAMPLES // self.frame
        blocks = (frames[starts[row : row + step]] * taper for row in range(0, starts.size, step))
        return np.concatenate(
            [np.add.reduceat(np.abs(rfft(each))[:, bins] * weights, ends - widths, 1) for each in blocks]
        )

    def __call__(self, samples: Floats32, bounds: Integers) -> tuple[Floats, Flags]:
        """Mean c0..c11 of each window, shape (windows, 12), and whether it has a frame of digital silence.

        Window i is ``samples[bounds[i]:bounds[i + 1]]`` of one channel, and at least a frame long.
        """
        counts = (np.diff(bounds) - self.frame) // self.hop + 1
        if (counts < 1).any() or bounds[0] < 0 or bounds[-1] > samples.size:
            raise InputError("Every window must lie inside the samples and hold a whole frame.")
        firsts = np.cumsum(counts) - counts
        starts = np.repeat(bounds[:-1] - firsts * self.hop, counts) + np.arange(counts.sum()) * self.hop
        bands = self._bands(np.ascontiguousarray(samples, np.float32), starts)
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
