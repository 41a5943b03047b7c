"""Simulated specimens on disk, for the demo and for trying the commands."""

import os
from pathlib import Path

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.formats.source import replacing
from rocksense.science.failure.settings import MAX_SPECIMENS
from rocksense.science.simulation.coal_test import SAMPLE_RATE_HZ, simulate_coal_test

_TABLE = "simulated-specimens.csv"


def write_examples(folder: str | os.PathLike[str], seed: int = 0, *, count: int = 6, duration_s: float = 6.0) -> Path:
    """Write ``count`` simulated coal tests of about ``duration_s``, and return their SPECIMENS table."""
    if not (1 <= count <= MAX_SPECIMENS and 2 <= duration_s <= 36_000 and seed >= 0):
        raise InputError(
            f"`--count` is from 1 to {MAX_SPECIMENS}, `--duration-s` from 2 to 36000, and `--seed` is not negative.",
            code="bad_setting",
        )
    folder, random = Path(folder), np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["specimen,recording,load_log,clock_offset_s"]
    for number in range(1, count + 1):
        name, test = (
            f"simulated-{number}",
            simulate_coal_test(duration_s * random.uniform(0.6, 1.4), int(random.integers(2**32))),
        )
        write_wav(folder / f"{name}.wav", test.blocks(), SAMPLE_RATE_HZ, simulated=True)
        write_load_log(folder / f"{name}.csv", test.time_s, test.load_kn, test.displacement_mm, simulated=True)
        rows.append(f"{name},{name}.wav,{name}.csv,0")
    with replacing(folder / _TABLE) as scratch:
        scratch.write_text("\n".join(rows) + "\n", encoding="utf-8")
    return folder / _TABLE
