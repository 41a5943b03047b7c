"""MATLAB 7.3, and the plain HDF5 that it is built on, read in blocks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from rocksense.formats.recordings import labels, traces
from rocksense.formats.recordings.faults import parsing, unsafe
from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_FILE_BYTES, MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording

#: Any other filter would make the library look for a plug-in to load.
_BUILT_IN = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32, h5py.h5z.FILTER_LZF}
_NUMERIC = (b"double", b"single", b"int", b"uint")


def _datasets(root: h5py.File, file: str) -> list[tuple[str, h5py.Dataset]]:
    """Every dataset, once it is sure that reading it leads to no other file."""
    links: list[tuple[str, object]] = []

    def collect(path: str, link: object) -> None:
        links.append((path, link))
        at_most(MAX_ARRAYS, len(links), "arrays", file)

    root.visititems_links(collect)
    found = []
    for path, link in links:
        if isinstance(link, h5py.ExternalLink):
            raise unsafe(file, f"a link to another file ({path[:60]})")
        if (
            isinstance(link, h5py.HardLink)
            and not path.startswith("#")
            and isinstance(item := root[path], h5py.Dataset)
        ):
            settings = item.id.get_create_plist()
            if item.is_virtual or item.external:
                raise unsafe(file, f"an array that is stored in another file ({path[:60]})")
            if any(settings.get_filter(index)[0] not in _BUILT_IN for index in range(settings.get_nfilters())):
                raise unsafe(file, f"an array that needs a plug-in ({path[:60]})")
            if item.shape is not None:
                found.append((path, item))
    return found


def _attributes(item: h5py.HLObject) -> Iterator[tuple[str, float | str]]:
    for key in item.attrs:
        described = item.attrs.get_id(key)
        if described.shape in ((), (1,)) and (
            described.dtype.kind in "iuf" or h5py.check_string_dtype(described.dtype)
        ):
            value = np.ravel(item.attrs[key]).tolist()[0]
            yield key, value.decode(errors="replace") if isinstance(value, bytes) else value


def _part(source: Source, path: str, axis: int, start: int, stop: int) -> NDArray[Any]:
    with parsing(source.name), source.open() as file, h5py.File(file) as root:
        block: NDArray[Any] = root[path][(slice(None),) * axis + (slice(start, stop),)]
    return block


def read(source: Source, options: RecordingOptions, format: str = "hdf5") -> ContinuousRecording:
    name, found = source.name, []
    with parsing(name), source.open() as file, h5py.File(file) as root:
        datasets, pairs = _datasets(root, name), list(_attributes(root))
        claimed = sum(int(np.prod(item.shape, dtype=object)) * item.dtype.itemsize for _, item in datasets)
        at_most(MAX_FILE_BYTES, claimed, "bytes of samples", name)
        check_packing(claimed, source.size, name)
        for path, item in datasets:
            chunk_bytes = int(np.prod(item.chunks or (), dtype=object)) * item.dtype.itemsize
            at_most(MAX_UNPACKED_BYTES, chunk_bytes, "bytes in one chunk", name)
            check_packing(chunk_bytes, source.size, name)
            attributes = dict(_attributes(item))
            kind = str(attributes.get("MATLAB_class", "double")).encode()
            if kind == b"char" and item.size < 100:
                pairs.append((path, "".join(map(chr, item[()].ravel()))))
            elif not kind.startswith(_NUMERIC) or "MATLAB_empty" in attributes or item.dtype.kind not in "iuf":
                continue
            elif item.size == 1:
                pairs.append((path, np.ravel(item[()]).item()))
            else:
                pairs += attributes.items()
                found += traces.of_array(path, item.shape, item.dtype, partial(_part, source, path), name)
    return traces.assemble(found, labels.read_facts(pairs), options, name=name, format=format)
