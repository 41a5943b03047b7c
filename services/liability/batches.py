"""Batches from mine databases: on request and on a schedule, and their results."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse
from sqlalchemy import select
from typing_extensions import TypedDict

from rocksense.backend.database import find
from rocksense.backend.http.routing import Submit, WithBackend, attachment, json_reply, returns
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Id, Job
from rocksense.backend.service import Chore
from rocksense.backend.tables.base import now
from rocksense.backend.tables.liability import SourceRow
from rocksense.errors import ConflictError, InputError, NotFoundError
from rocksense.services.liability.rulings import stored_rulings
from rocksense.services.liability.sources import (
    BatchRequest,
    Schedule,
    ledger_of,
    mine_source,
    refuse_if_busy,
    source_row,
)
from rocksense.workflows.liability.batches.export import export_results, with_rulings
from rocksense.workflows.liability.batches.ledger import Batch, BatchRow
from rocksense.workflows.liability.batches.running import run_batch
from rocksense.workflows.liability.printed_table import read_standard

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/liability/sources/{source_id}", tags=["Mine databases"])
_MEDIA = {
    "csv": "text/csv",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")]


class BatchParams(BatchRequest):
    source_id: Id


class BatchPage(TypedDict):
    items: list[Batch]
    next: int | None


class ResultPage(TypedDict):
    items: list[BatchRow]
    next: int | None


@job("liability.batch", "liability-batches")
def batch(run: JobRun, params: BatchParams) -> Batch:
    printed = params.printed_table(run.backend)
    return run_batch(
        mine_source(source_row(run.backend, params.source_id)),
        ledger_of(run.backend),
        only_changed=params.only_changed,
        model=params.model(run.backend),
        standard=read_standard(printed, params.numerals) if printed else None,
        source_id=params.source_id,
        batch_id=run.job_id,
        runner=run,
    )


def _reserve(backend: Backend, source_id: str, job_id: str, asked: BatchRequest) -> BatchParams:
    """Make this job the source's newest, unless another is unfinished."""
    params = BatchParams(source_id=source_id, **asked.model_dump(exclude={"every_s"})).pinned(backend)
    with backend.database.write() as session:
        row = find(session, SourceRow, source_id, lock=True)
        if row.last_job_id != job_id:
            refuse_if_busy(session, row)
        row.last_job_id = job_id
    return params


def _start_due_batches(backend: Backend) -> None:
    with backend.database.read() as session:
        due = session.scalars(select(SourceRow).where(SourceRow.due_at <= now())).all()
    for row in due:
        schedule = Schedule.model_validate(row.schedule)
        # Every replica gives a turn the same id, so it is one job.
        job_id = hashlib.sha256(f"{row.id} {row.due_at}".encode()).hexdigest()[:32]
        try:
            batch.submit(backend, _reserve(backend, row.id, job_id, schedule), job_id=job_id)
        except (ConflictError, InputError, NotFoundError) as error:
            log.warning("Source %s misses a turn of its schedule: %s", row.id, error)
        with suppress(NotFoundError), backend.database.write() as session:
            if (fresh := find(session, SourceRow, row.id, lock=True)).due_at == row.due_at:
                fresh.due_at = now() + timedelta(seconds=schedule.every_s)


SCHEDULES = Chore(_start_due_batches, 1)


@router.post("/batches", status_code=202)
def start_mine_batch(source_id: Id, backend: WithBackend, submit: Submit, body: BatchRequest | None = None) -> Job:
    """Grade the source's rows. The batch has its job's id, and a retry of a failed job goes on where it stopped."""
    return submit(batch, _reserve(backend, source_id, submit.job_id, body or BatchRequest()))


@router.get("/batches", response_model=BatchPage)
def list_mine_batches(source_id: Id, backend: WithBackend, limit: Limit = 100, after: After = 0) -> Response:
    items, following = ledger_of(backend).batches(source_row(backend, source_id).id, after, limit)
    return json_reply(BatchPage(items=items, next=following))


@dataclass
class _Chosen:
    """Which of a source's results a request means."""

    source_id: Id
    backend: WithBackend
    batch_id: Annotated[Id | None, Query(description="One batch's results. Otherwise each key's newest.")] = None
    review: Annotated[bool | None, Query(description="Only the rows that are, or are not, for review.")] = None

    def __post_init__(self) -> None:
        source_row(self.backend, self.source_id)
        if self.batch_id and ledger_of(self.backend).batch(self.batch_id)["source_id"] != self.source_id:
            raise NotFoundError(f"This source has no batch {self.batch_id}.")

    @property
    def choice(self) -> dict[str, Any]:
        return {"source_id": self.source_id, "batch_id": self.batch_id, "review": self.review}


Chosen = Annotated[_Chosen, Depends()]


@router.get("/results", response_model=ResultPage)
def list_mine_results(chosen: Chosen, limit: Limit = 100, after: After = 0) -> Response:
    """Results in the order that they were stored, each with any ruling on it."""
    rows, following = ledger_of(chosen.backend).page(**chosen.choice, after=after, limit=limit)
    rulings = list(stored_rulings(chosen.backend, [orjson.loads(row)["key"] for row in rows]))
    return json_reply({"items": list(map(orjson.Fragment, with_rulings(rows, rulings))), "next": following})


@router.get("/export", response_class=Response, responses=returns(*_MEDIA.values()))
def export_mine_results(chosen: Chosen, format: Literal["csv", "xlsx", "json"] = "csv") -> Response:
    """The same results as one file."""
    pieces = export_results(ledger_of(chosen.backend), list(stored_rulings(chosen.backend)), format, **chosen.choice)
    headers = attachment(f"liability-{(chosen.batch_id or chosen.source_id)[:8]}.{format}")
    return StreamingResponse(chain([next(pieces)], pieces), headers=headers, media_type=_MEDIA[format])
