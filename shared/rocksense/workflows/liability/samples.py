"""Samples to grade, from a table, from a request's rows, or as the means of groups."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.tables import INDICES as INDEX_TABLE
from rocksense.formats.tables import Layout, RowError, Table, TableOptions, read_frame
from rocksense.formats.tables.options import DecimalMark
from rocksense.science.liability.standard import INDICES, Codes, Floats
from rocksense.workflows.liability.columns import Columns

LARGEST_INDEX = 1e12
FOUR_INDICES = Layout(INDEX_TABLE.name, tuple(INDEX_TABLE[key] for key in INDICES))


@dataclass(frozen=True)
class Samples:
    """Each index lies from ``low`` to ``high``, shape (4, samples). ``carried`` goes into the result as it is."""

    rows: Codes
    low: Floats
    high: Floats
    carried: Columns = field(default_factory=dict)
    errors: list[RowError] = field(default_factory=list)
    #: Where the samples are groups: their sizes, counts and scatter.
    statistics: Columns = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def from_table(table: Table) -> Samples:
    values = np.array([table.numbers[key] for key in INDICES])
    bounds = np.array([table.bounds[key] for key in INDICES])
    low = high = values = np.minimum(values, LARGEST_INDEX)
    if bounds.any() or np.isnan(values).any():
        # ">500" leaves 500 itself out, which matters because 500 is a limit.
        low = np.nan_to_num(np.where(bounds > 0, np.nextafter(values, np.inf), np.where(bounds < 0, 0, values)))
        high = np.where(bounds < 0, np.nextafter(values, 0), np.where((bounds > 0) | np.isnan(values), np.inf, values))
    return Samples(table.rows, low, high, dict(table.texts.to_dict()), table.errors)


def plain_samples(records: Sequence[Mapping[str, Any]]) -> Samples | None:
    """The quick way, for rows whose every index is a number that needs no word said about it."""
    try:
        packed = [struct.pack(f"{len(records)}d", *map(itemgetter(key), records)) for key in INDICES]
    except (KeyError, struct.error):
        return None
    values = np.frombuffer(b"".join(packed)).reshape(4, -1)
    if not (records and values.min() >= 0 and values.max() <= LARGEST_INDEX):
        return None
    # True and False were packed as 1 and 0.
    for index, row in np.argwhere((values == 0) | (values == 1)).tolist():
        if type(records[row][INDICES[index]]) not in (int, float):
            return None
    return Samples(np.arange(1, len(records) + 1), values, values)


def from_records(records: Sequence[Mapping[str, Any]]) -> Samples:
    """Rows with the four indices' keys, read as a file's cells would be."""
    if not records:
        raise InputError("There are no rows to grade.", code="empty_table")
    if missing := [key for key in INDICES if not any(key in record for record in records)]:
        raise InputError(
            f"No row has {', '.join(missing)}. Give null where it was not measured.", code="missing_column"
        )
    return from_cells([[record.get(key) for key in INDICES] for record in records], TableOptions(decimal="point"))


def _column(cells: Sequence[Any], decimal: DecimalMark | None) -> pl.Series:
    """A cell that is a number keeps its value, whatever mark the texts around it use."""
    if set(map(type, cells)) <= {float, type(None)}:
        return pl.Series(values=cells, dtype=pl.Float64)
    mark = "," if decimal == "comma" else "."
    texts = [cell if cell is None or isinstance(cell, str) else str(cell).replace(".", mark) for cell in cells]
    return pl.Series(values=texts, dtype=pl.String)


def cell_frame(rows: Sequence[Sequence[Any]], decimal: DecimalMark | None) -> pl.DataFrame:
    """Rows of four cells of any type, for the layout ``FOUR_INDICES``."""
    columns = zip(INDICES, zip(*rows, strict=True), strict=True)
    return pl.DataFrame({key: _column(cells, decimal) for key, cells in columns})


def from_cells(rows: Sequence[Sequence[Any]], options: TableOptions) -> Samples:
    """Every row comes back, as a sample or in an error. They are numbered from 1."""
    return from_table(read_frame(cell_frame(rows, options.decimal), FOUR_INDICES, options))


def by_group(samples: Samples, groups: pl.Series) -> Samples:
    """Each group's means, with counts and standard deviations, in order of first appearance.

    An empty cell does not count. A bound does, and makes the mean a range. A group keeps its first spelling.
    """
    named = groups.is_not_null().to_numpy()
    errors = [
        RowError(
            row=row, column=groups.name, value="", message=f"Row {row}: {groups.name} is empty, so it is in no group."
        )
        for row in samples.rows[~named].tolist()
    ]
    groups = groups.drop_nulls()
    folded = groups.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    first = folded.arg_unique().sort().to_numpy()
    names = groups.gather(first)
    group = folded.cast(pl.Enum(folded.gather(first))).to_physical().to_numpy()
    respelt = groups.filter(groups != names.gather(group)).unique(maintain_order=True)
    listed = ", ".join(map(repr, respelt.head(10))) + ", …" * (len(respelt) > 10)
    notes = [f"Counted with a group whose name differs only in letter case or spacing: {listed}."] * bool(listed)
    low, high = samples.low[:, named], samples.high[:, named]
    given = (low > 0) | np.isfinite(high)

    def total(cells: np.ndarray) -> Floats:
        return np.array([np.bincount(group, each, len(names)) for each in np.where(given, cells, 0)], np.float64)

    counts, bounded = total(given), total(low != high) > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        # Rounding keeps the mean of 4.9 and 5.1 on the limit of 5, and the nudge keeps that of ">500" past 500.
        # "≥500" lies on 500 itself, and gets no nudge.
        least, most = (total(low) / counts).round(9), (total(high) / counts).round(9)
        least = np.where(total((low > low.round(9)) & (high > low)) > 0, np.nextafter(least, np.inf), least)
        most = np.where(total((high < high.round(9)) & (high > low)) > 0, np.nextafter(most, 0), most)
        deviations = np.sqrt(total((low - least[:, group]) ** 2) / (counts - 1)).round(9)
    deviations[bounded | (counts < 2)] = np.nan
    statistics: Columns = {
        "specimens": np.bincount(group, minlength=len(names)),
        "counts": dict(zip(INDICES, counts.astype(np.int64), strict=True)),
        "standard_deviations": dict(zip(INDICES, deviations, strict=True)),
    }
    errors = sorted(samples.errors + errors, key=itemgetter("row"))
    return Samples(
        samples.rows[named][first],
        np.nan_to_num(least),
        np.where(counts, most, np.inf),
        {groups.name: names},
        errors,
        statistics,
        notes,
    )
