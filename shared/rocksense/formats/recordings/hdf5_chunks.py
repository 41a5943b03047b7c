"""Spans of an HDF5 array, with no chunk unpacked past its own size.

The library inflates a chunk until its data ends, whatever size the array gives it. It also forgets its chunks when a
file is closed, so a large one would be inflated again for each block. Deflated chunks are therefore taken as stored.
"""

import math
import zlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import h5py
import numpy as np
from h5py.h5z import FILTER_DEFLATE, FILTER_FLETCHER32, FILTER_LZF, FILTER_SHUFFLE
from numpy.typing import NDArray

from rocksense.formats.recordings.faults import damaged, parsing, unsafe
from rocksense.formats.recordings.limits import MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.source import Source

#: Any other filter would make the library look for a plug-in to load. LZF cannot pack by more than 88 to 1.
_BUILT_IN = {FILTER_DEFLATE, FILTER_SHUFFLE, FILTER_FLETCHER32, FILTER_LZF}
_CHECKSUM_BYTES = 4


def _filters_of(item: h5py.Dataset, file: str) -> list[int]:
    settings = item.id.get_create_plist()
    filters = [settings.get_filter(index)[0] for index in range(settings.get_nfilters())]
    if not _BUILT_IN.issuperset(filters):
        raise unsafe(file, f"an array that needs a plug-in ({item.name[1:60]})")
    if filters.count(FILTER_DEFLATE) + filters.count(FILTER_LZF) > 1:
        raise unsafe(file, f"an array that is compressed twice ({item.name[1:60]})")
    return filters


def _overlaps(span: tuple[int, int], step: int) -> Iterator[tuple[int, slice, slice]]:
    """Along one side: where each chunk that a span touches begins, and their overlap in the span and in the chunk."""
    start, stop = span
    for edge in range(start - start % step, stop, step):
        low, high = max(start, edge), min(stop, edge + step)
        yield edge, slice(low - start, high - start), slice(low - edge, high - edge)


class Spans:
    """Called as ``traces.of_array`` calls its ``part``. It keeps no handle, and only the last chunks that it met."""

    def __init__(self, source: Source, item: h5py.Dataset) -> None:
        self._source, self._path, self._filters = source, item.name, _filters_of(item, source.name)
        self._shape, self._type, self._chunk = item.shape, item.dtype, item.chunks or (1,) * item.ndim
        self._chunk_bytes = math.prod(self._chunk) * self._type.itemsize
        counts = [-(-side // step) for side, step in zip(self._shape, self._chunk, strict=True)]
        # The chunks that hold one moment, on every channel.
        across = math.prod(counts) // counts[np.argmax(self._shape)] if item.chunks and item.size else 1
        at_most(MAX_UNPACKED_BYTES, across * self._chunk_bytes, "bytes in one chunk", source.name)
        check_packing(across * self._chunk_bytes, source.size, source.name)
        self._kept: dict[tuple[int, ...], NDArray[Any]] = {}

    def _unpacked(self, item: h5py.Dataset, corner: tuple[int, ...]) -> NDArray[Any]:
        try:
            skipped, content = item.id.read_direct_chunk(corner)
        except (OSError, RuntimeError):
            # Asked only now, as this call walks the whole index of chunks.
            if item.id.get_chunk_info_by_coord(corner).byte_offset is not None:
                raise
            return np.broadcast_to(np.array(item.fillvalue, self._type), self._chunk)  # Never written.
        for each in reversed([each for index, each in enumerate(self._filters) if not skipped >> index & 1]):
            if each == FILTER_FLETCHER32:  # Deflate has a checksum of its own.
                content = content[:-_CHECKSUM_BYTES]
            elif each == FILTER_SHUFFLE:
                whole = len(content) - len(content) % self._type.itemsize
                planes = np.frombuffer(content, np.uint8, whole).reshape(self._type.itemsize, -1)
                content = np.stack([*planes], axis=1).tobytes() + content[whole:]
            else:
                inflater = zlib.decompressobj()
                content = inflater.decompress(content, self._chunk_bytes + 2 * _CHECKSUM_BYTES)
                if not inflater.eof:
                    raise damaged(self._source.name, f"a chunk of {self._path[1:60]} does not unpack to its size")
        return np.frombuffer(content, self._type).reshape(self._chunk)

    def __call__(self, axis: int, start: int, stop: int) -> NDArray[Any]:
        spans = [(start, stop) if index == axis else (0, side) for index, side in enumerate(self._shape)]
        with parsing(self._source.name), self._source.open() as file, h5py.File(file) as root:
            item = root[self._path]
            if FILTER_DEFLATE not in self._filters:
                return np.asarray(item[tuple(slice(*span) for span in spans)])
            block, earlier, last = np.empty([high - low for low, high in spans], self._type), self._kept, {}
            for overlaps in product(*map(_overlaps, spans, self._chunk)) if block.size else ():
                corner, in_block, in_chunk = zip(*overlaps, strict=True)
                chunk = earlier[corner] if corner in earlier else self._unpacked(item, corner)
                block[in_block] = chunk[in_chunk]
                if stop < min(corner[axis] + self._chunk[axis], self._shape[axis]):
                    last[corner] = chunk
        self._kept = last
        return block
