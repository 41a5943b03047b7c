"""From a file to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.source import Source, SourceLike, as_source
from rocksense.formats.tables.grid import FAULT, Grid, Region, cell_text
from rocksense.formats.tables.headers import by_key
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.limits import check_bytes
from rocksense.formats.tables.locate import Location, locate
from rocksense.formats.tables.numbers import decimal_mark
from rocksense.formats.tables.options import TableOptions
from rocksense.formats.tables.quantities import Quantity, measure
from rocksense.formats.tables.records import frame_grid, json_grid, parquet_grid
from rocksense.formats.tables.row_error import RowError
from rocksense.formats.tables.rows import non_records, row_text, tidy
from rocksense.formats.tables.table import ColumnReading, LeftOut, Origin, Table
from rocksense.formats.tables.text import text_grids
from rocksense.formats.tables.workbook import xls_grids, xlsx_grids
from rocksense.science.recording import Integers

_SHOWN_CHARACTERS = 60


def open_grids(source: Source, options: TableOptions) -> list[Grid]:
    """Each sheet of a file, or each way to split it. The content tells the format: machines call text files .xls."""
    check_bytes(source.name, source.size)
    with source.open() as file:
        magic = file.read(4)
    if magic == b"PK\x03\x04":
        return xlsx_grids(source, options.sheet)
    if magic == b"\xd0\xcf\x11\xe0":
        return xls_grids(source, options.sheet)
    if magic == b"PAR1":
        return [parquet_grid(source)]
    if magic and (source.name.lower().endswith((".json", ".jsonl", ".ndjson")) or magic.startswith((b"[{", b'{"'))):
        return [json_grid(source, options.encoding)]
    return text_grids(source, options.encoding)


def read_table(source: SourceLike, layout: Layout, options: TableOptions | None = None) -> Table:
    """Read a file as a table of this layout."""
    source, options = as_source(source), options or TableOptions()
    return interpret(source.name, open_grids(source, options), layout, options)


def read_frame(
    frame: pl.DataFrame, layout: Layout, options: TableOptions | None = None, *, name: str = "The table"
) -> Table:
    """Read rows that are in memory, from a request or a database. The first is row 1, and none is left out."""
    return interpret(name, [replace(frame_grid(frame, "frame"), only_records=True)], layout, options or TableOptions())


def _distinct(headers: Sequence[str], first: Sequence[int]) -> list[str]:
    """A name for every column. Those at the positions in ``first`` keep theirs where two are the same."""
    names: dict[int, str] = {}
    taken = set()
    for at in [*first, *(at for at in range(len(headers)) if at not in first)]:
        name = headers[at] or f"column {at + 1}"
        while name in taken:
            name = f"{name} ({at + 1})"
        names[at] = name
        taken.add(name)
    return [names[at] for at in range(len(headers))]


def _errors(
    frame: pl.DataFrame, rows: Integers, location: Location, layout: Layout, faults: Mapping[str, Mapping[int, str]]
) -> list[RowError]:
    """``faults`` holds each column's bad cells. A row that is out of line has one error, as its cells mean nothing."""
    naming = next((match for key, match in location.matches.items() if layout[key].names_row), None)
    errors = []
    for key, causes in faults.items():
        places = [at for at in causes if key == FAULT or at not in faults.get(FAULT, ())]
        match, bad = location.matches.get(key), frame[pl.Series(places, dtype=pl.UInt32)]
        cells = bad[str(match.position)] if match else map(row_text, bad.drop(FAULT).iter_rows())
        for at, cell, label in zip(
            places, cells, bad[str(naming.position)] if naming else [None] * len(bad), strict=True
        ):
            value = cell_text(cell).strip()[:_SHOWN_CHARACTERS]
            where = f"Row {rows[at]}" + (f" ({naming.header} {label[:_SHOWN_CHARACTERS]})" if naming and label else "")
            if match:
                message = f"{where}, column {match.header}: {repr(value) if value else 'the cell'} {causes[at]}."
            else:
                message = f"{where}: {causes[at]}."
            errors.append(
                RowError(row=int(rows[at]), column=match.header if match else "", value=value, message=message)
            )
    return sorted(errors, key=lambda error: error["row"])


def _without(frame: pl.DataFrame, places: Sequence[int]) -> tuple[pl.DataFrame, slice | np.ndarray]:
    """The other rows, and the index that picks them from an array."""
    if not places:
        return frame, slice(None)
    keep = np.ones(len(frame), bool)
    keep[list(places)] = False
    return frame.filter(pl.Series(keep)), keep


def interpret(name: str, grids: Sequence[Grid], layout: Layout, options: TableOptions) -> Table:
    """Find the table among a file's grids, and read its cells."""
    mapping, given_units = by_key(options.column, layout, "column"), by_key(options.unit, layout, "unit")
    location = locate(name, grids, layout, mapping)
    grid, matches = location.grid, location.matches
    numeric = {key: match.position for key, match in matches.items() if layout[key].kind != "text"}
    least = max((match.position + 1 for key, match in matches.items() if layout[key].required), default=0)
    frame = grid.body(
        Region(location.start, len(location.headers), frozenset(numeric.values()), least, options.decimal == "comma")
    )
    frame, hinted = tidy(frame, [key for key, kind in frame.schema.items() if kind == pl.String and key != FAULT])

    rows = np.arange(location.first_row, location.first_row + len(frame))
    empty, reasons = ([], {}) if grid.only_records else non_records(name, frame, location, layout, mapping, hinted)
    omitted = frame[pl.Series(sorted(reasons), dtype=pl.UInt32)].drop(FAULT, strict=False).iter_rows()
    left_out = [
        LeftOut(row=int(rows[at]), reason=reasons[at], text=row_text(cells))
        for at, cells in zip(sorted(reasons), omitted, strict=True)
    ]
    frame, kept = _without(frame, [*empty, *reasons])
    rows = rows[kept]
    if not len(frame) and not grid.only_records:
        raise InputError(f"{name} has a header, but no rows with values.", code="no_rows")

    headers = _distinct(location.headers, [match.position for match in matches.values()])
    decimal = options.decimal or decimal_mark(frame[str(at)] for at in numeric.values())
    faults: dict[str, dict[int, str]] = {}
    if FAULT in frame.columns:
        faults[FAULT] = dict(frame.with_row_index().select("index", FAULT).drop_nulls().iter_rows())
    columns, measured, notes = {}, {}, list(grid.notes)
    for key, match in matches.items():
        cells = frame[str(match.position)]
        columns[key] = ColumnReading(key=key, header=headers[match.position], written_unit=None, unit=None)
        if key in numeric:
            stated = tuple(filter(None, (match.unit, location.units.get(match.position))))
            quantity = Quantity(
                table=name,
                layout=layout,
                column=layout[key],
                header=match.header,
                stated=stated,
                given=given_units.get(key),
            )
            result = measure(quantity, cells, decimal, options.decimal is not None)
            measured[key], faults[key] = result.numbers, result.numbers.faults
            columns[key].update({"written_unit": result.written_unit, "unit": result.unit})
            notes += [result.note] if result.note else []
        elif layout[key].filled:
            faults[key] = dict.fromkeys((cells.fill_null("") == "").arg_true(), "is empty")
    errors = _errors(frame, rows, location, layout, {key: causes for key, causes in faults.items() if causes})
    frame, good = _without(frame, [at for causes in faults.values() for at in causes])

    passed = [
        at
        for at, header in enumerate(location.headers)
        if at not in numeric.values() and (header or (frame[str(at)].fill_null("") != "").any())
    ]
    if grid.encoding and not grid.encoding.startswith("utf") and options.encoding is None:
        notes.append(f"{name} was read as {grid.encoding}. If its names look wrong, give `--encoding`.")
    absent = [column.key for column in layout.columns if column.kind != "text" and column.key not in measured]
    return Table(
        name=name,
        origin=Origin(
            format=grid.format,
            sheet=grid.sheet,
            encoding=grid.encoding,
            separator=grid.separator,
            decimal=decimal if grid.separator else None,
            header_row=None if grid.named or location.header < 0 else location.header + 1,
        ),
        rows=rows[good],
        columns=columns,
        numbers={key: each.values[good] for key, each in measured.items()}
        | {key: np.full(len(frame), np.nan) for key in absent},
        bounds={key: each.bounds[good] for key, each in measured.items()}
        | {key: np.zeros(len(frame), np.int8) for key in absent},
        texts=pl.DataFrame({headers[at]: frame[str(at)] for at in passed}),
        errors=errors,
        left_out=left_out,
        preamble=[*grid.preamble, *filter(None, map(row_text, grid.head[: max(0, location.header)]))],
        notes=notes,
    )
