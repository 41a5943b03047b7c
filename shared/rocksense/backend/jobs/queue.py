"""Jobs as their owners see them: submitting, cancelling, retrying, and sending word to workers.

A job is queued, running or waiting, and ends as succeeded, failed or cancelled. Every change is one guarded UPDATE.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from rocksense.backend import logs
from rocksense.backend.database import create_once, find, insert_missing
from rocksense.backend.files import live_files
from rocksense.backend.problems import BusyError
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobFileRow, JobRow, JobWaitRow
from rocksense.errors import ConflictError, UnavailableError

log = logging.getLogger(__name__)
UNFINISHED = ("queued", "running", "waiting")
#: (job id, queue)
Queued = list[tuple[str, str]]


def change(session: Session, *conditions: ColumnElement[bool], **values: Any) -> Queued:
    """Update the jobs that meet the conditions, and say which they were."""
    statement = update(JobRow).where(*conditions).values(values).returning(JobRow.id, JobRow.queue)
    return [(row.id, row.queue) for row in session.execute(statement.execution_options(synchronize_session=False))]


def as_queued() -> dict[str, Any]:
    return {"status": "queued", "lease": None, "queued_at": now(), "due_at": now(), "error": None, "finished_at": None}


def as_ended(status: str) -> dict[str, Any]:
    return {"status": status, "lease": None, "finished_at": now()}


def _file_ids(value: Any) -> Iterator[str]:
    """Every ``file_id`` and ``file_ids`` in a job's parameters, outside users' own mappings."""
    if isinstance(value, list):
        for each in value:
            yield from _file_ids(each)
    elif isinstance(value, dict):
        for name, each in value.items():
            if name == "file_ids":
                yield from each
            elif name == "file_id" and each:
                yield each
            elif name != "options":
                yield from _file_ids(each)


def link_files(session: Session, params_by_job: Mapping[str, Any]) -> None:
    """Check that the jobs' files exist, and keep them from deletion until the jobs end."""
    links = [
        {"job_id": job_id, "file_id": file_id}
        for job_id, params in params_by_job.items()
        for file_id in set(_file_ids(params))
    ]
    live_files(session, sorted({link["file_id"] for link in links}), hold=True)
    insert_missing(session, JobFileRow, links)


def announce(backend: Backend, jobs: Sequence[tuple[str, str]], *, again_in_s: float | None = None) -> None:
    """Send word of committed jobs. If that fails they stay due, and the sweeper tries again."""
    if not jobs:
        return
    due_at = now() + timedelta(seconds=again_in_s or backend.settings.lease_s)
    try:
        backend.dispatcher.send(jobs)
        with backend.database.write() as session:
            change(session, JobRow.id.in_([job_id for job_id, _ in jobs]), JobRow.status == "queued", due_at=due_at)
    except UnavailableError as error:
        log.warning("%d jobs are saved but not yet sent: %s", len(jobs), error)


def enqueue(
    backend: Backend, job_id: str, kind: str, queue: str, params: dict[str, Any], key_id: str | None = None
) -> JobRow:
    """Save a job and announce it. The same id again, with the same work, gives the first job."""
    with backend.database.write() as session:
        backlog = select(func.count()).where(JobRow.status.in_(UNFINISHED), ~JobRow.internal, JobRow.id != job_id)
        if session.execute(backlog).scalar_one() >= backend.settings.max_queued_jobs:
            raise BusyError(f"{backend.settings.max_queued_jobs:,} jobs are unfinished already.", code="too_many_jobs")
        origin = {"queue": queue, "key_id": key_id, "request_id": logs.request_id.get()}
        job = create_once(session, JobRow, job_id, {"kind": kind, "params": params}, **origin)
        if job.status == "queued":
            link_files(session, {job.id: params})
    if job.status == "queued":
        announce(backend, [(job.id, job.queue)])
    return job


def drop_unwanted_chunks(session: Session) -> None:
    """Cancel the chunks that no job waits for any more."""
    owner = aliased(JobRow)
    wanted = exists().where(JobWaitRow.chunk_id == JobRow.id, JobWaitRow.job_id == owner.id, owner.status == "waiting")
    change(session, JobRow.internal.is_(True), JobRow.status.in_(UNFINISHED), ~wanted, **as_ended("cancelled"))


def cancel(backend: Backend, job_id: str) -> JobRow:
    """A running job stops when it next reports progress, and whatever it then writes is ignored."""
    with backend.database.write() as session:
        change(session, JobRow.id == job_id, JobRow.status.in_(UNFINISHED), **as_ended("cancelled"))
        job = find(session, JobRow, job_id)
        if job.status != "cancelled":
            raise ConflictError(f"This job has already {job.status}.", code="job_ended")
        drop_unwanted_chunks(session)
    return job


def retry(backend: Backend, job_id: str) -> JobRow:
    with backend.database.write() as session:
        ended = JobRow.status.in_(("failed", "cancelled"))
        queued = change(session, JobRow.id == job_id, ended, attempts=0, progress=0.0, **as_queued())
        job = find(session, JobRow, job_id)
        if job.status == "succeeded":
            raise ConflictError("This job has already succeeded.", code="job_ended")
        link_files(session, {job.id: job.params})
    announce(backend, queued)
    return job
