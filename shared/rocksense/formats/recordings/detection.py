"""Which reader a file needs. Its first bytes decide, and its suffix only where a format has no signature."""

import re
from importlib import import_module
from pathlib import PurePath

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import contradicted, empty
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import Recording

#: A module of this package for each signature. It has ``read(source, options)``, and loads only when it is needed.
_SIGNATURES = {
    "wav": rb"(RIFF|RIFX|RF64|BW64)....WAVE",
    "flac": rb"fLaC",
    "stream_file": rb"RSSTREAM",
    "tdms": rb"TDSm",
    "matlab": rb"MATLAB [57]\.|.{124}(\x00\x01IM|\x01\x00MI)",
    "hdf5": rb"\x89HDF\r\n",
    "numpy_files": rb"\x93NUMPY|PK\x03\x04.{26}[^\x00]{1,200}?\.npy",
    "vallen": rb"SQLite format 3\x00",
    "mistras": rb"..\x29\x00..[ -~]{4}",
}
_SUFFIXES = {".dta": "mistras", ".mat": "matlab", ".npz": "numpy_files"}
_SIGNED_SUFFIXES = (".wav", ".flac", ".tdms", ".npy", ".tradb", ".pridb", ".rsstream")
_TEXT = rb"\xff\xfe.\x00|\xff\xfe[^\x00]*(\x00[^\x00]+)*\x00?\Z|\xfe\xff|[^\x00-\x08\x0e-\x19]*\Z|([\t-~]\x00){8}"
FORMATS = "WAV, FLAC, TDMS, MATLAB, NumPy, Vallen .tradb and .pridb, Mistras .DTA, and text"


def _reader(source: Source, options: RecordingOptions) -> str:
    with source.open() as file:
        head = file.read(512)
    if not head:
        raise empty(source.name)
    suffix = PurePath(source.name).suffix.lower()
    signed = next((module for module, pattern in _SIGNATURES.items() if re.match(pattern, head, re.DOTALL)), None)
    if options.raw_type is not None:
        if signed not in (None, "mistras") and not options.raw_offset_bytes:
            raise contradicted("--raw-type", source.name, "has a header that describes its samples")
        return "raw"
    if known := signed or _SUFFIXES.get(suffix):
        return known
    if suffix in _SIGNED_SUFFIXES:
        raise InputError(
            f"{source.name} is not a recording: it does not begin as a {suffix} file does.", code="not_a_recording"
        )
    if re.match(_TEXT, head, re.DOTALL):
        return "text"
    raise InputError(
        f"{source.name} is not a recording in a known format ({FORMATS}). If it is raw binary, give `--raw-type` and "
        "`--sample-rate-hz`.",
        code="missing_option" if suffix in (".bin", ".raw", ".dat", ".pcm") else "not_a_recording",
    )


def open_file(source: Source, options: RecordingOptions) -> Recording:
    recording: Recording = import_module(f"{__package__}.{_reader(source, options)}").read(source, options)
    return recording
