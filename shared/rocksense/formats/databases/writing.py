"""The table of results that rocksense keeps in a mine's database: one row for each source and key."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    MetaData,
    String,
    Table,
    Text,
    delete,
    insert,
    inspect,
    select,
)
from sqlalchemy.dialects.mysql import VARCHAR

from rocksense.errors import InputError
from rocksense.formats.databases.reading import Relation, quoted

# MySQL's usual collation would take the keys "a" and "A" for one.
_KEY = String(255).with_variant(VARCHAR(255, charset="utf8mb4", collation="utf8mb4_bin"), "mysql", "mariadb")
_NUMBERS = ("dt_ms", "wet", "ke", "rc_mpa", "p_strong", "p_weak", "p_none")
_TEXTS = ("review_reasons", "possible_grades", "bounds", "warnings", "error")


class ResultsTable:
    def __init__(self, name: str, schema: str | None) -> None:
        self._table = Table(
            quoted(name),
            MetaData(),
            Column("source_id", String(32), primary_key=True),
            Column("row_key", _KEY, primary_key=True),
            Column("grade", String(16)),
            Column("review", Boolean),
            Column("vote", String(16)),
            *(Column(each, Double) for each in _NUMBERS),
            *(Column(each, Text) for each in _TEXTS),
            Column("model_id", String(64)),
            Column("batch_id", String(32)),
            schema=schema and quoted(schema),
            mysql_charset="utf8mb4",
            mariadb_charset="utf8mb4",
        )

    def check(self, connection: Connection) -> bool:
        """Whether the table is there. One with other columns is somebody's data, perhaps the source, and is refused."""
        name, schema = self._table.name, self._table.schema
        if not inspect(connection).has_table(name, schema):
            return False
        if set(Relation(connection, name, schema).headers()) != set(self._table.columns.keys()):
            raise InputError(
                f"{name} exists and is not a table of rocksense's results. Name a new one in `--results-table`.",
                code="bad_results_table",
            )
        return True

    def prepare(self, connection: Connection) -> None:
        if not self.check(connection):
            self._table.create(connection)
        connection.commit()

    def knows(self, connection: Connection, source_id: str) -> bool:
        """Whether it has any row of this source."""
        return connection.scalar(select(self._table.c.row_key).filter_by(source_id=source_id).limit(1)) is not None

    def write(self, connection: Connection, source_id: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Put graded rows in place of any with their keys, in one transaction. Writing them again changes nothing."""
        records = [
            {
                "source_id": source_id,
                "row_key": row["key"],
                **{name: row[name] for name in ("grade", "review", "vote", *_NUMBERS[:4], "model_id", "batch_id")},
                **{name: row["probabilities"] and row["probabilities"][name[2:]] for name in _NUMBERS[4:]},
                **{name: "; ".join(row[name]) or None if isinstance(row[name], list) else row[name] for name in _TEXTS},
            }
            for row in rows
        ]
        own = self._table.c
        connection.execute(
            delete(self._table).where(own.source_id == source_id, own.row_key.in_([row["key"] for row in rows]))
        )
        connection.execute(insert(self._table), records)
        connection.commit()
