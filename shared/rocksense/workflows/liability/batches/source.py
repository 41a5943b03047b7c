"""A mine's table of indices: where it is, and which of its columns hold what."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlalchemy import URL, Connection

from rocksense.errors import InputError
from rocksense.formats.databases.connection import connect, parse_url, shown
from rocksense.formats.databases.reading import Relation
from rocksense.formats.databases.writing import ResultsTable
from rocksense.formats.tables import TableOptions, match_headers, read_frame
from rocksense.science.liability.standard import INDICES
from rocksense.workflows.liability.samples import FOUR_INDICES, cell_frame
from rocksense.workflows.liability.settings import SourceTable

_SAMPLED_ROWS = 1000


@dataclass(frozen=True)
class Columns:
    """The key's column and the four indices', and how their cells are read."""

    names: list[str]
    options: TableOptions
    notes: list[str]


@dataclass(frozen=True)
class MineSource:
    """``results_url`` is for a results table in another database, or under an account that may write."""

    url: str = field(repr=False)
    table: SourceTable
    results_url: str | None = field(default=None, repr=False)

    @cached_property
    def reading_url(self) -> URL:
        return parse_url(self.url)

    @cached_property
    def writing_url(self) -> URL:
        return parse_url(self.results_url or self.url)

    @property
    def identity(self) -> str:
        """The same for the same table and key, whatever the password."""
        parts = (shown(self.reading_url), self.table.schema_name, self.table.table, self.table.key_column)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    @property
    def results_table(self) -> ResultsTable | None:
        return ResultsTable(name, self.table.schema_name) if (name := self.table.results_table) else None

    def relation(self, connection: Connection) -> Relation:
        return Relation(connection, self.table.table, self.table.schema_name)

    def columns(self, relation: Relation) -> Columns:
        """Match columns and units as in a file. Units are settled here, on the first rows, for the whole table."""
        table, headers = self.table, relation.headers()
        if table.key_column not in headers:
            have = ", ".join(headers[:30])
            raise InputError(
                f"{table.table} has no `--key-column` {table.key_column!r}. It has: {have}.", code="missing_column"
            )
        others = [header for header in headers if header != table.key_column]
        matches = match_headers(others, FOUR_INDICES, table.column, table.table)
        names = [table.key_column, *(matches[key].header for key in INDICES)]
        # The blank row stands in where the table is still empty.
        first: list[Any] = [row[1:] for row in relation.head(names, _SAMPLED_ROWS)] or [(None,) * 4]
        mapping = dict(zip(INDICES, names[1:], strict=True))
        options = TableOptions(column=mapping, unit=table.unit, decimal=table.decimal)
        read = read_frame(cell_frame(first, table.decimal).rename(mapping), FOUR_INDICES, options, name=table.table)
        units = {key: unit for key, each in read.columns.items() if (unit := each["written_unit"] or each["unit"])}
        return Columns(names, TableOptions(unit=units, decimal=table.decimal), read.notes)

    def check(self) -> Columns:
        """Connect, and refuse what a batch would refuse. Nothing is written."""
        with connect(self.reading_url) as connection:
            columns = self.columns(self.relation(connection))
        if results := self.results_table:
            with connect(self.writing_url) as connection:
                results.check(connection)
        return columns
