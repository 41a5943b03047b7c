"""Reading what a job gave."""

from typing import Any

import orjson

from rocksense.backend.database import find
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.core import JobRow
from rocksense.errors import ConflictError, InputError, NotFoundError


def result_of(backend: Backend, job: JobRow) -> bytes:
    """The result's JSON, or the reason why there is none."""
    if job.internal:
        raise NotFoundError(f"Job {job.id} is a part of another job, and has no result of its own.")
    if job.error is not None:
        raise InputError(job.error["detail"], code=job.error["code"])
    if job.result_key is None:
        raise ConflictError(f"This job is {job.status}, so it has no result.", code="no_result")
    return backend.store.get(job.result_key)


def read_result(backend: Backend, job_id: str) -> dict[str, Any]:
    with backend.database.read() as session:
        job = find(session, JobRow, job_id)
    result: dict[str, Any] = orjson.loads(result_of(backend, job))
    return result
