"""MATLAB files. Versions 4 to 7 are loaded whole, by SciPy; 7.3 is HDF5.

SciPy's compiled reader believes the types and sizes in a file, and a wrong one crashes the process or fills the memory.
So each variable is unpacked here, no further than it says it reaches, and its tags are checked before SciPy sees it.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from rocksense.formats.recordings import labels, traces
from rocksense.formats.recordings.faults import damaged, parsing
from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
#: Bytes a value, by the id of the stored type.
_WIDTHS = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}
_CELL, _STRUCT, _CHAR, _NUMERIC, _COMPLEX = 1, 2, 4, range(6, 16), 0x800
_DEEPEST = 8
_BLOCK_BYTES = 2**20


def _elements(file: BinaryIO, position: int, end: int, order: str) -> Iterator[tuple[int, int, int]]:
    """Type, offset and size of each tagged element from ``position`` to ``end``."""
    while position + 8 <= end:
        file.seek(position)
        kind, size = struct.unpack(f"{order}II", file.read(8))
        if kind >> 16:  # Up to four bytes fit inside the tag.
            yield kind & 0xFFFF, position + 4, min(kind >> 16, 4)
            position += 8
        elif position + 8 + size > end:
            raise ValueError("it ends in the middle of a variable")
        else:
            yield kind, position + 8, size
            position += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _is_plain(file: BinaryIO, start: int, size: int, order: str, depth: int = 0) -> bool:
    """Whether a matrix holds only real numbers, text, cells and structures, each of the size that it claims."""
    if not size:
        return depth > 0
    parts = [*zip(_elements(file, start, start + size, order), range(MAX_ARRAYS), strict=False)]
    if len(parts) < 3 or len(parts) == MAX_ARRAYS or depth > _DEEPEST or parts[0][0][1:] != (start + 8, 8):
        return False
    (_, flags_at, _), (_, sides_at, sides_bytes), _, *content = (part for part, _ in parts)
    file.seek(flags_at)
    (flags,) = struct.unpack(f"{order}I", file.read(4))
    file.seek(sides_at)
    count = math.prod(np.frombuffer(file.read(min(sides_bytes, 128)), f"{order}u4").tolist())
    if flags & 0xFF in (_CHAR, *_NUMERIC):
        stored = content[0][2] // _WIDTHS[content[0][0]] if len(content) == 1 and content[0][0] in _WIDTHS else -1
        return count <= stored and not flags & _COMPLEX
    if flags & 0xFF == _STRUCT and len(content) >= 2 and count <= MAX_ARRAYS:
        file.seek(content[0][1])
        count, content = count * (content[1][2] // max(1, struct.unpack(f"{order}I", file.read(4))[0])), content[2:]
    elif flags & 0xFF != _CELL:
        return False
    return count == len(content) and all(
        kind == _MATRIX and _is_plain(file, at, length, order, depth + 1) for kind, at, length in content
    )


def _unpack(file: BinaryIO, start: int, size: int, most: int, target: BinaryIO) -> None:
    inflater = zlib.decompressobj()
    file.seek(start)
    while size > 0 and most > 0:
        most -= target.write(inflater.decompress(file.read(min(size, _BLOCK_BYTES)), most))
        size -= _BLOCK_BYTES


def _load_tagged(file: BinaryIO, header: bytes, source: Source) -> tuple[dict[str, Any], int]:
    """The plain variables of a file of version 5 to 7, and the number of the others."""
    from scipy.io import loadmat

    order, planned = "<" if header.endswith(b"IM") else ">", []
    for kind, start, size in _elements(file, _HEADER_BYTES, source.size, order):
        opening = zlib.decompressobj().decompress(file.read(1024), 8) if kind == _COMPRESSED else b""
        planned.append((kind, start, size, struct.unpack(f"{order}4xI", opening)[0] if opening else size))
        at_most(MAX_ARRAYS, len(planned), "arrays", source.name)
    at_most(MAX_UNPACKED_BYTES, sum(plan[3] for plan in planned), "bytes of variables", source.name)
    check_packing(sum(plan[3] for plan in planned), source.size, source.name)
    if all(kind == _MATRIX and _is_plain(file, start, size, order) for kind, start, size, _ in planned):
        return loadmat(file), 0
    variables, skipped = dict[str, Any](), 0
    for kind, start, size, unpacked in planned:
        alone = io.BytesIO()
        alone.write(header)
        if kind == _COMPRESSED:
            _unpack(file, start, size, 8 + unpacked, alone)
        else:
            file.seek(start - 8)
            alone.write(file.read(8 + size))
        inner = [*_elements(alone, _HEADER_BYTES, alone.tell(), order)]
        if [each[0] for each in inner] == [_MATRIX] and _is_plain(alone, *inner[0][1:], order):
            variables |= loadmat(alone)
        else:
            skipped += 1
    return variables, skipped


def _load_version_4(file: BinaryIO, source: Source) -> dict[str, Any]:
    from scipy.io.matlab import loadmat, matfile_version, whosmat

    at_most(MAX_UNPACKED_BYTES, source.size, "bytes of variables", source.name)
    if matfile_version(file)[0] != 0:
        raise damaged(source.name, "it does not begin as a MATLAB file does")
    listed = whosmat(file)
    if sum(math.prod(map(abs, map(int, shape))) for _, shape, _ in listed) > source.size:
        raise damaged(source.name, "its variables claim more bytes than it has")
    variables: dict[str, Any] = loadmat(file, variable_names=[name for name, _, kind in listed if kind != "sparse"])
    return variables


def _leaves(label: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays inside structures and cells, each under its path."""
    if not isinstance(value, np.ndarray):
        return
    if not value.dtype.hasobject:
        yield label, value
        return
    for index, item in enumerate(value.flat):
        path = label if value.size == 1 else f"{label}{{{index + 1}}}"
        for field in value.dtype.names or ():
            yield from _leaves(f"{path}/{field}", item[field])
        yield from _leaves(path, item)


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    name = source.name
    with parsing(name), source.open() as file, warnings.catch_warnings(action="ignore"):
        header = file.read(_HEADER_BYTES)
        if header[124:] in (b"\x00\x02IM", b"\x02\x00MI") or header.startswith(b"MATLAB 7.3"):
            from rocksense.formats.recordings import hdf5

            return hdf5.read(source, options, "mat")
        tagged = header[124:] in (b"\x00\x01IM", b"\x01\x00MI") and all(header[:4])
        variables, skipped = _load_tagged(file, header, source) if tagged else (_load_version_4(file, source), 0)
    found, pairs = [], []
    for label, array in (leaf for key, value in variables.items() for leaf in _leaves(key, value)):
        if array.size == 1 and array.dtype.kind in "iufU":
            pairs.append((label, array.item()))
        found += traces.of_loaded(label, array, name)
    notes = [f"{skipped} variables of {name} hold objects, complex numbers or damage, and were left out."] * bool(
        skipped
    )
    if notes and not found:
        raise damaged(name, "it has no plain array of real numbers. Save a table or timeseries as its arrays")
    return traces.assemble(found, labels.read_facts(pairs), options, name=name, format="mat", notes=notes)
