"""From parts to a file, and back to free space. Uploads and closed streams end here."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from rocksense.backend.database import create_once, find, new_id, upsert
from rocksense.backend.files import part_key
from rocksense.backend.jobs.queue import UNFINISHED
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import FileRow, JobFileRow, JobRow, UploadRow
from rocksense.backend.trash import discard, empty_trash
from rocksense.errors import ConflictError, InputError, LimitError

#: The page hashes its parts before it asks, so its upload.ts has this size too.
PART_BYTES = 16 * 2**20


def check_size(backend: Backend, name: str, size: int) -> None:
    if size == 0:
        raise InputError(f"{name} is empty.", code="empty_file")
    if size > backend.settings.max_file_bytes:
        raise LimitError(f"{name} is over this server's limit of {backend.settings.max_file_bytes:,} bytes.")


def begin_upload(backend: Backend, upload_id: str, name: str, size: int, sha256: str | None) -> UploadRow:
    with backend.database.write() as session:
        asked = {"name": name, "bytes": size, "sha256": sha256}
        return create_once(session, UploadRow, upload_id, asked, part_bytes=PART_BYTES, prefix=f"files/{new_id()}/")


def store_part(backend: Backend, upload: UploadRow, number: int, content: bytes, expected: str | None = None) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    if expected not in (None, sha256):
        raise InputError(f"Part {number} does not match its checksum. Send it again.", code="checksum_mismatch")
    backend.store.put(part_key(upload.prefix, number, sha256), content)
    return sha256


def finish_upload(backend: Backend, upload_id: str, sha256: str, size: int, part_hashes: Sequence[str]) -> FileRow:
    """Make the parts a file, or drop them if those bytes are a file already."""
    with backend.database.write() as session:
        upload = find(session, UploadRow, upload_id, lock=True)
        content = {
            "name": upload.name,
            "prefix": upload.prefix,
            "part_bytes": upload.part_bytes,
            "part_hashes": list(part_hashes),
            "deleted_at": None,
        }
        insert = upsert(session, FileRow).values(id=sha256, bytes=size, **content)
        session.execute(
            insert.on_conflict_do_update(index_elements=["id"], set_=content, where=FileRow.deleted_at.is_not(None))
        )
        file = find(session, FileRow, sha256)
        upload.file_id = sha256
        if file.prefix != upload.prefix:
            discard(session, upload.prefix)
    empty_trash(backend)
    return file


def _drop_uploads(session: Session, which: ColumnElement[bool]) -> None:
    dropped = session.execute(delete(UploadRow).where(which).returning(UploadRow.prefix, UploadRow.file_id))
    discard(session, *(upload.prefix for upload in dropped if upload.file_id is None))


def drop_uploads(backend: Backend, which: ColumnElement[bool]) -> None:
    """Forget uploads, and free the parts of those that never became a file."""
    with backend.database.write() as session:
        _drop_uploads(session, which)
    empty_trash(backend)


def drop_abandoned_uploads(backend: Backend) -> None:
    drop_uploads(backend, UploadRow.touched_at < now() - timedelta(seconds=backend.settings.abandon_uploads_after_s))


def delete_file(backend: Backend, file_id: str) -> FileRow:
    """Free a file's bytes and its cached features. Models and results hold all that they need themselves."""
    with backend.database.write() as session:
        file = find(session, FileRow, file_id, lock=True)
        reads_it = JobRow.id.in_(select(JobFileRow.job_id).where(JobFileRow.file_id == file_id))
        unfinished = select(JobRow.id).where(reads_it, JobRow.status.in_(UNFINISHED)).order_by(JobRow.internal)
        if job_id := session.scalar(unfinished.limit(1)):
            raise ConflictError(f"Job {job_id} is reading {file.name}. Wait, or cancel it.", code="file_in_use")
        chunks = session.execute(delete(JobRow).where(reads_it, JobRow.internal).returning(JobRow.result_key))
        discard(session, file.prefix, *(f"{key.rpartition('/')[0]}/" for key in chunks.scalars() if key))
        _drop_uploads(session, UploadRow.file_id == file_id)
        file.deleted_at = file.deleted_at or now()
    empty_trash(backend)
    return file
