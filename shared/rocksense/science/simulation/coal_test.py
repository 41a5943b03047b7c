"""A made-up uniaxial compression test of coal: 1 MHz sound and a 25 Hz load. It proves no accuracy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft

from rocksense.errors import InputError
from rocksense.science.recording import Floats

SAMPLE_RATE_HZ = 1_000_000
LOAD_RATE_HZ = 25
_BLOCK = SAMPLE_RATE_HZ // LOAD_RATE_HZ
_RING = np.arange(3000) / SAMPLE_RATE_HZ


@dataclass(frozen=True)
class CoalTest:
    """Recorder and machine start together. As stress grows, the sound gets louder, lower and more often cracked."""

    seed: int
    time_s: Floats
    load_kn: Floats
    displacement_mm: Floats
    #: The load sample at which the specimen has broken.
    fracture: int

    def blocks(self) -> Iterator[NDArray[np.int16]]:
        """The sound, 40 ms at a time. Every call gives the same."""
        random = np.random.default_rng([self.seed, 1])
        hertz = np.arange(_BLOCK // 2 + 1) * LOAD_RATE_HZ
        sensor = 0.15 + np.exp(-(((hertz - 150e3) / 130e3) ** 2))
        coupling, onset, unrest = random.lognormal(0, 0.1), random.normal(0, 0.04), 0.0
        for step, stress in enumerate(np.maximum.accumulate(self.load_kn) / self.load_kn.max()):
            unrest = 0.8 * unrest + random.normal(0, 0.04)
            damage = max(stress + onset + unrest, 0.0) ** 3
            centre = 240e3 - 100e3 * min(damage, 1.3)
            spectrum = sensor * (1 + 1.5 * damage * np.exp(-(((hertz - centre) / 60e3) ** 2)))
            phases = random.standard_normal(2 * hertz.size, np.float32).view(np.complex64)
            sound = irfft(phases * spectrum.astype(np.float32)) * (20 * np.sqrt(_BLOCK))
            # Amplitudes follow Gutenberg and Richter, with a b-value that falls towards failure.
            b_value = 2 - 0.6 * min(damage, 1.0)
            amplitudes = np.minimum(150 * (1 + random.pareto(b_value, random.poisson(0.1 + 3 * damage))), 8000)
            if step == self.fracture:
                amplitudes = random.uniform(10_000, 30_000, 40)
            for amplitude in amplitudes:
                start, decay_s = random.integers(_BLOCK - _RING.size), random.uniform(100e-6, 400e-6)
                envelope = np.exp(-_RING / decay_s) * (1 - np.exp(-_RING / 20e-6))
                sound[start : start + _RING.size] += (
                    amplitude * envelope * np.sin(2 * np.pi * random.normal(centre, 25e3) * _RING)
                )
            yield np.clip(np.rint(coupling * sound), -32767, 32767).astype(np.int16)


def simulate_coal_test(duration_s: float, seed: int = 0) -> CoalTest:
    """Compaction, an elastic rise and yield to a peak of about 12 MPa on 50 × 50 mm, then softening and fracture."""
    if not 1 <= duration_s <= 86_400 or seed < 0:
        raise InputError("A simulated test lasts from 1 s to a day, and its seed is not negative.", code="bad_setting")
    random = np.random.default_rng([seed, 0])
    time_s = np.arange(round(duration_s * LOAD_RATE_HZ)) / LOAD_RATE_HZ
    peak = round(time_s.size * random.uniform(0.84, 0.9))
    fracture = peak + max(1, round(0.03 * time_s.size))
    share = np.arange(time_s.size) / peak
    rise = np.interp(share, [0, 0.1, 0.2, 0.85, 0.95, 1, 1.04], [0, 0.04, 0.13, 0.9, 0.98, 1, 0.95])
    rise[fracture:] = 0.08
    load_kn = random.uniform(22, 42) * rise + random.normal(0, 0.01, time_s.size)
    return CoalTest(seed, time_s, load_kn.round(4), (1.2 * share).round(5), fracture)
