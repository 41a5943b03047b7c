"""A result's rows held column by column, and their two forms: dicts for JSON, and a data frame for files."""

from collections import deque
from collections.abc import Callable
from itertools import repeat
from operator import setitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import orjson
import polars as pl

from rocksense.science.liability.standard import Codes

_BLOCK_ROWS = 2000


class Coded(NamedTuple):
    """A column of few distinct values, each worked out once: a text, a list of texts, or an object."""

    codes: Codes
    meaning: Callable[[int], Any]


class Nested(NamedTuple):
    """A column of objects that is null where ``present`` is false."""

    fields: "Columns"
    present: np.ndarray


#: In an array NaN is null. A dict of columns is a column of objects.
Column: TypeAlias = "np.ndarray | pl.Series | Coded | Nested | dict[str, Any] | list[Any]"
Columns: TypeAlias = dict[str, Column]


def _values(column: Column, count: int) -> list[Any]:
    match column:
        case np.ndarray():
            values: list[Any] = column.tolist()
            # Only NaN differs from itself, and it spreads to the sum.
            return [None if each != each else each for each in values] if np.isnan(column.sum()) else values
        case Coded(codes, meaning):
            values = codes.tolist()
            return list(map({code: meaning(code) for code in set(values)}.__getitem__, values))
        case Nested(fields, present):
            values = to_dicts(fields, count)
            return [each if there else None for each, there in zip(values, present.tolist(), strict=True)]
        case dict():
            return to_dicts(column, count)
        case _:
            return list(column)


def to_dicts(columns: Columns, count: int) -> list[dict[str, Any]]:
    """Rows of one call may share their equal lists and objects."""
    rows = list(map(dict.copy, repeat(dict.fromkeys(columns), count)))
    for name, column in columns.items():
        deque(map(setitem, rows, repeat(name), _values(column, count)), maxlen=0)  # A loop that stays in C.
    return rows


def _part(column: Column, rows: slice) -> Column:
    match column:
        case Coded(codes, meaning):
            return Coded(codes[rows], meaning)
        case Nested(fields, present):
            return Nested({name: _part(each, rows) for name, each in fields.items()}, present[rows])
        case dict():
            return {name: _part(each, rows) for name, each in column.items()}
        case _:
            return column[rows]


def to_json(columns: Columns, count: int) -> orjson.Fragment:
    """The rows as a JSON array, with only a block of them held as dicts at a time."""
    pieces = [b"["]
    for start in range(0, count, _BLOCK_ROWS):
        block = {name: _part(each, slice(start, start + _BLOCK_ROWS)) for name, each in columns.items()}
        pieces += [b"," * bool(start), orjson.dumps(to_dicts(block, min(_BLOCK_ROWS, count - start)))[1:-1]]
    return orjson.Fragment(b"".join([*pieces, b"]"]))


def _lookup(meanings: list[Any], places: pl.Series) -> pl.Series:
    if isinstance(example := next(filter(None, meanings), None), dict):
        fields = {key: _lookup([each and each[key] for each in meanings], places) for key in example}
        return pl.DataFrame(fields).to_struct()
    cells = ["; ".join(each) or None if isinstance(each, list) else each for each in meanings]
    if any(isinstance(cell, float) for cell in cells):
        return pl.Series(cells, dtype=pl.Float64).gather(places)
    return pl.Series(cells, dtype=pl.Enum(sorted(set(cells) - {None}))).gather(places)


def _series(column: Column) -> pl.Series:
    match column:
        case np.ndarray():
            return pl.Series(column, nan_to_null=True)
        case Coded(codes, meaning):
            least = int(codes.min(initial=0))
            shifted = codes.astype(np.intp) - least
            used = np.bincount(shifted) > 0
            places = pl.Series((used.cumsum(dtype=np.uint32) - 1)[shifted])
            return _lookup([meaning(code + least) for code in np.flatnonzero(used).tolist()], places)
        case Nested(fields, _):
            return to_frame(fields).to_struct()
        case dict():
            return to_frame(column).to_struct()
        case _:
            return pl.Series(column)


def to_frame(columns: Columns) -> pl.DataFrame:
    """Objects become structs, and a list of texts becomes one text."""
    return pl.DataFrame({name: _series(column) for name, column in columns.items()})
