"""A failure model in its file, and out of it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.model_file import FORMAT_VERSION, Arrays, Manifest, ModelFile, TrainingFile, read_model
from rocksense.science.failure.classifier import Classifier
from rocksense.science.failure.context import NAMES, columns_of
from rocksense.science.failure.familiarity import Familiarity
from rocksense.science.failure.mfcc import Cepstrum
from rocksense.science.failure.scorer import Predictor, Scorer
from rocksense.science.failure.settings import AlarmSettings, TrainSettings
from rocksense.science.failure.specimen import CLASSES, CLASSIC
from rocksense.workflows.failure.measuring import MAX_WINDOW_SAMPLES, Measure, Signal

_BASELINE_WIDTHS = {"elapsed_time": 1, "classic_hits": len(CLASSIC)}
_WHOLE_NUMBERS = ("roots", "nodes", "first", "widths")
Part = TypeVar("Part", Classifier, Familiarity)


@dataclass(frozen=True)
class FailureModel:
    """``measure`` says how windows are cut and measured, and ``scorer`` turns them into answers."""

    file: ModelFile
    settings: TrainSettings
    signal: Signal
    measure: Measure
    predictor: Predictor
    baselines: dict[str, Classifier]
    verdict: str

    @property
    def uses_clock(self) -> bool:
        classifier, clock = self.predictor.classifier, columns_of(("clock",))
        return bool(classifier.weights[clock].any() or (classifier.nodes[:, 0] >= clock[0]).any())

    def require(self, signal: Signal, name: str) -> None:
        """Refuse a signal that this model cannot serve."""
        self.signal.require(signal, name, "the model's training data")

    def scorer(self, channels: int, alarms: AlarmSettings | None = None, state: Arrays | None = None) -> Scorer:
        overrides = {name: value for name, value in asdict(alarms or AlarmSettings()).items() if value is not None}
        return Scorer(replace(self.predictor, **overrides), channels, state)


def build(
    predictor: Predictor,
    baselines: Mapping[str, Classifier],
    measure: Measure,
    signal: Signal,
    settings: Mapping[str, Any],
    validation: Mapping[str, Any],
    files: list[TrainingFile],
    simulated: bool,
) -> ModelFile:
    """``settings`` has the groups ``training`` and ``features``, and may say more."""
    cepstrum = measure.cepstrum
    parts = {"classifier": predictor.classifier, "familiarity": predictor.familiarity, **baselines}
    arrays = {f"{part}.{name}": array for part, held in parts.items() for name, array in vars(held).items()}
    arrays |= {f"bank.{name}": np.array(getattr(cepstrum, name)) for name in ("first", "widths", "weights")}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        task="failure",
        recipe=settings["training"]["recipe"],
        settings={
            **settings,
            "kind": signal.kind,
            "calibrated": signal.calibrated,
            "window_samples": measure.window,
            "frame_samples": cepstrum.frame,
            "hop_samples": cepstrum.hop,
            "threshold": predictor.threshold,
            "persistence": predictor.persistence,
            "feature_names": list(NAMES),
        },
        sample_rate_hz=signal.sample_rate_hz,
        classes=list(CLASSES),
        training_files=files,
        seed=settings["training"]["seed"],
        validation=dict(validation),
        simulated=simulated,
    )
    return ModelFile.build(manifest, arrays)


def _part(kind: type[Part], name: str, arrays: Arrays) -> Part:
    return kind(**{each.name: np.array(arrays[f"{name}.{each.name}"]) for each in fields(kind)})


def _unpack(file: ModelFile) -> FailureModel | None:
    stored, arrays = file.manifest["settings"], file.arrays
    for name, array in arrays.items():
        if array.dtype != (np.int64 if name.endswith(_WHOLE_NUMBERS) else np.float64) or not (abs(array) < 1e30).all():
            return None
    window, frame, hop, persistence = whole = [
        stored[name] for name in ("window_samples", "frame_samples", "hop_samples", "persistence")
    ]
    signal = Signal(stored["kind"], float(file.manifest["sample_rate_hz"] or 0), bool(stored["calibrated"]))
    cepstrum = Cepstrum(
        frame, hop, *(tuple(arrays[f"bank.{name}"].tolist()) for name in ("first", "widths", "weights"))
    )
    classifier, familiarity = _part(Classifier, "classifier", arrays), _part(Familiarity, "familiarity", arrays)
    baselines = {name: _part(Classifier, name, arrays) for name in _BASELINE_WIDTHS}
    AlarmSettings(threshold=stored["threshold"], persistence=persistence)
    if not (
        all(type(number) is int for number in whole)
        and all(arrays[f"bank.{name}"].ndim == 1 for name in ("first", "widths", "weights"))
        and all(isinstance(each["sha256"], str) for each in file.manifest["training_files"])
        and signal.sample_rate_hz >= 1
        and signal.kind == ("continuous" if window else "triggered")
        and (not window or frame <= window <= MAX_WINDOW_SAMPLES)
        and stored["feature_names"] == list(NAMES)
        and cepstrum.is_sound()
        and classifier.is_sound(len(NAMES))
        and familiarity.is_sound()
        and all(baselines[name].is_sound(width) for name, width in _BASELINE_WIDTHS.items())
    ):
        return None
    settings = TrainSettings(**stored["training"])
    window_s, verdict = window / signal.sample_rate_hz, str(file.manifest["validation"]["verdict"]["text"])
    predictor = Predictor(classifier, familiarity, float(stored["threshold"]), persistence, window_s)
    return FailureModel(file, settings, signal, Measure(cepstrum, window), predictor, baselines, verdict)


def load(file: ModelFile) -> FailureModel:
    """The usable model. Compiled loops trust its arrays, so every shape and index is checked here."""
    read_model(file, "failure")
    try:
        model = _unpack(file)
    except (KeyError, TypeError, ValueError):
        model = None
    if model is None:
        raise InputError("This failure model is damaged: its settings and arrays do not fit.", code="not_a_model")
    return model
