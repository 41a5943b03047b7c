"""MFCCs, prediction and training against librosa's fastest form: batches of 50 windows. Needs 12 GB of disk."""

import os
import pickle
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.harness import ROCKSENSE, peak_megabytes, race, report, run, seconds_of
from rocksense import failure, read_model
from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.failure.windows import Meter
from rocksense.science.recording import Channel
from rocksense.science.simulation.coal_test import simulate_coal_test

PEER = """
import librosa, numpy as np, soundfile

def mfccs(path):
    rows = []
    for block in soundfile.blocks(path, 50 * 40_000, dtype="float32"):
        windows = block[: block.size // 40_000 * 40_000].reshape(-1, 40_000)
        rows.append(librosa.feature.mfcc(
            y=windows, sr=1e6, n_mfcc=12, n_fft=2000, hop_length=1500, window="hamming", center=False,
            n_mels=40, fmin=50e3, fmax=400e3, htk=True, power=1,
        ).mean(axis=-1))
    return np.concatenate(rows)
"""
PEER_PREDICTS = f"""{PEER}
import json, pickle, sys
with open(sys.argv[2], "rb") as file:
    print(json.dumps(pickle.load(file).predict_proba(mfccs(sys.argv[1]))[:, 1].tolist()))
"""


def write_test(path, seconds, seed=0):
    """A simulated test of 12 s, with each 40 ms of it drawn again from its neighbours to last ``seconds``."""
    test, count = simulate_coal_test(12, seed), round(seconds * 25)
    blocks, place = list(test.blocks()), np.arange(count) * len(test.time_s) // count
    nearby = (place + np.random.default_rng(seed).integers(-8, 9, count)).clip(0, len(blocks) - 1)
    write_wav(path, (blocks[index] for index in nearby), 1e6, simulated=True)
    write_load_log(path.with_suffix(".csv"), np.arange(count) / 25, test.load_kn[place], simulated=True)
    return path


def compare(work, ours, peer, target, repeats):
    # After the peer's last product, its BLAS threads spin for a tenth of a second on the core that we would use.
    mine, theirs, _ = race(ours, peer, partial(time.sleep, 0.3), repeats=repeats)
    report(work, theirs / mine, "×", at_least=target, detail=f"{mine:.3g} s against {theirs:.3g} s")


def extraction(folder, mfccs, seconds):
    from threadpoolctl import threadpool_limits

    wav = write_test(folder / "mfcc.wav", seconds)
    for threads, target in ((1, 3), (2, 5.5)):
        os.environ["ROCKSENSE_THREADS"] = str(threads)
        with threadpool_limits(threads):
            work = f"MFCCs of {seconds} s at 1 MHz, {threads} core{'s' * (threads - 1)}, against librosa"
            compare(work, lambda: failure.measure(wav), lambda: mfccs(wav), target, 3)
    del os.environ["ROCKSENSE_THREADS"]


def prediction(folder, mfccs, model, seconds, quick):
    from sklearn.linear_model import LogisticRegression

    rows = mfccs(folder / "mfcc.wav")
    fitted = LogisticRegression().fit(rows - rows.mean(axis=0), np.arange(len(rows)) > 0.7 * len(rows))
    (folder / "peer.pickle").write_bytes(pickle.dumps(fitted))
    for length, target in ((4, None), (seconds, None if quick else 4)):
        wav = write_test(folder / "long.wav", length)
        command = [*ROCKSENSE, "failure", "predict", wav, "--model", model, "--json"]
        peer = [sys.executable, "-c", PEER_PREDICTS, wav, folder / "peer.pickle"]
        work = f"`failure predict`, {length} s, whole process, against librosa and scikit-learn"
        compare(work, partial(run, command), partial(run, peer), target, 2)
    report(f"`failure predict`, {seconds} s, memory", peak_megabytes(command), "MB", at_most=500)
    command = [*ROCKSENSE, "failure", "features", wav, "-o", folder / "features.csv"]
    report(f"`failure features`, {seconds} s, memory", peak_megabytes(command), "MB", at_most=500)


def training(folder, mfccs, seconds, quick):
    paths = [write_test(folder / f"s{seed}.wav", seconds * (0.55 + 0.1 * seed), seed) for seed in range(10)]
    table = folder / "specimens.csv"
    rows = "".join(f"{path.stem},{path.name},{path.stem}.csv,0\n" for path in paths)
    table.write_text(f"specimen,recording,load_log,clock_offset_s\n{rows}")
    start = time.perf_counter()
    for path in paths:
        mfccs(path)
    theirs = time.perf_counter() - start
    for recipe, target in (("paper", None if quick else 1), ("auto", None)):
        mine = seconds_of([*ROCKSENSE, "failure", "train", table, "--recipe", recipe, "-o", folder / "trained.model"])
        work = f"`failure train --recipe {recipe}`, {seconds / 6:g} minutes, against librosa's MFCCs alone"
        report(work, theirs / mine, "×", at_least=target, detail=f"{mine:.3g} s against {theirs:.3g} s")
    for path in paths:
        path.unlink()


def live(model):
    loaded, stored = failure.load(read_model(model)), np.random.default_rng(0).integers(-99, 99, (40_000, 16), np.int16)
    meter, scorer = Meter(loaded.measure.cepstrum, 1e6, [Channel("1", "full scale", 2**-15)] * 16), loaded.scorer(16)
    (seconds,) = race(lambda: scorer.feed(meter.continuous(stored, 40_000)), repeats=20)
    report("One 40 ms window of 16 channels, samples to answer", 1e3 * seconds, "ms")


def huge(folder, model, gigabytes):
    wav = folder / "long.wav"
    write_wav(wav, islice(cycle(simulate_coal_test(12).blocks()), round(gigabytes * 12_500)), 1e6, simulated=True)
    command = [*ROCKSENSE, "failure", "predict", wav, "--model", model, "--json"]
    report(f"`failure predict`, {gigabytes:g} GB, memory", peak_megabytes(command), "MB", at_most=500)


def main(quick):
    peer = {}
    exec(PEER, peer)
    with tempfile.TemporaryDirectory() as name:
        folder, mfccs = Path(name), peer["mfccs"]
        model = folder / "auto.model"
        failure.train(failure.write_examples(folder / "examples"), failure.TrainSettings(folds=2))[0].save(model)
        extraction(folder, mfccs, 12 if quick else 60)
        live(model)
        prediction(folder, mfccs, model, 30 if quick else 600, quick)
        training(folder, mfccs, 12 if quick else 144, quick)
        huge(folder, model, 0.2 if quick else 8)


if __name__ == "__main__":
    main("--quick" in sys.argv)
