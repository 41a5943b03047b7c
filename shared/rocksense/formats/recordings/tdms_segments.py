"""What npTDMS does not tell of a TDMS file: when each block of a channel began, and where its bytes lie.

It keeps only a property's last value, so a pause between segments would vanish. It also reads a chunk whole, however
large, and believes every count. This walk over the segments' headers comes first, and bounds them.
"""

import struct
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_FILE_BYTES, SMALL_BYTES, at_most
from rocksense.formats.source import Source

_LEAD_IN = 28
_METADATA, _NEW_LIST, _INTERLEAVED, _BIG_ENDIAN = 2, 4, 32, 64
_NO_DATA, _AS_BEFORE, _UNFINISHED = 2**32 - 1, 0, 2**64 - 1
_TEXT, _TIME = 0x20, 0x44
#: By the id of a type: its code for ``struct``.
_CODES = dict(enumerate("bhiqBHIQfd", 1)) | {0: "0s", 0x19: "f", 0x1A: "d", 0x21: "?", _TIME: "16s"}
_CODES |= {0x08000C: "8s", 0x10000D: "16s"}
_MOST_SEGMENTS = 2_000_000
_MOST_SCALES = 100


@dataclass(frozen=True)
class _Index:
    """A channel's share of each chunk. DAQmx channels share their bytes with the others."""

    values: int
    size: int
    daqmx: bool = False


@dataclass
class Course:
    """One channel through the file."""

    samples: int = 0
    #: First sample and time of each block that was stamped anew, in seconds since 1904.
    stamps: dict[int, float] = field(default_factory=dict)
    steps_s: set[float] = field(default_factory=set)
    #: For each segment: first sample, offset, values a chunk and bytes from chunk to chunk. None unless all are plain.
    places: list[tuple[int, int, int, int]] | None = field(default_factory=list)
    chunk_bytes: int = 0
    clock: dict[bytes, float] = field(default_factory=dict)

    def learn(self, properties: dict[bytes, float]) -> None:
        before = self.clock.get(b"wf_start_time", 0.0) + self.clock.get(b"wf_start_offset", 0.0)
        self.clock |= properties
        stamp = self.clock.get(b"wf_start_time", 0.0) + self.clock.get(b"wf_start_offset", 0.0)
        if stamp != before:
            self.stamps[self.samples if self.stamps or b"wf_start_time" not in properties else 0] = stamp
        if b"wf_increment" in properties:
            self.steps_s.add(properties[b"wf_increment"])


class _Cursor:
    def __init__(self, data: bytes, order: str) -> None:
        self.data, self.order, self.position = data, order, 0

    def take(self, codes: str) -> tuple[Any, ...]:
        values = struct.unpack_from(self.order + codes, self.data, self.position)
        self.position += struct.calcsize(self.order + codes)
        return values

    def text(self) -> bytes:
        return bytes(self.take(f"{self.take('I')[0]}s")[0])

    def index(self, length: int) -> _Index:
        kind, _, values = self.take("IIQ")
        if length in (0x1269, 0x126A):  # DAQmx: its scalers, and then the width of each buffer.
            self.take(f"{self.take('I')[0] * (20 if length == 0x1269 else 17)}x")
            buffers = self.take("I")[0]
            return _Index(values, values * sum(self.take(f"{min(buffers, len(self.data))}I")), daqmx=True)
        return _Index(values, self.take("Q")[0] if kind == _TEXT else values * struct.calcsize(_CODES[kind]))

    def clock_properties(self) -> dict[bytes, float]:
        found = {}
        for _ in range(self.take("I")[0]):
            name, (kind,) = self.text(), self.take("I")
            if kind == _TIME:
                fraction, whole = self.take("Qq") if self.order == "<" else self.take("qQ")[::-1]
                value: Any = whole + fraction / 2**64
            else:
                value = self.text() if kind == _TEXT else self.take(_CODES[kind])[0]
            if name in (b"wf_start_time", b"wf_start_offset", b"wf_increment") and not isinstance(value, bytes):
                found[name] = float(value)
            elif name == b"NI_Number_Of_Scales" and int(value) > _MOST_SCALES:
                raise ValueError(f"a channel claims {value} scales")
            elif name.startswith(b"NI_Scale[") and int(name[9:].partition(b"]")[0]) > _MOST_SCALES:
                raise ValueError("a channel claims too many scales")
        return found


def _objects(metadata: bytes, order: str) -> list[tuple[bytes, _Index | int, dict[bytes, float]]]:
    cursor, objects = _Cursor(metadata, order), []
    for _ in range(cursor.take("I")[0]):
        path, (length,) = cursor.text(), cursor.take("I")
        index = length if length in (_NO_DATA, _AS_BEFORE) else cursor.index(length)
        objects.append((path, index, cursor.clock_properties()))
    return objects


def survey(source: Source) -> tuple[dict[bytes, Course], int]:
    """Each object's course by its path, and the length of the file's run of segments."""
    courses: dict[bytes, Course] = defaultdict(Course)
    known: dict[bytes, _Index] = {}
    listed: dict[bytes, _Index | None] = {}
    parse, position, blocks, size = lru_cache(8)(_objects), 0, 0, source.size
    with source.open() as file:
        for count in range(_MOST_SEGMENTS + 2):
            at_most(_MOST_SEGMENTS, count, "segments", source.name)
            file.seek(position)
            lead_in = file.read(_LEAD_IN)
            if len(lead_in) < _LEAD_IN or lead_in[:4] != b"TDSm":
                break
            contents, order = lead_in[4], ">" if lead_in[4] & _BIG_ENDIAN else "<"
            length, metadata_bytes = struct.unpack_from(f"{order}QQ", lead_in, 12)
            at_most(MAX_FILE_BYTES, 0 if length == _UNFINISHED else length, "bytes in one segment", source.name)
            offset, end = position + _LEAD_IN + metadata_bytes, min(position + _LEAD_IN + length, size)
            if offset > end:
                break
            if contents & _METADATA:
                at_most(SMALL_BYTES, metadata_bytes, "bytes of properties", source.name)
                listed = {} if contents & _NEW_LIST else listed
                for path, index, properties in parse(file.read(metadata_bytes), order):
                    if isinstance(index, _Index):
                        known[path] = index
                    listed[path] = None if index == _NO_DATA else known.get(path)
                    courses[path].learn(properties)
                at_most(MAX_ARRAYS, len(courses), "channels", source.name)
            shares = [(courses[path], index) for path, index in listed.items() if index and index.size]
            daqmx = any(index.daqmx for _, index in shares)
            stride = (max if daqmx else sum)([0, *(index.size for _, index in shares)])
            at_most(MAX_FILE_BYTES, stride, "bytes in one chunk", source.name)
            chunks = -(-(end - offset) // stride) if stride else 0
            # A list of channels stays in force through segments that hold nothing, and each costs its length.
            at_most(max(_MOST_SEGMENTS, size), blocks := blocks + len(listed), "blocks of channels", source.name)
            # npTDMS has its own way to share out a short chunk that further segments follow.
            ragged = chunks and (end - offset) % stride and length <= size - position - _LEAD_IN
            for course, index in shares if chunks else ():
                if daqmx or ragged or contents & (_INTERLEAVED | _BIG_ENDIAN):
                    course.places = None
                elif course.places is not None:
                    course.places.append((course.samples, offset, index.values, stride))
                course.samples += chunks * index.values
                course.chunk_bytes = max(course.chunk_bytes, index.size if course.places else stride)
                offset += index.size
            position = end
    return courses, position
