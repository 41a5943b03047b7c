"""Formats that name their own columns: JSON, Parquet, and frames in memory."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import orjson
import polars as pl
import polars.selectors as cs

from rocksense.errors import InputError
from rocksense.formats.source import Source
from rocksense.formats.tables.encoding import as_utf8, encoding_of
from rocksense.formats.tables.faults import reading
from rocksense.formats.tables.grid import Grid, Region, column_of, head_of, transposed
from rocksense.formats.tables.limits import MAX_CELLS, MAX_OBJECT_CELLS, cells_allowed, check_bytes, check_shape
from rocksense.formats.tables.parquet_guard import check_parquet

# Enough to hold a row of units and show that data follows.
_HEAD_RECORDS = 25
_PARQUET_CELLS_A_BYTE = 50


def _typed(column: pl.Series, numeric: bool) -> pl.Series:
    if numeric and column.dtype == pl.Float32:
        # By way of its shortest text, so that 1.3 does not become 1.2999999523.
        column = column.cast(pl.String).cast(pl.Float64)
    if numeric and column.dtype.is_numeric():
        return column.cast(pl.Float64)
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary, pl.Object, pl.Time):
        return column_of(column.to_list(), numeric)
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0").replace("NaN", None) if column.dtype.is_float() else text


def frame_grid(frame: pl.DataFrame, kind: str) -> Grid:
    def body(region: Region) -> pl.DataFrame:
        columns = frame.slice(region.start - 1).get_columns()
        return pl.DataFrame({str(at): _typed(column, at in region.numeric) for at, column in enumerate(columns)})

    first = [_typed(column, False).to_list() for column in frame.head(_HEAD_RECORDS).get_columns()]
    return Grid(format=kind, head=head_of([frame.columns, *zip(*first, strict=True)]), body=body, named=True)


def parquet_grid(source: Source) -> Grid:
    with reading(source.name, "Parquet file"):
        with source.path().open("rb") as file:
            check_parquet(source.name, file, source.size)
        scan = pl.scan_parquet(source.path(), glob=False, hive_partitioning=False)
        kinds = scan.collect_schema()
        cells = cells_allowed(source.size * _PARQUET_CELLS_A_BYTE, MAX_CELLS)
        check_shape(source.name, scan.select(pl.len()).collect().item(), len(kinds), cells)
        # A cell that is a list or a blob may be of any size, and no header says which.
        unread = [name for name, kind in kinds.items() if kind.is_nested() or kind == pl.Binary]
        frame = scan.drop(cs.by_name(unread)).collect()
        # Until now, cells with the same text share its bytes.
        lengths = cs.string().str.len_bytes(), (cs.categorical() | cs.enum()).cat.len_bytes()
        sizes = frame.select(each.cast(pl.Int64).sum() for each in lengths)
        check_bytes(source.name, sum(column.item() for column in sizes.get_columns()), "unpacks to")
        notes = [f"Column {name!r} holds lists or bytes, and was not read." for name in unread]
        return replace(frame_grid(frame, "parquet"), notes=tuple(notes))


def _json_columns(source: Source, document: Any) -> Mapping[str, Sequence[Any]]:
    """The columns of a list of objects, of an object that holds one such list, or of pandas' other layouts."""
    if isinstance(document, dict):
        lists = [each for each in document.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            document = [document["columns"], *document["data"]]
        elif isinstance(document.get("rows", document.get("data")), list) or len(lists) == 1:
            document = document.get("rows", document.get("data", lists and lists[0]))
        elif all(isinstance(each, dict) for each in document.values()):
            keys = dict.fromkeys(chain.from_iterable(document.values()))
            check_shape(source.name, len(keys), len(document), cells_allowed(source.size, MAX_OBJECT_CELLS))
            return {name: list(map(column.get, keys)) for name, column in document.items()}
        elif columns := {name: each for name, each in document.items() if isinstance(each, list)}:
            if len(set(map(len, columns.values()))) > 1:
                raise InputError(f"{source.name} has columns of different lengths.", code="bad_table")
            return columns
        else:
            document = [document]
    kinds = set(map(type, document)) if isinstance(document, list) else None
    if kinds == {list} and len(set(map(len, document))) == 1 and len(set(map(str, document[0]))) == len(document[0]):
        return {str(name): cells for name, *cells in zip(*document, strict=True)}
    if kinds is None or not kinds <= {dict}:
        raise InputError(f"{source.name} is no table: it should hold a list of objects, one a row.", code="bad_table")
    if document and len(set(map(len, document))) == 1:
        with suppress(KeyError):
            return dict(zip(document[0], transposed(document, [*document[0]]), strict=True))
    names = dict.fromkeys(chain.from_iterable(document))
    check_shape(source.name, len(document), len(names), cells_allowed(source.size, MAX_OBJECT_CELLS))
    return {name: list(map(dict.get, document, repeat(name))) for name in names}


def _loads(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        # Python's own json writes NaN for an empty cell, and only it reads that back.
        if b"NaN" not in content:
            raise
    return json.loads(content)


def json_grid(source: Source, encoding: str | None) -> Grid:
    content = as_utf8(source, encoding := encoding_of(source, encoding))
    by_lines = source.name.lower().endswith((".jsonl", ".ndjson"))
    try:
        document = [_loads(line) for line in content.split(b"\n") if line.strip()] if by_lines else _loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid JSON: {error}.", code="bad_table") from error
    columns = _json_columns(source, document)
    check_shape(source.name, 0, len(columns))

    def body(region: Region) -> pl.DataFrame:
        cells = (column[region.start - 1 :] if region.start > 1 else column for column in columns.values())
        with reading(source.name, "table"):
            return pl.DataFrame({str(at): column_of(each, at in region.numeric) for at, each in enumerate(cells)})

    with reading(source.name, "table"):
        head = head_of([[*columns], *zip(*(column[:_HEAD_RECORDS] for column in columns.values()), strict=True)])
        orjson.dumps(head)  # Refuses half a surrogate pair, which no message could quote.
    simulated = isinstance(document, dict) and document.get("simulated") is True
    return Grid(format="json", head=head, body=body, encoding=encoding, named=True, preamble=("Simulated",) * simulated)
