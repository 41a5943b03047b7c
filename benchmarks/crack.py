"""Crack type: clips a second, fitting, memory, whole commands, and the measured accuracy.

    python -m benchmarks.crack [--quick] [clips fit hour commands accuracy]

`fit` needs its peer: pip install GPy. `accuracy` needs ROCKSENSE_FIELD_DATA.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import ROCKSENSE, peak_megabytes, race, report, run
from deploy import local
from rocksense import ProbitGPClassifier, crack
from rocksense.formats.resnet_weights import find_weights, read_weights
from rocksense.science.crack import classifier
from rocksense.science.crack.features import describe, view_lengths
from rocksense.science.crack.settings import Recipe
from rocksense.science.simulation import crack_sounds
from rocksense.workflows.crack.events import recipe_for
from rocksense.workflows.crack.examples import write_simulated
from rocksense.workflows.crack.labelled import gather, list_clips
from rocksense.workflows.crack.network import network
from rocksense.workflows.extraction import LOCAL

RATE = crack_sounds.SAMPLE_RATE_HZ


def simulated_clips(count):
    random = np.random.default_rng(1)
    sounds = np.array([crack_sounds.sound(("tensile", "shear")[index % 2], random)[:3840] for index in range(count)])
    return (sounds + 0.1 * random.standard_normal(sounds.shape)).astype(np.float32)


def plain_torchvision():
    """Spectrogram, colour map, torchvision's transforms and its stock ResNet-18, in batches of 32."""
    import matplotlib
    import torch
    from scipy import signal
    from torchvision.models import resnet18
    from torchvision.transforms import v2

    model = resnet18()
    model.load_state_dict({name: torch.from_numpy(array) for name, array in read_weights(find_weights()).items()})
    model.fc = torch.nn.Identity()
    model.eval().to(network().device)
    prepare = v2.Compose([v2.Resize((224, 224)), v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))])

    def vectors(sounds):
        for batch in np.split(sounds, range(32, len(sounds), 32)):
            decibels = 10 * np.log10(signal.spectrogram(batch, window=np.hamming(1920), noverlap=960)[2] + 1e-20)
            decibels -= decibels.min(axis=(1, 2), keepdims=True)
            images = matplotlib.colormaps["jet"](decibels / decibels.max(axis=(1, 2), keepdims=True))[..., :3]
            with torch.inference_mode():
                model(prepare(torch.from_numpy(images).float().permute(0, 3, 1, 2).to(network().device))).cpu()

    return vectors


def clips(_folder, quick):
    sounds, peer = simulated_clips(32 if quick else 128), plain_torchvision()
    auto, paper = (Recipe.at(RATE, crack.ClipSettings(), name) for name in ("auto", "paper"))
    ours, faithful, theirs = race(
        lambda: describe(sounds, auto, network()),
        lambda: describe(sounds, paper, network()),
        lambda: peer(sounds),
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
            repeats=2,
        )
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        report(f"Fitting {count} clips {work}, against GPy", theirs / ours, "×", at_least=2, detail=detail)


def trained(folder):
    if not (folder / "crack.model").exists():
        crack.train(crack.write_examples(folder).clips)[0].save(folder / "crack.model")
    return folder / "crack.model"


def hour(folder, quick):
    minutes = 2 if quick else 60
    times = crack_sounds.scatter(60 * minutes, 1, 60 * minutes - 1, np.random.default_rng(3))
    events = [crack_sounds.Event(time_s, ("tensile", "shear")[index % 2], 25) for index, time_s in enumerate(times)]
    write_simulated(folder / "long.wav", events, 60 * minutes, 3, channels=2)
    command = [*ROCKSENSE, "crack", "predict", folder / "long.wav", "--model", trained(folder), "--json"]
    start = time.perf_counter()
    megabytes = peak_megabytes(command)
    detail = f"{len(events):,} events in {time.perf_counter() - start:.0f} s"
    report(f"Memory to predict on {minutes} minutes of 192 kHz stereo", megabytes, "MB", at_most=1500, detail=detail)
    (folder / "long.wav").unlink()


def commands(folder, quick):
    model = trained(folder)
    library, command = race(
        lambda: crack.predict(folder / "compression.wav", model),
        lambda: run([*ROCKSENSE, "crack", "predict", folder / "compression.wav", "--model", model, "--json"]),
        repeats=1 if quick else 3,
    )
    report("Predicting on the example test, library", library, "s")
    report("Predicting on the example test, whole command", command, "s", detail="mostly importing torchvision")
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


def main():
    parts = {part.__name__: part for part in (clips, fit, hour, commands, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](Path(folder), arguments.quick)


if __name__ == "__main__":
    main()
