"""Backup and restore of database and store together.

A backup is an embedded server's data folder. So one copy routine serves both ways, a backup can be opened with
`rocksense serve`, and an embedded server's folder can be restored into the suite.
"""

import hashlib
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

from sqlalchemy import Table, delete, func, insert, select
from sqlalchemy.orm import Session

from rocksense.backend.database import new_id
from rocksense.backend.files import part_key
from rocksense.backend.models import model_key
from rocksense.backend.runtime import DATABASE_FILE, STORE_FOLDER, Backend, open_folder
from rocksense.backend.settings import Settings
from rocksense.backend.store import FolderStore, MissingObjectError
from rocksense.backend.streams.ledger import block_key
from rocksense.backend.tables import all_tables
from rocksense.backend.tables.core import FileRow, JobRow, KeyRow, ModelRow, PartRow, UploadRow
from rocksense.backend.tables.streams import StreamBlockRow, StreamRow
from rocksense.errors import ConflictError, InputError

_NAMED_BY_HASH = re.compile(r"[-/]([0-9a-f]{64})$")
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Copied:
    objects: int
    rows: int


def _needed_keys(session: Session) -> Iterator[str]:
    for file in session.execute(select(FileRow.prefix, FileRow.part_hashes).where(FileRow.deleted_at.is_(None))):
        yield from (part_key(file.prefix, number, sha256) for number, sha256 in enumerate(file.part_hashes))
    parts = select(UploadRow.prefix, PartRow.number, PartRow.sha256).join(PartRow)
    yield from starmap(part_key, session.execute(parts.where(UploadRow.file_id.is_(None))))
    blocks = select(StreamBlockRow.stream_id, StreamBlockRow.number, StreamBlockRow.sha256).join(StreamRow)
    yield from starmap(block_key, session.execute(blocks.where(StreamRow.saved_at.is_(None), StreamBlockRow.size > 0)))
    yield from map(model_key, session.scalars(select(ModelRow.id)))
    yield from filter(None, session.scalars(select(JobRow.result_key)))


def _copy_objects(source: Backend, target: Backend) -> Iterator[str]:
    for key in source.store.list_keys():
        try:
            content = source.store.get(key)
        except MissingObjectError:
            continue  # Deleted since it was listed. If the rows name it, that shows below.
        if (named := _NAMED_BY_HASH.search(key)) and hashlib.sha256(content).hexdigest() != named[1]:
            raise InputError(f"The stored object {key} is damaged: it does not match its hash.", code="damaged")
        target.store.put(key, content)
        yield key


def _copy_table(table: Table, source: Session, target: Session) -> int:
    count = 0
    for batch in source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
        rows = [{str(name): value for name, value in row.items()} for row in batch]
        if table.name == KeyRow.__tablename__:
            # A new server has its first key already. The keys join it under new numbers, and if it is one of them the
            # copy's word stands, for it may have been revoked.
            target.execute(delete(KeyRow).where(KeyRow.sha256.in_([row["sha256"] for row in rows])))
            rows = [{name: row[name] for name in row if name != "seq"} for row in rows]
        target.execute(insert(table), rows)
        count += len(rows)
    if target.get_bind().dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial))))
    return count


def _copy(source: Backend, target: Backend) -> Copied:
    """Objects first, and then the rows in one transaction: a copy that is cut off can simply be run again."""
    tables = all_tables().sorted_tables
    with target.database.read() as session:
        for table in tables:
            if table.name != KeyRow.__tablename__ and session.execute(select(table).limit(1)).first():
                raise ConflictError(f"The target already holds {table.name}. Restore only into empty servers.")
    with source.database.snapshot() as snapshot:
        needed = set(_needed_keys(snapshot))
        copied = set(_copy_objects(source, target))
        if missing := needed - copied:
            raise InputError(
                f"The store lacks {len(missing)} objects that the database names, such as {min(missing)}. "
                "If a file was deleted or a stream closed just now, run this again.",
                code="damaged",
            )
        with target.database.write() as session:
            return Copied(len(copied), sum(_copy_table(table, snapshot, session) for table in tables))


@contextmanager
def reading_folder(folder: Path) -> Iterator[Backend]:
    """A data folder or backup, left as it is: its database is copied aside, and migrated there if it is old."""
    if not (folder / DATABASE_FILE).is_file():
        raise InputError(f"{folder} is no backup or data folder: it has no {DATABASE_FILE}.", code="not_a_backup")
    with tempfile.TemporaryDirectory() as scratch:
        original = f"{(folder / DATABASE_FILE).resolve().as_uri()}?mode=ro"
        try:
            with (
                closing(sqlite3.connect(original, uri=True)) as source,
                closing(sqlite3.connect(Path(scratch, DATABASE_FILE))) as copy,
            ):
                source.backup(copy)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{folder / DATABASE_FILE} cannot be read: {error}.", code="damaged") from error
        backend = open_folder(Path(scratch), Settings())
        try:
            yield replace(backend, store=FolderStore(folder / STORE_FOLDER))
        finally:
            backend.database.engine.dispose()


def back_up(source: Backend, folder: Path) -> Copied:
    """Copy a server, which may be running, into a new folder. The folder appears only once it is whole."""
    if folder.exists():
        raise InputError(f"{folder} exists already. Name a new folder.", code="file_exists")
    partial = folder.with_name(f"{folder.name}.partial-{new_id()[:8]}")
    target = open_folder(partial, Settings())
    try:
        copied = _copy(source, target)
        target.database.engine.dispose()
        with closing(sqlite3.connect(partial / DATABASE_FILE)) as database:
            database.execute("PRAGMA journal_mode = DELETE")  # One file, which can be read from a read-only disk.
        partial.rename(folder)
    finally:
        target.database.engine.dispose()
        shutil.rmtree(partial, ignore_errors=True)
    return copied


def restore(folder: Path, target: Backend) -> Copied:
    with reading_folder(folder) as source:
        target.database.migrate()
        target.store.prepare()
        return _copy(source, target)
