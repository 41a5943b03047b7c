"""Finding the jobs that a dead worker or a lost message left behind."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from rocksense.backend.jobs import chunks, queue
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobRow

_SENT_A_SWEEP = 1000


def take_back(backend: Backend, *which: ColumnElement[bool]) -> None:
    """Queue these running jobs again, or fail those that have used up their attempts."""
    attempts = backend.settings.max_attempts
    error = {
        "code": "worker_died",
        "detail": f"This job's worker died or stopped answering {attempts} times. It may need more memory.",
    }
    with backend.database.write() as session:
        lost = (JobRow.status == "running", *which)
        queue.change(session, *lost, JobRow.attempts >= attempts, error=error, **queue.as_ended("failed"))
        queue.change(session, *lost, **queue.as_queued())


def sweep(backend: Backend, queues: Sequence[str]) -> None:
    overdue = (JobRow.queue.in_(queues), JobRow.due_at <= now())
    take_back(backend, *overdue)
    chunks.settle(backend)
    with backend.database.read() as session:
        unsent = select(JobRow.id, JobRow.queue, JobRow.queued_at).where(
            JobRow.status == "queued", JobRow.queue.in_(queues), JobRow.due_at <= now()
        )
        jobs = session.execute(unsent.order_by(JobRow.seq).limit(_SENT_A_SWEEP)).all()
    if jobs:
        # A job may only be standing in a long queue, so each repeat waits as long again as the job has waited.
        waited_s = (now() - max(job.queued_at for job in jobs)).total_seconds()
        again_in_s = max(backend.settings.lease_s, waited_s)
        queue.announce(backend, [(job.id, job.queue) for job in jobs], again_in_s=again_in_s)
