"""Keys, files, specimens, models and jobs."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from rocksense.backend.tables.base import Base, Resource, now


class KeyRow(Resource):
    __tablename__ = "keys"
    noun = "key"

    name: Mapped[str]
    role: Mapped[str]
    sha256: Mapped[str] = mapped_column(unique=True)
    revoked_at: Mapped[datetime | None]


class UploadRow(Resource):
    """A file on its way in. Its parts lie in the store under ``prefix``, where they stay once it is a file."""

    __tablename__ = "uploads"
    noun = "upload"

    name: Mapped[str]
    bytes: Mapped[int]
    sha256: Mapped[str | None]
    part_bytes: Mapped[int]
    prefix: Mapped[str]
    touched_at: Mapped[datetime] = mapped_column(default=now)
    file_id: Mapped[str | None]


class PartRow(Base):
    __tablename__ = "upload_parts"

    upload_id: Mapped[str] = mapped_column(ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    sha256: Mapped[str]


class FileRow(Resource):
    """``id`` is the SHA-256 of the bytes. The row outlives them, so that whatever names the file still can."""

    __tablename__ = "files"
    noun = "file"

    name: Mapped[str]
    bytes: Mapped[int]
    part_bytes: Mapped[int]
    prefix: Mapped[str]
    part_hashes: Mapped[list[str]] = mapped_column(deferred=True)
    deleted_at: Mapped[datetime | None]


class TrashRow(Base):
    """Objects to remove from the store. Written with the change that frees them, so that a crash leaks nothing."""

    __tablename__ = "trash"

    prefix: Mapped[str] = mapped_column(primary_key=True)


class SpecimenRow(Resource):
    __tablename__ = "specimens"
    noun = "specimen"

    name: Mapped[str]
    recording: Mapped[dict[str, Any]]
    load_log: Mapped[dict[str, Any]]
    clock_offset_s: Mapped[float | None]
    end_s: Mapped[float | None]


class ModelRow(Resource):
    """``id`` is the SHA-256 of the model's file."""

    __tablename__ = "models"
    noun = "model"

    name: Mapped[str]
    task: Mapped[str]
    recipe: Mapped[str]
    simulated: Mapped[bool]
    bytes: Mapped[int]
    #: The task, on the one model that is its default.
    default_for: Mapped[str | None] = mapped_column(unique=True)

    @property
    def is_default(self) -> bool:
        return self.default_for is not None


class JobRow(Resource):
    """The truth about a job. A message holds only its id."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "status", "queue", "seq"), Index(None, "internal", "seq"))
    noun = "job"

    kind: Mapped[str]
    queue: Mapped[str]
    params: Mapped[dict[str, Any]]
    #: A chunk of another job's work. Once it has succeeded it is the feature cache.
    internal: Mapped[bool] = mapped_column(default=False)
    status: Mapped[str] = mapped_column(default="queued")
    stage: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    #: Names the run that holds the job; a write from any other run is ignored.
    lease: Mapped[str | None]
    #: When the sweeper steps in: to send a queued job again, or to take a running one back.
    due_at: Mapped[datetime] = mapped_column(default=now)
    queued_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    result_key: Mapped[str | None]
    model_id: Mapped[str | None]
    error: Mapped[dict[str, Any] | None]
    request_id: Mapped[str | None]
    key_id: Mapped[str | None]


class JobWaitRow(Base):
    """A job, and a chunk that it waits for."""

    __tablename__ = "job_waits"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    chunk_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True, index=True)


class JobFileRow(Base):
    """A job, and a file that it reads."""

    __tablename__ = "job_files"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    file_id: Mapped[str] = mapped_column(ForeignKey("files.id"), primary_key=True, index=True)
