"""What a test machine logged: time, load and displacement."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.source import SourceLike, as_source, replacing
from rocksense.formats.tables.channels import Clock, read_channels
from rocksense.formats.tables.layouts import LOAD_LOG
from rocksense.formats.tables.options import LoadLogOptions
from rocksense.formats.tables.reader import read_table
from rocksense.formats.tables.table import Table
from rocksense.science.recording import Floats

__all__ = ["LoadLog", "LoadLogOptions", "Trace", "as_load_log", "read_load_log", "write_load_log"]

_MOST_BAD_SHARE = 0.1
_MOST_LISTED = 5
_MOST_CLOCK_STEPS = 3
#: As a share of the whole log.
_LONGEST_CLOCK_STEP = 0.05


@dataclass(frozen=True)
class Trace:
    """One logged quantity, with the sign and zero that the machine gave it.

    ``unit`` is "s" for time, "kN" or "MPa" for load, and "mm" or "strain" for displacement. It is None where the file
    does not say, and the values are then as written.
    """

    header: str
    values: Floats
    unit: str | None
    written_unit: str | None = None


@dataclass(frozen=True, kw_only=True)
class LoadLog:
    """Traces of one length, all finite, with time never running back.

    Use a trace's ``values`` where only its shape matters. The methods demand a unit, and their errors name the option.
    """

    name: str
    load: Trace
    time: Trace | None = None
    displacement: Trace | None = None
    #: "recording" where the load is a channel inside a recording: its time then needs no offset against that one.
    clock: Clock = "own"
    simulated: bool = False
    #: What the reader had to say, such as the rows that it left out. Results pass these on.
    notes: tuple[str, ...] = ()

    def _demand(self, key: str, trace: Trace | None) -> Trace:
        if trace is None:
            raise InputError(f"{self.name} has no {key} column. Name it with `--{key}-column`.", code="missing_column")
        if trace.unit is None:
            cause = f"is in {trace.written_unit!r}, which is no unit of {key}" if trace.written_unit else "has no unit"
            raise InputError(f"{self.name}: column {trace.header!r} {cause}. Give `--{key}-unit`.", code="missing_unit")
        return trace

    def time_s(self) -> Floats:
        return self._demand("time", self.time).values

    def stress_mpa(self, area_mm2: float) -> Floats:
        load = self._demand("load", self.load)
        return load.values if load.unit == "MPa" else load.values * (1e3 / area_mm2)

    def displacement_mm(self, height_mm: float) -> Floats:
        displacement = self._demand("displacement", self.displacement)
        return displacement.values if displacement.unit == "mm" else displacement.values * height_mm


def _ordered_time(table: Table, notes: list[str]) -> Floats:
    """Times that never run back, for every row or all but the last."""
    time = table.numbers["time"]
    if time[-1] < time[-2]:
        notes.append(f"{table.name}: row {table.rows[-1]} was left out. Its time runs back, as in a log cut short.")
        time = time[:-1]
    back = np.flatnonzero(time[1:] < time[:-1])
    if not len(back):
        return time
    steps, span = np.diff(time), np.ptp(time)
    usual = np.median(steps)
    for at in back:
        # A computer that corrects its clock makes one small step back between steady ones. A second test, or a
        # misplaced row, does not.
        steady = all(0 <= steps[near] <= 2 * usual for near in (at - 1, at + 1) if 0 <= near < len(steps))
        if not steady or len(back) > _MOST_CLOCK_STEPS or -steps[at] > _LONGEST_CLOCK_STEP * span:
            raise InputError(
                f"{table.name}: time runs back at row {table.rows[at + 1]}, from {time[at]:.12g} to "
                f"{time[at + 1]:.12g}. A load log holds one test, in order of time.",
                code="time_runs_back",
            )
        notes.append(
            f"{table.name}: the clock was set back by {usual - steps[at]:.4g} at row {table.rows[at + 1]}. "
            "Later times were moved on by as much."
        )
    mended: Floats = time + np.concatenate([[0], np.cumsum(np.where(steps < 0, usual - steps, 0))])
    return mended


def _listed(name: str, what: str, causes: Sequence[str]) -> str:
    more = f" `rocksense preview` lists the other {len(causes) - _MOST_LISTED:,}." if len(causes) > _MOST_LISTED else ""
    return f"{name}: {what}. {' '.join(causes[:_MOST_LISTED])}{more}"


def as_load_log(table: Table, clock: Clock = "own") -> LoadLog:
    """The traces of a table with the LOAD_LOG layout. A few bad rows are left out and noted; more are refused."""
    bad = len({error["row"] for error in table.errors})
    if bad > max(1, _MOST_BAD_SHARE * len(table)) or len(table) < 2:
        table.require_clean()
        raise InputError(f"{table.name} has only one row, which is no load curve.", code="no_rows")
    notes = list(table.notes)
    if table.errors:
        notes.append(_listed(table.name, "bad rows were left out", [error["message"] for error in table.errors]))
    if table.left_out:
        causes = [f"Row {each['row']} is {each['reason']}." for each in table.left_out]
        notes.append(_listed(table.name, "some rows are no readings", causes))
    numbers = table.numbers | {"time": _ordered_time(table, notes)}
    count = len(numbers["time"])
    traces = {}
    for key, column in table.columns.items():
        values = numbers[key][:count]
        if (empty := np.isnan(values)).all():
            continue
        if empty.any():
            values = np.interp(np.arange(count), np.flatnonzero(~empty), values[~empty])
            notes.append(f"{table.name}: {empty.sum():,} empty cells of {column['header']!r} were interpolated.")
        traces[key] = Trace(column["header"], values, column["unit"], column["written_unit"])
    return LoadLog(
        name=table.name,
        load=traces["load"],
        time=traces.get("time"),
        displacement=traces.get("displacement"),
        clock=clock,
        simulated=table.simulated,
        notes=tuple(notes),
    )


def read_load_log(source: SourceLike, options: LoadLogOptions | None = None) -> LoadLog:
    """Read a table, a TDMS file, or the load channel inside a recording."""
    source, settings = as_source(source), (options or LoadLogOptions()).for_table()
    return as_load_log(*read_channels(source, LOAD_LOG, settings) or (read_table(source, LOAD_LOG, settings), "own"))


def write_load_log(
    path: str | os.PathLike[str],
    time_s: Floats,
    load_kn: Floats,
    displacement_mm: Floats | None = None,
    *,
    simulated: bool,
) -> None:
    """Write a CSV file that ``read_load_log`` reads back exactly, with the mark of simulated data as its title."""
    columns = {"Time (s)": time_s, "Load (kN)": load_kn}
    if displacement_mm is not None:
        columns["Displacement (mm)"] = displacement_mm
    with replacing(path) as scratch, scratch.open("wb") as file:
        if simulated:
            file.write(b"Simulated by rocksense: not a measurement\n")
            file.flush()
        pl.DataFrame(columns).write_csv(file)
