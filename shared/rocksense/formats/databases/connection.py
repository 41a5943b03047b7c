"""Connecting to a database that a user names, without leaking its password or reaching rocksense's own data."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from rocksense.errors import InputError, SetupError

#: Every rocksense database has this table. Looking for it finds one under any host name, link or copy.
OWN_TABLE = "liability_current_results"
_DRIVERS = {"postgresql": "psycopg2", "mysql": "pymysql", "mariadb": "pymysql", "sqlite": "pysqlite"}
_MYSQL_OPTIONS = ("charset", "connect_timeout", "password", "ssl_check_hostname", "user")
# Other options read files of this machine, run statements, or send the connection elsewhere.
_OPTIONS = {
    "postgresql": ("application_name", "client_encoding", "connect_timeout", "password", "sslmode", "user"),
    "mysql": _MYSQL_OPTIONS,
    "mariadb": _MYSQL_OPTIONS,
    "sqlite": (),
}
_OWN_TABLE_QUERIES = {
    "postgresql": "SELECT 1 FROM pg_catalog.pg_class WHERE relname = :name",
    "sqlite": "SELECT 1 FROM sqlite_master WHERE name = :name",
}
_CONNECT_TIMEOUT_S = 10
_SILENCE_TIMEOUT_S = 1800


def parse_url(written: str) -> URL:
    """A URL of a kind that is allowed. No message repeats any part of it, since any part may be a stray password."""
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = None
    if url is None or not written.isprintable():
        raise InputError(
            "This is no database URL. One looks like postgresql://USER:PASSWORD@HOST/NAME.", code="bad_url"
        )
    dialect, _, driver = url.drivername.partition("+")
    dialect = "postgresql" if dialect == "postgres" else dialect
    if dialect not in _DRIVERS or driver not in ("", _DRIVERS[dialect]):
        raise InputError(
            "A database URL starts with postgresql://, mysql://, mariadb:// or sqlite:///.", code="bad_url"
        )
    if any(name not in _OPTIONS[dialect] or not isinstance(value, str) for name, value in url.query.items()):
        allowed = ", ".join(_OPTIONS[dialect]) or "none"
        raise InputError(f"The URL has an option that is not allowed. Allowed, once each: {allowed}.", code="bad_url")
    if dialect == "sqlite":
        if url.host or url.username or not url.database or url.database.startswith((":", "file:")):
            raise InputError("A SQLite URL is sqlite:/// followed by a file's path.", code="bad_url")
    elif not (url.host and url.database) or "@" in url.host + url.database or not 0 < (url.port or 1) < 2**16:
        raise InputError("The URL needs a host and a database. Write an @ in a password as %40.", code="bad_url")
    return url.set(drivername=f"{dialect}+{_DRIVERS[dialect]}")


def shown(url: URL) -> str:
    """Where a database is, without the user, the password or any option."""
    return URL.create(url.get_backend_name(), host=url.host, port=url.port, database=url.database).render_as_string()


def _cause(error: Exception, url: URL) -> str:
    cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
    secrets = [url.password, url.username, url.query.get("password"), url.query.get("user")]
    for secret in sorted((str(each) for each in secrets if each), key=len, reverse=True):
        cause = cause.replace(secret, "***")
    return cause[:300]


def _open_file(path: Path, writable: bool) -> sqlite3.Connection:
    """Neither mode creates a file that is not there. A cell that is not UTF-8 spoils only its own row."""
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode={'rw' if writable else 'ro'}", uri=True, timeout=60)
    connection.text_factory = partial(bytes.decode, errors="backslashreplace")
    return connection


def _open(url: URL, writable: bool) -> Connection:
    dialect, options = url.get_backend_name(), dict[str, Any](poolclass=NullPool, hide_parameters=True)
    patience = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_TIMEOUT_S}
    if dialect == "sqlite":
        options["creator"] = partial(_open_file, Path(url.database or ""), writable)
    elif dialect == "postgresql":
        options["connect_args"] = {**patience, "keepalives_idle": 30}
        options["execution_options"] = {"postgresql_readonly": not writable}
    else:
        mode = f"SET SESSION TRANSACTION {'READ WRITE' if writable else 'READ ONLY'}"
        options["connect_args"] = {**patience, "init_command": mode, "read_timeout": _SILENCE_TIMEOUT_S}
    return create_engine(url, **options).connect()


@contextmanager
def connect(url: URL, *, writable: bool = False) -> Iterator[Connection]:
    """A connection that the server itself holds to reading, unless ``writable``.

    The driver's errors become InputErrors, cut off from their causes so that no log's traceback shows credentials.
    """
    try:
        connection = _open(url, writable)
    except ImportError as error:
        raise SetupError(f"{error.name} is not installed. Install rocksense[databases].") from None
    except Exception as error:  # Drivers raise anything at all for an odd option or host name.
        raise InputError(f"Cannot reach {shown(url)}: {_cause(error, url)}", code="source_unreachable") from None
    try:
        with connection:
            query = _OWN_TABLE_QUERIES.get(url.get_backend_name())
            if query and connection.execute(text(query), {"name": OWN_TABLE}).first():
                raise InputError("That is rocksense's own database, which cannot be a mine's.", code="own_database")
            yield connection
    except SQLAlchemyError as error:
        raise InputError(f"{shown(url)} answered: {_cause(error, url)}", code="source_failed") from None
