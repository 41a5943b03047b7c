"""The SQLite file under Vallen's .tradb and .pridb.

vallenae reads these through views that the file itself defines, which would run an uploader's SQL. It also insists on
the suffix, and loads pandas. So the plain tables are read here, and the tests hold the results to vallenae's.
"""

import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import damaged, parsing, unsafe
from rocksense.formats.recordings.limits import MAX_HITS, MAX_WAVEFORM_SAMPLES, SMALL_BYTES, at_most
from rocksense.formats.source import Source
from rocksense.science.recording import Floats

_BATCH = 50_000


@contextmanager
def connect(source: Source) -> Iterator[sqlite3.Connection]:
    # As immutable, the file is never locked or written, and no journal beside it is read.
    address = f"{source.path().resolve().as_uri()}?mode=ro&immutable=1".replace("file://", "file:////", 1)
    address = address.replace("file://///", "file:///", 1)  # A Windows share's host is part of the path.
    with parsing(source.name), closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 4 * MAX_WAVEFORM_SAMPLES)
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA cell_size_check = ON")
        database.execute("PRAGMA writable_schema = ON")  # Lets a file that is shorter than its header be read.
        yield database


def missing_bytes(source: Source) -> int:
    """How much shorter the file is than its header says."""
    with source.open() as file:
        header = file.read(32)
    page = int.from_bytes(header[16:18], "big")
    return max(0, (65536 if page == 1 else page) * int.from_bytes(header[28:32], "big") - source.size)


def columns_of(database: sqlite3.Connection, table: str, file: str) -> list[str]:
    """The columns of a table that must be stored data: not a view, a virtual table or computed."""
    # The statements, not the functions of the same names, which a view in the file could stand in for.
    kinds = [row[2] for row in database.execute(f"PRAGMA main.table_list({table})")]
    if not kinds:
        raise InputError(f"{file} is a database, but not a Vallen .tradb or .pridb file.", code="unsupported_format")
    columns = database.execute(f"PRAGMA main.table_xinfo({table})").fetchall()
    if kinds != ["table"] or any(hidden or name.lower() == "rowid" for _, name, *_, hidden in columns):
        raise unsafe(file, f"SQL in place of the table {table}")
    return [column[1] for column in columns]


def small_table(database: sqlite3.Connection, table: str, file: str) -> list[dict[str, Any]]:
    names, rows, size = columns_of(database, table, file), [], 0
    for row in database.execute(f"SELECT * FROM {table}"):
        at_most(SMALL_BYTES, size := size + 200 + sum(map(sys.getsizeof, row)), "bytes of settings", file)
        rows.append(dict(zip(names, row, strict=True)))
    return rows


def ticks_a_second(database: sqlite3.Connection, prefix: str, file: str) -> float:
    settings = {row["Key"]: row["Value"] for row in small_table(database, f"{prefix}_globalinfo", file)}
    if not 1 <= (ticks := float(settings.get("TimeBase") or 0)) <= 1e12:
        raise damaged(file, "it has no time base")
    return ticks


def _until_the_end(rows: sqlite3.Cursor, cut: bool) -> Iterator[Any]:
    try:
        yield from rows
    except sqlite3.DatabaseError:
        if not cut:
            raise


def scan(database: sqlite3.Connection, table: str, columns: Sequence[str], source: Source) -> dict[str, Floats]:
    """Numeric columns, with NaN for NULL. Of a file cut short, the rows that precede the cut."""
    if lacking := set(columns) - set(columns_of(database, table, source.name)):
        raise damaged(source.name, f"its table {table} lacks {', '.join(sorted(lacking))}")
    query = f"SELECT rowid, {', '.join(columns)} FROM {table} ORDER BY rowid"
    rows = _until_the_end(database.execute(query), missing_bytes(source) > 0)
    batches = [np.empty((0, len(columns) + 1))]
    while batch := list(islice(rows, _BATCH)):
        batches.append(np.array(batch, np.float64))
        # Pages that point at each other in a ring give more rows than the file has room for.
        at_most(min(MAX_HITS, source.size // 4), sum(map(len, batches)), "rows", source.name)
    found = np.concatenate(batches)
    # SQLite fills the rest of a page that was cut with zeros, which read as rows out of order.
    blank = np.flatnonzero(np.diff(found[:, 0]) <= 0)
    if len(blank) and not missing_bytes(source):
        raise damaged(source.name, f"the rows of {table} are out of order")
    return dict(zip(["rowid", *columns], found[: blank[0] + 1 if len(blank) else None].T, strict=True))


def per_row(parameters: Sequence[dict[str, Any]], name: str, ids: Floats) -> Floats:
    """Each row's conversion factor, from the set of parameters that it names; NaN where there is none."""
    factors = {row["ID"]: row.get(name) for row in parameters}
    distinct, inverse = np.unique(ids, return_inverse=True)
    return np.array([factors.get(each) for each in distinct.tolist()], np.float64)[inverse]
