"""What a report can be made of."""

import json
from collections.abc import Mapping
from typing import Any

from rocksense.errors import InputError, LimitError, NotFoundError
from rocksense.formats.model_file import ModelFile, ModelLike, read_model
from rocksense.formats.source import Source, as_source

Result = Mapping[str, Any]
MAX_RESULT_BYTES = 2**30
_MAX_VALIDATION_BYTES = 2**20
_MAX_CLASSES = 3
_TEMPLATES = {
    "liability.grades": "liability",
    "liability.groups": "liability",
    "liability.training": "liability_model",
    "liability.comparison": "liability_comparison",
    "failure.prediction": "failure",
    "failure.training": "failure_model",
    "failure.evaluation": "failure_model",
    "failure.analysis": "failure_model",
    "crack.prediction": "crack",
    "crack.training": "crack_model",
    "crack.evaluation": "crack_model",
}


def template_for(result: Result) -> str:
    if not isinstance(kind := result.get("result"), str):
        raise InputError('This is not a rocksense result: no "result" key names its kind.', code="not_a_result")
    if kind not in _TEMPLATES:
        raise NotFoundError(f"A {kind} result has no report. These have: {', '.join(_TEMPLATES)}.", code="no_report")
    return f"{_TEMPLATES[kind]}.html.jinja"


def _of_model(model: ModelFile) -> Result:
    """As much of the training's result as the model's file keeps."""
    manifest = model.manifest
    validation: Any = manifest["validation"]
    # An imported model's validation is unchecked, and each cell of a confusion matrix is drawn.
    if not (
        isinstance(validation, dict)
        and isinstance(manifest["settings"], dict)
        and isinstance(confusion := validation.get("confusion"), list)
        and all(isinstance(row, list) and len(row) == len(confusion) <= _MAX_CLASSES for row in confusion)
        and len(json.dumps(validation)) <= _MAX_VALIDATION_BYTES
    ):
        raise InputError("This model's file holds no usable validation to report.", code="not_a_result")
    return {
        "result": f"{manifest['task']}.training",
        "simulated": manifest["simulated"],
        "inputs": manifest["training_files"],
        "settings": {**manifest["settings"], "sample_rate_hz": manifest["sample_rate_hz"], "seed": manifest["seed"]},
        "model": model.summary(),
        "validation": validation,
        "folds": validation.get("folds"),
        "search": None,
        "notes": validation.get("notes", []),
    }


def _read(source: Source) -> Result:
    if source.size > MAX_RESULT_BYTES:
        raise LimitError(f"{source.name} is too large for a result or a model: a report takes up to 1 GiB.")
    with source.open() as file:
        # A model file opens with the length of its JSON header, in eight bytes.
        if file.read(9)[4:] == b"\0\0\0\0{":
            return _of_model(read_model(source))
        file.seek(0)
        try:
            result = json.load(file)
        except (ValueError, RecursionError):
            result = None
    if not isinstance(result, dict):
        raise InputError(
            f"{source.name} is neither a model file nor a result saved as JSON. For a table or a recording, run its "
            "own command with `--output` report.html.",
            code="not_a_result",
        )
    return result


def as_result(subject: Result | ModelLike) -> Result:
    if isinstance(subject, Mapping):
        return subject
    return _of_model(subject) if isinstance(subject, ModelFile) else _read(as_source(subject))
