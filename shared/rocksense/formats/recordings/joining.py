"""Numbered parts as one recording, on one clock."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings.samples import bounded
from rocksense.science.recording import (
    Channel,
    ContinuousRecording,
    Floats32,
    HitRecording,
    Hits,
    Integers,
    Parametric,
    Recording,
    Segment,
    TriggeredRecording,
)

#: A computer's clock may stamp a part this much too early.
_UNSTEADY_S = 0.05


def _mismatch(first: Recording, other: Recording, how: str) -> InputError:
    return InputError(f"{other.name} does not continue {first.name}: {how}.", code="mismatched_parts")


def _pieces(edges: Sequence[int], start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """The parts that a span touches, and the span within each."""
    for index in range(bisect_right(edges, start) - 1, len(edges) - 1):
        if edges[index] >= stop:
            return
        yield index, max(start - edges[index], 0), min(stop, edges[index + 1]) - edges[index]


class _JoinedParametrics(Mapping[str, Parametric]):
    def __init__(self, parts: Sequence[Recording], starts_s: Sequence[float]) -> None:
        self._parts = list(zip(parts, starts_s, strict=True))
        self._names = list(dict.fromkeys(name for part in parts for name in part.parametrics))

    def __getitem__(self, name: str) -> Parametric:
        found = [(part.parametrics[name], start_s) for part, start_s in self._parts if name in set(part.parametrics)]
        if not found:
            raise KeyError(name)
        time_s = np.concatenate([each.time_s + start_s for each, start_s in found])
        return Parametric(time_s, np.concatenate([each.values for each, _ in found]), found[0][0].unit)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _pause_s(before: ContinuousRecording, after: ContinuousRecording, skipped: bool) -> float:
    """The time between two parts: by their clocks if they have them, or else what the first is known to have lost."""
    if before.origin_s is not None and after.origin_s is not None and before.origin_s != after.origin_s:
        pause_s = after.origin_s + after.segments[0].start_s - before.origin_s - before.duration_s
    elif after.segments[0].start_s > 0:  # The file's times already run on from the part before.
        pause_s = after.segments[0].start_s - before.duration_s
    elif skipped:
        raise InputError(
            f"A part is missing between {before.name} and {after.name}, and the files do not say how long it was.",
            code="missing_part",
        )
    else:
        return before.lost_s
    if pause_s < -min(_UNSTEADY_S, before.duration_s / 2):
        raise _mismatch(before, after, f"by their clocks it starts {-pause_s:.6g} s before that one ends")
    return pause_s if pause_s > 0.5 / before.sample_rate_hz + 1e-6 else 0.0


def _join_continuous(parts: Sequence[ContinuousRecording], numbers: Sequence[int]) -> ContinuousRecording:
    first, rate_hz = parts[0], parts[0].sample_rate_hz
    edges = [0, *accumulate(part.samples for part in parts)]
    segments, starts_s = list(first.segments), [0.0]
    for index, (before, part) in enumerate(pairwise(parts), 1):
        if part.channels != first.channels or part.read(0, 0).dtype != first.read(0, 0).dtype:
            raise _mismatch(first, part, "their channels or sample types differ")
        pause_s, last = _pause_s(before, part, numbers[index] > numbers[index - 1] + 1), segments[-1]
        starts_s.append(last.start_s + (last.stop - last.start) / rate_hz + pause_s - part.segments[0].start_s)
        moved = [
            Segment(s.start + edges[index], s.stop + edges[index], s.start_s + starts_s[-1]) for s in part.segments
        ]
        if not pause_s:
            segments[-1] = replace(last, stop=moved.pop(0).stop)
        segments += moved

    def read(start: int, stop: int) -> NDArray[Any]:
        blocks = [parts[index].read(begin, end) for index, begin, end in _pieces(edges, start, stop)]
        return blocks[0] if len(blocks) == 1 else np.concatenate([first.read(0, 0), *blocks])

    return replace(
        first,
        segments=tuple(segments),
        read=bounded(read, edges[-1]),
        lost_s=parts[-1].lost_s,
        parametrics=_JoinedParametrics(parts, starts_s),
    )


def _join_hits(parts: Sequence[TriggeredRecording | HitRecording], numbers: Sequence[int]) -> Recording:
    """Instruments keep one clock through their parts. A part has only the channels that had a hit in it."""
    first, channels = parts[0], dict[str, Channel]()
    times = [part.time_s if isinstance(part, TriggeredRecording) else part.hits.time_s for part in parts]
    for index, (before, part) in enumerate(pairwise(parts), 1):
        if times[index][0] < times[index - 1][-1]:
            raise _mismatch(before, part, "its hits begin before that one's end, so they are separate tests")
        if numbers[index] > numbers[index - 1] + 1:
            raise InputError(f"A part is missing between {before.name} and {part.name}.", code="missing_part")
    for part in parts:
        if any(channels.setdefault(each.name, each).unit != each.unit for each in part.channels):
            raise _mismatch(first, part, "their channels' units differ")
    names = sorted(channels, key=lambda name: (len(name), name))

    def renumbered(part: Recording, channel: Integers) -> Integers:
        return np.array([names.index(each.name) for each in part.channels])[channel]

    tables = [replace(part.hits, channel=renumbered(part, part.hits.channel)) for part in parts if part.hits]
    joined: dict[str, Any] = {
        "channels": tuple(channels[name] for name in names),
        "parametrics": _JoinedParametrics(parts, [0.0] * len(parts)),
    }
    if tables:
        joined["hits"] = Hits(
            *(np.concatenate([getattr(table, each.name) for table in tables]) for each in fields(Hits))
        )
    if isinstance(first, HitRecording):
        return replace(first, **joined)
    triggered, edges = cast(Sequence[TriggeredRecording], parts), [0, *accumulate(map(len, times))]

    def waveforms(start: int, stop: int) -> Iterator[Floats32]:
        for index, begin, end in _pieces(edges, start, stop):
            yield from triggered[index].waveforms(begin, end)

    return replace(
        first,
        time_s=np.concatenate(times),
        channel=np.concatenate([renumbered(part, part.channel) for part in triggered]),
        pretrigger=np.concatenate([part.pretrigger for part in triggered]),
        waveforms=waveforms,
        **joined,
    )


def join(parts: Sequence[Recording], numbers: Sequence[int]) -> Recording:
    """``parts`` are in the order of their ``numbers``."""
    first = parts[0]
    for part in parts:
        if (part.kind, part.format) != (first.kind, first.format):
            raise _mismatch(first, part, f"it is {part.format} ({part.kind}), not {first.format} ({first.kind})")
        if (rate_hz := getattr(part, "sample_rate_hz", None)) != getattr(first, "sample_rate_hz", None):
            raise _mismatch(first, part, f"it has another sample rate ({rate_hz:,.10g} Hz)")
    if isinstance(first, ContinuousRecording):
        joined: Recording = _join_continuous(cast(Sequence[ContinuousRecording], parts), numbers)
    else:
        joined = _join_hits(cast(Sequence[TriggeredRecording | HitRecording], parts), numbers)
    notes = [f"{len(parts)} files, {first.name} to {parts[-1].name}, were read as one recording."]
    notes += dict.fromkeys(note for part in parts for note in part.notes)
    return replace(joined, simulated=any(part.simulated for part in parts), notes=tuple(notes))
