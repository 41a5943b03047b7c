"""Vallen's two kinds of file, told apart by their tables."""

from rocksense.formats.recordings import tradb
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import Recording


def read(source: Source, options: RecordingOptions) -> Recording:
    return tradb.read(source, options)
