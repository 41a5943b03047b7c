"""Routes for files: recordings, load logs and tables alike."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from rocksense.backend import storing
from rocksense.backend.database import find, new_id
from rocksense.backend.files import stored_file
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import BINARY, WithBackend, access, attachment, pieces, returns
from rocksense.backend.schemas import File, Name, Sha256
from rocksense.backend.tables.core import FileRow, UploadRow
from rocksense.errors import UnavailableError

router = APIRouter(prefix="/v1/files", tags=["Files"])
MAX_ONE_REQUEST_BYTES = 16 * 2**30
FileName = Annotated[Name, Query(description="With its suffix, which tells the format.", examples=["aD8-1.wav"])]


@router.post("", status_code=201, openapi_extra=access(max_bytes=MAX_ONE_REQUEST_BYTES, binary=True))
async def upload_file(name: FileName, request: Request, backend: WithBackend) -> File:
    """Upload a file in one request. The same bytes again give the same file. `/v1/uploads` can resume."""
    storing.check_size(backend, name, int(request.headers.get("content-length", 1)))
    upload = await run_in_threadpool(storing.begin_upload, backend, new_id(), name, 0, None)
    whole, size = hashlib.sha256(), 0
    part_hashes: list[str] = []
    try:
        async for part in pieces(request, upload.part_bytes):
            size += len(part)
            storing.check_size(backend, name, size)
            await run_in_threadpool(whole.update, part)
            part_hashes.append(await run_in_threadpool(storing.store_part, backend, upload, len(part_hashes), part))
        storing.check_size(backend, name, size)
        file = await run_in_threadpool(storing.finish_upload, backend, upload.id, whole.hexdigest(), size, part_hashes)
    finally:
        with suppress(UnavailableError):  # It is then cleared as abandoned.
            await run_in_threadpool(storing.drop_uploads, backend, UploadRow.id == upload.id)
    return File.model_validate(file)


@router.get("")
def list_files(paged: Paged) -> Page[File]:
    return paged(FileRow, File, FileRow.deleted_at.is_(None))


@router.get("/{file_id}")
def get_file(file_id: Sha256, backend: WithBackend) -> File:
    """A deleted file is still found here, so that whatever names it can say what it was."""
    with backend.database.read() as session:
        return File.model_validate(find(session, FileRow, file_id))


@router.get("/{file_id}/content", response_class=Response, responses=returns(BINARY))
def download_file(file_id: Sha256, backend: WithBackend) -> Response:
    file = stored_file(backend, file_id)

    def blocks() -> Iterator[bytes]:
        with file.open() as handle:
            while block := handle.read(2**20):
                yield block

    return StreamingResponse(
        blocks(), headers={**attachment(file.name), "Content-Length": str(file.size)}, media_type=BINARY
    )


@router.delete("/{file_id}")
def delete_file(file_id: Sha256, backend: WithBackend) -> File:
    """Free the file's space. Models and results that name it stay whole; uploading it again brings it back."""
    return File.model_validate(storing.delete_file(backend, file_id))
