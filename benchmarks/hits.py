"""Hit features against vallenae's, on arrays in memory, and the memory of a long recording. Needs 8 GB of disk."""

import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from vallenae import features as vallen

from benchmarks.harness import ROCKSENSE, peak_megabytes, race, report
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.hits.features import hit_features, measure_hits
from rocksense.science.simulation.coal_test import simulate_coal_test

RATE, THRESHOLD = 5_000_000, 1e-4


def waveforms(count, size):
    random, steps = np.random.default_rng(size), np.arange(size) - size // 10
    envelope = np.where(steps > 0, np.exp(-8 * steps / size) - np.exp(-80 * steps / size), 0)
    rings = random.uniform(5e-4, 2e-2, (count, 1)) * envelope * np.sin(random.uniform(0.1, 0.4, (count, 1)) * steps)
    return (rings + random.normal(0, 1e-5, rings.shape)).astype(np.float32)


def with_vallenae(hits):
    """Amplitude, counts, rise time, duration and energy, with indexes shared where it allows that."""
    rows = []
    for hit in hits:
        peak, first = vallen.peak_amplitude_index(hit), vallen.first_threshold_crossing(hit, THRESHOLD)
        rise_s = vallen.rise_time(hit, THRESHOLD, RATE, first, peak)
        duration_s = (vallen.last_threshold_crossing(hit, THRESHOLD) - first) / RATE
        rows.append((abs(hit[peak]), vallen.counts(hit, THRESHOLD), rise_s, duration_s, vallen.energy(hit, RATE)))
    return rows


def one_by_one(hits):
    return [hit_features(hit, THRESHOLD, RATE) for hit in hits]


def main(quick):
    for size in (2048, 16_384, 131_072):
        hits = waveforms((2**21 if quick else 2**24) // size, size)
        starts = np.arange(len(hits)) * size
        together = partial(measure_hits, hits.ravel(), starts, starts + size, THRESHOLD, float(RATE))
        np.testing.assert_allclose(together()[:, 2:6], np.array(with_vallenae(hits))[:, :4], rtol=1e-6)
        batch, single, theirs = race(together, partial(one_by_one, hits), partial(with_vallenae, hits))
        for how, mine, target in (("in one call", batch, 8), ("a call a hit", single, None)):
            work, detail = (
                f"Features of hits of {size:,} samples, {how}, against vallenae",
                f"{mine:.3g} s against {theirs:.3g} s",
            )
            report(work, theirs / mine, "×", at_least=target, detail=detail)
    gigabytes = 0.2 if quick else 8
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder, "long.wav")
        write_wav(wav, islice(cycle(simulate_coal_test(12).blocks()), round(gigabytes * 12_500)), 1e6, simulated=True)
        start, memory = time.perf_counter(), peak_megabytes([*ROCKSENSE, "hits", wav, "--threshold-db", 76, "--json"])
        report(
            f"`hits`, {gigabytes:g} GB, memory",
            memory,
            "MB",
            at_most=500,
            detail=f"{time.perf_counter() - start:.3g} s",
        )


if __name__ == "__main__":
    main("--quick" in sys.argv)
