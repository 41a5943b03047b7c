"""Running one job under a lease. Both dispatchers end here."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import orjson

from rocksense.backend import logs
from rocksense.backend.database import find, new_id
from rocksense.backend.jobs import chunks, queue
from rocksense.backend.jobs.run import Interruption, JobKind, JobRun, Suspension
from rocksense.backend.problems import detail_of
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobRow
from rocksense.backend.trash import discard, empty_trash
from rocksense.errors import RocksenseError, UnavailableError

log = logging.getLogger(__name__)
_HEARTBEAT_S = 0.5
_OUTAGE_PAUSE_S = 1.0


def _lease_end(backend: Backend) -> datetime:
    return now() + timedelta(seconds=backend.settings.lease_s)


def _claim(backend: Backend, job_id: str) -> JobRow | None:
    with backend.database.write() as session:
        values = {"status": "running", "lease": new_id(), "due_at": _lease_end(backend)}
        if queue.change(
            session, JobRow.id == job_id, JobRow.status == "queued", attempts=JobRow.attempts + 1, **values
        ):
            return find(session, JobRow, job_id)
    return None


def _record(backend: Backend, job: JobRow, **values: Any) -> bool:
    """Write to the job if this run still holds it."""
    with backend.database.write() as session:
        return bool(queue.change(session, JobRow.id == job.id, JobRow.lease == job.lease, **values))


@contextmanager
def _heartbeat(run: JobRun, job: JobRow) -> Iterator[None]:
    """Renew the lease and publish progress, and tell the run when the job is no longer its own."""
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(_HEARTBEAT_S) and not run.lost:
            with suppress(UnavailableError):
                renewal = {"due_at": _lease_end(run.backend), "stage": run.stage, "progress": run.done}
                run.lost = not _record(run.backend, job, **renewal)

    threading.Thread(target=beat, daemon=True, name="heartbeat").start()
    try:
        yield
    finally:
        finished.set()


def _succeed(run: JobRun, job: JobRow, result: Any) -> None:
    # Each run writes under its own lease and the row names one of them, so a job has exactly one result.
    prefix = f"results/{job.id}/{job.lease}/"
    content = result if isinstance(result, bytes) else orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY)
    run.backend.store.put(f"{prefix}result", content)
    values = {"result_key": f"{prefix}result", "model_id": run.model_id, "stage": None, "progress": 1.0}
    # An earlier run may have died between writing its result and naming it.
    others = {f"{key.rpartition('/')[0]}/" for key in run.backend.store.list_keys(f"results/{job.id}/")} - {prefix}
    with run.backend.database.write() as session:
        held = queue.change(
            session, JobRow.id == job.id, JobRow.lease == job.lease, **values, **queue.as_ended("succeeded")
        )
        discard(session, *(others if held else [prefix]))
    if others or not held:
        empty_trash(run.backend)


def _suspend(backend: Backend, job: JobRow, suspension: Suspension) -> None:
    with backend.database.write() as session:
        values = {"status": "waiting", "lease": None, "attempts": 0, "stage": suspension.stage, "progress": 0.0}
        held = queue.change(session, JobRow.id == job.id, JobRow.lease == job.lease, **values)
        queued = chunks.wait_for(session, job, suspension.missing) if held else []
    queue.announce(backend, queued)


def _fail(backend: Backend, job: JobRow, code: str, detail: str) -> None:
    _record(backend, job, error={"code": code, "detail": detail}, **queue.as_ended("failed"))


def _hand_back(backend: Backend, job: JobRow, stopping: Callable[[], bool]) -> None:
    """Queue the job again without counting this attempt, since the fault was not the job's."""
    while True:
        try:
            _record(backend, job, attempts=job.attempts - 1, **queue.as_queued())
            return
        except UnavailableError:
            if stopping():
                return
            time.sleep(_OUTAGE_PAUSE_S)


def _attempt(run: JobRun, job: JobRow, kind: JobKind[Any]) -> str:
    try:
        try:
            with _heartbeat(run, job):
                _succeed(run, job, kind.work(run, kind.params_type.model_validate(job.params)))
        except Suspension as suspension:
            _suspend(run.backend, job, suspension)
            return "waits for its chunks"
    except UnavailableError:
        raise
    except RocksenseError as error:
        _fail(run.backend, job, error.code, detail_of(error))
        return f"failed: {error.code}"
    except Exception as error:
        log.exception("A job met a fault", extra={"fields": {"job_id": job.id}})
        detail = f"rocksense met a fault ({type(error).__name__}). The log has more, under request {job.request_id}."
        _fail(run.backend, job, "internal_error", detail)
        return "failed: internal_error"
    return "succeeded"


def execute(backend: Backend, kinds: Mapping[str, JobKind[Any]], job_id: str, stopping: Callable[[], bool]) -> None:
    """Run a job if it is still queued. Whatever this leaves undone, the sweeper finds."""
    try:
        job = _claim(backend, job_id)
    except UnavailableError as error:
        log.warning("Could not claim job %s: %s", job_id, error)
        time.sleep(_OUTAGE_PAUSE_S)
        return
    if job is None:
        return
    logs.request_id.set(job.request_id)
    started = time.monotonic()
    try:
        outcome = _attempt(JobRun(backend, job.id, stopping), job, kinds[job.kind])
        chunks.settle(backend, job.id)
    except Interruption:
        outcome = "was interrupted"
        _hand_back(backend, job, stopping)
    except UnavailableError as error:
        outcome = f"must wait: {error}"
        time.sleep(_OUTAGE_PAUSE_S)
        _hand_back(backend, job, stopping)
    fields = {"job_id": job.id, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
    log.info("Job %s", outcome, extra={"fields": fields})
    logs.request_id.set(None)
