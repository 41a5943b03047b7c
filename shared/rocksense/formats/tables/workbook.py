"""Excel's workbooks, a grid a sheet."""

import io
from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import length_hint
from typing import Any

import polars as pl

from rocksense.errors import InputError
from rocksense.formats.source import Source
from rocksense.formats.tables.faults import reading
from rocksense.formats.tables.grid import Grid, Region, column_of, head_of, transposed
from rocksense.formats.tables.headers import find_header
from rocksense.formats.tables.limits import MAX_OBJECT_CELLS, cells_allowed, check_bytes, check_shape

Rows = list[list[Any]]
#: The first row, the last row and the first column of a merged range.
Merge = tuple[int, int, int]


def chosen_sheets(name: str, sheets: dict[str, bool], wanted: str | None) -> list[str]:
    """The sheet asked for, or else the visible ones."""
    if wanted is None:
        return [sheet for sheet, visible in sheets.items() if visible]
    position = find_header([*sheets], wanted)
    if position is None:
        raise InputError(f"{name} has no sheet {wanted!r}. It has: {', '.join(sheets)}.", code="no_such_sheet")
    return [[*sheets][position]]


def _fill_down(rows: Rows, merges: Sequence[Merge]) -> None:
    """Give each row under a merged cell its value. A row that holds nothing of its own stays empty."""
    spare = len(rows) * len(rows[0]) if rows else 0
    for top, bottom, column in merges:
        below = rows[top + 1 : bottom + 1]
        if (spare := spare - len(below)) < 0:
            raise ValueError("its merged cells overlap")
        for row in below:
            if column < len(row) and row.count(None) < len(row):
                row[column] = rows[top][column]


def _body(rows: Rows, region: Region) -> pl.DataFrame:
    columns = transposed(rows[region.start :], range(region.width))
    return pl.DataFrame({str(at): column_of(cells, at in region.numeric) for at, cells in enumerate(columns)})


def _grid(name: str, kind: str, sheet: str, rows: Rows, merges: Sequence[Merge]) -> Grid:
    _fill_down(rows, merges)
    if merges or kind == "xls":
        # Until now, cells with the same text share its bytes.
        check_bytes(name, sum(map(length_hint, chain.from_iterable(rows))), "unpacks to")
    return Grid(format=kind, sheet=sheet, head=head_of(rows), body=partial(_body, rows))


def xlsx_grids(source: Source, sheet: str | None) -> list[Grid]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    from rocksense.formats.tables.workbook_guard import check_workbook

    with reading(source.name, "workbook"), source.open() as file:
        check_workbook(source.name, file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = {
                each.name: each.visible == SheetVisibleEnum.Visible
                for each in book.sheets_metadata
                if each.typ == SheetTypeEnum.WorkSheet
            }
            grids, cells = [], 0
            for name in chosen_sheets(source.name, sheets, sheet):
                page = book.get_sheet_by_name(name, load_merged_cells=True)
                check_shape(source.name, page.height, page.width, MAX_OBJECT_CELLS - cells)
                cells += page.height * page.width
                rows = page.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
                merges = [(top, bottom, left) for (top, left), (bottom, _) in page.merged_cell_ranges]
                grids.append(_grid(source.name, "xlsx", name, rows, merges))
            return grids


def xls_grids(source: Source, sheet: str | None) -> list[Grid]:
    """Read by xlrd: calamine trusts the sizes in an XLS file, and a false one would end the process."""
    import xlrd  # type: ignore[import-untyped, unused-ignore]

    def value(kind: int, cell: Any) -> object:
        if kind == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell, book.datemode)
            return moment.time() if cell < 1 else moment
        if kind == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell]
        return bool(cell) if kind == xlrd.XL_CELL_BOOLEAN else None if cell == "" else cell

    with reading(source.name, "workbook"), source.open() as file:
        book = xlrd.open_workbook(
            file_contents=file.read(), formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        grids, cells = [], cells_allowed(source.size, MAX_OBJECT_CELLS)
        for name in chosen_sheets(source.name, {page.name: not page.visibility for page in book.sheets()}, sheet):
            page = book.sheet_by_name(name)
            rows = [page.row_values(at) for at in range(page.nrows)]
            width = max(map(len, rows), default=0)
            check_shape(source.name, len(rows), width, cells)
            cells -= len(rows) * width
            for at, row in enumerate(rows):
                if len(row) < width or max(page.row_types(at), default=0) > xlrd.XL_CELL_NUMBER or "" in row:
                    rows[at] = [*map(value, page.row_types(at), row), *[None] * (width - len(row))]
            grids.append(
                _grid(source.name, "xls", name, rows, [(top, end - 1, left) for top, end, left, _ in page.merged_cells])
            )
        return grids
