"""Stored numbers as the four types that a recording hands out, and a recording of channels stored side by side."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from rocksense.formats.recordings import channels
from rocksense.formats.recordings.faults import damaged, empty
from rocksense.formats.recordings.limits import MAX_FILE_BYTES, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import Channel, ContinuousRecording, Segment

Read = Callable[[int, int], NDArray[Any]]

#: Codings that NumPy has no type for: libsndfile's name, bytes a sample, and the type that it decodes them to.
_CODECS = {"int24": ("PCM_24", 3, "int32"), "mu-law": ("ULAW", 1, "int16"), "a-law": ("ALAW", 1, "int16")}


def native_type(stored: np.dtype[Any]) -> np.dtype[Any]:
    """The smallest of the four that holds every value of a stored type."""
    choices = (np.float32,) if stored.kind == "f" else (np.int16, np.int32)
    return np.dtype(next((choice for choice in choices if np.can_cast(stored, choice)), np.float64))


def native(samples: NDArray[Any]) -> NDArray[Any]:
    return np.ascontiguousarray(samples, dtype=native_type(samples.dtype))


def fill(array: NDArray[Any], file: BinaryIO, offset: int, name: str) -> None:
    """Read bytes straight into a contiguous array."""
    file.seek(offset)
    if array.size and file.readinto(array.reshape(-1).view(np.uint8).data) != array.nbytes:  # type: ignore[attr-defined]
        raise damaged(name, "it ends before its samples do")


def read_array(source: Source, offset: int, shape: tuple[int, ...], stored: np.dtype[Any]) -> NDArray[Any]:
    """Each call has its own handle, so that threads need no lock."""
    array = np.empty(shape, stored)
    with source.open() as file:
        fill(array, file, offset, source.name)
    return array


@dataclass(frozen=True)
class Frames:
    """Interleaved samples from ``offset`` on. ``coding`` is a NumPy type's name, "int24", "mu-law" or "a-law"."""

    source: Source
    offset: int
    channels: int
    coding: str
    big_endian: bool = False

    @property
    def frame_bytes(self) -> int:
        return self.channels * (_CODECS[self.coding][1] if self.coding in _CODECS else self.decoded.itemsize)

    @property
    def decoded(self) -> np.dtype[Any]:
        if self.coding in _CODECS:
            return np.dtype(_CODECS[self.coding][2])
        return np.dtype(self.coding).newbyteorder(">" if self.big_endian else "<")

    def describe(self, valid_bits: int | None = None) -> list[Channel]:
        """The channels, numbered from 1. ``valid_bits`` is how many of an integer's bits the converter filled."""
        names, bits = [str(number + 1) for number in range(self.channels)], 8 * self.decoded.itemsize
        if "int" in self.coding:
            return [
                channels.quantised(name, bits, valid_bits or 8 * self.frame_bytes // self.channels) for name in names
            ]
        return [Channel(name, channels.FULL_SCALE, 1.0 if "float" in self.coding else 2.0**-15) for name in names]

    def read(self, start: int, stop: int) -> NDArray[Any]:
        offset = self.offset + start * self.frame_bytes
        if self.coding not in _CODECS:
            stored = read_array(self.source, offset, (stop - start, self.channels), self.decoded)
            if stored.dtype.kind == "u":  # An unsigned converter rests at mid-range.
                stored = (stored ^ (1 << (8 * stored.itemsize - 1))).view(f"i{stored.itemsize}")
            return native(stored)
        import soundfile

        with self.source.open() as file:
            file.seek(offset)
            packed = io.BytesIO(file.read((stop - start) * self.frame_bytes))
        layout = {"channels": self.channels, "subtype": _CODECS[self.coding][0], "samplerate": 1, "format": "RAW"}
        endian = "BIG" if self.big_endian else "LITTLE"
        samples: NDArray[Any] = soundfile.read(
            packed, dtype=self.decoded.name, always_2d=True, endian=endian, **layout
        )[0]
        return samples


def bounded(read: Read, samples: int) -> Read:
    """Refuse a span outside the recording, where a file would give its trailing bytes as samples."""

    def checked(start: int, stop: int) -> NDArray[Any]:
        if not 0 <= start <= stop <= samples:
            raise IndexError(f"Samples {start} to {stop} are not within 0 to {samples}.")
        return read(int(start), int(stop))

    return checked


def side_by_side(
    source: Source,
    options: RecordingOptions,
    *,
    stored: Sequence[Channel],
    samples: int,
    rate_hz: float | None,
    read: Read,
    **header: Any,
) -> ContinuousRecording:
    """The recording of a file whose ``read`` gives every channel at once."""
    if samples <= 0:
        raise empty(source.name)
    at_most(MAX_FILE_BYTES, source.size, "bytes", source.name)
    chosen = channels.choose([channel.name for channel in stored], options, source.name)

    def read_chosen(start: int, stop: int) -> NDArray[Any]:
        return np.take(read(start, stop), chosen, axis=1)

    return ContinuousRecording(
        name=source.name,
        channels=tuple(channels.calibrate(stored[index], options, source.name) for index in chosen),
        sample_rate_hz=channels.settle_rate(rate_hz, options, source.name),
        segments=(Segment(0, samples, 0.0),),
        read=bounded(read if chosen == list(range(len(stored))) else read_chosen, samples),
        **header,
    )
