"""Crack type: clips a second, fitting, memory, whole commands, and the measured accuracy.

    python -m benchmarks.crack [--quick] [clips fit hour commands calls accuracy stages]

`fit` needs its peer: pip install GPy. `accuracy` needs ROCKSENSE_FIELD_DATA.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import ROCKSENSE, peak_megabytes, race, report, run, seconds_of
from deploy import local
from rocksense import ProbitGPClassifier, crack
from rocksense.formats.recordings.wav import write_wav
from rocksense.formats.resnet_weights import find_weights
from rocksense.science.crack import classifier
from rocksense.science.crack.features import describe, view_lengths
from rocksense.science.crack.settings import Recipe
from rocksense.science.crack.stages import find_stage_ends
from rocksense.science.simulation import crack_sounds
from rocksense.workflows.crack.events import recipe_for
from rocksense.workflows.crack.labelled import gather, list_clips
from rocksense.workflows.crack.network import network
from rocksense.workflows.extraction import LOCAL

RATE = crack_sounds.SAMPLE_RATE_HZ


def simulated_clips(count):
    random = np.random.default_rng(1)
    sounds = np.array([crack_sounds.sound(("tensile", "shear")[index % 2], random)[:3840] for index in range(count)])
    return (sounds + 0.1 * random.standard_normal(sounds.shape)).astype(np.float32)


def clips(_folder, quick):
    network()  # Before the peer imports torch, as it sets how torch's threads wait.
    from benchmarks import crack_peer

    sounds, stock = simulated_clips(32 if quick else 64), crack_peer.load_network(find_weights())
    auto, paper = (Recipe.at(RATE, crack.ClipSettings(), name) for name in ("auto", "paper"))
    ours, faithful, theirs = race(
        lambda: describe(sounds, auto, network()),
        lambda: describe(sounds, paper, network()),
        lambda: crack_peer.vectors(sounds, stock),
        repeats=2,
    )
    for name, seconds, target in (("auto", ours, 5), ("paper", faithful, None)):
        detail = f"{len(sounds) / seconds:.0f} against {len(sounds) / theirs:.0f} clips/s on {network().device}"
        report(
            f"Clips a second, {name}, against plain torchvision", theirs / seconds, "×", at_least=target, detail=detail
        )


def fit(_folder, quick):
    try:
        import GPy
    except ImportError:
        print("| Fitting against GPy | not run | | | pip install GPy |")
        return
    random, count = np.random.default_rng(2), 200 if quick else 500
    labels = np.arange(count) % 2
    vectors = np.maximum(
        0, 1 + 0.3 * random.normal(size=(count, 512)) + 0.05 * labels[:, None] * random.normal(size=512)
    )

    def peer(evaluations):
        # GPy's MLP kernel is the same arcsine, written with other settings.
        kernel = GPy.kern.MLP(512, variance=np.exp(4) * np.pi / 2, weight_variance=np.exp(4), bias_variance=np.exp(4))
        model = GPy.models.GPClassification(vectors, labels[:, None], kernel=kernel)
        if evaluations:
            model.optimize(max_iters=evaluations)

    for work, evaluations in (("at fixed settings", 0), ("with 30 evaluations", 30)):
        ours, theirs = race(
            lambda evaluations=evaluations: ProbitGPClassifier(optimize=bool(evaluations)).fit(vectors, labels),
            lambda evaluations=evaluations: peer(evaluations),
            repeats=1,
        )
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        report(f"Fitting {count} clips {work}, against GPy", theirs / ours, "×", at_least=2, detail=detail)


def trained(folder):
    if not (folder / "crack.model").exists():
        crack.train(crack.write_examples(folder).clips)[0].save(folder / "crack.model")
    return folder / "crack.model"


def write_long(path, minutes):
    """Stereo with an event a second. Simulating takes longer than judging, so one minute is repeated."""
    times = crack_sounds.scatter(60, 1, 59, np.random.default_rng(3))
    events = [crack_sounds.Event(time_s, ("tensile", "shear")[index % 2], 25) for index, time_s in enumerate(times)]
    minute = [np.rint(32767 * block).astype(np.int16) for block in crack_sounds.record(events, 60, 3, channels=2)]
    write_wav(path, minute * minutes, RATE, simulated=True)


def hour(folder, quick):
    minutes = 2 if quick else 60
    write_long(folder / "long.wav", minutes)
    command = [*ROCKSENSE, "crack", "predict", folder / "long.wav", "--model", trained(folder), "--json"]
    start = time.perf_counter()
    megabytes = peak_megabytes(command)
    detail = f"{60 * minutes:,} events in {time.perf_counter() - start:.0f} s"
    report(f"Memory to predict on {minutes} minutes of 192 kHz stereo", megabytes, "MB", at_most=1500, detail=detail)
    (folder / "long.wav").unlink()


def commands(folder, quick):
    """Whole processes, each run once: they take seconds, and the files that they import are read already."""
    model, minutes = trained(folder), 1 if quick else 3
    write_long(folder / "long.wav", minutes)
    peer = [sys.executable, "-m", "benchmarks.crack_peer"]
    run([sys.executable, "-c", "import benchmarks.crack_peer"])
    usual = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}  # That one is ours.
    for command, source, size in (
        ("train", "clips.csv", "96 clips"),
        ("evaluate", "clips.csv", "96 clips"),
        ("predict", "compression.wav", "the 20 s example"),
        ("predict", "long.wav", f"{60 * minutes} s of stereo"),
    ):
        named = ["-o", folder / "again.model"] if command == "train" else ["--model", model]
        ours = seconds_of([*ROCKSENSE, "crack", command, folder / source, *named, "--json"])
        theirs = seconds_of([*peer, command, folder / source, folder / "peer.pickle", find_weights()], env=usual)
        work = f"`crack {command}`, {size}, whole process, against torchvision and scikit-learn"
        report(work, theirs / ours, "×", at_least=2, detail=f"{ours:.1f} s against {theirs:.1f} s")


def calls(folder, quick):
    model = trained(folder)
    [library] = race(lambda: crack.predict(folder / "compression.wav", model), repeats=1 if quick else 3)
    report("Predicting on the example test, library", library, "s")
    with local.embedded(folder) as server, server.client() as api:
        model_id = api.request("POST", "/v1/models", params={"name": "bench"}, content=model.read_bytes()).json()["id"]
        clip = {"samples": simulated_clips(1)[0].tolist(), "sample_rate_hz": RATE, "model_id": model_id}
        [one_clip] = race(lambda: api.post("/v1/crack/verdicts", clip), repeats=20)
        body = {"recording": {"file_ids": [api.upload(folder / "compression.wav")]}, "model_id": model_id}
        margins = iter(np.arange(4, 5, 0.01))  # A new setting each time, so that the feature cache has no answer.
        fresh, cached = race(
            lambda: api.run("/v1/crack/predictions", body | {"events": {"margin_db": next(margins)}}),
            lambda: api.run("/v1/crack/predictions", body),
            repeats=1 if quick else 3,
        )
    report("Predicting on the example test, REST", fresh, "s", detail=f"{cached:.2f} s from cached features")
    report("Judging one clip, REST", 1e3 * one_clip, "ms")


def accuracy(_folder, _quick):
    """40 training clips drawn at random, scored on the other 124, 30 times."""
    if not (data := os.environ.get("ROCKSENSE_FIELD_DATA")):
        print("| Accuracy on pencil breaks | not run | | | set ROCKSENSE_FIELD_DATA |")
        return
    listing, least = list_clips(Path(data, "pencil-break", "clips.csv"), None, None), None
    for name in ("paper", "auto"):
        recipe = recipe_for(listing.sounds, crack.ClipSettings(clip_ms=0.1024), name)
        labelled = gather(listing, recipe, crack.EventSettings(), LOCAL)
        features, positive, scores = labelled.rows["features"], np.array(labelled.labels) == "26deg", []
        for draw in range(30):
            inside, outside = np.split(np.random.default_rng(draw).permutation(len(positive)), [40])
            model = classifier.train(features[inside], positive[inside], np.zeros(40, int), view_lengths(recipe), 0)
            scores.append(np.mean((model.judge(features[outside])[0] >= 0.5) == positive[outside]))
        detail = f"deviation {np.std(scores):.3f} over the draws"
        report(f"Accuracy on pencil breaks, {name}", np.mean(scores), "", at_least=least, detail=detail)
        least = max(0.95, round(np.mean(scores), 3))


def stages(_folder, quick):
    """Made-up curves of 1,000 readings whose stages are known, by how the stiffness changes."""
    share = np.linspace(0, 1, 1000)

    def stiffness(shape, ends):
        if shape == "steps":
            return np.array([0.4, 1, 0.6, 0.2])[np.searchsorted(ends, share)]
        closed = np.minimum(share / ends[0], 1)
        toes = {"even": 0.2 + 0.8 * closed, "eased": np.sin(np.pi / 2 * closed), "root": np.sqrt(closed)}
        return toes[shape] * np.interp(share, [*ends[1:], 1], [1, 0.7, 0.1])

    for noise in (0.003, 0.01):
        random, errors = np.random.default_rng(4), []
        for shape in ("steps", "even", "eased", "root") * (2 if quick else 10):
            ends = random.uniform((0.1, 0.45, 0.75), (0.3, 0.65, 0.92))
            load = np.cumsum(stiffness(shape, ends))
            found = find_stage_ends(share, load / load[-1] + random.normal(0, noise, len(load)), share)
            errors.append(100 * np.abs(found - ends).max())
        detail = (
            f"all three within 3 % on {np.mean(np.array(errors) <= 3):.0%} of curves; median {np.median(errors):.1f} %"
        )
        report(f"Worst end of a stage, at {noise:.1%} noise", max(errors), "%", at_most=3, detail=detail)


def main():
    parts = {part.__name__: part for part in (clips, fit, hour, commands, calls, accuracy, stages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](Path(folder), arguments.quick)


if __name__ == "__main__":
    main()
