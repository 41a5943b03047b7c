"""CSV that Excel opens rightly, and in which no text is a formula."""

import codecs
from typing import BinaryIO

import polars as pl

_SIGNS = r"=+\-@＝＋－＠"
# Where the list separator is a semicolon, Excel starts a new cell after each one or a line break, quoted or not.
_FORMULA = rf"(^[\s\x00]*|[;\t\r\n]\"*)([{_SIGNS}])|^([\t\r])"
_FORMULA_HINT = rf"[\x1f;\t\r\n][\s\x00\"]*[{_SIGNS}]|\x1f[\t\r]"
_NUMBER = r"^[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def _defused(text: pl.Series) -> pl.Series:
    """An apostrophe before whatever would start a formula. A negative number starts none."""
    if isinstance(text.dtype, pl.Enum) and _defused(text.dtype.categories).equals(text.dtype.categories):
        return text
    text = text.cast(pl.String)
    if not ("\x1f" + text.str.join("\x1f")).str.contains(_FORMULA_HINT).any():
        return text
    cell = pl.first()
    guarded = cell.str.replace_all(_FORMULA, "${1}'${2}${3}").str.replace(r"^([\s\x00]+)'", "'${1}")
    return text.to_frame().select(pl.when(cell.str.contains(_NUMBER)).then(cell).otherwise(guarded)).to_series()


def write_csv(frame: pl.DataFrame, file: BinaryIO) -> None:
    """Write a flat frame as UTF-8, with the byte-order mark that Excel needs to show Chinese."""
    file.write(codecs.BOM_UTF8)
    if not frame.width:
        return
    names = pl.DataFrame([[name] for name in _defused(pl.Series(frame.columns, dtype=pl.String))])
    file.write(names.write_csv(include_header=False, line_terminator="\r\n").encode())
    file.flush()
    columns = {
        str(at): _defused(column) if column.dtype in (pl.String, pl.Enum, pl.Categorical) else column
        for at, column in enumerate(frame.get_columns())
    }
    pl.DataFrame(columns).write_csv(file, include_header=False, line_terminator="\r\n")
