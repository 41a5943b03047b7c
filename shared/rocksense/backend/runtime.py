"""What every route, job and chore is handed."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sqlalchemy import URL

from rocksense.backend.database import Database
from rocksense.backend.settings import Settings, SuiteSettings
from rocksense.backend.store import FolderStore, Store

DATABASE_FILE, STORE_FOLDER = "rocksense.sqlite", "store"


class Dispatcher(Protocol):
    """Tells workers that jobs are queued. The jobs table is the truth, so a message may be lost or repeated."""

    def send(self, jobs: Sequence[tuple[str, str]]) -> None:
        """Announce (job id, queue) pairs, or raise UnavailableError."""


@dataclass(frozen=True, eq=False)
class Backend:
    settings: Settings
    database: Database
    store: Store
    dispatcher: Dispatcher
    #: Scratch copies of stored files, for readers that need a path.
    cache_dir: Path


def open_folder(folder: Path, settings: Settings) -> Backend:
    """An embedded server's data folder, made or migrated as need be."""
    from rocksense.backend.jobs.local import LocalDispatcher

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = folder.resolve()
    database = Database(URL.create("sqlite", database=str(folder / DATABASE_FILE)))
    database.migrate()
    store = FolderStore(folder / STORE_FOLDER)
    store.prepare()
    return Backend(settings, database, store, LocalDispatcher(), folder / "cache")


def open_suite(settings: SuiteSettings) -> Backend:
    """The suite's servers. Nothing connects until it is used."""
    from rocksense.backend.jobs.broker import CeleryDispatcher
    from rocksense.backend.s3_store import S3Store

    database = Database(settings.database_url.get_secret_value())
    cache_dir = settings.cache_dir or Path(tempfile.gettempdir()) / "rocksense-cache"
    return Backend(settings, database, S3Store(settings), CeleryDispatcher(settings), cache_dir)
