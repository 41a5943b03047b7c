"""Checks on where a command will write, made before it does any work."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from rocksense.cli.output import is_report
from rocksense.errors import InputError
from rocksense.formats.source import check_folder

#: What commands call their ``--output``. An ``export`` is a result, in the format that its suffix names.
_OUTPUTS = ("export", "output")


def _check(given: dict[str, Any]) -> None:
    others = [value for name, value in given.items() if name not in _OUTPUTS]
    inputs = [each for value in others for each in (value if isinstance(value, list) else [value])]
    for output in filter(None, map(given.get, _OUTPUTS)):
        check_folder(output)
        for each in inputs:
            if isinstance(each, Path) and each.exists() and output.exists() and output.samefile(each):
                raise InputError(f"`--output` would overwrite {each}, which is being read. Name another file.")
    if given.get("export") and not is_report(given["export"]):
        from rocksense.formats.exports import format_of

        format_of(given["export"])


def _checking(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def call(**given: Any) -> Any:
        _check(given)
        return command(**given)

    return call


def check_outputs(app: typer.Typer) -> None:
    """Put the checks before every command of an application."""
    for command in app.registered_commands:
        command.callback = command.callback and _checking(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            check_outputs(group.typer_instance)
