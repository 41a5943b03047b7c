"""Liability models in and out of model files, and the one that ships."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.model_file import Arrays, ModelFile, ModelLike, read_model
from rocksense.science.liability.grading import Model
from rocksense.science.liability.methods import METHODS
from rocksense.science.liability.monotone import MonotoneModel
from rocksense.science.liability.svm import Kernel, SvmModel

PUBLISHED_ROWS = Path(__file__).with_name("data") / "liability-95.csv"
DEFAULT_MODEL = PUBLISHED_ROWS.with_name("default.model")


@dataclass(frozen=True)
class LiabilityModel:
    """A model that is ready to grade, with the file that it came from."""

    file: ModelFile
    grader: Model


def model_arrays(model: Model) -> Arrays:
    if isinstance(model, MonotoneModel):
        return {"knots": model.knots, "weights": model.weights, "biases": model.biases}
    return {name: np.asarray(value, np.float64) for name, value in vars(model).items()}


def load(file: ModelFile) -> LiabilityModel:
    """The usable model of a file, whose arrays are checked first."""
    recipe = read_model(file, "liability").manifest["recipe"]
    damaged = InputError("This liability model is damaged: its arrays do not fit its recipe.", code="not_a_model")
    try:
        arrays: dict[str, Any] = {name: array.astype(np.float64, casting="safe") for name, array in file.arrays.items()}
        if recipe == "monotone":
            grader: Model = MonotoneModel(**arrays)
        else:
            degree, gamma = arrays.pop("kernel").tolist()
            grader = SvmModel(Kernel(int(degree), float(gamma)), sharpness=arrays.pop("sharpness").item(), **arrays)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise damaged from error
    if recipe not in METHODS or not grader.is_sound():
        raise damaged
    return LiabilityModel(file, grader)


@cache
def default_model() -> LiabilityModel:
    """The monotone model trained on the 95 published rows."""
    return load(read_model(DEFAULT_MODEL))


AnyModel = LiabilityModel | ModelLike | None


def as_model(model: AnyModel) -> LiabilityModel:
    if model is None:
        return default_model()
    return model if isinstance(model, LiabilityModel) else load(read_model(model, "liability"))
