"""Routes for engineers' rulings."""

from collections.abc import Iterator, Sequence
from typing import Annotated, cast

from fastapi import APIRouter
from pydantic import Field, StrictFloat
from sqlalchemy import select

from rocksense.backend.database import create_once, find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import NewId, WithBackend, WithCaller
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Id, Name, Remark, Reply
from rocksense.backend.tables.liability import RulingRow
from rocksense.errors import InputError
from rocksense.services.liability.choices import WithStandard
from rocksense.workflows import liability
from rocksense.workflows.liability.rulings import Ruling, new_ruling
from rocksense.workflows.liability.settings import Grade, GradeSettings, Numerals

router = APIRouter(prefix="/v1/liability/rulings", tags=["Liability"])
Cell = Annotated[StrictFloat | Name | None, Field(description='A number, a bound such as ">500", or null.')]


class RulingRequest(WithStandard):
    key: Name = Field(examples=["Xiaozhuang seam 4 sample 2"])
    """The sample's name, the group's, or the row's key in a mine's database."""
    dt_ms: Cell = Field(examples=[172.8])
    wet: Cell = Field(examples=[14.948])
    ke: Cell = Field(examples=[1.561])
    rc_mpa: Cell = Field(examples=[18.105])
    grade: Grade
    reason: Remark = Field(examples=["The seam's other samples are weak."])
    numerals: Numerals | None = None
    """Which way the numerals in `standard` run."""


class StoredRuling(Reply):
    id: Id
    key_id: str
    """The API key that ruled. Its name is the ruling's `ruled_by`."""
    ruling: Ruling


def stored_rulings(backend: Backend, keys: Sequence[str] | None = None) -> Iterator[Ruling]:
    """Oldest first. The database is not asked until they are."""
    query = select(RulingRow.ruling).order_by(RulingRow.seq)
    with backend.database.read() as session:
        found = session.scalars(query if keys is None else query.where(RulingRow.key.in_(keys))).all()
    yield from cast(list[Ruling], found)


@router.post("", status_code=201)
def create_liability_ruling(
    body: RulingRequest, ruling_id: NewId, backend: WithBackend, caller: WithCaller
) -> StoredRuling:
    """Store a ruling beside the model's grade. It shows on rows of this key for as long as they have these indices."""
    graded = liability.grade_rows(
        [body.model_dump(include={"dt_ms", "wet", "ke", "rc_mpa"})],
        GradeSettings(numerals=body.numerals),
        model=body.model(backend),
        standard=body.printed_table(backend),
    )
    if graded["errors"]:
        raise InputError(graded["errors"][0]["message"], code="bad_cell")
    ruling = new_ruling(
        graded["rows"][0],
        graded["model"]["id"],
        key=body.key,
        grade=body.grade,
        reason=body.reason,
        ruled_by=caller.name,
    )
    with backend.database.write() as session:
        asked = {"request": body.model_dump(mode="json")}
        row = create_once(session, RulingRow, ruling_id, asked, key=ruling["key"], key_id=caller.key_id, ruling=ruling)
        return StoredRuling.model_validate(row)


@router.get("")
def list_liability_rulings(paged: Paged, key: Name | None = None) -> Page[StoredRuling]:
    return paged(RulingRow, StoredRuling, *([RulingRow.key == key] if key else []))


@router.get("/{ruling_id}")
def get_liability_ruling(ruling_id: Id, backend: WithBackend) -> StoredRuling:
    with backend.database.read() as session:
        return StoredRuling.model_validate(find(session, RulingRow, ruling_id))
