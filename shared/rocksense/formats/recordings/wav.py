"""WAV: integers of 8 to 64 bits, floats, µ-law and A-law; plain, extensible, big-endian and RF64."""

import os
import struct
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import cut_short, damaged
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.riff import WRAP, Riff, read_riff
from rocksense.formats.recordings.samples import Frames, side_by_side
from rocksense.formats.source import Source, replacing
from rocksense.science.recording import ContinuousRecording

SIMULATED_MARK = b"Simulated by rocksense; not a measurement.\0\0"

_INTEGER, _FLOAT, _A_LAW, _MU_LAW, _EXTENSIBLE = 1, 3, 6, 7, 0xFFFE
#: By format tag and bytes a sample.
_CODINGS = {
    (_INTEGER, 1): "uint8",
    (_INTEGER, 2): "int16",
    (_INTEGER, 3): "int24",
    (_INTEGER, 4): "int32",
    (_INTEGER, 8): "int64",
    (_FLOAT, 4): "float32",
    (_FLOAT, 8): "float64",
    (_A_LAW, 1): "a-law",
    (_MU_LAW, 1): "mu-law",
}
_BEXT_TIME_REFERENCE = 338


def _layout(source: Source, riff: Riff) -> tuple[Frames, int, int]:
    """The frames, their rate, and the bits of each sample that the converter filled."""
    described = riff.chunks.get(b"fmt ", b"")
    if len(described) < 16:
        raise damaged(source.name, "its WAV header does not describe the samples")
    tag, count, rate_hz, _, frame_bytes, bits = struct.unpack_from(f"{riff.order}HHIIHH", described)
    valid_bits = 0
    if tag == _EXTENSIBLE and len(described) >= 28:
        valid_bits, _, tag = struct.unpack_from(f"{riff.order}HII", described, 18)
    if tag not in (_INTEGER, _FLOAT, _A_LAW, _MU_LAW):
        raise InputError(
            f"{source.name} is a WAV file with lossy compression (format {tag:#x}), which spoils a measurement. "
            "Record as PCM, float or FLAC.",
            code="unsupported_format",
        )
    width = -(-bits // 8)
    if not count or frame_bytes != count * width or (tag, width) not in _CODINGS:
        raise damaged(source.name, f"its header gives {count} channels of {bits} bits in frames of {frame_bytes} bytes")
    frames = Frames(source, riff.data_offset, count, _CODINGS[tag, width], riff.order == ">")
    return frames, rate_hz, valid_bits if 1 < valid_bits < bits else bits


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    riff = read_riff(source)
    frames, rate_hz, bits = _layout(source, riff)
    samples = riff.data_bytes // frames.frame_bytes
    claimed = None if riff.claimed_bytes is None else riff.claimed_bytes // frames.frame_bytes
    kept, lost_s, notes = f"{samples:,} samples a channel", 0.0, []
    if claimed is not None and claimed > samples and rate_hz:
        lost_s = (claimed - samples) / rate_hz
        notes.append(cut_short(source.name, kept, f"the last {lost_s:.6g} s ({claimed - samples:,} samples)"))
    elif claimed is None or (claimed < samples and (riff.data_bytes - (riff.claimed_bytes or 0)) % WRAP):
        notes.append(
            f"The header of {source.name} was never finished, as when a logger stops or is still writing. "
            f"All {kept} in the file were read; any that were not written are lost."
        )
    elif claimed < samples:
        notes.append(f"{source.name} is past 4 GiB, so its size fields have wrapped. All {kept} were read.")
    since_midnight = int.from_bytes(riff.chunks.get(b"bext", b"")[_BEXT_TIME_REFERENCE:][:8], "little")
    return side_by_side(
        source,
        options,
        stored=frames.describe(bits),
        samples=samples,
        rate_hz=rate_hz,
        read=frames.read,
        format="wav",
        simulated=SIMULATED_MARK.rstrip(b"\0") in riff.chunks.get(b"LIST", b""),
        notes=tuple(notes),
        origin_s=since_midnight / rate_hz if since_midnight and rate_hz else None,
        lost_s=lost_s,
    )


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body


def _header(block: NDArray[Any], rate_hz: int, data_bytes: int, simulated: bool) -> bytes:
    """Always of one length: the room for RF64's sizes is a JUNK chunk until they are needed."""
    count = block.shape[1]
    frame_bytes, tag = count * block.itemsize, _FLOAT if block.dtype.kind == "f" else _INTEGER
    bytes_a_second = min(rate_hz * frame_bytes, WRAP - 1)
    body = _chunk(b"fmt ", struct.pack("<HHIIHH", tag, count, rate_hz, bytes_a_second, frame_bytes, 8 * block.itemsize))
    if simulated:
        body += _chunk(b"LIST", b"INFO" + _chunk(b"ICMT", SIMULATED_MARK))
    total = 4 + 36 + len(body) + 8 + data_bytes
    if total < WRAP - 1:
        opening = b"RIFF" + struct.pack("<I", total) + b"WAVE" + _chunk(b"JUNK", bytes(28))
        return opening + body + b"data" + struct.pack("<I", data_bytes)
    sizes = _chunk(b"ds64", struct.pack("<QQQI", total, data_bytes, data_bytes // frame_bytes, 0))
    return b"RF64\xff\xff\xff\xffWAVE" + sizes + body + b"data\xff\xff\xff\xff"


def write_wav(
    path: str | os.PathLike[str], blocks: Iterable[NDArray[Any]], sample_rate_hz: float, *, simulated: bool = False
) -> None:
    """Write int16 or float32 blocks of samples × channels, or of samples alone. Past 4 GiB the file becomes RF64."""
    if not 1 <= sample_rate_hz < WRAP or sample_rate_hz % 1:
        raise InputError(f"A WAV file's rate is a whole number of hertz, not {sample_rate_hz}.")
    shaped = (block[:, None] if block.ndim == 1 else block for block in blocks)
    first = next(shaped, None)
    if first is None or first.dtype not in (np.int16, np.float32):
        raise InputError("A WAV file is written from at least one block of int16 or float32 samples.")
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(_header(first, int(sample_rate_hz), 0, simulated))
        data_bytes = 0
        for block in chain([first], shaped):
            if (block.dtype, block.shape[1:]) != (first.dtype, first.shape[1:]):
                raise InputError("Every block of a WAV file must have the first block's type and channels.")
            data_bytes += file.write(np.ascontiguousarray(block).data)
        file.seek(0)
        file.write(_header(first, int(sample_rate_hz), data_bytes, simulated))
