"""Streamed reading of a table or a view. Users' names reach SQL only as quoted identifiers."""

from collections.abc import Generator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, column, func, literal_column, quoted_name, select, table

from rocksense.errors import InputError

MAX_REPEATED_KEYS = 10_000


def quoted(name: str) -> quoted_name:
    return quoted_name(name, quote=True)


def key_text(key: object) -> str | None:
    """Any type of key as text, without the spaces that pad a CHAR column, which MySQL and rulings pass over too."""
    if isinstance(key, bytes | memoryview):
        return key.hex()
    return None if key is None else str(key).rstrip()


class Relation:
    """A table or a view."""

    def __init__(self, connection: Connection, name: str, schema: str | None) -> None:
        self._connection, self._table = connection, table(quoted(name), schema=schema and quoted(schema))

    def headers(self) -> list[str]:
        nothing: Any = select(literal_column("*")).select_from(self._table).limit(0)
        with self._connection.execute(nothing) as result:
            return list(result.keys())

    def count(self) -> int:
        return self._connection.execute(select(func.count()).select_from(self._table)).scalar_one()

    def repeated(self, key: str) -> set[str | None]:
        """The values of a column that more than one row has."""
        keys: Any = column(quoted(key))
        query = select(keys).select_from(self._table).group_by(keys).having(func.count() > 1)
        found = set(map(key_text, self._connection.scalars(query.limit(MAX_REPEATED_KEYS + 1))))
        if len(found) > MAX_REPEATED_KEYS:
            raise InputError(f"{key} is no key: over {MAX_REPEATED_KEYS:,} of its values repeat.", code="bad_key")
        return found

    def head(self, names: Sequence[str], size: int) -> Sequence[Row[Any]]:
        return self._connection.execute(self._select(names).limit(size)).all()

    def pages(self, names: Sequence[str], size: int) -> Generator[Sequence[Row[Any]], None, None]:
        """All rows, in the order of the first column, through one cursor that stays on the server."""
        with self._connection.execute(self._select(names).execution_options(yield_per=size)) as result:
            yield from result.partitions()

    def _select(self, names: Sequence[str]) -> Any:
        columns: list[Any] = [column(quoted(name)) for name in names]
        return select(*columns).select_from(self._table).order_by(columns[0])
