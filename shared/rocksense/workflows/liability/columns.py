"""A result's rows held column by column, and their forms: dicts, JSON text, and a data frame for files."""

from collections import deque
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import repeat
from operator import setitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import orjson
import polars as pl

from rocksense.science.liability.standard import Codes

_BLOCK_ROWS = 2000
#: The rounded numbers whose texts are kept ready, in units of their last decimal.
_READY = range(-1000, 10_001)


def _text(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


@dataclass(frozen=True, eq=False)
class Choices:
    """The few values that a column can have: texts, lists of texts, or objects. Each is put in each form just once."""

    values: Sequence[Any]
    _texts: dict[str, np.ndarray] = field(default_factory=dict)

    def texts(self, before: str) -> np.ndarray:
        if before not in self._texts:
            self._texts[before] = np.array([before + _text(each) for each in self.values], object)
        return self._texts[before]

    @cached_property
    def series(self) -> pl.Series:
        if isinstance(example := next(filter(None, self.values), None), dict):
            fields = {key: Choices([each and each[key] for each in self.values]).series for key in example}
            return pl.DataFrame(fields).to_struct()
        cells = ["; ".join(each) or None if isinstance(each, list) else each for each in self.values]
        if any(isinstance(cell, float | bool) for cell in cells):
            return pl.Series(cells)
        return pl.Series(cells, dtype=pl.Enum(sorted({cell for cell in cells if cell is not None})))


class Coded(NamedTuple):
    """A column of positions among ``choices``; −1 is the last."""

    codes: Codes
    choices: Choices


class Rounded(NamedTuple):
    """A column of numbers that have been rounded to so many ``decimals``. NaN is null."""

    values: np.ndarray
    decimals: int


class Nested(NamedTuple):
    """A column of objects that is null where ``present`` is false."""

    fields: "Columns"
    present: np.ndarray


class Spread(NamedTuple):
    """Each row's own further fields, which go into the row itself. It has no form in a data frame."""

    fields: list[dict[str, Any]]


#: In an array NaN is null. A dict of columns is a column of objects.
Column: TypeAlias = "np.ndarray | pl.Series | Coded | Rounded | Nested | Spread | dict[str, Any] | list[Any]"
Columns: TypeAlias = dict[str, Column]


def _values(column: Column, count: int) -> list[Any]:
    match column:
        case np.ndarray():
            values: list[Any] = column.tolist()
            # Only NaN differs from itself, and it spreads to the sum.
            return [None if each != each else each for each in values] if np.isnan(column.sum()) else values
        case Rounded(numbers, _):
            return _values(numbers, count)
        case Coded(codes, choices):
            values = codes.tolist()
            return list(map({code: copy(choices.values[code]) for code in set(values)}.__getitem__, values))
        case Nested(fields, present):
            values = to_dicts(fields, count)
            return [each if there else None for each, there in zip(values, present.tolist(), strict=True)]
        case dict():
            return to_dicts(column, count)
        case _:
            return list(column)


def to_dicts(columns: Columns, count: int) -> list[dict[str, Any]]:
    """Rows of one call may share their equal lists and objects."""
    blank = {name: None for name, column in columns.items() if not isinstance(column, Spread)}
    rows: list[dict[str, Any]] = list(map(dict.copy, repeat(blank, count)))
    for name, column in columns.items():
        if isinstance(column, Spread):
            deque(map(dict.update, rows, column.fields), maxlen=0)  # A loop that stays in C.
        else:
            deque(map(setitem, rows, repeat(name), _values(column, count)), maxlen=0)
    return rows


def pick(column: Column, places: Codes) -> Column:
    """Some rows of an array or of a coded column."""
    return Coded(column.codes[places], column.choices) if isinstance(column, Coded) else np.asarray(column)[places]


def _number_texts(numbers: np.ndarray) -> list[str]:
    return _text(np.ascontiguousarray(numbers))[1:-1].split(",")


@cache
def _ready_texts(decimals: int) -> np.ndarray:
    return np.array([*_number_texts(np.arange(_READY.start, _READY.stop) / 10**decimals), "null"], object)


def _rounded_texts(numbers: np.ndarray, decimals: int) -> list[str]:
    """Looking a number's text up takes a third of the time of writing it."""
    places = np.rint(numbers * 10**decimals) - _READY.start
    others = (places < 0) | (places >= len(_READY))
    texts = _ready_texts(decimals)[np.fmin(np.abs(places), len(_READY)).astype(np.intp)]
    if others.any():
        texts[others] = _number_texts(numbers[others])
    return texts.tolist()  # type: ignore[no-any-return]


def _pieces(columns: Columns, rows: slice, before: str) -> Iterator[Any]:
    """The text of these objects, without the closing brace. Each piece is one text, or a text for each row."""
    for name, column in columns.items():
        label, before = before + _text(name) + ":", ","
        match column:
            case np.ndarray():
                yield label
                yield _number_texts(column[rows])
            case Rounded(numbers, decimals):
                yield label
                yield _rounded_texts(numbers[rows], decimals)
            case Coded(codes, choices):
                yield choices.texts(label)[codes[rows]].tolist()
            case Spread(fields):
                yield ["," + _text(each)[1:-1] if each else "" for each in fields[rows]]
            case Nested(fields, present) if not present[rows].all():
                inner = [*_pieces(fields, rows, label + "{"), "}"]
                absent = np.flatnonzero(~present[rows]).tolist()
                for place, piece in enumerate(inner):
                    texts = [piece] * len(present[rows]) if isinstance(piece, str) else piece
                    deque(map(setitem, repeat(texts), absent, repeat("" if place else label + "null")), maxlen=0)
                    yield texts
            case Nested(fields, _) | (dict() as fields):
                yield from _pieces(fields, rows, label + "{")
                yield "}"
            case _:
                yield label
                yield list(map(_text, column[rows]))


def _blocks(columns: Columns, count: int, between: str) -> Iterator[list[str]]:
    """The rows' JSON in pieces, a block of rows at a time. The last piece of each row is "}" and ``between``."""
    for start in range(0, count, _BLOCK_ROWS):
        pieces = [*_pieces(columns, slice(start, start + _BLOCK_ROWS), "{"), "}" + between]
        texts = pieces * min(_BLOCK_ROWS, count - start)
        for place, piece in enumerate(pieces):
            if not isinstance(piece, str):
                texts[place :: len(pieces)] = piece
        yield texts


def to_json(columns: Columns, count: int) -> list[orjson.Fragment]:
    """What orjson writes as the rows' array. Going column by column takes under half the time that dicts would."""
    blocks = []
    for texts in _blocks(columns, count, ","):
        texts[-1] = "}"
        text = "".join(texts)
        blocks.append(orjson.Fragment(text if text.isascii() else text.encode()))  # Wide text takes twice the room.
    return blocks


def to_lines(columns: Columns, count: int) -> list[str]:
    """Each row as JSON of its own."""
    return [line for texts in _blocks(columns, count, "\n") for line in "".join(texts).split("\n")[:-1]]


def _series(column: Column) -> pl.Series:
    match column:
        case np.ndarray():
            return pl.Series(column, nan_to_null=True)
        case Rounded(numbers, _):
            return _series(numbers)
        case Coded(codes, choices):
            return choices.series.gather(np.arange(len(choices.values), dtype=np.uint32)[codes])
        case Nested(fields, _) | (dict() as fields):
            return to_frame(fields).to_struct()
        case _:
            return pl.Series(column)


def to_frame(columns: Columns) -> pl.DataFrame:
    """Objects become structs, and a list of texts becomes one text."""
    return pl.DataFrame({name: _series(column) for name, column in columns.items()})
