"""Each reader of recordings: against its library's bare call, on ten times the input, and in memory.

python -m benchmarks.readers [--quick] [FORMAT...]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import scipy.io
import soundfile
from MistrasDTA import read_bin
from nptdms import TdmsFile
from vallenae.io import PriDatabase, TraDatabase

from benchmarks.harness import peak_megabytes, race, report
from rocksense import InputError, RecordingOptions, open_recording
from tests.formats.recordings import makers

BLOCK = 2**20
HIT_SAMPLES = 2048
OPTIONS = {".npy": {"sample_rate_hz": 1e6}, ".bin": {"sample_rate_hz": 1e6, "raw_type": "int16"}}
READ_ALONE = """import sys, rocksense
recording = rocksense.open_recording(sys.argv[1], rocksense.RecordingOptions(**{options}))
for block in recording.blocks({block}): recording.read(block.start, block.stop)"""


def ours(path):
    recording = open_recording(path, RecordingOptions(**OPTIONS.get(path.suffix, {})))
    if recording.kind == "continuous":
        for block in recording.blocks(BLOCK):
            recording.read(block.start, block.stop)
    elif recording.kind == "triggered":
        for _ in recording.waveforms(0, len(recording.time_s)):
            pass


def write_csv(path, samples):
    pl.DataFrame({"Time (s)": np.arange(len(samples)) / 1e6, "AE (V)": samples[:, 0] / 1e4}).write_csv(path)


def write_spaced(path, samples):
    with path.open("wb") as file:
        file.write(b"# Sample rate: 1 MHz\n# AE1 AE2\n")
        file.flush()
        volts = pl.DataFrame({"AE1": samples[:, 0] / 1e4, "AE2": samples[::-1, 0] / 1e4})
        volts.write_csv(file, separator=" ", include_header=False)


def write_tradb(path, samples):
    waveforms = samples[: len(samples) // HIT_SAMPLES * HIT_SAMPLES].reshape(-1, HIT_SAMPLES)
    makers.tradb(path, [(index, 1, index + 1, each) for index, each in enumerate(waveforms)], compression=True)


def write_pridb(path, samples):
    PriDatabase.create(str(path))
    makers.sql(
        path,
        f"""INSERT INTO ae_params (ID, Chan, "ADC_µV", ADC_TE) VALUES (1, 1, 2.0, 1.0);
        WITH RECURSIVE hit(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM hit WHERE n < {len(samples)})
        INSERT INTO ae_data (SetType, Time, Chan, Status, ParamID, Amp, RiseT, Dur, Counts, Eny, RMS)
        SELECT 2, 1000 * n, 1, 0, 1, 500, 200, 2000, 30, 7, 1 FROM hit;""",
    )


def write_dta(path, samples):
    waveforms = samples[: len(samples) // HIT_SAMPLES * HIT_SAMPLES].reshape(-1, HIT_SAMPLES)
    makers.dta(path, [(index, 1, each) for index, each in enumerate(waveforms)])


def write_hit_table(path, samples):
    lines = (
        f"  1 {index / 100:16.7f}   1 {abs(value):5d}    30   200  60\n" for index, value in enumerate(samples[:, 0])
    )
    path.write_text(" ID SSSSSSSS.mmmuuun  CH  RISE  COUN  DURATION AMP\n" + "".join(lines))


def bare_hdf5(path):
    with h5py.File(path) as file:
        return file["ae"][:]


def bare_tradb(path):
    with TraDatabase(str(path)) as database:
        for _ in database.iread():
            pass


def bare_pridb(path):
    with PriDatabase(str(path)) as database:
        for _ in database.iread_hits():
            pass


def bare_hit_table(path):
    import pandas

    return pandas.read_csv(path, sep=r"\s+")


#: File, writer, the library's bare call, millions of samples (or hits) in the large file, and whether memory is flat.
FORMATS = {
    "WAV": ("a.wav", makers.wav, partial(soundfile.read, dtype="int16"), 100, True),
    "WAV, 24 bits": (
        "b.wav",
        lambda path, samples: soundfile.write(path, samples, 1_000_000, "PCM_24"),
        partial(soundfile.read, dtype="int32"),
        50,
        True,
    ),
    "FLAC": ("a.flac", makers.flac, partial(soundfile.read, dtype="int16"), 40, True),
    "TDMS": ("a.tdms", partial(makers.tdms, block=100_000), TdmsFile.read, 100, True),
    "TDMS, one chunk": ("b.tdms", partial(makers.tdms, block=10**9), TdmsFile.read, 100, True),
    "MATLAB 7.3": ("a.mat", partial(makers.mat73, compression="gzip", compression_opts=1), bare_hdf5, 40, True),
    "MATLAB 7": ("b.mat", partial(makers.mat, do_compression=True), scipy.io.loadmat, 20, False),
    "MATLAB 6": ("c.mat", makers.mat, scipy.io.loadmat, 100, True),
    "NumPy": ("a.npy", makers.npy, np.load, 100, True),
    "NumPy, .npz": ("a.npz", makers.npz, lambda path: np.load(path)["ae"], 100, True),
    "NumPy, compressed": (
        "b.npz",
        partial(makers.npz, save=np.savez_compressed),
        lambda path: np.load(path)["ae"],
        20,
        False,
    ),
    "Raw": ("a.bin", makers.raw, partial(np.fromfile, dtype=np.int16), 100, True),
    "CSV": ("a.csv", write_csv, pl.read_csv, 10, False),
    "Text with spaces": ("a.txt", write_spaced, np.loadtxt, 3, False),
    "Vallen .tradb": ("a.tradb", write_tradb, bare_tradb, 10, False),
    "Vallen .pridb": ("a.pridb", write_pridb, bare_pridb, 0.1, False),
    "Mistras": ("a.DTA", write_dta, read_bin, 20, False),
    "Hit table": ("b.txt", write_hit_table, bare_hit_table, 1, False),
}


def measure(title, folder, scale):
    name, write, bare, millions, flat = FORMATS[title]
    large, small, samples = folder / name, folder / f"small-{name}", makers.noise(round(millions * scale * 1e6))
    write(large, samples)
    write(small, samples[: len(samples) // 10])
    our_s, bare_s, small_s = race(partial(ours, large), partial(bare, large), partial(ours, small), repeats=3)
    detail = f"{our_s * 1e3:.0f} ms against {bare_s * 1e3:.0f} ms, {large.stat().st_size / 1e6:.0f} MB"
    report(f"{title}: time against its library", our_s / bare_s, "×", at_most=1.2, detail=detail)
    report(f"{title}: time for ten times the input", our_s / small_s, "×", at_most=13)
    if flat and scale == 1:
        script = READ_ALONE.format(options=OPTIONS.get(large.suffix, {}), block=BLOCK)
        peak_mb, small_mb = (peak_megabytes([sys.executable, "-c", script, path]) for path in (large, small))
        detail = f"{peak_mb:.0f} MB against {small_mb:.0f} MB"
        report(f"{title}: memory for ten times the input", peak_mb / small_mb, "×", at_most=1.2, detail=detail)
    large.unlink()
    small.unlink()


def refusals(folder):
    from tests.formats.recordings.test_safety import BOMBS

    slowest_s = 0.0
    for name, write in BOMBS.items():
        write(folder / name)
        start = time.perf_counter()
        try:
            ours(folder / name)
        except InputError:
            slowest_s = max(slowest_s, time.perf_counter() - start)
        else:
            raise AssertionError(f"{name} was read")
    report(f"Slowest refusal of {len(BOMBS)} bombs and false claims", slowest_s, "s", at_most=1)


def main():
    wanted = [argument for argument in sys.argv[1:] if argument != "--quick"]
    with tempfile.TemporaryDirectory() as folder:
        for title in FORMATS:
            if not wanted or any(each.casefold() in title.casefold() for each in wanted):
                measure(title, Path(folder), 0.2 if "--quick" in sys.argv else 1)
        refusals(Path(folder))


if __name__ == "__main__":
    main()
