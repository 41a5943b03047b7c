"""Where a file's bytes come from, so that one reader serves a user's disk and the servers' store."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol, runtime_checkable

from rocksense.errors import InputError


@runtime_checkable
class Source(Protocol):
    """One immutable file. A reader sees nothing else: not the folder that it lies in, nor its neighbours."""

    @property
    def name(self) -> str:
        """What the user called it, suffix included. For messages and for telling the format; never a path."""

    @property
    def size(self) -> int: ...

    def open(self) -> BinaryIO:
        """A new seekable handle. In the suite it reads byte ranges from the store, so prefer it to ``path``."""

    def path(self) -> Path:
        """A local file of the same bytes, under any name, for a library that takes nothing else."""

    def sha256(self) -> str: ...


@dataclass(frozen=True)
class LocalFile:
    """A file read in place."""

    location: Path

    def __post_init__(self) -> None:
        if not self.location.is_file():
            what = "is a folder, not a file" if self.location.is_dir() else "does not exist"
            raise InputError(f"{self.location} {what}.", code="no_such_file")

    @property
    def name(self) -> str:
        return self.location.name

    @property
    def size(self) -> int:
        return self.location.stat().st_size

    def open(self) -> BinaryIO:
        return self.location.open("rb")

    def path(self) -> Path:
        return self.location

    def sha256(self) -> str:
        with self.location.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


SourceLike = Source | str | os.PathLike[str]


def as_source(source: SourceLike) -> Source:
    return LocalFile(Path(source)) if isinstance(source, str | os.PathLike) else source


def check_folder(target: Path) -> None:
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder. Name a file.", code="no_such_file")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: the folder {target.parent} does not exist.", code="no_such_folder")


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path that becomes ``target`` if the block ends well, so that a failure spoils no earlier file."""
    final = Path(target)
    check_folder(final)
    scratch = final.with_name(f".{os.urandom(6).hex()}-{final.name}")
    try:
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)
