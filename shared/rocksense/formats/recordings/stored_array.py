"""An array whose bytes lie in a file as they would in memory, read a span at a time."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.formats.recordings import traces
from rocksense.formats.recordings.samples import read_array
from rocksense.formats.source import Source


@dataclass(frozen=True)
class StoredArray:
    """An array's place in a file. ``shape`` is in the order of storage, without the sides of length 1."""

    source: Source
    offset: int
    shape: tuple[int, ...]
    stored: np.dtype[Any]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.stored.itemsize

    def part(self, axis: int, start: int, stop: int) -> NDArray[Any]:
        width, item = math.prod(self.shape[1:]), self.stored.itemsize
        if axis == 0:
            return read_array(self.source, self.offset + start * width * item, (stop - start, width), self.stored)
        offsets = range(self.offset + start * item, self.offset + self.size, width * item)[: self.shape[0]]
        rows = [read_array(self.source, offset, (stop - start,), self.stored) for offset in offsets]
        return np.stack(rows, axis=1).T if rows else np.empty((self.shape[0], 0), self.stored)

    def traces(self, label: str) -> list[traces.Trace]:
        if not self.stored.names or len(self.shape) != 1:
            return traces.of_array(label, self.shape, self.stored, self.part, self.source.name)
        return [
            trace
            for field in self.stored.names
            for trace in traces.of_array(
                field, self.shape, self.stored[field], lambda *span, key=field: self.part(*span)[key], self.source.name
            )
        ]
