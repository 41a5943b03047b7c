"""Options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_origin, get_type_hints

import typer

from rocksense.errors import InputError
from rocksense.formats.figures import Language

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Export = Annotated[Path | None, typer.Option("--output", "-o", help="Save the result as .csv, .xlsx or .json.")]
ExportOrReport = Annotated[
    Path | None, typer.Option("--output", "-o", help="Save the result as .csv, .xlsx or .json, or a report as .html.")
]
InLanguage = Annotated[
    Language,
    typer.Option("--language", envvar="ROCKSENSE_LANGUAGE", help="Of reports and figures: English or Chinese."),
]
Figures = Annotated[Path | None, typer.Option("--figures", help="Save the result's figures in this folder.")]
ModelIn = Annotated[Path, typer.Option("--model", help="A model file made by `train`.")]
ModelOut = Annotated[Path, typer.Option("--output", "-o", help="Where to save the model file.")]
Url = Annotated[str, typer.Option("--url", envvar="ROCKSENSE_URL", help="The server, such as http://127.0.0.1:8000.")]
Key = Annotated[
    str, typer.Option("--key", envvar="ROCKSENSE_KEY", help="An API key. The variable keeps it out of sight.")
]
RecordingFiles = Annotated[
    list[Path], typer.Argument(metavar="RECORDING...", help="A recording, or its numbered parts.")
]


@functools.cache
def _parameters(group: Any) -> list[inspect.Parameter]:
    hints, parameters = get_type_hints(group), []
    for field in dataclasses.fields(group):
        hint, default, origin = hints[field.name], field.default, get_origin(hints[field.name])
        if origin in (tuple, dict):
            hint, default = list[hint.__args__[0]] | None, None  # type: ignore[name-defined]
        flag = f"--{field.name.replace('_', '-')}"
        if hint is bool and default:
            flag = f"{flag}/--no-{flag[2:]}"
        option = typer.Option(flag, help=field.metadata.get("description"), rich_help_panel=group.__doc__.split(".")[0])
        default = inspect.Parameter.empty if default is dataclasses.MISSING else default
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(field.name, kind, default=default, annotation=Annotated[hint, option]))
    return parameters


def _pairs(texts: list[str], option: str) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise InputError(f"`--{option.replace('_', '-')}` takes NAME=VALUE.")
    return dict(text.split("=", 1) for text in texts)


def _gather(group: Any, given: dict[str, Any]) -> Any:
    hints, values = get_type_hints(group), {}
    for field in dataclasses.fields(group):
        value, origin = given[field.name], get_origin(hints[field.name])
        if origin not in (tuple, dict):
            values[field.name] = value
        elif value:
            values[field.name] = tuple(value) if origin is tuple else _pairs(value, field.name)
    return group(**values)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each dataclass parameter of a command into one option a field.

    So a setting is declared once, for the library, the CLI and HTTP, with its help in
    ``field(metadata={"description": ...})``. A ``tuple[X, ...]`` field is a repeated option, a ``dict[str, str]`` a
    repeated NAME=VALUE. A field that two groups share is one option that sets both.
    """
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in declared.items() if dataclasses.is_dataclass(each.annotation)
    }
    plain = {
        name: each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for name, each in declared.items() if name not in groups
    }
    expanded = {each.name: each for group in groups.values() for each in _parameters(group)}

    @functools.wraps(command)
    def call(**given: Any) -> None:
        command(
            **{name: given[name] for name in plain}, **{name: _gather(each, given) for name, each in groups.items()}
        )

    parameters = expanded | plain
    ordered = [*plain.values(), *(each for name, each in expanded.items() if name not in plain)]
    call.__signature__ = inspect.Signature(ordered)  # type: ignore[attr-defined]
    call.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return call
