"""Routes for following, cancelling and retrying jobs."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool

from rocksense.backend.database import find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import WithBackend
from rocksense.backend.jobs import queue
from rocksense.backend.schemas import Id, Job, JobStatus, Name
from rocksense.backend.tables.core import JobRow

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])
Wait = Annotated[
    float, Query(ge=0, le=60, description="Hold the reply for up to this many seconds, until the job ends.")
]


async def job_when_ended(backend: WithBackend, job_id: Id, wait: Wait = 0) -> JobRow:
    def look() -> JobRow:
        with backend.database.read() as session:
            return find(session, JobRow, job_id)

    started = time.monotonic()
    while (job := await run_in_threadpool(look)).status in queue.UNFINISHED:
        waited = time.monotonic() - started
        if waited >= wait:
            break
        await asyncio.sleep(min(0.01 + waited / 20, 0.5))
    return job


@router.get("")
def list_jobs(paged: Paged, status: JobStatus | None = None, kind: Name | None = None) -> Page[Job]:
    filters = [column == value for column, value in ((JobRow.status, status), (JobRow.kind, kind)) if value]
    return paged(JobRow, Job, JobRow.internal.is_(False), *filters)


@router.get("/{job_id}")
async def get_job(job_id: Id, backend: WithBackend, wait: Wait = 0) -> Job:
    return Job.model_validate(await job_when_ended(backend, job_id, wait))


@router.post("/{job_id}/cancel")
def cancel_job(job_id: Id, backend: WithBackend) -> Job:
    return Job.model_validate(queue.cancel(backend, job_id))


@router.post("/{job_id}/retry")
def retry_job(job_id: Id, backend: WithBackend) -> Job:
    """Queue a failed or cancelled job again. Features already extracted are not extracted again."""
    return Job.model_validate(queue.retry(backend, job_id))
