"""One recording from a file of named arrays: which are sound, which is the clock, and which the load."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings import clock, labels
from rocksense.formats.recordings.channels import (
    RECORDER_VOLTS,
    calibrate,
    choose,
    listing,
    quantised,
    settle_rate,
    stated,
)
from rocksense.formats.recordings.faults import contradicted, empty
from rocksense.formats.recordings.limits import MAX_CHANNELS, MAX_UNPACKED_BYTES, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import Read, bounded, native, native_type
from rocksense.science.recording import Channel, ContinuousRecording, Parametric, Segment

#: A load that was sampled as fast as the sound is averaged down to about this many readings.
_MOST_READINGS = 1_000_000
_BLOCK = 2**20


@dataclass(frozen=True)
class Trace:
    """Column ``column`` of what ``read(start, stop)`` gives. The columns of one matrix share their ``read``."""

    name: str
    samples: int
    stored: np.dtype[Any]
    read: Read
    column: int = 0
    unit: str | None = None
    #: Stated for this trace alone.
    gain_db: float | None = None
    #: False for a column known only by its position.
    named: bool = True
    rate_hz: float | None = None
    segments: tuple[Segment, ...] = ()
    origin_s: float | None = None

    def numbers(self, start: int, stop: int) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.read(start, stop)[:, self.column], np.float64)


def of_array(
    label: str, shape: Sequence[int], stored: np.dtype[Any], part: Callable[..., Any], file: str
) -> list[Trace]:
    """The traces in a vector or matrix, whose longer side is time. ``part(axis, start, stop)`` slices that side."""
    sides = [side for side in shape if side != 1]
    if stored.kind not in "iuf" or stored.itemsize > 8 or not 1 <= len(sides) <= 2 or 0 in sides:
        return []
    samples, axis = max(shape), list(shape).index(max(shape))
    count = min(sides) if len(sides) == 2 else 1
    at_most(MAX_CHANNELS, count, f"channels in {label or 'its array'}", file)

    def read(start: int, stop: int) -> NDArray[Any]:
        return np.reshape(np.moveaxis(np.asarray(part(axis, start, stop)), axis, 0), (stop - start, count))

    name, unit = labels.split_unit(label)
    if count == 1:
        return [Trace(name or "1", samples, stored, read, unit=unit, named=bool(name))]
    prefix = f"{name}/" if name else ""
    return [Trace(f"{prefix}{each + 1}", samples, stored, read, each, unit, named=False) for each in range(count)]


def of_loaded(label: str, array: NDArray[Any], file: str) -> list[Trace]:
    array.flags.writeable = False  # So that a view of it is copied before a caller gets it.

    def part(axis: int, start: int, stop: int) -> NDArray[Any]:
        return array[(slice(None),) * axis + (slice(start, stop),)]

    return of_array(label, array.shape, array.dtype, part, file)


def of_columns(columns: Sequence[Read], samples: int, headers: Sequence[str] | None) -> list[Trace]:
    """The traces in a table's columns of floats. A blank or repeated header gets its column's number."""
    found: list[Trace] = []
    for column, (read, header) in enumerate(zip(columns, headers or [""] * len(columns), strict=True)):
        name, unit = labels.split_unit(header)
        repeated = any(trace.name == name for trace in found)
        label = f"{name} {column + 1}" if repeated else name or str(column + 1)
        trace = Trace(label, samples, np.dtype(np.float64), read, unit=unit, named=bool(name))
        # What pandas writes before the named columns is its index.
        found.append(replace(trace, name="index", named=True) if headers and not (name or column) else trace)
    return found


class _OnDemand(Mapping[str, Parametric]):
    """Slow channels are read only when one is asked for."""

    def __init__(self, readers: Mapping[str, Callable[[], Parametric]]) -> None:
        self._readers = readers

    def __getitem__(self, name: str) -> Parametric:
        return self._readers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def _parametric(trace: Trace, rate_hz: float, shift_s: float) -> Parametric:
    group = -(-trace.samples // _MOST_READINGS)
    block, times, values = group * max(1, _BLOCK // group), [], []
    for segment in trace.segments or (Segment(0, trace.samples, 0.0),):
        for start in range(segment.start, segment.stop, block):
            numbers = trace.numbers(start, min(start + block, segment.stop))
            firsts = np.arange(0, len(numbers), group)
            counts = np.diff(firsts, append=len(numbers))
            values.append(np.add.reduceat(numbers, firsts) / counts)
            times.append(shift_s + segment.start_s + (start - segment.start + firsts + (counts - 1) / 2) / rate_hz)
    return Parametric(np.concatenate(times), np.concatenate(values), trace.unit)


def _is_named_clock(trace: Trace) -> bool:
    return trace.named and (labels.is_time(trace.name) or labels.is_index(trace.name))


def _starts_with_clock(traces: Sequence[Trace]) -> bool:
    """Whether the first of several columns of plain numbers is a clock, by its values alone."""
    if len(traces) < 2 or traces[0].samples != traces[1].samples or any(map(_is_named_clock, traces)):
        return False
    first = traces[0]
    plain_numbers = first.stored.kind == "f" or first.stored.itemsize == 8
    if not plain_numbers or first.rate_hz or labels.is_slow(first.name, first.unit):
        return False
    return clock.counts_evenly(first.numbers(0, min(4096, first.samples)))


def _sampling(trace: Trace) -> tuple[object, ...]:
    return trace.rate_hz, trace.samples, trace.segments, trace.origin_s and round(trace.origin_s, 3)


def _pick(traces: Sequence[Trace], options: RecordingOptions, file: str) -> list[Trace]:
    """The channels asked for; or else those sampled with the fastest and longest one that may be sound."""
    sounds = [trace for trace in traces if not labels.is_slow(trace.name, trace.unit)]
    if options.channel:
        ranked = [*sounds, *(trace for trace in traces if labels.is_slow(trace.name, trace.unit))]
        picked = [ranked[index] for index in choose([trace.name for trace in ranked], options, file)]
        if len(set(map(_sampling, picked))) > 1:
            names = listing([trace.name for trace in picked])
            raise InputError(f"In {file}, {names} were not sampled together. Give one `--channel`.", code="mixed_rates")
        return picked
    if not sounds:
        names = listing([trace.name for trace in traces])
        raise InputError(f"{file} is not a recording of sound: it holds only {names}.", code="not_a_recording")
    first = _sampling(max(sounds, key=lambda trace: (trace.rate_hz or 0, trace.samples)))
    picked = [trace for trace in sounds if _sampling(trace) == first]
    at_most(MAX_CHANNELS, len(picked), "channels", file)
    return picked


def _stated_rate(facts: labels.Facts, options: RecordingOptions, file: str) -> float | None:
    if len(facts.rates_hz) > 1 and options.sample_rate_hz is None:
        rates = listing([f"{rate:g} Hz" for rate in facts.rates_hz])
        raise InputError(f"{file} states several rates ({rates}). Give `--sample-rate-hz`.", code="missing_option")
    return settle_rate(clock.simplest(facts.rates_hz[0], 1e-7), options, file) if len(facts.rates_hz) == 1 else None


def _timed(
    trace: Trace, clocks: Sequence[Trace], stated_hz: float | None, options: RecordingOptions, file: str
) -> Trace:
    """The trace with its rate and pauses: its own, or those of a time column of its length."""
    times = next((each for each in clocks if each.samples == trace.samples and not labels.is_index(each.name)), None)
    if trace.rate_hz is not None or times is None or times.samples < 2:
        return replace(trace, rate_hz=settle_rate(trace.rate_hz or stated_hz, options, file))
    at_most(MAX_UNPACKED_BYTES, 8 * times.samples, "bytes in its time column", file)
    unit_s = labels.seconds_in(times.unit)
    rate_hz, segments, origin_s = clock.from_times(
        times.numbers(0, times.samples), unit_s, stated_hz or options.sample_rate_hz, file
    )
    return replace(trace, rate_hz=settle_rate(rate_hz, options, file), segments=segments, origin_s=origin_s)


def _channel(trace: Trace, facts: labels.Facts, options: RecordingOptions, file: str) -> Channel:
    channel = stated(trace.name, unit := trace.unit or facts.unit)
    if unit is None and (trace.stored.kind, trace.stored.itemsize) == ("i", 2):  # As the same samples are in a WAV.
        channel = quantised(trace.name, 16, 16)
    if (gain_db := facts.gain_db if trace.gain_db is None else trace.gain_db) is not None:
        if options.gain_db not in (None, gain_db):
            raise contradicted("--gain-db", file, f"states a gain of {gain_db:g} dB")
        if channel.unit == RECORDER_VOLTS or options.full_scale_v or options.sample_unit:
            options = replace(options, gain_db=gain_db)
    return calibrate(channel, options, file)


def _reader(traces: Sequence[Trace]) -> Read:
    common = np.result_type(*(native_type(trace.stored) for trace in traces))
    reads, columns = list(dict.fromkeys(trace.read for trace in traces)), [trace.column for trace in traces]

    def read(start: int, stop: int) -> NDArray[Any]:
        parts = {each: each(start, stop) for each in reads}
        if len(reads) == 1 and columns == list(range(parts[reads[0]].shape[1])):
            return np.require(native(parts[reads[0]]), requirements="W")
        block = np.empty((stop - start, len(traces)), common)
        for index, trace in enumerate(traces):
            block[:, index] = native(parts[trace.read][:, trace.column])
        return block

    return read


def assemble(
    traces: Sequence[Trace], facts: labels.Facts, options: RecordingOptions, *, name: str, **header: Any
) -> ContinuousRecording:
    """``header`` is as for ``ContinuousRecording``. Every trace that is not used is named in a note."""
    by_values = _starts_with_clock(traces)
    is_clock = [_is_named_clock(trace) or (by_values and trace is traces[0]) for trace in traces]
    clocks = [trace for trace, flag in zip(traces, is_clock, strict=True) if flag]
    others = [trace for trace, flag in zip(traces, is_clock, strict=True) if not flag]
    if not others:
        raise empty(name, "vector or matrix of real numbers" + (" but its times" if clocks else ""))
    notes = list(header.pop("notes", ()))
    if by_values:
        notes.append(f"The first column of {name} rises evenly, so it was read as the time.")
        for index, trace in enumerate(others):  # Its fellows are numbered from 1.
            prefix, slash, number = trace.name.rpartition("/")
            if not trace.named and prefix == clocks[0].name.rpartition("/")[0]:
                others[index] = replace(trace, name=f"{prefix}{slash}{int(number) - 1}")
    picked = _pick(others, options, name)
    stated_hz = None if picked[0].rate_hz else _stated_rate(facts, options, name)
    lead = _timed(picked[0], clocks, stated_hz, options, name)
    assert lead.rate_hz is not None
    slow, unused = {}, []
    for trace in (each for each in others if not any(each is one for one in picked)):
        is_slow = labels.is_slow(trace.name, trace.unit)
        if trace.rate_hz and (is_slow or trace.rate_hz < lead.rate_hz):
            shift_s = trace.origin_s - lead.origin_s if trace.origin_s and lead.origin_s else 0.0
            slow[trace.name] = partial(_parametric, trace, trace.rate_hz, shift_s)
        elif is_slow and trace.samples == lead.samples:
            slow[trace.name] = partial(_parametric, replace(trace, segments=lead.segments), lead.rate_hz, 0.0)
        if not options.channel and not (is_slow and trace.name in slow):
            unused.append(trace.name)
    if unused:
        notes.append(f"{name} also holds {listing(unused)}, not sampled with these channels. `--channel` picks one.")
    return ContinuousRecording(
        name=name,
        channels=tuple(_channel(trace, facts, options, name) for trace in picked),
        sample_rate_hz=lead.rate_hz,
        segments=lead.segments or (Segment(0, lead.samples, 0.0),),
        read=bounded(_reader(picked), lead.samples),
        origin_s=lead.origin_s,
        parametrics=_OnDemand(slow),
        notes=tuple(notes),
        **header,
    )
