"""Connections, transactions and migrations, for SQLite and Postgres alike."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from rocksense.backend.tables.base import Base, Resource
from rocksense.errors import ConflictError, NotFoundError, SetupError, UnavailableError

Row = TypeVar("Row", bound=Resource)
_MIGRATION_LOCK = 0x524F434B


def new_id() -> str:
    return uuid.uuid4().hex


def _alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "rocksense.backend:migrations")
    return config


@cache
def _latest_revision() -> str | None:
    return ScriptDirectory.from_config(_alembic_config()).get_current_head()


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # The driver would begin transactions late; _begin_sqlite does it.
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgres(connection: Any, _: object) -> None:
    # A machine that loses power mid-transaction closes nothing. Postgres would keep its locks for two hours.
    with connection, connection.cursor() as cursor:
        cursor.execute("SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_user_timeout = 60000")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first and writes later fails at once if another wrote between, so writers lock first.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


class Database:
    def __init__(self, url: str | URL) -> None:
        url = make_url(url)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        shared: dict[str, Any] = {"pool_size": 5, "max_overflow": 15, "hide_parameters": True}
        if self.is_sqlite:
            self.engine = create_engine(url, connect_args={"timeout": 60}, **shared)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            url = url.set(drivername="postgresql+psycopg2")
            patience = {"connect_timeout": 5, "keepalives_idle": 20, "tcp_user_timeout": 30_000}
            self.engine = create_engine(url, pool_pre_ping=True, connect_args=patience, **shared)
            event.listen(self.engine, "connect", _configure_postgres)
        self._writer = self.engine.execution_options(writes=True)

    def read(self) -> AbstractContextManager[Session]:
        return self._transaction(self.engine)

    def snapshot(self) -> AbstractContextManager[Session]:
        """A read that sees one moment throughout, as any read in SQLite does."""
        engine = self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="REPEATABLE READ")
        return self._transaction(engine)

    def write(self) -> AbstractContextManager[Session]:
        """A transaction that commits when its block ends. Keep it short: SQLite has one writer at a time."""
        return self._transaction(self._writer)

    def glance(self, query: str) -> list[Any]:
        """The rows of a fixed query, straight from the driver, at a tenth of a session's cost."""
        with (
            self._calling(),
            closing(self.engine.raw_connection()) as connection,
            closing(connection.cursor()) as cursor,
        ):
            cursor.execute(query)
            return list(cursor.fetchall())

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Session]:
        with self._calling(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def _calling(self) -> Iterator[None]:
        driver = self.engine.dialect.loaded_dbapi
        try:
            yield
        except (
            OperationalError,
            InterfaceError,
            PoolTimeoutError,
            driver.OperationalError,
            driver.InterfaceError,
        ) as error:
            raise UnavailableError("The database does not answer.") from error

    def migrate(self) -> None:
        """Bring the tables up to date, in one transaction. Several processes may try at once."""
        config = _alembic_config()
        with self.write() as session:
            if not self.is_sqlite:
                session.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
            config.attributes["connection"] = session.connection()
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise SetupError(f"This database was written by a newer rocksense ({error}). Upgrade.") from error

    def is_current(self) -> bool:
        with self.read() as session:
            found = MigrationContext.configure(session.connection()).get_current_revision()
        return found == _latest_revision()


def upsert(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has ``on_conflict_do_nothing`` and ``on_conflict_do_update``."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def insert_missing(session: Session, table: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        session.execute(upsert(session, table).on_conflict_do_nothing(), rows)


def find(session: Session, table: type[Row], row_id: str, *, lock: bool = False) -> Row:
    query = select(table).where(table.id == row_id).execution_options(populate_existing=True)
    row = session.scalar(query.with_for_update() if lock else query)
    if row is None:
        raise NotFoundError(f"There is no {table.noun} {row_id}.")
    return row


def create_once(session: Session, table: type[Row], row_id: str, asked: Mapping[str, Any], **others: Any) -> Row:
    """Insert a row, or find the one that an earlier try made, provided that it ``asked`` for the same."""
    insert_missing(session, table, [{"id": row_id, **asked, **others}])
    row = find(session, table, row_id)
    if any(getattr(row, name) != value for name, value in asked.items()):
        raise ConflictError("This Idempotency-Key was used for another request.", code="idempotency_key_reused")
    return row
