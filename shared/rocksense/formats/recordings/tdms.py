"""National Instruments TDMS, through npTDMS. It is handed a stream, so it never looks for a .tdms_index beside it."""

import io
import logging
import threading
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings import clock, labels, traces
from rocksense.formats.recordings.channels import settle_rate
from rocksense.formats.recordings.faults import cut_short, damaged, parsing
from rocksense.formats.recordings.limits import MAX_UNPACKED_BYTES, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import fill
from rocksense.formats.recordings.tdms_segments import Course, survey
from rocksense.formats.source import Source
from rocksense.formats.units import factor
from rocksense.science.recording import ContinuousRecording

#: npTDMS reads a whole chunk for any part of it. Plain chunks larger than this are read in place.
_LARGE_CHUNK_BYTES = 2**15


class _Stream:
    """The file up to ``end``, for npTDMS to keep. It is really open only inside ``opened``, for one thread."""

    _file: BinaryIO

    def __init__(self, source: Source, end: int) -> None:
        self._source, self._end, self._turn = source, end, threading.Lock()

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._turn, parsing(self._source.name), self._source.open() as self._file:
            yield

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(self._end + offset) if whence == io.SEEK_END else self._file.seek(offset, whence)

    def read(self, size: int) -> bytes:
        return self._file.read(max(0, min(size, self._end - self._file.tell())))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _through_library(stream: _Stream, channel: TdmsChannel, start: int, stop: int) -> NDArray[Any]:
    with stream.opened(), np.errstate(all="ignore"):
        values: NDArray[Any] = channel.read_data(start, stop - start)
        return values.reshape(stop - start, 1)


def _in_place(
    source: Source, places: list[tuple[int, ...]], stored: np.dtype[Any], start: int, stop: int
) -> NDArray[Any]:
    block, position = np.empty((stop - start, 1), stored), start
    with source.open() as file:
        while position < stop:
            first, offset, values, stride = places[bisect_right(places, position, key=lambda place: place[0]) - 1]
            chunk, within = divmod(position - first, values)
            piece = block[position - start :][: values - within]
            fill(piece, file, offset + chunk * stride + within * stored.itemsize, source.name)
            position += len(piece)
    return block


def _timed(trace: traces.Trace, course: Course, step_unit: str, file: str) -> traces.Trace:
    unit_s = factor(step_unit, "s") or 0.0  # A step that is no time gives no rate.
    if unit_s != 1 and course.clock.get(b"wf_start_offset"):
        raise damaged(file, f"{trace.name} has an offset in {step_unit}, and only seconds can be read")
    steps_s = sorted(step * unit_s for step in course.steps_s)
    # LabVIEW gives a step of 1 to data that has no timing.
    if not steps_s or not steps_s[0] > 1e-300 or (steps_s == [1.0] and not course.stamps):
        return trace
    if steps_s[-1] > steps_s[0] * (1 + 1e-6):
        raise InputError(f"The rate of {trace.name} changes within {file}. Nothing is resampled.", code="mixed_rates")
    rate_hz = settle_rate(clock.simplest(1 / steps_s[0], 1e-7), RecordingOptions(), file)
    stamps = {0: 0.0} | {start: stamp for start, stamp in course.stamps.items() if start < trace.samples}
    if not np.all(np.abs(list(stamps.values())) < 1e11):
        raise damaged(file, f"{trace.name} has a time that is no date")
    segments = clock.from_stamps(list(stamps), list(stamps.values()), trace.samples, rate_hz, file)
    return replace(trace, rate_hz=rate_hz, segments=segments, origin_s=stamps[0] or None)


def _facts(*owners: Any) -> labels.Facts:
    pairs = (pair for owner in owners for pair in owner.properties.items())
    return labels.read_facts(pair for pair in pairs if isinstance(pair[1], int | float | str))


class Opened(NamedTuple):
    """``content`` gives samples only inside ``stream.opened()``. A file that is ``cut`` ends within a segment."""

    content: TdmsFile
    stream: _Stream
    courses: Mapping[bytes, Course]
    cut: bool


def open_tdms(source: Source, *, raw_timestamps: bool) -> Opened:
    """Read a file's headers, as far as they are whole."""
    log_manager.set_level(logging.ERROR)  # It would print to the terminal what the notes say.
    with parsing(source.name):
        courses, end = survey(source)
    stream = _Stream(source, end)
    with stream.opened():
        content = TdmsFile.open(stream, raw_timestamps=raw_timestamps)
        return Opened(content, stream, courses, content.file_status.incomplete_final_segment or end < source.size)


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    name, found = source.name, []
    content, stream, courses, cut = open_tdms(source, raw_timestamps=True)
    with stream.opened():
        channels = [each for group in content.groups() for each in group.channels() if len(each)]
        channels = [each for each in channels if each.dtype.kind in "iuf"]
        owners = [content, *content.groups()]
        of_groups = {group.name: _facts(group) for group in content.groups()}
        several_groups = len({channel.group_name for channel in channels}) > 1
    lengths = [len(channel) for channel in channels]
    if cut:  # Channels written side by side stop at different samples of the last chunk.
        planned = [courses[channel.path.encode()].samples for channel in channels]
        shortest = {each: length for length, each in sorted(zip(lengths, planned, strict=True), reverse=True)}
        lengths = [shortest[each] for each in planned]
    for channel, samples in zip(channels, lengths, strict=True):
        course = courses[channel.path.encode()]
        scaled = any(key.startswith("NI_Scale[") for owner in [*owners, channel] for key in owner.properties)
        if course.places and not scaled and course.chunk_bytes > _LARGE_CHUNK_BYTES:
            reader = partial(_in_place, source, list(course.places), channel.dtype)
        else:
            at_most(MAX_UNPACKED_BYTES, course.chunk_bytes, "bytes in one chunk", name)
            reader = partial(_through_library, stream, channel)
        label = f"{channel.group_name}/{channel.name}" if several_groups else channel.name
        unit = channel.properties.get("unit_string") or channel.properties.get("NI_UnitDescription")
        unit = str(unit) if unit else labels.split_unit(channel.name)[1]
        label = labels.split_unit(label)[0] if unit == labels.split_unit(label)[1] else label
        step_unit = str(channel.properties.get("wf_xunit_string") or "s")
        # A gain or a unit holds only for the channel, or the group, that states it.
        stated = [_facts(channel), of_groups[channel.group_name]]
        gain_db = next((each.gain_db for each in stated if each.gain_db is not None), None)
        unit = unit or stated[0].unit or stated[1].unit
        trace = traces.Trace(label, samples, channel.dtype, reader, unit=unit, gain_db=gain_db)
        found.append(_timed(trace, course, step_unit, name))
    facts = replace(_facts(content), rates_hz=_facts(*owners, *channels).rates_hz)
    notes = [cut_short(name, f"{max(lengths, default=0):,} samples a channel", "whatever followed")] if cut else []
    return traces.assemble(found, facts, options, name=name, format="tdms", notes=notes)
