"""MATLAB files. In versions 4 to 7, a bare array is used where it lies and SciPy loads the rest; 7.3 is HDF5.

SciPy's compiled reader believes the types and sizes in a file, and a wrong one crashes the process or fills the memory.
So each variable is unpacked here, no further than it says it reaches, and its tags are checked before SciPy sees it.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import scipy

from rocksense.formats.recordings import labels, traces
from rocksense.formats.recordings.faults import damaged, parsing
from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stored_array import StoredArray
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_CELL, _STRUCT, _CHAR, _LOGICAL, _COMPLEX = 1, 2, 4, 0x200, 0x800
#: NumPy's type for each id of a stored type, and of a variable's class.
_STORED = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4"], 1))
_STORED |= {9: "f8", 12: "i8", 13: "u8", 16: "u1", 17: "u2", 18: "u4"}
_CLASSES = {_CHAR: "u4"} | dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], 6))
_DEEPEST = 8
_LONGEST_FIELD = 4096
_BLOCK_BYTES = 2**20
#: Type, offset and size.
_Element = tuple[int, int, int]


def _elements(file: BinaryIO, position: int, end: int, order: str) -> Iterator[_Element]:
    """Each tagged element from ``position`` to ``end``."""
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


def _opening(file: BinaryIO, start: int, size: int, order: str) -> tuple[int, list[int], bytes, list[_Element]] | None:
    """A matrix's flags, sides, name and further elements; None if it lacks any."""
    parts = [*islice(_elements(file, start, start + size, order), MAX_ARRAYS)]
    if not 3 <= len(parts) < MAX_ARRAYS or parts[0][1:] != (start + 8, 8) or parts[1][2] > _LONGEST_FIELD:
        return None

    def content(part: _Element) -> bytes:
        file.seek(part[1])
        return file.read(min(part[2], _LONGEST_FIELD))

    flags, sides, name = map(content, parts[:3])
    return struct.unpack_from(f"{order}I", flags)[0], np.frombuffer(sides, f"{order}u4").tolist(), name, parts[3:]


def _loaded_bytes(file: BinaryIO, start: int, size: int, order: str, depth: int = 0) -> int | None:
    """None unless a matrix holds only real numbers, text, cells and structures, each of the size that it claims."""
    if not size and depth:
        return 0
    if depth > _DEEPEST or (opening := _opening(file, start, size, order)) is None:
        return None
    flags, sides, _, content = opening
    count, kind = math.prod(sides), flags & 0xFF
    if kind in _CLASSES:
        if len(content) != 1 or content[0][0] not in _STORED or flags & _COMPLEX:
            return None
        whole = count * np.dtype(_STORED[content[0][0]]).itemsize <= content[0][2]
        return count * np.dtype(_CLASSES[kind]).itemsize if whole else None
    if kind == _STRUCT and len(content) >= 2 and count <= MAX_ARRAYS:
        file.seek(content[0][1])
        count, content = count * (content[1][2] // max(1, struct.unpack(f"{order}I", file.read(4))[0])), content[2:]
    elif kind != _CELL:
        return None
    if count != len(content) or any(each[0] != _MATRIX for each in content):
        return None
    sizes = [_loaded_bytes(file, at, length, order, depth + 1) for _, at, length in content]
    return None if None in sizes else sum(filter(None, sizes))


def _unpack(file: BinaryIO, start: int, size: int, most: int, target: BinaryIO) -> None:
    inflater = zlib.decompressobj()
    file.seek(start)
    while size > 0 and most > 0:
        most -= target.write(inflater.decompress(file.read(min(size, _BLOCK_BYTES)), most))
        size -= _BLOCK_BYTES


def _load_tagged(file: BinaryIO, header: bytes, source: Source) -> tuple[dict[str, Any], int]:
    """The plain variables of a file of version 5 to 7, and the number of the others."""
    order, planned = "<" if header.endswith(b"IM") else ">", []
    for kind, start, size in _elements(file, _HEADER_BYTES, source.size, order):
        first = zlib.decompressobj().decompress(file.read(1024), 8) if kind == _COMPRESSED else b""
        planned.append((kind, start, size, struct.unpack(f"{order}4xI", first)[0] if first else 0))
        at_most(MAX_ARRAYS, len(planned), "arrays", source.name)
    at_most(MAX_UNPACKED_BYTES, sum(plan[3] for plan in planned), "bytes of variables", source.name)
    check_packing(sum(plan[3] for plan in planned), source.size, source.name)
    variables, skipped, held = dict[str, Any](), 0, 0
    for kind, start, size, unpacked in planned:
        alone, holder, inner = io.BytesIO(), file, [(kind, start, size)]
        alone.write(header)
        if kind == _COMPRESSED:
            _unpack(file, start, size, 8 + unpacked, holder := alone)
            inner = [*islice(_elements(alone, _HEADER_BYTES, alone.tell(), order), 2)]
        plain = [each[0] for each in inner] == [_MATRIX]
        needed = _loaded_bytes(holder, *inner[0][1:], order) if plain else None
        if needed is None or (opening := _opening(holder, *inner[0][1:], order)) is None:
            skipped += 1
            continue
        flags, sides, name, content = opening
        if not name:  # The insides of tables, strings and other objects, as an array of bytes.
            continue
        code = None if flags & _LOGICAL or flags & 0xFF == _CHAR else _CLASSES.get(flags & 0xFF)
        as_it_lies = code is not None and code == _STORED[content[0][0]] and math.prod(sides) > 1
        if as_it_lies and holder is file:
            shape = tuple(side for side in reversed(sides) if side != 1)
            variables[name.decode("latin-1")] = StoredArray(source, content[0][1], shape, np.dtype(f"{order}{code}"))
            continue
        at_most(MAX_UNPACKED_BYTES, held := held + max(needed, size), "bytes of variables", source.name)
        if as_it_lies:
            array = np.ndarray(sides, f"{order}{code}", alone.getbuffer(), content[0][1], order="F")
            variables[name.decode("latin-1")] = array
            continue
        if holder is file:
            file.seek(start - 8)
            alone.write(file.read(8 + size))
        # MATLAB stores doubles that are whole numbers as short integers, which would pass for shares of full scale.
        variables |= scipy.io.loadmat(alone, mat_dtype=True)
    return variables, skipped


def _load_version_4(file: BinaryIO, source: Source) -> dict[str, Any]:
    at_most(MAX_UNPACKED_BYTES, source.size, "bytes of variables", source.name)
    if scipy.io.matlab.matfile_version(file)[0] != 0:
        raise damaged(source.name, "it does not begin as a MATLAB file does")
    listed = scipy.io.whosmat(file)
    if sum(math.prod(map(abs, map(int, shape))) for _, shape, _ in listed) > source.size:
        raise damaged(source.name, "its variables claim more bytes than it has")
    dense = [name for name, _, kind in listed if kind != "sparse"]
    variables: dict[str, Any] = scipy.io.loadmat(file, variable_names=dense)
    return variables


def _leaves(label: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays inside structures and cells, each under its path."""
    if isinstance(value, StoredArray) or (isinstance(value, np.ndarray) and not value.dtype.hasobject):
        yield label, value
        return
    if not isinstance(value, np.ndarray):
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
        if isinstance(array, StoredArray):
            found += array.traces(label)
        elif array.size == 1 and array.dtype.kind in "iufU":
            pairs.append((label, array.item()))
        else:
            found += traces.of_loaded(label, array, name)
    left_out = f"{skipped} variables of {name} hold objects, complex numbers or damage, and were left out."
    notes = [left_out] if skipped else []
    if notes and not found:
        raise damaged(name, "it has no plain array of real numbers. Save a table or timeseries as its arrays")
    return traces.assemble(found, labels.read_facts(pairs), options, name=name, format="mat", notes=notes)
