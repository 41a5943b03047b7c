"""NumPy's .npy and .npz. Arrays are read in place unless they are compressed, and nothing is ever unpickled."""

import struct
import zipfile
from dataclasses import replace
from functools import cache
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings import labels, traces
from rocksense.formats.recordings.faults import cut_short, damaged, parsing, unsafe
from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_FILE_BYTES, MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stored_array import StoredArray
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording


def _header(file: IO[bytes], source: Source) -> StoredArray:
    major, _ = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    shape, by_columns, stored = read_header(file)
    if stored.hasobject:
        raise unsafe(source.name, "pickled Python objects")
    if min(shape, default=0) < 0:
        raise damaged(source.name, f"it gives an array the shape {shape}")
    sides = tuple(side for side in (shape[::-1] if by_columns else shape) if side != 1)
    array = StoredArray(source, file.tell(), sides, stored)
    at_most(MAX_FILE_BYTES, array.size, "bytes of samples", source.name)
    return array


def _read_npy(source: Source, options: RecordingOptions) -> ContinuousRecording:
    with parsing(source.name), source.open() as file:
        array = _header(file, source)
    notes, lost = [], 0
    if array.offset + array.size > source.size:
        if not array.shape or array.shape[0] != max(array.shape):
            raise damaged(source.name, "it was cut short, and as its channels follow each other, some are lost whole")
        rows = (source.size - array.offset) // (array.size // array.shape[0])
        lost, array = array.shape[0] - rows, replace(array, shape=(rows, *array.shape[1:]))
        if rows < max(array.shape):
            raise damaged(source.name, "it was cut short at its very start")
        notes.append(cut_short(source.name, f"{rows:,} samples a channel", f"the rest ({lost:,} samples)"))
    recording = traces.assemble(array.traces(""), labels.Facts(), options, name=source.name, format="npy", notes=notes)
    return replace(recording, lost_s=lost / recording.sample_rate_hz)


def _unpacker(source: Source, member: zipfile.ZipInfo, array: StoredArray) -> list[traces.Trace]:
    """Traces of a compressed member, which is unpacked once, when its samples are first asked for."""

    @cache
    def whole() -> NDArray[Any]:
        with parsing(source.name), source.open() as file, zipfile.ZipFile(file) as archive:
            loaded = np.lib.format.read_array(archive.open(member), allow_pickle=False)
        loaded.flags.writeable = False  # So that a view of it is copied before a caller gets it.
        return loaded.ravel(order="K").reshape(array.shape)

    def part(axis: int, start: int, stop: int) -> NDArray[Any]:
        return whole()[(slice(None),) * axis + (slice(start, stop),)]

    return traces.of_array(member.filename.removesuffix(".npy"), array.shape, array.stored, part, source.name)


def _read_npz(source: Source, options: RecordingOptions) -> ContinuousRecording:
    name, found, pairs = source.name, [], []
    with parsing(name), source.open() as file, zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        at_most(MAX_ARRAYS, len(members), "arrays", name)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise InputError(f"{name} is not compressed as NumPy does it.", code="unsupported_format")
        check_packing(sum(member.file_size for member in members), source.size, name)
        packed = sum(member.file_size for member in members if member.compress_type == zipfile.ZIP_DEFLATED)
        at_most(MAX_UNPACKED_BYTES, packed, "bytes to unpack", name)
        for member in members:
            label = member.filename.removesuffix(".npy")
            with archive.open(member) as content:
                array = _header(content, source)
                if array.offset + array.size > member.file_size:
                    raise damaged(name, f"{label} is shorter than its header says")
                if not array.shape and array.stored.kind in "iufU" and 0 < array.size < 1000:
                    pairs.append((label, np.frombuffer(content.read(array.size), array.stored).item()))
            if member.compress_type == zipfile.ZIP_DEFLATED:
                found += _unpacker(source, member, array)
            else:
                file.seek(member.header_offset + 26)
                start = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
                found += replace(array, offset=start + array.offset).traces(label)
    return traces.assemble(found, labels.read_facts(pairs), options, name=name, format="npz")


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    with source.open() as file:
        is_npy = file.read(6) == b"\x93NUMPY"
    return _read_npy(source, options) if is_npy else _read_npz(source, options)
