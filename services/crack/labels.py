"""Labelling single events, and finding those most worth it."""

import hashlib
from bisect import bisect_left
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import delete, select

from rocksense.backend.database import find, insert_missing
from rocksense.backend.files import stored_recording
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import WithBackend
from rocksense.backend.jobs.results import read_result
from rocksense.backend.schemas import Body, Id, Name, RecordingRef, Reply, Seconds, Sha256
from rocksense.backend.tables.core import JobRow
from rocksense.backend.tables.crack import CrackLabelRow
from rocksense.errors import NotFoundError
from rocksense.workflows import crack
from rocksense.workflows.crack.results import CrackEvent

router = APIRouter(prefix="/v1/crack", tags=["Crack type"])


class CrackLabelBody(Body):
    recording: RecordingRef
    start_s: Seconds = Field(examples=[1.25])
    """The event's `start_s`, to within half a clip."""
    label: Annotated[Name | None, Field(examples=["shear"])]
    """Null excludes the event."""


class CrackLabel(CrackLabelBody, Reply):
    id: Id
    created_at: datetime


class LeastSure(Reply):
    recording: RecordingRef
    model_id: Sha256
    items: list[CrackEvent]
    next: int | None = Field(description="Pass this as `after` for the next page. Null on the last page.")


@router.put("/labels")
def label_crack_event(body: CrackLabelBody, backend: WithBackend) -> CrackLabel:
    """Relabel or exclude one event. Later trainings and evaluations on its recording use the newest label."""
    start_s = crack.clip_start_s(stored_recording(backend, body.recording), body.start_s)
    file_id = body.recording.file_ids[0]
    label_id = hashlib.sha256(f"{file_id} {start_s!r}".encode()).hexdigest()[:32]
    with backend.database.write() as session:
        session.execute(delete(CrackLabelRow).where(CrackLabelRow.id == label_id))
        values = {**body.model_dump(mode="json"), "id": label_id, "file_id": file_id, "start_s": start_s}
        insert_missing(session, CrackLabelRow, [values])
        return CrackLabel.model_validate(find(session, CrackLabelRow, label_id))


@router.get("/labels")
def list_crack_labels(paged: Paged, file_id: Sha256 | None = None) -> Page[CrackLabel]:
    return paged(CrackLabelRow, CrackLabel, *([CrackLabelRow.file_id == file_id] if file_id else []))


@router.delete("/labels/{label_id}", status_code=204)
def delete_crack_label(label_id: Id, backend: WithBackend) -> None:
    """The event takes its recording's label again."""
    with backend.database.write() as session:
        session.delete(find(session, CrackLabelRow, label_id, lock=True))


@router.get("/predictions/{job_id}/least-sure")
def list_least_sure_events(
    job_id: Id,
    backend: WithBackend,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    after: Annotated[int, Query(ge=0, le=2**31, description="The `next` of the page before.")] = 0,
) -> LeastSure:
    """A prediction's events that have no label yet, those most worth labelling first."""
    with backend.database.read() as session:
        job = find(session, JobRow, job_id)
        if job.kind != "crack.predict":
            raise NotFoundError(f"Job {job_id} is no crack prediction.")
        mine = CrackLabelRow.file_id == job.params["recording"]["file_ids"][0]
        labelled = sorted(session.scalars(select(CrackLabelRow.start_s).where(mine)))
    result = read_result(backend, job_id)
    events, reach_s = result["events"], result["settings"]["clip_ms"] / 2e3

    def waiting(event: CrackEvent) -> bool:
        return bisect_left(labelled, event["start_s"] - reach_s) == bisect_left(labelled, event["start_s"] + reach_s)

    ranked = enumerate((events[index] for index in crack.least_sure(events)), 1)
    page = [(rank, event) for rank, event in ranked if rank > after and waiting(event)]
    return LeastSure(
        recording=job.params["recording"],
        model_id=job.params["model_id"],
        items=[event for _, event in page[:limit]],
        next=page[limit - 1][0] if len(page) > limit else None,
    )
