"""Routes for mine databases as sources. A URL goes in, and never comes out."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field, SecretStr, model_validator
from sqlalchemy import Connection, select
from sqlalchemy.orm import Session

from rocksense.backend.database import create_once, find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import NewId, WithBackend, access
from rocksense.backend.jobs.queue import UNFINISHED
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Id, Name, Reply
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobRow
from rocksense.backend.tables.liability import SourceRow
from rocksense.errors import ConflictError
from rocksense.formats.databases.connection import parse_url, shown
from rocksense.services.liability.choices import WithStandard
from rocksense.workflows.liability.batches.ledger import Ledger
from rocksense.workflows.liability.batches.source import MineSource
from rocksense.workflows.liability.settings import Numerals, SourceTable

router = APIRouter(prefix="/v1/liability/sources", tags=["Mine databases"])
Url = Annotated[SecretStr, Field(min_length=1, max_length=2000, examples=["sqlite:///mine.sqlite"])]


class BatchRequest(WithStandard):
    only_changed: bool = False
    """Take only the rows that are new, or whose cells or model differ from their last result's."""
    numerals: Numerals | None = None
    """Which way the numerals in `standard` run."""


class Schedule(BatchRequest):
    every_s: int = Field(ge=1, le=366 * 86400, examples=[3600])
    """The first batch starts at once. None starts while another of the source is unfinished."""
    only_changed: bool = True


class SourceRequest(Body):
    name: Name = Field(examples=["Lab results"])
    url: Url
    """postgresql://, mysql://, mariadb:// or sqlite:///. It is stored, and never shown."""
    settings: SourceTable = Field(examples=[{"table": "samples", "key_column": "id"}])
    results_url: Url | None = None
    """For a results table in another database, or under an account that may write."""
    schedule: Schedule | None = None


class SourceChange(Body):
    """What is left out stays. A null `schedule` ends the schedule."""

    name: Name | None = None
    url: Url | None = None
    results_url: Url | None = None
    schedule: Schedule | None = None


class Source(Reply):
    id: Id
    name: str
    database: str
    """Where the source is, without user, password or options."""
    results_database: str | None
    settings: SourceTable
    schedule: Schedule | None
    due_at: datetime | None
    last_job_id: Id | None
    """The job of the newest batch. If a scheduled batch fails, this job says why."""
    created_at: datetime

    @model_validator(mode="before")
    @classmethod
    def _without_credentials(cls, row: Any) -> Any:
        if not isinstance(row, SourceRow):
            return row
        places = {"database": row.url, "results_database": row.results_url}
        return vars(row) | {name: url and shown(parse_url(url)) for name, url in places.items()}


def ledger_of(backend: Backend) -> Ledger:
    @contextmanager
    def transaction(writes: bool) -> Iterator[Connection]:
        with backend.database.write() if writes else backend.database.read() as session:
            yield session.connection()

    return Ledger(partial(transaction, False), partial(transaction, True))


def source_row(backend: Backend, source_id: str) -> SourceRow:
    with backend.database.read() as session:
        return find(session, SourceRow, source_id)


def mine_source(row: SourceRow) -> MineSource:
    return MineSource(row.url, SourceTable(**row.settings), row.results_url)


def refuse_if_busy(session: Session, row: SourceRow) -> None:
    if session.scalar(select(JobRow.status).where(JobRow.id == row.last_job_id)) in UNFINISHED:
        raise ConflictError(f"Batch {row.last_job_id} of this source is unfinished.", code="batch_running")


def _values(body: SourceRequest | SourceChange, backend: Backend) -> dict[str, Any]:
    """The columns that a request sets. A schedule's model must exist."""
    if body.schedule is not None:
        body.schedule.model(backend)
    values = body.model_dump(mode="json", include=body.model_fields_set)
    values |= {name: secret.get_secret_value() for name, secret in body if isinstance(secret, SecretStr)}
    return {name: value for name, value in values.items() if value is not None or name in ("schedule", "results_url")}


@router.post("", status_code=201, openapi_extra=access("admin"))
def create_mine_source(body: SourceRequest, source_id: NewId, backend: WithBackend) -> Source:
    """Connect, check the table, its columns and their units, and keep the source if all is well."""
    values = _values(body, backend)
    mine_source(SourceRow(**values)).check()
    with backend.database.write() as session:
        return Source.model_validate(create_once(session, SourceRow, source_id, values, due_at=body.schedule and now()))


@router.get("")
def list_mine_sources(paged: Paged) -> Page[Source]:
    return paged(SourceRow, Source)


@router.get("/{source_id}")
def get_mine_source(source_id: Id, backend: WithBackend) -> Source:
    return Source.model_validate(source_row(backend, source_id))


@router.patch("/{source_id}", openapi_extra=access("admin"))
def update_mine_source(source_id: Id, body: SourceChange, backend: WithBackend) -> Source:
    """Change a password, a host or the schedule. For another table or mapping, create another source."""
    values, before = _values(body, backend), source_row(backend, source_id)
    if values.keys() & {"url", "results_url"}:
        url, results_url = values.get("url", before.url), values.get("results_url", before.results_url)
        MineSource(url, SourceTable(**before.settings), results_url).check()
    if "schedule" in values:
        values["due_at"] = body.schedule and now()
    with backend.database.write() as session:
        row = find(session, SourceRow, source_id, lock=True)
        for name, value in values.items():
            setattr(row, name, value)
        return Source.model_validate(row)


@router.delete("/{source_id}", status_code=204, openapi_extra=access("admin"))
def delete_mine_source(source_id: Id, backend: WithBackend) -> None:
    """Remove the source, its credentials, and the results kept here. Rulings and the mine's own tables stay."""
    with backend.database.write() as session:
        row = find(session, SourceRow, source_id, lock=True)
        refuse_if_busy(session, row)
        row.schedule = row.due_at = None
    ledger_of(backend).forget(source_id)
    with backend.database.write() as session:
        session.delete(find(session, SourceRow, source_id, lock=True))
