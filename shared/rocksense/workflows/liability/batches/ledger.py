"""Keeping batches and results. A page of results and the batch's count of them are written in one transaction."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import URL, Connection, CursorResult, Table, create_engine, delete, insert, inspect, select, update
from sqlalchemy.exc import DBAPIError
from typing_extensions import TypedDict

from rocksense.errors import ConflictError, InputError, NotFoundError
from rocksense.formats.model_file import ModelSummary
from rocksense.workflows.liability.batches.tables import BATCHES, CURRENT, MAX_ROWS, METADATA, RESULTS
from rocksense.workflows.liability.rows import GradedRow

Transaction = Callable[[], AbstractContextManager[Connection]]
#: A page's values go into one statement, and SQLite takes 32,766 in one.
PAGE_ROWS = 5000


class BatchRow(GradedRow):
    """``row`` is the place in the batch. A row that could not be read has an ``error``, no grade, and is for review."""

    key: str
    error: str | None
    batch_id: str
    model_id: str


class KeyFault(TypedDict):
    key: str | None
    message: str


class Batch(TypedDict):
    """``counts`` has the results stored, by grade, and the rows that were unchanged, bad or without a usable key.

    ``errors`` holds the first hundred. Each is in its row's result too.
    """

    result: Literal["liability.batch"]
    id: str
    source_id: str
    simulated: bool
    inputs: list[dict[str, str]]
    settings: dict[str, Any]
    model: ModelSummary
    started_at: str
    finished_at: str | None
    counts: dict[str, int]
    errors: list[KeyFault]
    notes: list[str]


class NewResult(NamedTuple):
    """``content`` is a ``BatchRow`` as JSON, and ``fingerprint`` a hash of what it was made from."""

    key: str
    fingerprint: str
    review: bool
    content: str


@dataclass
class Claim:
    """One run's hold on a batch."""

    seq: int
    run: str
    batch: Batch

    def stored(self, result_id: int) -> bool:
        return result_id // MAX_ROWS == self.seq


def _marks(connection: Connection, count: int) -> str:
    """For statements that go to the driver itself: SQLAlchemy's work on a page's values outlasts the database's."""
    return f"({','.join(['?' if connection.dialect.paramstyle == 'qmark' else '%s'] * count)})"


def _on_current(connection: Connection, verb: str, source_id: str, keys: Sequence[str]) -> CursorResult[str, str, int]:
    statement = f"{verb} FROM {CURRENT.name} WHERE source_and_key IN {_marks(connection, len(keys))}"
    return connection.exec_driver_sql(statement, tuple([f"{source_id} {key}" for key in keys]))


def _insert(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    values = ",".join([_marks(connection, len(table.columns))] * len(rows))
    statement = f"INSERT INTO {table.name} ({','.join(table.columns.keys())}) VALUES {values}"
    connection.exec_driver_sql(statement, tuple(chain.from_iterable(rows)))


def _windows(batches: Sequence[Any], after: int) -> Iterator[tuple[int, int]]:
    """The ids of these batches' results past ``after``, in short ranges: no plan that a database picks costs much."""
    for seq, stored in batches:
        last = seq * MAX_ROWS + stored
        for first in range(max(seq * MAX_ROWS, after) + 1, last + 1, 2 * PAGE_ROWS):
            yield first, min(first + 2 * PAGE_ROWS - 1, last)


@dataclass(frozen=True)
class Ledger:
    read: Transaction
    write: Transaction

    def unfinished(self, source_id: str, recipe: str) -> str | None:
        """The source's newest batch, if it was cut off and was doing the same work."""
        with self.read() as connection:
            last = connection.execute(
                select(BATCHES).filter_by(source_id=source_id).order_by(BATCHES.c.seq.desc()).limit(1)
            ).first()
        return last.id if last and last.recipe == recipe and not last.summary["finished_at"] else None

    def claim(self, fresh: Batch, recipe: str) -> Claim:
        """Start a batch, or go on with it. Any other run of the same source stops at its next write."""
        run, source = uuid.uuid4().hex, BATCHES.c.source_id == fresh["source_id"]
        with self.write() as connection:
            connection.execute(update(BATCHES).where(source, BATCHES.c.run.is_not(None)).values(run=None))
            row = connection.execute(select(BATCHES).filter_by(id=fresh["id"])).first()
            if row is None:
                values = {"id": fresh["id"], "source_id": fresh["source_id"], "recipe": recipe, "summary": fresh}
                added = insert(BATCHES).values(**values, run=run, stored=0, delivered=0).returning(BATCHES.c.seq)
                return Claim(connection.execute(added).scalar_one(), run, fresh)
            if row.recipe != recipe or connection.scalar(
                select(BATCHES.c.seq).where(source, BATCHES.c.seq > row.seq).limit(1)
            ):
                raise ConflictError(
                    "The source has moved on since this batch began. Start a new one.", code="stale_batch"
                )
            connection.execute(update(BATCHES).filter_by(seq=row.seq).values(run=run))
            return Claim(row.seq, run, row.summary)

    def _hold(self, connection: Connection, claim: Claim) -> None:
        values = {"stored": claim.batch["counts"]["stored"], "summary": claim.batch}
        if not connection.execute(update(BATCHES).filter_by(seq=claim.seq, run=claim.run).values(values)).rowcount:
            raise ConflictError("Another run has taken over this source.", code="batch_running")

    def known(self, source_id: str, keys: Sequence[str]) -> dict[str, tuple[str, int]]:
        """The fingerprint and the result's id, for each of these keys that has a result."""
        if not keys:
            return {}
        with self.read() as connection:
            found = _on_current(connection, "SELECT source_and_key, fingerprint, result_id", source_id, keys).all()
        return {name.partition(" ")[2]: (fingerprint, result_id) for name, fingerprint, result_id in found}

    def store(self, claim: Claim, results: Sequence[NewResult] = (), replaced: Sequence[str] = ()) -> None:
        """Save the batch as it now stands, with its latest results. ``replaced`` are their keys that had one before."""
        source_id = claim.batch["source_id"]
        first = claim.seq * MAX_ROWS + claim.batch["counts"]["stored"] - len(results) + 1
        kept = [(number, each.review, each.content) for number, each in enumerate(results, first)]
        current = [(f"{source_id} {each.key}", each.fingerprint, number) for number, each in enumerate(results, first)]
        with self.write() as connection:
            self._hold(connection, claim)
            if replaced:
                _on_current(connection, "DELETE", source_id, replaced)
            if results:
                _insert(connection, RESULTS, kept)
                _insert(connection, CURRENT, current)

    def deliver_again(self, claim: Claim) -> None:
        """Count all of the source's results as missing from its results table."""
        with self.write() as connection:
            self._hold(connection, claim)
            connection.execute(update(BATCHES).filter_by(source_id=claim.batch["source_id"]).values(delivered=0))

    def undelivered(self, claim: Claim) -> Iterator[list[BatchRow]]:
        """Pages of the source's results, oldest first, that its results table lacks. Asking for more marks one done."""
        behind = select(BATCHES.c.seq, BATCHES.c.id, BATCHES.c.delivered).where(BATCHES.c.delivered < BATCHES.c.stored)
        with self.read() as connection:
            batches = connection.execute(
                behind.filter_by(source_id=claim.batch["source_id"]).order_by(BATCHES.c.seq)
            ).all()
        for seq, batch_id, delivered in batches:
            for rows in self.pages(batch_id=batch_id, after=seq * MAX_ROWS + delivered):
                yield rows
                with self.write() as connection:
                    self._hold(connection, claim)
                    connection.execute(update(BATCHES).filter_by(seq=seq).values(delivered=rows[-1]["row"]))

    def batch(self, batch_id: str) -> Batch:
        with self.read() as connection:
            batch: Batch | None = connection.scalar(select(BATCHES.c.summary).filter_by(id=batch_id))
        if batch is None:
            raise NotFoundError(f"There is no batch {batch_id}. A batch appears once its job has reached the source.")
        return batch

    def batches(self, source_id: str, after: int, limit: int) -> tuple[list[Batch], int | None]:
        """Newest first, and where the next page starts."""
        query = select(BATCHES).filter_by(source_id=source_id).order_by(BATCHES.c.seq.desc()).limit(limit + 1)
        with self.read() as connection:
            rows = connection.execute(query.where(BATCHES.c.seq < after) if after else query).all()
        return [row.summary for row in rows[:limit]], rows[limit - 1].seq if len(rows) > limit else None

    def page(
        self,
        *,
        source_id: str | None = None,
        batch_id: str | None = None,
        review: bool | None = None,
        after: int = 0,
        limit: int = PAGE_ROWS,
    ) -> tuple[list[str], int | None]:
        """As JSON, one batch's results or the newest of each of a source's keys; and where the next page starts."""
        chosen = BATCHES.c.source_id == source_id if batch_id is None else BATCHES.c.id == batch_id
        batches = select(BATCHES.c.seq, BATCHES.c.stored).where(chosen, BATCHES.c.stored > 0).order_by(BATCHES.c.seq)
        results = select(RESULTS.c.id, RESULTS.c.content).order_by(RESULTS.c.id)
        results = results if review is None else results.filter_by(review=review)
        rows: list[Any] = []
        with self.read() as connection:
            for window in _windows(connection.execute(batches.where(BATCHES.c.seq >= after // MAX_ROWS)).all(), after):
                query = results.where(RESULTS.c.id.between(*window)).limit(limit + 1 - len(rows))
                if batch_id is None:
                    newest = select(CURRENT.c.result_id).where(CURRENT.c.result_id.between(*window))
                    query = query.where(RESULTS.c.id.in_(newest))
                rows += connection.execute(query).all()
                if len(rows) > limit:
                    break
        return [content for _, content in rows[:limit]], rows[limit - 1].id if len(rows) > limit else None

    def json_pages(self, *, after: int = 0, **chosen: Any) -> Iterator[list[str]]:
        """Every page of ``page``."""
        following: int | None = after
        while following is not None:
            rows, following = self.page(after=following, **chosen)
            if rows:
                yield rows

    def pages(self, **chosen: Any) -> Iterator[list[BatchRow]]:
        """The same pages, parsed."""
        return (list(map(orjson.loads, rows)) for rows in self.json_pages(**chosen))

    def forget(self, source_id: str) -> None:
        """Remove a source's batches and results, a batch at a time."""
        with self.write() as connection:
            connection.execute(update(BATCHES).filter_by(source_id=source_id).values(run=None))
            numbers = connection.scalars(select(BATCHES.c.seq).filter_by(source_id=source_id)).all()
        for seq in numbers:
            ids = seq * MAX_ROWS, (seq + 1) * MAX_ROWS - 1
            with self.write() as connection:
                connection.execute(delete(CURRENT).where(CURRENT.c.result_id.between(*ids)))
                connection.execute(delete(RESULTS).where(RESULTS.c.id.between(*ids)))
                connection.execute(delete(BATCHES).filter_by(seq=seq))


@contextmanager
def open_state(path: str | os.PathLike[str]) -> Iterator[Ledger]:
    """A ledger in a SQLite file of its own, which is made if it is not there."""
    engine = create_engine(URL.create("sqlite", database=os.fspath(path)), connect_args={"timeout": 60})

    @contextmanager
    def transaction() -> Iterator[Connection]:
        try:
            with engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise InputError(f"Cannot use {path} as `--state`: {error.orig}.", code="bad_state") from error

    try:
        with transaction() as connection:
            if set(inspect(connection).get_table_names()) - set(METADATA.tables):
                raise InputError(f"{path} is another database. Give `--state` a file of its own.", code="bad_state")
            METADATA.create_all(connection)
        yield Ledger(transaction, transaction)
    finally:
        engine.dispose()
