"""Routes for uploads that can resume: begin, send numbered parts in any order, complete."""

import hashlib
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from rocksense.backend import storing
from rocksense.backend.database import find, upsert
from rocksense.backend.files import part_key
from rocksense.backend.http.routing import NewId, Submit, WithBackend, access
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Id, Job, Name, Reply, Sha256
from rocksense.backend.service import Chore
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import FileRow, PartRow, UploadRow
from rocksense.backend.trash import discard
from rocksense.errors import ConflictError, InputError

router = APIRouter(prefix="/v1/uploads", tags=["Files"])
CLEARING = Chore(storing.drop_abandoned_uploads, every_s=60)


class UploadRequest(Body):
    name: Name
    bytes: int = Field(ge=0, examples=[1_200_000_044])
    sha256: Sha256 | None = None
    """Of the whole file. If given, an upload that comes to anything else is refused."""


class Upload(Reply):
    id: Id
    name: str
    bytes: int
    part_bytes: int
    """The size of every part but the last."""
    missing_parts: list[int]
    """Numbered from 0."""
    file_id: Sha256 | None
    """Set once the upload is complete and checked."""


class Completion(Body):
    upload_id: Id


class UploadedFile(TypedDict):
    result: Literal["upload.file"]
    file_id: str
    name: str
    bytes: int


def _part_count(upload: UploadRow) -> int:
    return -(-upload.bytes // upload.part_bytes)


def _received(session: Session, upload_id: str) -> dict[int, str]:
    rows = session.scalars(select(PartRow).where(PartRow.upload_id == upload_id).order_by(PartRow.number))
    return {row.number: row.sha256 for row in rows}


def _accept_part(backend: Backend, upload_id: str, number: int, content: bytes, sha256: str) -> None:
    with backend.database.read() as session:
        upload = find(session, UploadRow, upload_id)
    if upload.file_id is not None:
        raise ConflictError("This upload is already complete.", code="upload_complete")
    if number >= _part_count(upload):
        raise InputError(f"This upload's parts are numbered from 0 to {_part_count(upload) - 1}.", code="bad_part")
    if len(content) != (size := min(upload.part_bytes, upload.bytes - number * upload.part_bytes)):
        raise InputError(f"Part {number} must have {size:,} bytes, not {len(content):,}.", code="bad_part")
    storing.store_part(backend, upload, number, content, sha256)
    with backend.database.write() as session:
        current = session.scalar(select(UploadRow).where(UploadRow.prefix == upload.prefix).with_for_update())
        if current is not None and current.file_id is None:
            current.touched_at = now()
            insert = upsert(session, PartRow).values(upload_id=upload_id, number=number, sha256=sha256)
            session.execute(
                insert.on_conflict_do_update(index_elements=["upload_id", "number"], set_={"sha256": sha256})
            )
            return
        if not session.scalar(select(FileRow.id).where(FileRow.prefix == upload.prefix, FileRow.deleted_at.is_(None))):
            discard(session, upload.prefix)
    raise ConflictError("This upload ended while the part was on its way.", code="upload_ended")


@job("ingest.complete", "ingest")
def check_upload(run: JobRun, params: Completion) -> UploadedFile:
    """Hash the whole, which only then has an identity. A client's word for the hash is never taken."""
    with run.backend.database.read() as session:
        upload = find(session, UploadRow, params.upload_id)
        part_hashes = list(_received(session, upload.id).values())
    file_id = upload.file_id
    if file_id is None:
        whole = hashlib.sha256()
        for number, sha256 in enumerate(part_hashes):
            run.progress("Checking the file", number / len(part_hashes))
            whole.update(run.backend.store.get(part_key(upload.prefix, number, sha256)))
        if upload.sha256 not in (None, whole.hexdigest()):
            storing.drop_uploads(run.backend, UploadRow.id == upload.id)
            raise InputError(f"{upload.name} does not match its SHA-256. Upload it again.", code="checksum_mismatch")
        file_id = storing.finish_upload(run.backend, upload.id, whole.hexdigest(), upload.bytes, part_hashes).id
    return UploadedFile(result="upload.file", file_id=file_id, name=upload.name, bytes=upload.bytes)


@router.post("", status_code=201)
def begin_upload(body: UploadRequest, upload_id: NewId, backend: WithBackend) -> Upload:
    """Begin an upload. To resume one, repeat this request with its `Idempotency-Key`, or get it by id."""
    storing.check_size(backend, body.name, body.bytes)
    return get_upload(storing.begin_upload(backend, upload_id, body.name, body.bytes, body.sha256).id, backend)


@router.get("/{upload_id}")
def get_upload(upload_id: Id, backend: WithBackend) -> Upload:
    with backend.database.read() as session:
        upload, received = find(session, UploadRow, upload_id), _received(session, upload_id)
    missing = [number for number in range(_part_count(upload)) if number not in received]
    return Upload.model_validate({**vars(upload), "missing_parts": missing})


@router.put(
    "/{upload_id}/parts/{number}", status_code=204, openapi_extra=access(max_bytes=storing.PART_BYTES, binary=True)
)
async def upload_part(
    upload_id: Id,
    number: Annotated[int, Path(ge=0)],
    sha256: Annotated[Sha256, Query(description="Of this part.")],
    request: Request,
    backend: WithBackend,
) -> None:
    """Send one part. Sending it again is harmless."""
    content = b"".join([chunk async for chunk in request.stream()])
    await run_in_threadpool(_accept_part, backend, upload_id, number, content, sha256)


@router.post("/{upload_id}/complete", status_code=202)
def complete_upload(upload_id: Id, backend: WithBackend, submit: Submit) -> Job:
    """Every part is now stored. The job checks the whole, and its result names the file."""
    if missing := get_upload(upload_id, backend).missing_parts:
        raise ConflictError(f"{len(missing)} parts are missing, the first being {missing[0]}.", code="parts_missing")
    return submit(check_upload, Completion(upload_id=upload_id))


@router.delete("/{upload_id}", status_code=204)
def abandon_upload(upload_id: Id, backend: WithBackend) -> None:
    get_upload(upload_id, backend)
    storing.drop_uploads(backend, UploadRow.id == upload_id)
