"""From a file to a table."""

import numpy as np
import polars as pl

from rocksense.formats.source import SourceLike, as_source
from rocksense.formats.tables.headers import match_headers
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.options import TableOptions
from rocksense.formats.tables.table import ColumnReading, Origin, Table
from rocksense.formats.units import convert, factor


def read_table(source: SourceLike, layout: Layout, options: TableOptions | None = None) -> Table:
    """Read a file as a table of this layout."""
    source = as_source(source)
    with source.open() as file:
        content = file.read()
    title = content.startswith(b"Simulated")
    frame = pl.read_csv(content, infer_schema=False, separator=";" if b";" in content[:80] else ",", skip_lines=title)
    table = read_frame(frame, layout, options, name=source.name)
    table.preamble.extend(["Simulated"] * title)
    return table


def read_frame(
    frame: pl.DataFrame, layout: Layout, options: TableOptions | None = None, *, name: str = "The table"
) -> Table:
    """Read rows that are already in memory, from a request or a database, by the same rules. The first row is 1."""
    options = options or TableOptions()
    matches = match_headers(frame.columns, layout, options.column, name)
    units = {}
    if layout.own_options and not str(frame[0, 0])[-1].isdigit():
        units, frame = frame.row(0, named=True), frame[1:]
    numbers = {column.key: np.full(len(frame), np.nan) for column in layout.columns if column.kind != "text"}
    columns = {}
    for key, match in matches.items():
        written = options.unit.get(key) or match.unit or units.get(match.header)
        unit = next((each for each in layout[key].units if written and factor(written, each)), None)
        columns[key] = ColumnReading(key=key, header=match.header, written_unit=written, unit=unit)
        if key in numbers:
            values = frame[match.header].cast(pl.Float64, strict=False).to_numpy()
            numbers[key] = convert(values, written, unit) if written and unit else values
    return Table(
        name=name,
        origin=Origin(format="text", sheet=None, encoding=None, separator=None, decimal=None, header_row=1),
        rows=np.arange(len(frame)) + 1,
        columns=columns,
        numbers=numbers,
        bounds={key: np.zeros(len(frame), np.int8) for key in numbers},
        texts=frame.drop(match.header for key, match in matches.items() if key in numbers).cast(pl.String),
        errors=[],
        left_out=[],
        preamble=[],
        notes=[],
    )
