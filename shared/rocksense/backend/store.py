"""Where bytes are kept: the interface, and its form for a folder."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from rocksense.errors import NotFoundError
from rocksense.formats.source import replacing


class MissingObjectError(NotFoundError):
    def __init__(self, key: str) -> None:
        super().__init__(f"The store no longer holds {key}.", code="object_missing")


class Store(ABC):
    """Objects under keys such as "results/1f/9c". Keys are made by the servers, never taken from users."""

    @abstractmethod
    def put(self, key: str, content: bytes) -> None:
        """Write an object whole or not at all; it is durable on return."""

    @abstractmethod
    def get(self, key: str, start: int = 0, length: int | None = None) -> bytes: ...

    @abstractmethod
    def list_keys(self, prefix: str = "") -> Iterator[str]:
        """The keys under a prefix that ends in a slash."""

    @abstractmethod
    def delete(self, prefix: str) -> None:
        """Remove everything under a prefix that ends in a slash."""

    @abstractmethod
    def prepare(self) -> None:
        """Make the folder or bucket if it is missing."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    def local_path(self, key: str) -> Path | None:
        """The object as a file on this machine, if it is one."""
        return None


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, key: str, content: bytes) -> None:
        path = self._root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def get(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        try:
            with (self._root / key).open("rb") as file:
                file.seek(start)
                return file.read(-1 if length is None else length)
        except FileNotFoundError as error:
            raise MissingObjectError(key) from error

    def list_keys(self, prefix: str = "") -> Iterator[str]:
        for path in (self._root / prefix).rglob("[!.]*"):
            if path.is_file():
                yield path.relative_to(self._root).as_posix()

    def delete(self, prefix: str) -> None:
        if (self._root / prefix).exists():
            shutil.rmtree(self._root / prefix)

    def prepare(self) -> None:
        self._root.mkdir(parents=True, exist_ok=True)

    def is_ready(self) -> bool:
        return self._root.is_dir()

    def local_path(self, key: str) -> Path:
        return self._root / key
