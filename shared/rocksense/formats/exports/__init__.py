"""Any result as CSV, XLSX or JSON.

A list of rows may be given as a polars DataFrame, whose structs stand for nested objects, so that a million rows never
become dictionaries.
"""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, Literal, get_args

import orjson
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.exports.delimited import write_csv
from rocksense.formats.exports.sheets import main_sheet, sheets_of
from rocksense.formats.source import replacing

ExportFormat = Literal["csv", "xlsx", "json"]
__all__ = ["ExportFormat", "export_result", "format_of", "save_result"]


def format_of(path: str | os.PathLike[str]) -> str:
    """The export format that a path's suffix names. Ask before long work, so that a wrong name costs nothing."""
    if (suffix := Path(path).suffix[1:].lower()) not in get_args(ExportFormat):
        raise InputError(f"Cannot save as {Path(path).name}: end the name in .csv, .xlsx or .json.", code="bad_format")
    return suffix


def _frame_as_json(value: object) -> orjson.Fragment:
    if not isinstance(value, pl.DataFrame):
        raise TypeError
    return orjson.Fragment(value.write_json())


def _write(result: Mapping[str, Any], export_format: str, file: BinaryIO) -> None:
    if export_format == "json":
        file.write(orjson.dumps(dict(result), _frame_as_json, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))
    elif export_format == "csv":
        write_csv(main_sheet(result), file)
    elif export_format == "xlsx":
        from rocksense.formats.exports.workbook import write_workbook

        write_workbook(sheets_of(result), file)
    else:
        raise InputError(f"{export_format!r} is no export format. Use csv, xlsx or json.", code="bad_format")


def export_result(result: Mapping[str, Any], export_format: str) -> bytes:
    """JSON and XLSX hold the whole result. CSV holds its main list, or its figures as one row where it has none."""
    file = io.BytesIO()
    _write(result, export_format, file)
    return file.getvalue()


def save_result(result: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Write a result in the format that the path's suffix names. A failure leaves an earlier file as it was."""
    export_format = format_of(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        _write(result, export_format, file)
