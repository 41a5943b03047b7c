"""A crack model in use, and as a file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.model_file import FORMAT_VERSION, Manifest, ModelFile, ModelLike, TrainingFile, read_model
from rocksense.science.crack.classifier import MAX_KEPT, Classifier
from rocksense.science.crack.features import describe, view_lengths
from rocksense.science.crack.settings import Recipe
from rocksense.science.recording import Floats32
from rocksense.workflows.crack.network import network
from rocksense.workflows.crack.results import Verdict

_SCALARS = ("reach", "log_length", "log_scale")


def verdicts(
    classifier: Classifier, labels: Sequence[str], features: Floats32, uncertain_within: float
) -> list[Verdict]:
    probabilities, novelties = classifier.judge(features)
    return [
        Verdict(
            label=labels[probability < 0.5],
            probability=probability,
            uncertain=abs(probability - 0.5) < uncertain_within,
            unfamiliar=novelty > 1,
            novelty=novelty,
        )
        for probability, novelty in zip(probabilities.tolist(), novelties.tolist(), strict=True)
    ]


@dataclass(frozen=True)
class CrackModel:
    """Probabilities are those of ``positive_label``."""

    file: ModelFile
    recipe: Recipe
    classifier: Classifier
    positive_label: str
    other_label: str

    def judge(self, features: Floats32, uncertain_within: float) -> list[Verdict]:
        return verdicts(self.classifier, (self.positive_label, self.other_label), features, uncertain_within)

    def classify(self, sounds: Sequence[Floats32], uncertain_within: float) -> list[Verdict]:
        """Judge filtered clips, such as an ``EventDetector`` gives, here and now. This needs torch."""
        if not len(sounds):
            return []
        return self.judge(describe(np.stack(sounds), self.recipe, network()), uncertain_within)


def build(
    recipe: Recipe,
    classifier: Classifier,
    labels: Sequence[str],
    *,
    training_files: list[TrainingFile],
    seed: int,
    validation: Mapping[str, Any],
    simulated: bool,
) -> ModelFile:
    """``labels`` are the positive one, then the other."""
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        task="crack",
        recipe=recipe.name,
        settings=asdict(recipe),
        sample_rate_hz=recipe.sample_rate_hz,
        classes=list(labels),
        training_files=training_files,
        seed=seed,
        validation=dict(validation),
        simulated=simulated,
    )
    return ModelFile.build(
        manifest, {each.name: np.atleast_1d(getattr(classifier, each.name)) for each in fields(Classifier)}
    )


def _checked(file: ModelFile) -> CrackModel:
    settings, arrays = file.manifest["settings"], file.arrays
    recipe = Recipe(**{**settings, "notch_hz": tuple(settings["notch_hz"])})
    positive_label, other_label = file.manifest["classes"]
    clips, width = len(arrays["features"]), sum(view_lengths(recipe))
    shapes = {
        "features": (clips, width),
        **dict.fromkeys(("centre", "scale", "likeness_scale"), (width,)),
        **dict.fromkeys(("precision", "weights"), (clips,)),
        **dict.fromkeys(_SCALARS, (1,)),
    }
    if {name: array.shape for name, array in arrays.items()} != shapes or not 2 <= clips <= MAX_KEPT:
        raise ValueError("its arrays do not fit its recipe")
    if not all(array.dtype.kind == "f" and np.abs(array).max() < 1e15 for array in arrays.values()):
        raise ValueError("it holds numbers out of range")
    values: dict[str, Any] = arrays | {name: float(arrays[name][0]) for name in _SCALARS}
    classifier = Classifier(**values)
    if not (
        0 <= classifier.precision.min() <= classifier.precision.max() < 1e3
        and classifier.reach > 1e-9
        and max(abs(classifier.log_length), abs(classifier.log_scale)) <= 12
        and isinstance(recipe.clip_samples + recipe.lead_samples, int)
    ):
        raise ValueError("it holds numbers out of range")
    if not (isinstance(positive_label, str) and isinstance(other_label, str)) or positive_label == other_label:
        raise ValueError("it does not name two classes")
    if not all(isinstance(each["sha256"], str) for each in file.manifest["training_files"]):
        raise ValueError("it does not name its training files")
    classifier.judge(classifier.features[:1])  # Factorises the kernel, which a damaged file may not allow.
    return CrackModel(file, recipe, classifier, positive_label, other_label)


def load(model: "ModelLike | CrackModel") -> CrackModel:
    """Open a crack model; a loaded one passes through."""
    if isinstance(model, CrackModel):
        return model
    file = read_model(model, "crack")
    try:
        return _checked(file)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"This crack model is damaged: {error}", code="not_a_model") from error
