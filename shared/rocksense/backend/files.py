"""Uploaded files as sources for the readers. A file stays in the parts that it arrived in."""

import io
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import RecordingRef
from rocksense.backend.store import Store
from rocksense.backend.tables.core import FileRow
from rocksense.errors import NotFoundError
from rocksense.formats.source import replacing
from rocksense.science.recording import Recording
from rocksense.workflows.inputs import RecordingInput

_BLOCK_BYTES = 8 * 2**20
_COPY_LIFETIME_S = 3600
_KEPT_OPEN_S = 120


def part_key(prefix: str, number: int, sha256: str) -> str:
    """The hash is in the key, so that no later request can change a part's bytes."""
    return f"{prefix}{number:06d}-{sha256}"


@lru_cache(maxsize=6)
def _block(store: Store, key: str, index: int) -> Callable[[], bytes]:
    """Readers make many small reads, and each would be a request to a remote store.

    Threads read neighbouring ranges at the same moment, so one of them fetches the block while the others wait.
    """
    lock, fetch = threading.Lock(), cache(lambda: store.get(key, index * _BLOCK_BYTES, _BLOCK_BYTES))

    def content() -> bytes:
        with lock:
            return fetch()

    return content


@dataclass(frozen=True)
class StoredFile:
    id: str
    name: str
    size: int
    part_bytes: int
    part_keys: tuple[str, ...] = field(repr=False)
    backend: Backend = field(compare=False, repr=False)

    def open(self) -> BinaryIO:
        return io.BufferedReader(_PartsReader(self))

    def path(self) -> Path:
        if len(self.part_keys) == 1 and (path := self.backend.store.local_path(self.part_keys[0])):
            return path
        copy = self.backend.cache_dir / self.id
        if not copy.exists():
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(copy) as scratch, scratch.open("wb") as target, self.open() as source:
                shutil.copyfileobj(source, target, _BLOCK_BYTES)
        copy.touch()
        return copy

    def sha256(self) -> str:
        return self.id


class _PartsReader(io.RawIOBase):
    def __init__(self, file: StoredFile) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size)[whence]
        if position < 0:
            raise OSError("Cannot seek before the start of a file.")
        self._position = position
        return position

    def readall(self) -> bytes:
        buffer = bytearray(max(0, self._file.size - self._position))
        self.readinto(buffer)
        return bytes(buffer)

    def readinto(self, buffer: Any) -> int:
        target, store, filled = memoryview(buffer).cast("B"), self._file.backend.store, 0
        while filled < len(target) and self._position < self._file.size:
            number, offset = divmod(self._position, self._file.part_bytes)
            key = self._file.part_keys[number]
            if path := store.local_path(key):
                with path.open("rb", buffering=0) as part:
                    part.seek(offset)
                    count = part.readinto(target[filled:])
            else:
                index, within = divmod(offset, _BLOCK_BYTES)
                piece = memoryview(_block(store, key, index)())[within : within + len(target) - filled]
                count = len(piece)
                target[filled : filled + count] = piece
            if not count:
                raise OSError(f"The store's copy of {self._file.name} is cut short.")
            filled += count
            self._position += count
        return filled


def live_files(session: Session, file_ids: Sequence[str], *, hold: bool = False) -> list[FileRow]:
    """The rows, in the order asked. With ``hold``, none can be deleted before this transaction ends."""
    query = select(FileRow).where(FileRow.id.in_(set(file_ids)))
    query = query.with_for_update(read=True) if hold else query.options(undefer(FileRow.part_hashes))
    rows = {row.id: row for row in session.scalars(query)}
    for file_id in file_ids:
        if file_id not in rows:
            raise NotFoundError(f"There is no file {file_id}. Upload it first.")
        if rows[file_id].deleted_at is not None:
            raise NotFoundError(f"{rows[file_id].name} was deleted. Upload it again.", code="file_deleted")
    return [rows[file_id] for file_id in file_ids]


def stored_files(backend: Backend, file_ids: Sequence[str]) -> list[StoredFile]:
    with backend.database.read() as session:
        rows = live_files(session, file_ids)
    return [
        StoredFile(
            row.id,
            row.name,
            row.bytes,
            row.part_bytes,
            tuple(part_key(row.prefix, number, sha256) for number, sha256 in enumerate(row.part_hashes)),
            backend,
        )
        for row in rows
    ]


def stored_file(backend: Backend, file_id: str) -> StoredFile:
    return stored_files(backend, [file_id])[0]


def stored_recording(backend: Backend, reference: RecordingRef) -> RecordingInput:
    return RecordingInput(tuple(stored_files(backend, reference.file_ids)), reference.options)


@lru_cache(maxsize=2)
def _opened(source: RecordingInput) -> Recording:
    recording = source.recording
    release = threading.Timer(_KEPT_OPEN_S, _opened.cache_clear)
    release.daemon = True
    release.start()
    return recording


def opened_recording(backend: Backend, reference: RecordingRef) -> Recording:
    """For a run of calls on one recording. Opening may index every hit or parse a whole file, so it is kept a while."""
    return _opened(stored_recording(backend, reference))


def drop_stale_copies(backend: Backend) -> None:
    """Remove the local copies that nothing has asked for in an hour."""
    for copy in backend.cache_dir.glob("*"):
        with suppress(OSError):  # Another process removed it, or, on Windows, has it open.
            if time.time() - copy.stat().st_mtime > _COPY_LIFETIME_S:
                copy.unlink()
