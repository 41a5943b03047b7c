"""Vallen's two kinds of file, told apart by their tables."""

from dataclasses import replace

from rocksense.formats.recordings import pridb, tradb
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.vallen_database import connect
from rocksense.formats.source import LocalFile, Source
from rocksense.science.recording import Recording


def read(source: Source, options: RecordingOptions) -> Recording:
    with connect(source) as database:
        has_hits = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'ae_data'").fetchone()
    recording = pridb.read(source, options) if has_hits else tradb.read(source, options)
    # An acquisition that still runs, or that crashed, has its last hits in SQLite's log.
    log = source.location.with_name(f"{source.name}-wal") if isinstance(source, LocalFile) else None
    if log is None or not log.is_file() or not log.stat().st_size:
        return recording
    note = f"{log.name} may hold later hits, and was not read. End the acquisition, or open and close the file once."
    return replace(recording, notes=(*recording.notes, note))
