"""Chunk jobs: parts of an extraction that feature workers run while the job that needs them waits.

A chunk's id is the hash of its recording and settings, so a chunk that has succeeded is the feature cache.
"""

import hashlib
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import orjson
from pydantic import TypeAdapter
from sqlalchemy import case, delete, func, select
from sqlalchemy.orm import Session, aliased

from rocksense.backend import logs
from rocksense.backend.database import insert_missing
from rocksense.backend.jobs import queue
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, RecordingRef
from rocksense.backend.tables.core import JobRow, JobWaitRow
from rocksense.workflows.extraction import Extraction, Span
from rocksense.workflows.inputs import RecordingInput

KIND = "features.extract"
#: Training's chunks have a queue of their own, so that a prediction's chunks never stand behind them.
PROMPT_QUEUE, BULK_QUEUE = "features", "features-for-training"
_IDS_A_QUERY = 5000


class Chunk(Body):
    recording: RecordingRef
    extraction: str
    revision: int
    options: dict[str, Any]
    span: Span

    def load_extraction(self) -> Extraction:
        module, name = self.extraction.split(":")
        extraction: Extraction = TypeAdapter(
            getattr(import_module(f"rocksense.workflows.{module}"), name)
        ).validate_python(self.options)
        return extraction


def plan(source: RecordingInput, extraction: Extraction) -> dict[str, dict[str, Any]]:
    """The parameters of each chunk job, by its id, in the recording's order."""
    kind = type(extraction)
    whole = Chunk(
        recording=RecordingRef(file_ids=[each.sha256() for each in source.sources], options=source.options),
        extraction=f"{kind.__module__.removeprefix('rocksense.workflows.')}:{kind.__name__}",
        revision=kind.revision,
        options=TypeAdapter(kind).dump_python(extraction, mode="json"),
        span=(0, 0),
    ).model_dump(mode="json")
    chunks = ({**whole, "span": [int(start), int(stop)]} for start, stop in extraction.spans(source.recording))
    return {hashlib.sha256(orjson.dumps(each, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]: each for each in chunks}


def _batches(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + _IDS_A_QUERY] for start in range(0, len(ids), _IDS_A_QUERY)]


def cached(backend: Backend, chunk_ids: Sequence[str]) -> dict[str, str]:
    """Where the results of the finished ones lie in the store."""
    done = select(JobRow.id, JobRow.result_key).where(JobRow.status == "succeeded")
    with backend.database.read() as session:
        rows = [row for batch in _batches(chunk_ids) for row in session.execute(done.where(JobRow.id.in_(batch)))]
    return {row.id: row.result_key for row in rows}


def wait_for(session: Session, job: JobRow, chunks: Mapping[str, dict[str, Any]]) -> queue.Queued:
    """Queue the chunks that a job lacks, and note that it waits for them."""
    lane = BULK_QUEUE if job.queue == "trainer" else PROMPT_QUEUE
    ids = sorted(chunks)  # Two jobs that lock the same rows must do it in the same order.
    shared = {"kind": KIND, "queue": lane, "internal": True, "request_id": logs.request_id.get()}
    insert_missing(session, JobRow, [{"id": each, "params": chunks[each], **shared} for each in ids])
    queue.link_files(session, chunks)
    session.execute(delete(JobWaitRow).where(JobWaitRow.job_id == job.id))
    insert_missing(session, JobWaitRow, [{"job_id": job.id, "chunk_id": each} for each in ids])
    mine = JobRow.id.in_(select(JobWaitRow.chunk_id).where(JobWaitRow.job_id == job.id))
    queue.change(session, mine, JobRow.status.in_(("failed", "cancelled")), attempts=0, **shared, **queue.as_queued())
    if lane == PROMPT_QUEUE:
        queue.change(session, mine, JobRow.status == "queued", queue=lane)
    unsent = select(JobRow.id).where(mine, JobRow.status == "queued", JobRow.queue == lane).order_by(JobRow.seq)
    return [(chunk_id, lane) for chunk_id in session.scalars(unsent)]


def settle(backend: Backend, job_or_chunk_id: str | None = None) -> None:
    """Bring waiting jobs up to date with their chunks: all of them, or those that one id concerns.

    It runs after the commit that ends a chunk, so of two chunks that end together at least one sees both ended.
    """
    chunk = aliased(JobRow)
    states = (
        select(
            JobRow.id,
            func.count(chunk.id).label("total"),
            func.count(case((chunk.status.in_(queue.UNFINISHED), 1))).label("unfinished"),
            func.min(case((chunk.status == "failed", chunk.id))).label("failed_id"),
        )
        .outerjoin(JobWaitRow, JobWaitRow.job_id == JobRow.id)
        .outerjoin(chunk, chunk.id == JobWaitRow.chunk_id)
        .where(JobRow.status == "waiting")
        .group_by(JobRow.id)
        .order_by(JobRow.id)
    )
    if job_or_chunk_id is not None:
        waits = aliased(JobWaitRow)
        owners = select(waits.job_id).where(waits.chunk_id == job_or_chunk_id)
        states = states.where((JobRow.id == job_or_chunk_id) | JobRow.id.in_(owners))
    ready: queue.Queued = []
    with backend.database.write() as session:
        for state in session.execute(states).all():
            this = (JobRow.id == state.id, JobRow.status == "waiting")
            if state.failed_id and (error := session.scalar(select(JobRow.error).where(JobRow.id == state.failed_id))):
                queue.change(session, *this, error=error, **queue.as_ended("failed"))
                queue.drop_unwanted_chunks(session)
            elif state.unfinished:
                queue.change(session, *this, progress=1 - state.unfinished / state.total)
            else:
                ready += queue.change(session, *this, **queue.as_queued())
    queue.announce(backend, ready)
