"""Rulings, mine sources, and their batches and results."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from rocksense.backend.tables.base import Base, Resource
from rocksense.workflows.liability.batches.tables import METADATA

# The CLI keeps the same tables in its state file.
for _table in METADATA.sorted_tables:
    _table.to_metadata(Base.metadata)


class RulingRow(Resource):
    """A ruling is never changed or removed; a later one on the same row stands in front of it."""

    __tablename__ = "liability_rulings"
    noun = "ruling"

    #: The row that was ruled on.
    key: Mapped[str] = mapped_column(index=True)
    #: The API key that ruled.
    key_id: Mapped[str]
    request: Mapped[dict[str, Any]]
    ruling: Mapped[dict[str, Any]]


class SourceRow(Resource):
    """The URLs hold credentials, so no reply, job or log is made from them."""

    __tablename__ = "liability_sources"
    noun = "source"

    name: Mapped[str]
    url: Mapped[str]
    results_url: Mapped[str | None]
    settings: Mapped[dict[str, Any]]
    schedule: Mapped[dict[str, Any] | None]
    #: When the schedule next starts a batch.
    due_at: Mapped[datetime | None]
    last_job_id: Mapped[str | None]
