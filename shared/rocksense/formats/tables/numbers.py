"""Numbers as people type them: decimal commas, thousands marks, bounds, units beside them, and clock times."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocksense.formats.tables.grid import THREE_PLACES
from rocksense.formats.tables.options import DecimalMark
from rocksense.science.recording import Floats

#: How people say that there is no value.
NO_VALUE = frozenset(
    ["", "-", "--", "–", "—", "——", "/", "\\", "na", "n/a", "n.a.", "nan", "null", "none", "无", "未测"]
)
_PARTS = (
    r"^(?<bound>[<>]=?|[≤≥⩽⩾≦≧]|[大小]于(?:等于)?)?\s*"
    r"(?<digits>[+-]?(?:[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?|[0-9.,]*[0-9][.,]?))"
    r"(?<exponent>[eE][+-]?[0-9]+)?\s*(?<unit>[\pL%‰][\pL/^2]{0,11})?$"
)
_COMMA_GROUPS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_POINT_GROUPS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+,\d*$"
COMMA_THREE_PLACES = THREE_PLACES.replace(r"\.", ",")
_CLOCK = (
    r"^(?:(?<date>[^:]*[0-9])(?:日\s*|[T\s,]+))?(?:(?<h>[0-9]{1,4}):)?(?<m>[0-9]{1,2}):"
    r"(?<s>[0-5][0-9](?:[.,][0-9]+)?)\s*(?<half>[AaPp][Mm])?\s*(?:Z|UTC|(?<zh>[+-][0-9]{2}):?(?<zm>[0-9]{2}))?"
    r"(?: [0-9]{4})?$"
)
TWO_WAYS = "can be read two ways. Give `--decimal` point or comma"
#: What a bound's code stands for. A plain number has 0.
BOUND_SIGNS = {1: ">", -1: "<", 2: "≥", -2: "≤"}
_DAY_S = 86_400
_FIRST_CELLS = 100


@dataclass
class Numbers:
    """A column's values as written, NaN where empty or bad. The rest is sparse, and indexes ``values``."""

    values: Floats
    bounds: NDArray[np.int8]
    #: What is wrong with each bad cell, to follow its text in a message.
    faults: dict[int, str]
    #: The cells that have each unit typed beside the number.
    units: dict[str, list[int]]


def _plain(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.replace("−", "-", literal=True).str.strip_chars(" \t\r\n\0\u200b\ufeff")


def decimal_mark(columns: Iterable[pl.Series]) -> DecimalMark | None:
    """The mark that the cells which can be read only one way agree on. Without any comma it is the point."""
    columns = list(columns)
    texts = [column for column in columns if column.dtype == pl.String]
    if not any(column.str.contains(",", literal=True).any() for column in texts):
        return "point"

    def seen(mark: str) -> bool:
        # Three places decide nothing, unless what stands before them cannot be a group of thousands.
        whole = rf"(^|[^\d.,])(0|\d{{4,}}|\d[\d., ]*[{'. ' if mark == ',' else ', '}]\d{{3}})"
        pattern = rf"({mark}(\d{{1,2}}|\d{{4,}})|{whole}{mark}\d{{3}})([^\d.,]|$)"
        # The first cells nearly always tell, and the mark alone is far quicker to look for than the pattern.
        return any(column.head(_FIRST_CELLS).str.contains(pattern).any() for column in texts) or any(
            column.filter(column.str.contains(mark)).str.contains(pattern).any() for column in texts
        )

    point, comma = seen(r"\."), seen(",")
    return None if point == comma else "point" if point else "comma"


def parse_numbers(cells: pl.Series, decimal: DecimalMark | None, stated: bool) -> Numbers:
    """Read a column of text or floats. ``stated`` says that the user gave the decimal mark."""
    bounds = np.zeros(len(cells), np.int8)
    if cells.dtype != pl.String:
        return Numbers(cells.rechunk().to_numpy(), bounds, {}, {})
    quick = (cells.str.replace(",", ".", literal=True) if decimal == "comma" else cells).cast(pl.Float64, strict=False)
    odd = (quick.is_null() & (cells != "")).fill_null(False)
    if decimal == "comma":
        odd |= cells.str.contains(".", literal=True).fill_null(False)
    values = quick.to_numpy(writable=True)
    if not odd.any():
        return Numbers(values, bounds, {}, {})

    digits = pl.col("digits").str.replace_all("[ '’]", "")
    comma_groups = digits.str.contains(_COMMA_GROUPS)
    doubtful = pl.lit(False)
    if decimal is None:
        doubtful = digits.str.contains(COMMA_THREE_PLACES)
    point_groups = digits.str.contains(_POINT_GROUPS)
    if decimal == "comma":
        comma_groups &= ~digits.str.contains(COMMA_THREE_PLACES)
        if stated:
            point_groups |= digits.str.contains(r"^[+-]?[1-9]\d{0,2}(\.\d{3})+$")
        else:
            doubtful = digits.str.contains(THREE_PLACES)
    number = (
        pl.when(comma_groups)
        .then(digits.str.replace_all(",", "", literal=True))
        .when(point_groups)
        .then(digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True))
        .otherwise(digits.str.replace(",", ".", literal=True))
    )
    parts = (
        pl.DataFrame({"at": odd.arg_true(), "text": _plain(cells.filter(odd))})
        .with_columns(pl.col("text").str.extract_groups(_PARTS).struct.unnest())
        .with_columns(
            value=(number + pl.col("exponent").fill_null("")).cast(pl.Float64, strict=False),
            doubtful=doubtful & pl.col("exponent").is_null(),
            direction=(pl.col("bound").str.contains("[>≥⩾≧大]").cast(pl.Int8) * 2 - 1)
            * (pl.col("bound").str.contains("[=≤≥⩽⩾≦≧]|等于").cast(pl.Int8) + 1),
        )
    )
    at = parts["at"].to_numpy()
    values[at] = parts["value"].to_numpy()
    bounds[at] = parts["direction"].fill_null(0).to_numpy()
    bad = parts.filter(pl.col("value").is_null() & ~pl.col("text").str.to_lowercase().is_in(NO_VALUE))
    faults = dict.fromkeys(bad["at"], "is not a number")
    faults |= dict.fromkeys(parts.filter("doubtful")["at"], TWO_WAYS)
    beside = parts.drop_nulls(["unit", "value"]).group_by("unit", maintain_order=True).agg("at")
    return Numbers(values, bounds, faults, dict(beside.iter_rows()))


def parse_clock(cells: pl.Series, series: bool) -> tuple[Floats, bool] | None:
    """Seconds for cells such as 0:01:05.2, NaN for others; None if there are none.

    In a ``series`` they may be times of day or dates. They then count from the first row, and the flag is true.
    """
    if cells.dtype != pl.String or not cells.str.contains(r"\d:\d\d").any():
        return None
    parts = _plain(cells).str.extract_groups(_CLOCK).struct.unnest()
    hours, half = pl.col("h").cast(pl.Float64), pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + (half == "pm") * 12)
    zone = pl.col("zh").cast(pl.Float64) * 60 + (pl.col("zh").str.head(1) + pl.col("zm")).cast(pl.Float64)
    minutes = hours.fill_null(0) * 60 + pl.col("m").cast(pl.Float64) - zone.fill_null(0)
    # 1:30 may be hours and minutes, and 1:30.0 may not.
    clear = (pl.col("h").is_not_null() | pl.col("s").str.contains("[.,]")) & (pl.col("date").is_null() | series)
    read = parts.select(
        seconds=pl.when(clear).then(minutes * 60 + pl.col("s").str.replace(",", ".").cast(pl.Float64)),
        day=pl.col("date")
        .str.extract(r"^(\d{4}\D.*)")
        .str.replace_all(r"\D", "-")
        .str.to_date("%Y-%m-%d", strict=False),
    )
    seconds = read["seconds"].to_numpy(writable=True)
    known = ~np.isnan(seconds)
    if not known.any():
        return None
    if not series or (parts["date"].is_null().all() and seconds[known][0] < 3600):
        return seconds, False
    days = read["day"].cast(pl.Int64).cast(pl.Float64).to_numpy()[known]
    if np.isnan(days).any():
        # 02/03/2026 need not be understood: the time of day falls back at midnight.
        days = np.cumsum(np.diff(seconds[known], prepend=seconds[known][0]) < -_DAY_S / 2).astype(np.float64)
    seconds[known] = np.round(seconds[known] - seconds[known][0] + (days - days[0]) * _DAY_S, 9)
    return seconds, True
