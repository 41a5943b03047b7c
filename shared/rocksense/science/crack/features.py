"""From clips to the numbers that the Gaussian process sees. Each clip's depend on that clip alone, not on its gain."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from rocksense.science.crack.resnet import ResNet
from rocksense.science.crack.settings import Recipe
from rocksense.science.recording import Floats32, Integers

PAPER_IMAGE, NARROW_IMAGE = (224, 224), (128, 32)
RANGE_DB = 80.0
#: Early layers keep the texture that ImageNet's last ones discard, and cost nothing more.
_POOLED = ("res3b", "res4b", "pool5")
_POOLED_LENGTH = 128 + 256 + 512


def _unit(sounds: Floats32) -> Floats32:
    """Without offset and with a peak of one, so that float32 powers neither overflow nor vanish."""
    centred = sounds - sounds.mean(axis=1, keepdims=True)
    unit: Floats32 = centred / np.maximum(np.abs(centred).max(axis=1, keepdims=True), np.float32(1e-30))
    return unit


def _power(sounds: Floats32, window: Floats32, shift: int) -> Floats32:
    """Shape (clips, frames, frequencies): the paper's eq. 2, squared."""
    spectra = fft.rfft(sliding_window_view(sounds, len(window), axis=1)[:, ::shift] * window)
    power: Floats32 = spectra.real**2 + spectra.imag**2
    return power


def _three_frames(unit: Floats32) -> Floats32:
    """Frames of half the clip, shifted by a quarter, under a symmetric Hamming window (eq. 1)."""
    length = unit.shape[1]
    return _power(unit, np.hamming(length // 2).astype(np.float32), length // 4)[:, :3]


def _short_frames(unit: Floats32, parts: int = 4, shifts: int = 16) -> Floats32:
    """Frames centred from the clip's first sample to its last, so that the onset is not lost at a window's edge."""
    length = unit.shape[1]
    frame, shift = max(length // parts, 16), max(length // shifts, 1)
    wide = np.pad(unit, ((0, 0), (frame // 2, frame // 2)))
    return _power(wide, np.hanning(frame).astype(np.float32), shift)[:, : shifts + 1]


@cache
def _edges(frequencies: int, count: int, warp: int) -> Integers:
    """At most ``count`` bands above zero; with ``warp`` 2 they are evenly spaced in the root of frequency."""
    return np.unique(np.round(1 + (frequencies - 1) * np.linspace(0, 1, count + 1) ** warp).astype(np.int64))


def _bands(power: Floats32, count: int, warp: int = 2) -> Floats32:
    edges = _edges(power.shape[-1], count, warp)
    bands: Floats32 = np.add.reduceat(power, edges[:-1], axis=-1)
    bands /= np.diff(edges).astype(np.float32)
    return bands


def _decibels(power: Floats32, range_db: float = RANGE_DB) -> Floats32:
    """Below each clip's strongest cell, levelling off ``range_db`` down."""
    top = np.maximum(power.max(axis=(1, 2), keepdims=True), np.float32(1e-30))
    decibels: Floats32 = 10 * np.log10(power / top + np.float32(10 ** (-range_db / 10)))
    return decibels


def paper_spectrogram(sounds: Floats32) -> Floats32:
    """Decibels below the peak, shape (clips, frequencies, 3)."""
    return _decibels(_three_frames(_unit(sounds)), 160.0).transpose(0, 2, 1)


def fine_spectrogram(sounds: Floats32) -> Floats32:
    """Decibels below the peak for people to read: shape (clips, up to 96 even bands to Nyquist, 49 frames)."""
    return _decibels(_bands(_short_frames(_unit(sounds), 16, 48), 96, warp=1)).transpose(0, 2, 1)


def paper_levels(sounds: Floats32) -> Floats32:
    """The paper's image before colouring: each spectrogram spread over the whole colour scale, as MATLAB draws it."""
    decibels = paper_spectrogram(sounds)
    low, high = decibels.min(axis=(1, 2), keepdims=True), decibels.max(axis=(1, 2), keepdims=True)
    levels: Floats32 = (decibels - low) / np.maximum(high - low, np.float32(1e-6))
    return levels


def _shape(power: Floats32) -> Floats32:
    decibels = _decibels(power).reshape(len(power), -1)
    shape: Floats32 = decibels - decibels.mean(axis=1, keepdims=True)
    return shape


def _band_views(unit: Floats32, short: Floats32) -> list[Floats32]:
    """Log band energies at three trade-offs between frequency and time: the whole clip, three frames, and nine."""
    length = unit.shape[1]
    ramp = np.clip(np.minimum(np.arange(length), np.arange(length)[::-1]) / (0.05 * length), 0, 1)
    whole = _power(unit, (0.5 - 0.5 * np.cos(np.pi * ramp)).astype(np.float32), length)
    spectrum = np.hstack([_shape(_bands(whole, 64, warp)) for warp in (2, 1)])
    return [spectrum, _shape(_bands(_three_frames(unit), 48)), _shape(_bands(short[:, ::2], 24))]


def view_lengths(recipe: Recipe) -> list[int]:
    """How many features each view of a clip has, in order. The first is ResNet's."""
    if recipe.name == "paper":
        return [512]
    silence = np.zeros((1, recipe.clip_samples), np.float32)
    return [_POOLED_LENGTH, *(view.shape[1] for view in _band_views(silence, _short_frames(silence)))]


def describe(sounds: Floats32, recipe: Recipe, network: ResNet) -> Floats32:
    """Shape (clips, samples) in, and (clips, features) out."""
    if recipe.name == "paper":
        return network.pooled(paper_levels(sounds), PAPER_IMAGE)
    unit = _unit(sounds)
    short = _short_frames(unit)
    levels = 1 + _decibels(_bands(short, NARROW_IMAGE[0])).transpose(0, 2, 1) / np.float32(RANGE_DB)
    return np.hstack([network.pooled(levels, NARROW_IMAGE, _POOLED), *_band_views(unit, short)])
