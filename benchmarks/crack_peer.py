"""The crack-type paper as a plain script would do it: SciPy, torchvision's stock ResNet-18, and scikit-learn's GP.

python -m benchmarks.crack_peer train|evaluate|predict INPUT MODEL WEIGHTS
"""

import csv
import json
import pickle
import sys
from pathlib import Path

import matplotlib
import numpy as np
import soundfile
import torch
from safetensors.torch import load_file
from scipy import signal
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.model_selection import GroupKFold, cross_val_score
from torchvision.models import resnet18
from torchvision.transforms import v2

CLIP, FRAME = 3840, 96
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PREPARE = v2.Compose([v2.Resize((224, 224)), v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))])


def load_network(weights):
    network = resnet18()
    network.load_state_dict(load_file(weights))
    network.fc = torch.nn.Identity()
    return network.eval().to(DEVICE)


def vectors(sounds, network):
    """Spectrogram, colour map, torchvision's transforms and the network, in batches of 32."""
    parts = []
    for batch in np.split(sounds, range(32, len(sounds), 32)):
        decibels = 10 * np.log10(signal.spectrogram(batch, window=np.hamming(1920), noverlap=960)[2] + 1e-20)
        decibels -= decibels.min(axis=(1, 2), keepdims=True)
        images = matplotlib.colormaps["jet"](decibels / decibels.max(axis=(1, 2), keepdims=True))[..., :3]
        with torch.inference_mode():
            parts.append(network(PREPARE(torch.from_numpy(images).float().permute(0, 3, 1, 2).to(DEVICE))).cpu())
    return torch.cat(parts).numpy()


def events(path):
    """Onsets in seconds, and clips: on the first channel alone, wherever the power rises far above its median."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    sound = signal.sosfilt(signal.butter(4, 500, "high", fs=rate, output="sos"), samples[:, 0])
    power = np.square(sound[: (len(sound) - CLIP) // FRAME * FRAME]).reshape(-1, FRAME).mean(axis=1)
    loud = np.flatnonzero(power > 8 * np.median(power))
    onsets = FRAME * loud[np.diff(loud, prepend=-100) > 20]
    return onsets / rate, sound[onsets[:, None] + np.arange(CLIP)]


def labelled(table, network):
    rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    clips = [
        (clip, row["label"], row["specimen"]) for row in rows for clip in events(table.parent / row["recording"])[1]
    ]
    sounds, labels, specimens = map(np.array, zip(*clips, strict=True))
    return vectors(sounds, network), labels, specimens


def main(command, source, model, weights):
    network = load_network(weights)
    if command == "train":
        features, labels, specimens = labelled(source, network)
        classifier = GaussianProcessClassifier(ConstantKernel() * RBF(10.0))
        result = cross_val_score(classifier, features, labels, groups=specimens, cv=GroupKFold(5)).mean()
        model.write_bytes(pickle.dumps(classifier.fit(features, labels)))
    elif command == "evaluate":
        result = pickle.loads(model.read_bytes()).score(*labelled(source, network)[:2])
    else:
        times_s, sounds = events(source)
        probabilities = pickle.loads(model.read_bytes()).predict_proba(vectors(sounds, network))[:, 1]
        result = np.column_stack([times_s, probabilities]).tolist()
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
