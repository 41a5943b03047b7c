"""Where a WAV file's chunks lie, and how many of its bytes are really samples.

libsndfile believes the size fields. They wrap at 4 GiB, and a logger that crashes leaves them stale, and in both cases
it returns a short signal without a word. So they are checked here against the file itself.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import damaged
from rocksense.formats.recordings.limits import MAX_FILE_BYTES, at_most
from rocksense.formats.source import Source

WRAP = 2**32
_MAX_CHUNKS = 1000
_KEPT = (b"fmt ", b"ds64", b"bext", b"LIST")
_KEPT_BYTES = 4096
_MAX_PADDING = 2**16
#: What follows the samples in ordinary files. These are trusted even when they are themselves cut short.
_TRAILERS = (b"LIST", b"bext", b"iXML", b"cue ", b"smpl", b"JUNK", b"PEAK", b"_PMX", b"id3 ", b"ID3", b"TAG")


@dataclass(frozen=True)
class Riff:
    #: "<" or ">", for ``struct``.
    order: str
    #: The beginning of each chunk that describes the samples.
    chunks: dict[bytes, bytes]
    data_offset: int
    data_bytes: int
    #: What the header says, or None where it holds a placeholder.
    claimed_bytes: int | None


def _walk(file: BinaryIO, position: int, order: str) -> Iterator[tuple[bytes, int, int]]:
    """Name, offset and size of successive chunks, while their names are text."""
    while True:
        file.seek(position)
        head = file.read(9)
        if head[:1] == b"\0":  # The byte that pads an odd chunk, which some writers leave out.
            position, head = position + 1, head[1:]
        if len(head) < 8 or not all(32 <= letter < 127 for letter in head[:4]):
            return
        (size,) = struct.unpack_from(f"{order}I", head, 4)
        yield head[:4], position + 8, size
        position += 8 + size


def _ends_samples(file: BinaryIO, position: int, size: int, order: str, name: str) -> bool:
    """Whether the bytes from ``position`` on are chunks or padding, and not more samples."""
    file.seek(position)
    tail = file.read(_MAX_PADDING if size - position <= _MAX_PADDING else 16)
    if tail.lstrip(b"\0").startswith(b"RIFF"):
        raise InputError(f"{name} is several WAV files joined end to end. Give them as separate, numbered files.")
    if size - position <= 1 or (size - position <= _MAX_PADDING and not any(tail)):
        return True
    if tail.startswith(_TRAILERS) or tail[1:].startswith(_TRAILERS):
        return True
    ends = [offset + length for _, offset, length in islice(_walk(file, position, order), _MAX_CHUNKS)]
    return bool(ends) and abs(size - ends[-1]) < 8


def read_riff(source: Source) -> Riff:
    size, chunks = source.size, dict[bytes, bytes]()
    with source.open() as file:
        order = ">" if file.read(4) == b"RIFX" else "<"
        offset = claimed = None
        for name, start, length in islice(_walk(file, 12, order), _MAX_CHUNKS):
            if name == b"data":
                offset, claimed = start, length
                break
            if name in _KEPT:
                file.seek(start)
                chunks[name] = chunks.get(name, b"") + file.read(min(length, _KEPT_BYTES))
        if offset is None or claimed is None:
            raise damaged(source.name, "its WAV header ends before any samples")
        if len(chunks.get(b"ds64", b"")) >= 16 and claimed == WRAP - 1:
            (claimed,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
        present = size - offset
        if claimed in (WRAP - 1, WRAP**2 - 1) or (present < claimed and claimed in (2**31 - 1, 2**31)):
            return Riff(order, chunks, offset, present, None)
        at_most(MAX_FILE_BYTES, claimed, "bytes of samples", source.name)
        if present <= claimed:
            return Riff(order, chunks, offset, present, claimed)
        unwrapped = claimed + (present - claimed) // WRAP * WRAP
        whole = _ends_samples(file, offset + unwrapped, size, order, source.name) and unwrapped > 0
        chunks_only = claimed == 0 and any(_walk(file, offset, order)) and _ends_samples(file, offset, size, order, "")
        return Riff(order, chunks, offset, unwrapped if whole or chunks_only else present, claimed)
