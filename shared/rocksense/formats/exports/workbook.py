"""XLSX in which numbers are numbers and text is only ever text."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

#: Excel's limits. What passes them goes on in another sheet or cell.
SHEET_ROWS = 1_048_575
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_NAME_CHARACTERS = 31


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a text for its own markup, and would copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, column, text, *style)


def _write_any(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
        if math.isfinite(value):
            sheet.write_number(row, column, value)
    else:
        text = str(value)
        for piece, start in enumerate(range(0, len(text), CELL_CHARACTERS)):
            _write_text(sheet, row, column + piece, text[start : start + CELL_CHARACTERS])


def _fitting(frame: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
    """Each column, and after one with overlong texts, as many more as they need."""
    for column in frame.get_columns():
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            yield column.name, column
            continue
        text = column.cast(pl.String)
        longest = text.str.len_chars().fill_null(0).to_numpy().max(initial=1)
        for start in range(0, longest, CELL_CHARACTERS):
            yield column.name + " (continued)" * bool(start), text.str.slice(start, CELL_CHARACTERS)


class _Book:
    def __init__(self, file: BinaryIO) -> None:
        self.book = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True})
        self.bold = self.book.add_format({"bold": True})
        self.names = {"history"}  # Excel keeps that name for itself.

    def add(self, wanted: str, headers: Sequence[str], samples: Iterable[Sequence[object]]) -> Any:
        """A sheet with its header row, and columns wide enough for the first rows."""
        name = stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", wanted)[-_NAME_CHARACTERS:] or "sheet"
        number = 1
        while name.lower() in self.names:
            number += 1
            name = f"{stem[: _NAME_CHARACTERS - 6]} {number}"
        self.names.add(name.lower())
        sheet = self.book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for at, (header, *cells) in enumerate(zip(headers, *samples, strict=True)):
            widest = max(len(str(cell).encode("gb18030", "replace")) for cell in (header, *cells) if cell is not None)
            sheet.set_column(at, at, min(widest + 2, 50))
            _write_text(sheet, 0, at, header[:CELL_CHARACTERS], self.bold)
        return sheet

    def add_figures(self, name: str, figures: Mapping[str, Any]) -> None:
        sheet = self.add(name, ["name", "value"], figures.items())
        for row, (key, value) in enumerate(figures.items(), 1):
            _write_any(sheet, row, 0, key)
            if value is not None:
                _write_any(sheet, row, 1, value)

    def add_table(self, name: str, frame: pl.DataFrame) -> None:
        columns = list(_fitting(frame))
        for left in range(0, len(columns), SHEET_COLUMNS):
            part = columns[left : left + SHEET_COLUMNS]
            cells = pl.DataFrame({str(at): column for at, (_, column) in enumerate(part)})
            for top in range(0, max(1, len(cells)), SHEET_ROWS):
                sheet = self.add(name, [header for header, _ in part], cells.head(20).iter_rows())
                writers = [_writer(sheet, kind) for kind in cells.dtypes]
                for row, values in enumerate(cells.slice(top, SHEET_ROWS).iter_rows(), 1):
                    for at, value in enumerate(values):
                        if value is not None:
                            writers[at](row, at, value)


def _writer(sheet: Any, kind: pl.DataType) -> Callable[..., Any]:
    if kind == pl.String:
        return partial(_write_text, sheet)
    write: Callable[..., Any] = sheet.write_boolean if kind == pl.Boolean else sheet.write_number
    return write


def write_workbook(sheets: Mapping[str, pl.DataFrame | Mapping[str, Any]], file: BinaryIO) -> None:
    book = _Book(file)
    with book.book:
        for name, content in sheets.items():
            if isinstance(content, pl.DataFrame):
                book.add_table(name, content)
            else:
                book.add_figures(name, content)
