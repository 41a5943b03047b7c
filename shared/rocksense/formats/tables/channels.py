"""Load logs that are channels, not columns: in a test machine's TDMS file, or inside a recording."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.recordings import open_recording
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.formats.tables.headers import by_key, candidates, match_headers
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.limits import check_bytes, check_shape
from rocksense.formats.tables.options import TableOptions
from rocksense.formats.tables.reader import read_frame
from rocksense.formats.tables.table import Table
from rocksense.formats.tables.workbook import chosen_sheets
from rocksense.science.recording import Floats

Clock = Literal["own", "recording"]
_RECORDING_SUFFIXES = (".pridb", ".tradb", ".dta", ".wav", ".flac", ".mat", ".h5", ".hdf5", ".npy", ".npz")
# The time column of AEwin's hit list.
_HIT_LIST = re.compile(rb"SS\.mmmuuun")
# A TDMS file is a recording if a channel has this many samples for each of the load's, or the load has sound's rate.
_SOUND_SAMPLES = 100
_SOUND_STEP_S = 1 / 40_000


def _header(name: str, unit: object) -> str:
    return f"{name} ({unit})" if unit and str(unit) not in name else name


def _table(source: Source, kind: str, columns: Mapping[str, Floats], layout: Layout, options: TableOptions) -> Table:
    table = read_frame(pl.DataFrame(dict(columns)), layout, options, name=source.name)
    table.origin["format"] = kind
    return table


def _from_recording(source: Source, layout: Layout, options: TableOptions) -> Table:
    recording = open_recording(source, RecordingOptions(encoding=options.encoding))
    # A TDMS channel is named "group/channel", and the group matters only where two channels share a name.
    short = {name: re.sub(r"^[^(\[]*/", "", name) for name in recording.parametrics}
    names = short if recording.format == "tdms" and len({*short.values()}) == len(short) else {}
    channels = {_header(names.get(name, name), each.unit): each for name, each in recording.parametrics.items()}
    if not channels:
        raise InputError(f"{source.name} holds no load channel. Give the test machine's log.", code="missing_column")
    mapping = {key: header for key, header in by_key(options.column, layout, "column").items() if key != "time"}
    mapping = {key: names.get(header, header) for key, header in mapping.items()}
    matches = match_headers([*channels], layout, mapping, source.name)
    time_s = channels[matches["load"].header].time_s
    columns = {"Time (s)": time_s}
    for key in matches.keys() - {"time"}:
        channel = channels[header := matches[key].header]
        columns[header] = channel.values if key == "load" else np.interp(time_s, channel.time_s, channel.values)
    units = {key: unit for key, unit in options.unit.items() if key != "time"}
    table = _table(source, recording.format, columns, layout, replace(options, column=mapping, unit=units))
    return replace(table, notes=[*recording.notes, *table.notes], preamble=["Simulated"] * recording.simulated)


def _channels_of(group: Any) -> dict[str, Any]:
    return {_header(each.name, each.properties.get("unit_string")): each for each in group.channels() if len(each)}


def _from_tdms(source: Source, layout: Layout, options: TableOptions) -> tuple[Table, Clock]:
    from rocksense.formats.recordings.tdms import open_tdms

    mapping = by_key(options.column, layout, "column")
    tdms, stream, courses, cut = open_tdms(source, raw_timestamps=False)
    check_bytes(source.name, max((each.chunk_bytes for each in courses.values()), default=0), "has a chunk of")
    with stream.opened():
        everything = {group.name: _channels_of(group) for group in tdms.groups()}
        names = chosen_sheets(source.name, dict.fromkeys(everything, True), options.sheet)
        groups = [name for name in names if "load" in candidates([*everything[name]], layout, mapping)]
        if len(groups) > 1:
            raise InputError(
                f"{source.name} has a load in more than one group: {', '.join(groups)}. Choose with `--sheet`.",
                code="ambiguous_sheet",
            )
        channels = {header: each for name in groups or names for header, each in everything[name].items()}
        matches = match_headers([*channels], layout, mapping, source.name)
        load = channels[matches["load"].header]
        step = float(load.properties.get("wf_increment", 0))
        longest = max(len(each) for group in everything.values() for each in group.values())
        if "time" not in matches and (longest > _SOUND_SAMPLES * len(load) or 0 < step < _SOUND_STEP_S):
            return _from_recording(source, layout, options), "recording"
        check_shape(source.name, max(len(channels[match.header]) for match in matches.values()), len(matches))
        columns, notes = {}, []
        for match in matches.values():
            channel = channels[match.header]
            if channel.properties.get("wf_increment") != load.properties.get("wf_increment"):
                notes.append(f"{source.name}: {match.header!r} has another rate than the load, and is not used.")
            elif (values := channel[:]).dtype.kind == "M":
                columns[f"{channel.name} (s)"] = (values - values[0]) / np.timedelta64(1, "s")
            else:
                columns[match.header] = values.astype(np.float64)
        count = min(map(len, columns.values()))
        if cut or count < max(map(len, columns.values())):
            notes.append(f"{source.name} was cut short: its first {count:,} readings are complete, and were read.")
        columns = {header: values[:count] for header, values in columns.items()}
        if "time" not in matches and step > 0:
            # LabVIEW writes a step of 1 where it was told none.
            unit = load.properties.get("wf_xunit_string") or ("s" if step != 1 else None)
            columns[_header("Time", unit)] = load.properties.get("wf_start_offset", 0) + np.arange(count) * step
    table = _table(source, "tdms", columns, layout, options)
    table.origin["sheet"] = groups[0]
    return replace(table, notes=notes + table.notes), "own"


def read_channels(source: Source, layout: Layout, options: TableOptions) -> tuple[Table, Clock] | None:
    """The load log in a TDMS file or a recording, and whose clock it keeps; None for any other file."""
    with source.open() as file:
        opening = file.read(2**14)
    if opening.startswith(b"TDSm"):
        return _from_tdms(source, layout, options)
    if source.name.lower().endswith(_RECORDING_SUFFIXES) or _HIT_LIST.search(opening):
        return _from_recording(source, layout, options), "recording"
    return None
