"""Rows of cells, whatever the format, before any is known to be the header."""

import datetime
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import orjson
import polars as pl

from rocksense.formats.tables.limits import MAX_PREAMBLE

HEAD_ROWS = MAX_PREAMBLE + 50
#: The name of a body's extra column, which says what is wrong with a row as a whole.
FAULT = "fault"
#: A number whose point might group thousands.
THREE_PLACES = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_BATCH_ROWS = 512


@dataclass(frozen=True)
class Region:
    """The rows from index ``start`` on, under a header of ``width`` cells.

    The columns at the positions in ``numeric`` should hold numbers. A row of fewer than ``least`` cells has lost one.
    """

    start: int
    width: int
    numeric: frozenset[int]
    least: int = 0
    #: The user said that the decimal mark is a comma, so "21.500" in a text is no plain number.
    decimal_comma: bool = False


@dataclass(frozen=True, kw_only=True)
class Grid:
    """One sheet, or one way to split a text.

    ``head`` is the first rows as trimmed text. ``body`` gives a region's columns, named "0", "1" and so on, perhaps
    with FAULT. Each is text, except that a numeric one is Float64 where every cell is a plain number.
    """

    format: str
    head: list[list[str]]
    body: Callable[[Region], pl.DataFrame]
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    #: The format names its columns itself, so they are the head's first row, and the first record is row 1.
    named: bool = False
    #: A program made the rows, so each one is a record: none holds units, a summary or a note.
    only_records: bool = False
    preamble: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def cell_text(cell: object) -> str:
    """A typed cell as a spreadsheet shows it: 7.0 is "7"."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, list | dict):
        return orjson.dumps(cell, default=str).decode()
    return "" if cell is None else str(getattr(cell, "value", cell))


def _number_text(cell: object) -> str:
    # A stored number has no thousands mark, and one more zero shows that.
    text = cell_text(cell)
    return f"{text}0" if isinstance(cell, float) and re.match(THREE_PLACES, text) else text


def column_of(cells: Sequence[object], numeric: bool) -> pl.Series:
    """A body's column from typed cells."""
    # polars goes by the first value, and then refuses any of another type. But it takes TRUE for 1.
    first = type(next((cell for cell in cells if cell is not None), 0.0 if numeric else ""))
    with suppress(OverflowError, TypeError, ValueError):
        if first is str:
            return pl.Series(cells, dtype=pl.String)
        if numeric and first in (float, int):
            column = pl.Series(cells, dtype=pl.Float64)
            if not any(isinstance(cells[at], bool) for at in ((column == 0) | (column == 1)).arg_true()):
                return column
    return pl.Series(list(map(_number_text if numeric else cell_text, cells)), dtype=pl.String)


def transposed(rows: Sequence[Any], keys: Sequence[Any]) -> list[list[Any]]:
    """Each key's cells. A batch of rows at a time stays in the processor's cache, which nearly halves the time."""
    columns: list[list[Any]] = [[] for _ in keys]
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = rows[start : start + _BATCH_ROWS]
        for key, column in zip(keys, columns, strict=True):
            column.extend(map(itemgetter(key), batch))
    return columns


def head_of(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[cell_text(cell).strip() for cell in row] for row in rows[:HEAD_ROWS]]
