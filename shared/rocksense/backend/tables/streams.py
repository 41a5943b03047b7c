"""Streams, their alarms, and the webhooks that announce those."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from rocksense.backend.tables.base import Base, Resource, now


class StreamRow(Resource):
    """All that a replica needs to take the next block."""

    __tablename__ = "streams"
    __table_args__ = (Index(None, "task", "job_id"),)
    noun = "stream"

    task: Mapped[str]
    name: Mapped[str]
    model_id: Mapped[str]
    layout: Mapped[dict[str, Any]]
    settings: Mapped[dict[str, Any]]
    #: The recording and the speed, if the server itself sends the blocks.
    replay: Mapped[dict[str, Any] | None]
    close_after_s: Mapped[float]
    about: Mapped[dict[str, Any]]
    outlook: Mapped[dict[str, Any]]
    #: The monitor, saved after the last block.
    monitor: Mapped[bytes]
    next_block: Mapped[int] = mapped_column(default=0)
    last_event: Mapped[int] = mapped_column(default=0)
    size: Mapped[int] = mapped_column(default=0)
    gaps: Mapped[int] = mapped_column(default=0)
    alarms: Mapped[int] = mapped_column(default=0)
    unacknowledged: Mapped[int] = mapped_column(default=0)
    heard_at: Mapped[datetime | None]
    closed_at: Mapped[datetime | None]
    #: The event that holds what was still open at the close.
    closing_event: Mapped[int | None]
    #: Why the server closed it.
    error: Mapped[str | None]
    job_id: Mapped[str | None]
    saved_at: Mapped[datetime | None]
    file_id: Mapped[str | None]


class StreamEventRow(Base):
    """What watchers are sent, numbered from 1 without holes. ``data`` is JSON."""

    __tablename__ = "stream_events"

    stream_id: Mapped[str] = mapped_column(ForeignKey("streams.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[str]
    data: Mapped[bytes]


class StreamBlockRow(Base):
    """An acknowledged block. Its bytes lie in the store until the stream has become a file."""

    __tablename__ = "stream_blocks"

    stream_id: Mapped[str] = mapped_column(ForeignKey("streams.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    sha256: Mapped[str]
    size: Mapped[int]
    #: Set where an unbroken stretch of samples begins.
    segment_s: Mapped[float | None]
    #: The event that holds its answer.
    event: Mapped[int]


class AlarmRow(Resource):
    __tablename__ = "alarms"
    noun = "alarm"

    #: No foreign key: the history of alarms outlasts their streams.
    stream_id: Mapped[str] = mapped_column(index=True)
    stream_name: Mapped[str]
    simulated: Mapped[bool]
    time_s: Mapped[float]
    start_s: Mapped[float]
    end_s: Mapped[float]
    highest_probability: Mapped[float]
    flags: Mapped[list[str]]
    acknowledged_at: Mapped[datetime | None]
    acknowledged_by: Mapped[str | None]
    acknowledged_key_id: Mapped[str | None]
    note: Mapped[str | None]


class WebhookRow(Resource):
    """Signing needs the secret itself, so it cannot be kept as a hash."""

    __tablename__ = "webhooks"
    noun = "webhook"

    name: Mapped[str]
    url: Mapped[str]
    secret: Mapped[str]
    attempts: Mapped[int]


class DeliveryRow(Resource):
    """One message to one webhook. It is written in the transaction of whatever it announces."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "status", "due_at"),)
    noun = "delivery"

    webhook_id: Mapped[str] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"), index=True)
    type: Mapped[str]
    payload: Mapped[dict[str, Any]]
    status: Mapped[str] = mapped_column(default="pending")
    attempts: Mapped[int] = mapped_column(default=0)
    #: When to try next. An attempt moves it on before it begins, so that one that dies is made again.
    due_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    last_error: Mapped[str | None]
