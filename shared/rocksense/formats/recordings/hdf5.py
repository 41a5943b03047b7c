"""MATLAB 7.3, and the plain HDF5 that it is built on, read in blocks."""

from collections.abc import Iterator
from dataclasses import replace

import h5py
import numpy as np

from rocksense.formats.recordings import labels, traces
from rocksense.formats.recordings.faults import parsing, unsafe
from rocksense.formats.recordings.hdf5_chunks import Spans
from rocksense.formats.recordings.limits import MAX_ARRAYS, MAX_FILE_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording

_NUMERIC = ("double", "single", "int", "uint")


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
            if item.is_virtual or item.external:
                raise unsafe(file, f"an array that is stored in another file ({path[:60]})")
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


def read(source: Source, options: RecordingOptions, format: str = "hdf5") -> ContinuousRecording:
    name, found = source.name, []
    with parsing(name), source.open() as file, h5py.File(file) as root:
        datasets, pairs = _datasets(root, name), list(_attributes(root))
        claimed = sum(int(np.prod(item.shape, dtype=object)) * item.dtype.itemsize for _, item in datasets)
        at_most(MAX_FILE_BYTES, claimed, "bytes of samples", name)
        check_packing(claimed, source.size, name)
        for path, item in datasets:
            attributes = dict(_attributes(item))
            kind = str(attributes.get("MATLAB_class", "double"))
            if item.dtype.kind not in "iuf" or "MATLAB_empty" in attributes:
                continue
            part = Spans(source, item)
            if kind == "char" and item.ndim and item.size < 100:
                pairs.append((path, "".join(map(chr, part(0, 0, len(item)).ravel()))))
            elif kind.startswith(_NUMERIC) and item.size == 1:
                pairs.append((path, part(0, 0, 1).item()))
            elif kind.startswith(_NUMERIC):
                own = labels.read_facts(attributes.items())
                pairs += [("rate", rate_hz) for rate_hz in own.rates_hz]
                for trace in traces.of_array(path, item.shape, item.dtype, part, name):
                    found.append(replace(trace, unit=trace.unit or own.unit, gain_db=own.gain_db))
    return traces.assemble(found, labels.read_facts(pairs), options, name=name, format=format)
