"""A table as it was understood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.tables.headers import find_header
from rocksense.formats.tables.row_error import RowError
from rocksense.science.recording import Floats, Integers


class LeftOut(TypedDict):
    """A row under the header that is no record, such as a mean or a footnote."""

    row: int
    reason: str
    text: str


def left_out_notes(rows: Sequence[LeftOut]) -> list[str]:
    """A sentence for each of the first twenty."""
    return ["Left out row {row} ({reason}): {text}".format(**each) for each in rows[:20]]


class ColumnReading(TypedDict):
    """Where a known column was found. ``unit`` is that of its values here: None for text, pure numbers or unknown."""

    key: str
    header: str
    written_unit: str | None
    unit: str | None


class Origin(TypedDict):
    """How the file was read. What its format lacks is None."""

    format: str
    sheet: str | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: int | None


@dataclass(frozen=True, kw_only=True)
class Table:
    """The good rows, column by column. A row with a bad cell is in ``errors`` and nowhere else.

    ``numbers`` and ``bounds`` have each number column of the layout, by key. A value is in the layout's unit, and NaN
    where the cell is empty or the column absent. A bound is 1 for ">500", −1 for "<2" and 0 for a plain number.
    "≥500" and "≤2" are 2 and −2, and their values lie one float further out, so that no bound includes its value.
    ``texts`` has every other column, known or not, under the file's own header and as the text that it was.
    """

    name: str
    origin: Origin
    #: Each row's number in the file.
    rows: Integers
    columns: dict[str, ColumnReading]
    numbers: dict[str, Floats]
    bounds: dict[str, NDArray[np.int8]]
    texts: pl.DataFrame
    errors: list[RowError]
    left_out: list[LeftOut]
    #: The lines above the header.
    preamble: list[str]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    @property
    def simulated(self) -> bool:
        """Whether the file has a mark that rocksense writes: a title "Simulated …", or a column of that name."""
        if "simulated" in self.texts.columns and (self.texts["simulated"].str.to_lowercase() == "true").any():
            return True
        return any(line.lstrip("# ").casefold().startswith("simulated") for line in self.preamble)

    @property
    def other(self) -> pl.DataFrame:
        """The columns that the layout does not know."""
        known = {reading["header"] for reading in self.columns.values()}
        return pl.DataFrame({each.name: each for each in self.texts.get_columns() if each.name not in known})

    def text(self, name: str) -> pl.Series:
        """A text column by key or header, trimmed, and null where empty."""
        wanted = self.columns[name]["header"] if name in self else name
        position = find_header(self.texts.columns, wanted)
        if position is None:
            have = ", ".join(self.texts.columns) or "none"
            raise InputError(f"{self.name} has no text column {name!r}. It has: {have}.", code="missing_column")
        return self.texts.to_series(position).str.strip_chars().replace("", None)

    def require_clean(self) -> "Table":
        """Refuse a table with a bad cell, for work that must not go on without that row."""
        if self.errors:
            more = f" There are {len(self.errors) - 3:,} more." if len(self.errors) > 3 else ""
            causes = " ".join(error["message"] for error in self.errors[:3])
            raise InputError(f"{self.name}: {causes}{more}", code="bad_cell")
        return self
