"""A closed stream becomes a file, and streams that nobody closes are closed."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Literal

import orjson
from sqlalchemy import select, update
from typing_extensions import TypedDict

from rocksense.backend import storing
from rocksense.backend.database import find
from rocksense.backend.jobs.run import JobKind, JobRun
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Id
from rocksense.backend.streams.ledger import Ledger, block_key, blocks_prefix
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import StreamBlockRow, StreamRow
from rocksense.backend.trash import discard, empty_trash
from rocksense.formats.recordings.stream_file import SUFFIX, Layout, header
from rocksense.science.recording import Segment

_ROWS_AT_ONCE = 2000


class Saving(Body):
    stream_id: Id


class SavedStream(TypedDict):
    """``file_id`` is None for a stream that took no samples."""

    result: Literal["stream.file"]
    stream_id: str
    file_id: str | None


def _blocks(backend: Backend, stream_id: str) -> Iterator[StreamBlockRow]:
    rows: Sequence[StreamBlockRow] = ()
    while True:
        later = StreamBlockRow.number > (rows[-1].number if rows else -1)
        query = select(StreamBlockRow).filter_by(stream_id=stream_id).where(later).order_by(StreamBlockRow.number)
        with backend.database.read() as session:
            rows = session.scalars(query.limit(_ROWS_AT_ONCE)).all()
        if not rows:
            return
        yield from rows


def _header(backend: Backend, stream: StreamRow) -> bytes:
    layout, starts, size, count = Layout.parse(stream.layout), [], 0, 0
    for block in _blocks(backend, stream.id):
        if block.segment_s is not None:
            starts.append((size // layout.frame_bytes, block.segment_s))
        size, count = size + block.size, count + 1
    stops = [start for start, _ in starts[1:]] + [size // layout.frame_bytes]
    segments = [Segment(start, stop, start_s) for (start, start_s), stop in zip(starts, stops, strict=False)]
    lost = f"{stream.next_block - count:,} of the stream's {stream.next_block:,} blocks never arrived."
    return header(layout, segments, [lost] if count < stream.next_block else [])


def _parts(run: JobRun, stream: StreamRow, part_bytes: int) -> Iterator[bytes]:
    held, done = bytearray(_header(run.backend, stream)), 0
    for block in _blocks(run.backend, stream.id):
        if block.size:
            run.progress("Saving the recording", done / stream.size)
            held += run.backend.store.get(block_key(stream.id, block.number, block.sha256))
            done += block.size
        while len(held) > part_bytes:
            yield bytes(memoryview(held)[:part_bytes])
            del held[:part_bytes]
    yield bytes(held)


def save_stream(run: JobRun, params: Saving) -> SavedStream:
    """The blocks are freed only by the transaction that names the file."""
    backend, file_id = run.backend, None
    with backend.database.read() as session:
        stream = find(session, StreamRow, params.stream_id)
    if stream.saved_at is None:
        if stream.size:
            upload = storing.begin_upload(backend, run.job_id, f"{stream.name[:240]}{SUFFIX}", 0, None)
            whole, size = hashlib.sha256(), 0
            hashes: list[str] = []
            for part in _parts(run, stream, upload.part_bytes):
                whole.update(part)
                hashes.append(storing.store_part(backend, upload, len(hashes), part))
                size += len(part)
            file_id = storing.finish_upload(backend, upload.id, whole.hexdigest(), size, hashes).id
        with backend.database.write() as session:
            stream = find(session, StreamRow, stream.id, lock=True)
            stream.saved_at, stream.file_id = now(), file_id
            discard(session, blocks_prefix(stream.id))
        empty_trash(backend)
    return SavedStream(result="stream.file", stream_id=stream.id, file_id=stream.file_id)


class Keeper:
    """Closes the streams of a ledger. ``job`` runs on the queue of its task."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.job = JobKind(f"{ledger.task}.save_stream", (ledger.task,), save_stream, Saving, SavedStream)

    def close(self, backend: Backend, stream_id: str, error: str | None = None) -> StreamRow:
        stream = self._ledger.close(backend, stream_id, error)
        if stream.job_id is None:
            job_id = hashlib.sha256(orjson.dumps([self.job.name, stream_id])).hexdigest()[:32]
            stream.job_id = self.job.submit(backend, Saving(stream_id=stream_id), job_id=job_id).id
            with backend.database.write() as session:
                session.execute(update(StreamRow).filter_by(id=stream_id).values(job_id=job_id))
        return stream

    def close_abandoned(self, backend: Backend) -> None:
        """Also those whose replica died between closing them and queueing their job."""
        row = StreamRow
        query = select(row.id, row.created_at, row.heard_at, row.closed_at, row.close_after_s)
        with backend.database.read() as session:
            streams = session.execute(query.where(row.task == self._ledger.task, row.job_id.is_(None))).all()
        for each in streams:
            if each.closed_at or (each.heard_at or each.created_at) + timedelta(seconds=each.close_after_s) < now():
                self.close(backend, each.id, f"This stream was closed after {each.close_after_s:g} s without a block.")
