"""Parts of requests and replies that several services use."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from rocksense.formats.model_file import Task
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.tables.options import LoadLogOptions, TableOptions

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$", examples=["5f0c2a9e7b1d4c38a6e4f2b0d9c87a13"])]
Sha256 = Annotated[
    str,
    Field(pattern=r"^[0-9a-f]{64}$", examples=["9b74c9897bac770ffc029102a200c5de5e1a3c0f6d2b48e7a1c35f90d7e6b482"]),
]
#: Users' own words. Postgres cannot hold a NUL, so every stored string from a user is one of these.
Name = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$", examples=["aD8-1"])]
Remark = Annotated[str, Field(min_length=1, max_length=4000, pattern=r"^[^\x00]+$")]
Seconds = Annotated[float, Field(ge=-1e10, le=1e10)]
Role = Literal["viewer", "operator", "admin"]
JobStatus = Literal["queued", "running", "waiting", "succeeded", "failed", "cancelled"]


class Body(BaseModel):
    """A request's body, or a job's parameters. A misspelt field is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    """A reply, read off a database row with ``model_validate``."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class RecordingRef(Body):
    """An uploaded recording."""

    file_ids: list[Sha256] = Field(min_length=1, max_length=1000)
    """One file, or the numbered parts of one recording."""
    options: RecordingOptions = Field(default_factory=RecordingOptions)


class TableRef(Body):
    """An uploaded table."""

    file_id: Sha256
    options: TableOptions = Field(default_factory=TableOptions)


class LoadLogRef(Body):
    """An uploaded load log or curve, or a recording that holds a load channel."""

    file_id: Sha256
    options: LoadLogOptions = Field(default_factory=LoadLogOptions)


class SpecimenBody(Body):
    """A recording and the load log of the same test."""

    name: Name
    recording: RecordingRef
    load_log: LoadLogRef
    clock_offset_s: Seconds | None = None
    """Load-log time is recording time less this. Where it is missing, training proposes one or asks."""
    end_s: Seconds | None = None
    """Recording time after which nothing counts."""


class File(Reply):
    id: Sha256
    """The SHA-256 of the bytes."""
    name: str
    bytes: int
    created_at: datetime
    deleted_at: datetime | None


class Model(Reply):
    id: Sha256
    """The SHA-256 of the model's file."""
    name: str
    task: Task
    recipe: str
    simulated: bool
    is_default: bool
    bytes: int
    created_at: datetime


class JobError(Reply):
    code: str
    detail: str


class Job(Reply):
    id: Id
    kind: str
    status: JobStatus
    """`waiting` means that feature workers are at work on the job's recordings."""
    stage: str | None
    progress: float
    """How far the stage has come, from 0 to 1."""
    attempts: int
    params: dict[str, Any]
    """What was asked, with each file and model named by its hash."""
    error: JobError | None
    model_id: Sha256 | None
    """The model that the job trained."""
    request_id: str | None
    created_at: datetime
    finished_at: datetime | None
