"""Show how a table is understood, before anything is computed from it."""

from dataclasses import asdict, replace
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.load_log import as_load_log
from rocksense.formats.source import Source, SourceLike, as_source
from rocksense.formats.tables.channels import read_channels
from rocksense.formats.tables.layouts import LAYOUTS, LOAD_LOG, Layout
from rocksense.formats.tables.locate import likeliest_layout
from rocksense.formats.tables.numbers import BOUND_SIGNS
from rocksense.formats.tables.options import LayoutName, TableOptions
from rocksense.formats.tables.reader import interpret, open_grids
from rocksense.formats.tables.row_error import RowError
from rocksense.formats.tables.table import ColumnReading, LeftOut, Origin, Table
from rocksense.science.checks import check_choice
from rocksense.science.crack.settings import MAX_CLIPS
from rocksense.workflows.inputs import InputSummary, summarise

PREVIEW_ROWS = 20
# A preview takes any table's options, so its messages name those.
_LOG = replace(LOAD_LOG, own_options=False)
_LAYOUTS = LAYOUTS | {_LOG.name: _LOG}


class PreviewRow(TypedDict):
    """``values`` has the known columns by key, numbers in the column's unit and a bound as text, such as ">500"."""

    row: int
    values: dict[str, float | str | None]
    other: dict[str, str | None]


class Preview(TypedDict):
    """``row_count`` counts the good rows, and ``rows`` holds the first of them, or for CLIPS all."""

    result: Literal["table.preview"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    layout: str
    origin: Origin
    preamble: list[str]
    columns: list[ColumnReading]
    other_columns: list[str]
    row_count: int
    rows: list[PreviewRow]
    left_out: list[LeftOut]
    errors: list[RowError]
    notes: list[str]


def _read(source: Source, name: str, options: TableOptions) -> tuple[Layout, Table]:
    if name in ("auto", LOAD_LOG.name) and (channels := read_channels(source, _LOG, options)):
        return _LOG, channels[0]
    grids = open_grids(source, options)
    layout = likeliest_layout(source.name, grids, [*_LAYOUTS.values()], options) if name == "auto" else _LAYOUTS[name]
    return layout, interpret(source.name, grids, layout, options)


def _first_cells(table: Table, key: str, count: int) -> list[Any]:
    if key not in table.numbers:
        return table.text(key).head(count).to_list()
    values, bounds = table.numbers[key][:count].tolist(), table.bounds[key][:count]
    return [
        None if np.isnan(value) else f"{BOUND_SIGNS[bound]}{round(value, 15) + 0:.15g}" if bound else value
        for value, bound in zip(values, bounds, strict=True)
    ]


def _notes(layout: Layout, table: Table) -> list[str]:
    if not layout.series:
        return table.notes
    try:
        notes = list(as_load_log(table).notes)
    except InputError as error:
        notes = [*table.notes, f"This log would be refused. {error}"]
    return notes + [
        f"The unit of {column['header']!r} is not known. A result that needs it will ask for it."
        for column in table.columns.values()
        if column["unit"] is None
    ]


def preview(source: SourceLike, layout: LayoutName = "auto", options: TableOptions | None = None) -> Preview:
    """Read a table as ``layout``, or as the one that its headers suggest. No file that the table names is opened."""
    check_choice("layout", layout, ("auto", *LAYOUTS))
    source, options = as_source(source), options or TableOptions()
    chosen, table = _read(source, layout, options)
    # The page trains on the rows of CLIPS that it is given.
    count = min(len(table), MAX_CLIPS) if chosen.name == "clips" else PREVIEW_ROWS
    cells = {key: _first_cells(table, key, count) for key in table.columns}
    other = table.other.head(count).to_dict(as_series=False)
    return Preview(
        result="table.preview",
        simulated=table.simulated,
        inputs=summarise([source]),
        settings={"layout": layout, **asdict(options)},
        layout=chosen.name,
        origin=table.origin,
        preamble=table.preamble,
        columns=list(table.columns.values()),
        other_columns=list(other),
        row_count=len(table),
        rows=[
            PreviewRow(
                row=row,
                values={key: column[at] for key, column in cells.items()},
                other={header: column[at] or None for header, column in other.items()},
            )
            for at, row in enumerate(table.rows[:count].tolist())
        ],
        left_out=table.left_out,
        errors=table.errors,
        notes=_notes(chosen, table),
    )
