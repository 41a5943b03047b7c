"""What a test machine logged: time, load and displacement."""

import os
from dataclasses import dataclass
from typing import Literal

import polars as pl

from rocksense.errors import InputError
from rocksense.formats.source import SourceLike, replacing
from rocksense.formats.tables.layouts import LOAD_LOG
from rocksense.formats.tables.options import LoadLogOptions
from rocksense.formats.tables.reader import read_table
from rocksense.science.recording import Floats

__all__ = ["LoadLog", "LoadLogOptions", "Trace", "read_load_log", "write_load_log"]


@dataclass(frozen=True)
class Trace:
    """One logged quantity, with the sign and zero that the machine gave it.

    ``unit`` is "s" for time, "kN" or "MPa" for load, and "mm" or "strain" for displacement. It is None where the file
    does not say, and the values are then as written.
    """

    header: str
    values: Floats
    unit: str | None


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
    clock: Literal["own", "recording"] = "own"
    simulated: bool = False
    #: What the reader had to say, such as the rows that it left out. Results pass these on.
    notes: tuple[str, ...] = ()

    def _demand(self, key: str, trace: Trace | None) -> Trace:
        if trace is None:
            raise InputError(f"{self.name} has no {key} column. Name it with `--{key}-column`.", code="missing_column")
        if trace.unit is None:
            raise InputError(
                f"{self.name} does not say what unit {trace.header!r} is in. Give `--{key}-unit`.", code="missing_unit"
            )
        return trace

    def time_s(self) -> Floats:
        return self._demand("time", self.time).values

    def stress_mpa(self, area_mm2: float) -> Floats:
        load = self._demand("load", self.load)
        return load.values if load.unit == "MPa" else load.values * (1e3 / area_mm2)

    def displacement_mm(self, height_mm: float) -> Floats:
        displacement = self._demand("displacement", self.displacement)
        return displacement.values if displacement.unit == "mm" else displacement.values * height_mm


def read_load_log(source: SourceLike, options: LoadLogOptions | None = None) -> LoadLog:
    """Read a table, a TDMS file, or the load channel inside a recording."""
    table = read_table(source, LOAD_LOG, (options or LoadLogOptions()).for_table())
    traces = {key: Trace(each["header"], table.numbers[key], each["unit"]) for key, each in table.columns.items()}
    return LoadLog(
        name=table.name,
        load=traces["load"],
        time=traces.get("time"),
        displacement=traces.get("displacement"),
        simulated=table.simulated,
    )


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
