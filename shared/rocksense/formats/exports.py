"""Any result as CSV, XLSX or JSON."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import orjson
import polars as pl

from rocksense.formats.source import replacing

ExportFormat = Literal["csv", "xlsx", "json"]


def export_result(result: Mapping[str, Any], export_format: str) -> bytes:
    """A result's file. A list of rows may be given as a polars DataFrame, whose structs are nested objects."""
    plain = {key: value.to_dicts() if isinstance(value, pl.DataFrame) else value for key, value in result.items()}
    if export_format == "json":
        return orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY)
    rows = next(value for value in plain.values() if isinstance(value, list) and value and isinstance(value[0], dict))
    return pl.json_normalize(rows).write_csv().encode()


def save_result(result: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Write a result in the format that the path's suffix names."""
    with replacing(path) as scratch:
        scratch.write_bytes(export_result(result, Path(path).suffix[1:].lower()))
