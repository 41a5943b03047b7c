"""A trained model as one immutable file: safetensors arrays, with a JSON manifest in their header."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError
from typing_extensions import TypedDict

from rocksense.errors import InputError, LimitError
from rocksense.formats.source import SourceLike, as_source, replacing

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 512 * 2**20
Task = Literal["failure", "liability", "crack"]
Arrays = dict[str, NDArray[Any]]


class TrainingFile(TypedDict):
    name: str
    sha256: str


class Manifest(TypedDict):
    """``settings`` and ``validation`` belong to the task. There is no date: the same training gives the same file."""

    format_version: int
    task: Task
    recipe: str
    settings: dict[str, Any]
    sample_rate_hz: float | None
    classes: list[str]
    training_files: list[TrainingFile]
    seed: int
    validation: dict[str, Any]
    simulated: bool


class ModelSummary(TypedDict):
    """How a result names its model. ``id`` is the SHA-256 of the model's file."""

    id: str
    task: Task
    recipe: str
    simulated: bool


def pack_arrays(arrays: Mapping[str, NDArray[Any]], metadata: dict[str, str] | None = None) -> bytes:
    # safetensors writes an array's buffer as it lies, whatever its strides say.
    return safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)


def unpack_arrays(content: bytes) -> Arrays:
    return safetensors.numpy.load(content)


@dataclass(frozen=True)
class ModelFile:
    manifest: Manifest
    arrays: Arrays
    content: bytes

    @classmethod
    def build(cls, manifest: Manifest, arrays: Mapping[str, NDArray[Any]]) -> "ModelFile":
        text = orjson.dumps(manifest, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        return cls.parse(pack_arrays(arrays, {"rocksense": text}), "The new model")

    @classmethod
    def parse(cls, content: bytes, name: str) -> "ModelFile":
        try:
            arrays = unpack_arrays(content)
            header = orjson.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
            manifest = orjson.loads(header["__metadata__"]["rocksense"])
            newer = manifest["format_version"] > FORMAT_VERSION
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{name} is not a rocksense model file.", code="not_a_model") from error
        if newer:
            raise InputError(
                f"{name} has model format {manifest['format_version']}, and this rocksense reads up to "
                f"{FORMAT_VERSION}. Upgrade rocksense.",
                code="model_too_new",
            )
        if Manifest.__required_keys__ - manifest.keys() or manifest["task"] not in get_args(Task):
            raise InputError(f"{name} is damaged: its manifest is incomplete.", code="not_a_model")
        return cls(manifest, arrays, content)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def summary(self) -> ModelSummary:
        manifest = self.manifest
        return ModelSummary(
            id=self.id, task=manifest["task"], recipe=manifest["recipe"], simulated=manifest["simulated"]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.content)


ModelLike = ModelFile | SourceLike


def read_model(model: ModelLike, task: Task | None = None) -> ModelFile:
    """Open a model file, or pass on an open one; either way refuse a model of another ``task``."""
    if not isinstance(model, ModelFile):
        source = as_source(model)
        if source.size > MAX_MODEL_BYTES:
            raise LimitError(f"{source.name} is no model file: those are under {MAX_MODEL_BYTES // 2**20} MiB.")
        with source.open() as file:
            model = ModelFile.parse(file.read(), source.name)
    if task is not None and model.manifest["task"] != task:
        raise InputError(
            f"This is a {model.manifest['task']} model, and a {task} model is needed.", code="wrong_model_task"
        )
    return model
