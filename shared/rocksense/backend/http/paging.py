"""Lists, newest first, paged by key so that the last page costs what the first does."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select

from rocksense.backend.http.routing import WithBackend
from rocksense.backend.tables.base import Resource

Item = TypeVar("Item", bound=BaseModel)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="Pass this as `after` for the next page. Null on the last page.")


@dataclass
class _Pager:
    backend: WithBackend
    limit: Annotated[int, Query(ge=1, le=1000)] = 100
    after: Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")] = 0

    def __call__(self, table: type[Resource], item: type[Item], *conditions: ColumnElement[bool]) -> Page[Item]:
        query = select(table).where(*conditions).order_by(table.seq.desc()).limit(self.limit + 1)
        with self.backend.database.read() as session:
            rows = session.scalars(query.where(table.seq < self.after) if self.after else query).all()
            items = [item.model_validate(row) for row in rows[: self.limit]]
        return Page(items=items, next=rows[self.limit - 1].seq if len(rows) > self.limit else None)


#: ``paged(Table, Reply, *conditions)`` gives the page that the request asks for.
Paged = Annotated[_Pager, Depends()]
