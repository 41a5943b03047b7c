"""Simulated sounds of tensile and shear cracks, and of whole tests, at the paper's 192 kHz.

The two sounds follow the paper's Table 3 in outline only: a tensile crack rings below 30 kHz, and a shear crack is a
broadband rasp with scattered bursts. They are far easier to tell apart than real ones, and prove no accuracy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import fft

from rocksense.science.recording import Floats, Floats32

SAMPLE_RATE_HZ = 192_000
Kind = Literal["tensile", "shear", "knock", "cough"]
#: Where the stages end, as shares of the time to the peak, and the share of the test at which that peak comes.
STAGE_ENDS, PEAK = (0.22, 0.5, 0.8), 0.95
_NOISE = 1e-3  # The background's deviation, in full scales, before it drifts.


def _band_noise(random: np.random.Generator, length: int, low_hz: float, high_hz: float) -> Floats:
    frequencies = fft.rfftfreq(length, 1 / SAMPLE_RATE_HZ)
    gain = (frequencies / low_hz) ** 2 / (1 + (frequencies / low_hz) ** 2) / (1 + (frequencies / high_hz) ** 4)
    noise: Floats = fft.irfft(fft.rfft(random.standard_normal(length)) * gain, length)
    return noise / float(noise.std())


def sound(kind: Kind, random: np.random.Generator) -> Floats:
    """80 ms that start at the onset, with unit RMS over the first 5 ms. A knock and a cough are no cracks."""
    time = np.arange(round(0.08 * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    if kind == "shear":
        envelope = 1 / (1 + np.exp((time - random.uniform(0.014, 0.022)) / 0.002))
        for start in random.uniform(0.005, 0.018, random.integers(3, 7)):
            envelope += random.uniform(0.3, 1.0) * (time >= start) * np.exp(-np.abs(time - start) / 0.0008)
        wave = envelope * _band_noise(random, len(time), random.uniform(2e3, 6e3), random.uniform(55e3, 90e3))
    elif kind == "cough":
        wave = np.exp(-time / 0.02) * _band_noise(random, len(time), 400, 1500)
    else:
        tensile = kind == "tensile"
        count, band, decay = (12, (3e3, 28e3), (0.003, 0.009)) if tensile else (2, (900, 2500), (0.008, 0.014))
        modes, decays = (random.uniform(low, high, (count, 1)) for low, high in (band, decay))
        phases = random.uniform(0, 2 * np.pi, (count, 1))
        wave = (np.sin(2 * np.pi * modes * time + phases) * np.exp(-time / decays)).sum(axis=0)
    wave *= (1 - np.exp(-time / 5e-5)) * np.minimum((time[-1] - time) / 0.02, 1)
    scaled: Floats = wave / np.sqrt(np.mean(wave[: round(0.005 * SAMPLE_RATE_HZ)] ** 2))
    return scaled


@dataclass(frozen=True)
class Event:
    """``snr_db`` compares the RMS of the event's first 5 ms with the broadband noise at that moment."""

    time_s: float
    kind: Kind
    snr_db: float


def _drift(time_s: Floats | float) -> Floats:
    """The noise swells and fades by 6 dB either way, every 17 s."""
    return np.asarray(10 ** (0.3 * np.sin(2 * np.pi * np.asarray(time_s) / 17)))


def record(events: list[Event], duration_s: float, seed: int, channels: int = 1) -> Iterator[Floats32]:
    """Blocks of a second, shape (samples, channels), in full scales.

    Under the events lie drifting white noise, and mains hum with harmonics 26 dB above it. Later channels are
    farther from the specimen: each hears an event 3 dB weaker and 0.1 ms later.
    """
    total, length = round(duration_s * SAMPLE_RATE_HZ), round(0.08 * SAMPLE_RATE_HZ)
    second = np.arange(SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ
    hum = sum(28 * _NOISE / order * np.sin(2 * np.pi * 50 * order * second + order) for order in (1, 2, 3, 5, 7))
    onsets = np.array([round(event.time_s * SAMPLE_RATE_HZ) for event in events], np.int64)
    for start in range(0, total, SAMPLE_RATE_HZ):
        size = min(SAMPLE_RATE_HZ, total - start)
        block = np.random.default_rng([seed, 0, start]).standard_normal((size, channels), np.float32)
        first, last = _drift(np.array([start, start + size]) / SAMPLE_RATE_HZ)
        level = _NOISE * np.linspace(first, last, size)
        block *= level[:, None].astype(np.float32)
        block += np.asarray(hum, np.float32)[:size, None]
        for index in np.flatnonzero((onsets < start + size) & (onsets + 2 * length > start)).tolist():
            event = events[index]
            wave = sound(event.kind, np.random.default_rng([seed, 1, index]))
            wave *= _NOISE * _drift(event.time_s) * 10 ** (event.snr_db / 20)
            for channel in range(channels):
                at = int(onsets[index]) + 19 * channel - start
                part = wave[max(0, -at) : max(0, size - at)]
                block[max(0, at) : max(0, at) + len(part), channel] += part * 0.708**channel
        yield np.clip(block, -1, 1, out=block)


def scatter(count: int, start_s: float, stop_s: float, random: np.random.Generator, crowding: float = 1.0) -> Floats:
    """Times at least 60 ms apart. With ``crowding`` above 1 they come faster toward the end."""
    slack = stop_s - start_s - 0.06 * count
    times: Floats = start_s + 0.06 * np.arange(count) + slack * np.sort(random.random(count)) ** (1 / crowding)
    return times


def one_kind_test(kind: Kind, count: int, duration_s: float, seed: int) -> list[Event]:
    """The events of a Brazilian test (tensile) or a direct shear test."""
    random = np.random.default_rng([seed, 2])
    times = scatter(count, 0.2 * duration_s, duration_s - 0.1, random, 1.5)
    return [Event(float(time), kind, random.uniform(15, 38)) for time in times]


def mixed_test(duration_s: float, seed: int, events_a_second: float = 5.0) -> list[Event]:
    """A compression test as the paper's Table 5 tells it: silence, mostly tensile cracks, then mostly shear.

    One tool is dropped in the elastic stage, and the fracture just after the peak is the loudest sound.
    """
    random, peak_s = np.random.default_rng([seed, 3]), PEAK * duration_s
    events = [Event(0.35 * peak_s, "knock", 30.0)]
    for start, stop, rate, shear_share in ((*STAGE_ENDS[1:], 1.0, 0.15), (STAGE_ENDS[2], 1.0, 2.4, 0.85)):
        count = round((stop - start) * peak_s * events_a_second * rate)
        for time in scatter(count, start * peak_s, stop * peak_s, random):
            kind: Kind = "shear" if random.random() < shear_share else "tensile"
            events.append(Event(float(time), kind, random.uniform(16, 34)))
    return [*events, Event(peak_s + 0.02, "shear", 52.0)]


def loading_curve(
    duration_s: float, seed: int, stage_ends: tuple[float, float, float] = STAGE_ENDS, noise: float = 0.001
) -> tuple[Floats, Floats, Floats]:
    """Time (s), load (kN) and displacement (mm) at 50 Hz, under displacement control, with known stages."""
    time = np.arange(0, duration_s, 0.02)
    share = time / (PEAK * duration_s)
    load = np.cumsum(np.interp(share, [0, *stage_ends, 1], [0.15, 1, 1, 0.75, 0]))
    load *= 1000 / load.max() * np.where(share > 1, 0.1, 1)
    return time, load + np.random.default_rng([seed, 4]).normal(0, 1000 * noise, len(time)), 1.2 * share
