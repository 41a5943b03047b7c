"""Routes for specimens: a recording and the load log of the same test."""

from datetime import datetime

from fastapi import APIRouter
from sqlalchemy.orm import Session

from rocksense.backend.database import create_once, find
from rocksense.backend.files import live_files
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import NewId, WithBackend
from rocksense.backend.schemas import Id, Reply, SpecimenBody
from rocksense.backend.tables.core import SpecimenRow

router = APIRouter(prefix="/v1/specimens", tags=["Specimens"])


class Specimen(SpecimenBody, Reply):
    id: Id
    created_at: datetime


def _checked(session: Session, body: SpecimenBody) -> dict[str, object]:
    live_files(session, [*body.recording.file_ids, body.load_log.file_id], hold=True)
    return body.model_dump(mode="json")


@router.post("", status_code=201)
def create_specimen(body: SpecimenBody, specimen_id: NewId, backend: WithBackend) -> Specimen:
    with backend.database.write() as session:
        return Specimen.model_validate(create_once(session, SpecimenRow, specimen_id, _checked(session, body)))


@router.get("")
def list_specimens(paged: Paged) -> Page[Specimen]:
    return paged(SpecimenRow, Specimen)


@router.get("/{specimen_id}")
def get_specimen(specimen_id: Id, backend: WithBackend) -> Specimen:
    with backend.database.read() as session:
        return Specimen.model_validate(find(session, SpecimenRow, specimen_id))


@router.put("/{specimen_id}")
def update_specimen(specimen_id: Id, body: SpecimenBody, backend: WithBackend) -> Specimen:
    """Jobs that were already accepted keep the specimen as it was."""
    with backend.database.write() as session:
        specimen = find(session, SpecimenRow, specimen_id, lock=True)
        for name, value in _checked(session, body).items():
            setattr(specimen, name, value)
        return Specimen.model_validate(specimen)


@router.delete("/{specimen_id}", status_code=204)
def delete_specimen(specimen_id: Id, backend: WithBackend) -> None:
    """Its files stay."""
    with backend.database.write() as session:
        session.delete(find(session, SpecimenRow, specimen_id, lock=True))
