"""Vallen's two kinds of file, told apart by their tables."""

from rocksense.formats.recordings import pridb, tradb
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.vallen_database import connect
from rocksense.formats.source import Source
from rocksense.science.recording import Recording


def read(source: Source, options: RecordingOptions) -> Recording:
    with connect(source) as database:
        has_hits = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'ae_data'").fetchone()
    return pridb.read(source, options) if has_hits else tradb.read(source, options)
