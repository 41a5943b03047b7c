"""Vallen .tradb: a waveform a hit, or a stream stored as records that follow each other without a pause."""

import io
import itertools
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings import hit_lists
from rocksense.formats.recordings import vallen_database as vallen
from rocksense.formats.recordings.channels import VOLTS, calibrate
from rocksense.formats.recordings.faults import cut_short, damaged
from rocksense.formats.recordings.limits import MAX_SEGMENTS, MAX_WAVEFORM_SAMPLES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import bounded
from rocksense.formats.source import Source
from rocksense.science.recording import (
    Channel,
    ContinuousRecording,
    Floats,
    Floats32,
    Integers,
    Segment,
    TriggeredRecording,
)

_COLUMNS = ("Time", "Chan", "ParamID", "Pretrigger", "SampleRate", "Samples", "DataFormat")
_PLAIN, _FLAC = 0, 2
_LARGEST_COUNT = 32767
#: Hits touch now and then, when one times out. In a stream nearly all records do.
_STREAM_SHARE = 0.75


@dataclass(frozen=True)
class _Records:
    """Waveforms are found by row. Their own numbers (TRAI) start again when an acquisition is resumed."""

    source: Source
    row: Integers
    samples: Integers
    compressed: NDArray[np.bool_]
    volts: Floats

    def counts(self, database: sqlite3.Connection, index: int) -> NDArray[np.int16]:
        (blob,) = database.execute("SELECT Data FROM tr_data WHERE rowid = ?", [int(self.row[index])]).fetchone()
        length = int(self.samples[index])
        if self.compressed[index]:
            import soundfile

            if blob[:4] != b"fLaC":
                raise damaged(self.source.name, f"the waveform in row {self.row[index]} is not FLAC")
            with soundfile.SoundFile(io.BytesIO(blob)) as sound:
                counts: NDArray[np.int16] = sound.read(min(sound.frames, length + 1), dtype="int16")
        else:
            counts = np.frombuffer(blob, "<i2")
        if counts.shape != (length,):
            raise damaged(self.source.name, f"the waveform in row {self.row[index]} is not {length} samples long")
        return counts

    def each(self, indexes: range | Integers) -> Iterator[Floats32]:
        with vallen.connect(self.source) as database:
            for index in indexes:
                yield np.multiply(self.counts(database, int(index)), self.volts[index], dtype=np.float32)

    def waveforms(self, start: int, stop: int) -> Iterator[Floats32]:
        return self.each(range(len(self.row))[start:stop])


def _whole_rows(database: sqlite3.Connection, table: dict[str, Floats]) -> int:
    """Of a file cut short: the rows before the last that can be read, whose end SQLite may have filled with zeros."""
    for index in reversed(range(len(table["rowid"]))):
        try:
            database.execute("SELECT Data FROM tr_data WHERE rowid = ?", [table["rowid"][index]]).fetchone()
        except sqlite3.DatabaseError:
            continue
        return index
    return 0


def _as_stream(
    records: _Records, time_s: Floats, channel: Integers, rate_hz: float, tick_s: float, **header: Any
) -> ContinuousRecording | None:
    """The continuous recording that the records make, if every channel has the same unbroken run of them."""
    lanes = [np.flatnonzero(channel == index) for index in range(len(header["channels"]))]
    starts_s, lengths = time_s[lanes[0]], records.samples[lanes[0]]
    slack_s = max(0.5 / rate_hz, tick_s)
    pause_s = np.diff(starts_s) - lengths[:-1] / rate_hz
    if not len(pause_s) or np.mean(np.abs(pause_s) <= slack_s) < _STREAM_SHARE or (pause_s < -slack_s).any():
        return None
    if not all(
        np.array_equal(time_s[each], starts_s) and np.array_equal(records.samples[each], lengths) for each in lanes
    ):
        return None
    edges = np.concatenate([[0], np.cumsum(lengths)])
    firsts = [0, *(np.flatnonzero(pause_s > slack_s) + 1), len(lengths)]
    at_most(MAX_SEGMENTS, len(firsts), "pauses", header["name"])

    def read(start: int, stop: int) -> Floats32:
        block = np.empty((stop - start, len(lanes)), np.float32)
        first, last = int(np.searchsorted(edges, start, "right")) - 1, int(np.searchsorted(edges, stop))
        for column, lane in enumerate(lanes):
            for edge, volts in zip(edges[first:last], records.each(lane[first:last]), strict=True):
                wanted = volts[max(start - edge, 0) : stop - edge]
                block[max(edge - start, 0) :][: len(wanted), column] = wanted
        return block

    segments = tuple(
        Segment(int(edges[first]), int(edges[last]), float(starts_s[first]))
        for first, last in itertools.pairwise(firsts)
    )
    return ContinuousRecording(
        sample_rate_hz=rate_hz, segments=segments, read=bounded(read, int(edges[-1])), origin_s=0.0, **header
    )


def read(source: Source, options: RecordingOptions) -> TriggeredRecording | ContinuousRecording:
    name, notes = source.name, []
    with vallen.connect(source) as database:
        table = vallen.scan(database, "tr_data", _COLUMNS, source)
        ticks = vallen.ticks_a_second(database, "tr", name)
        if missing := vallen.missing_bytes(source):
            whole = _whole_rows(database, table)
            table = {column: values[:whole] for column, values in table.items()}
            notes.append(cut_short(name, f"{whole:,} waveforms", f"what its last {missing:,} bytes held"))
        table["volts"] = 1e-3 * vallen.per_row(
            vallen.small_table(database, "tr_params", name), "TR_mV", table["ParamID"]
        )
    numbers = hit_lists.choose_numbers(table["Chan"], options, name)
    rows, channel = hit_lists.in_order(table["Time"], table["Chan"], numbers, name)
    table = {column: values[rows] for column, values in table.items()}
    if not ((table["volts"] > 0) & (table["volts"] < 1e3)).all():
        raise damaged(name, "a waveform has no factor to volts")
    if not ((table["Samples"] > 0) & (table["Pretrigger"] >= 0) & (table["Pretrigger"] < 2**31)).all():
        raise damaged(name, "a waveform has no length or no trigger")
    if not np.isin(table["DataFormat"], (_PLAIN, _FLAC)).all():
        raise InputError(f"{name} has waveforms that are neither plain nor FLAC.", code="unsupported_format")
    at_most(MAX_WAVEFORM_SAMPLES, int(min(table["Samples"].max(), 2**62)), "samples in one waveform", name)
    check_packing(2 * int(table["Samples"].sum()), source.size, name)
    row, samples, pretrigger = (table[column].astype(np.int64) for column in ("rowid", "Samples", "Pretrigger"))
    records = _Records(source, row, samples, table["DataFormat"] == _FLAC, table["volts"])
    channels = tuple(
        calibrate(
            Channel(str(number), VOLTS, 1.0, _LARGEST_COUNT * float(records.volts[channel == index].max())),
            options,
            name,
        )
        for index, number in enumerate(numbers)
    )
    header: dict[str, Any] = {"name": name, "format": "tradb", "channels": channels, "notes": tuple(notes)}
    rate_hz, time_s = hit_lists.one_rate(table["SampleRate"], table["Chan"], options, name), table["Time"] / ticks
    if not pretrigger.any() and (stream := _as_stream(records, time_s, channel, rate_hz, 1 / ticks, **header)):
        return stream
    return TriggeredRecording(
        sample_rate_hz=rate_hz,
        time_s=time_s,
        channel=channel,
        pretrigger=pretrigger,
        waveforms=records.waveforms,
        **header,
    )
