"""Routes for the history of alarms."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.database import find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import WithBackend, WithCaller
from rocksense.backend.schemas import Body, Id, Remark
from rocksense.backend.streams.alarms import acknowledge
from rocksense.backend.streams.schemas import StreamAlarm
from rocksense.backend.tables.streams import AlarmRow

router = APIRouter(prefix="/v1/failure/alarms", tags=["Live monitoring"])


class Acknowledgement(Body):
    note: Remark | None = Field(default=None, examples=["Loading stopped."])


@router.get("")
def list_alarms(paged: Paged, stream_id: Id | None = None, acknowledged: bool | None = None) -> Page[StreamAlarm]:
    filters = [AlarmRow.stream_id == stream_id] if stream_id else []
    if acknowledged is not None:
        filters.append(AlarmRow.acknowledged_at.is_not(None) if acknowledged else AlarmRow.acknowledged_at.is_(None))
    return paged(AlarmRow, StreamAlarm, *filters)


@router.get("/{alarm_id}")
def get_alarm(alarm_id: Id, backend: WithBackend) -> StreamAlarm:
    with backend.database.read() as session:
        return StreamAlarm.model_validate(find(session, AlarmRow, alarm_id))


@router.post("/{alarm_id}/acknowledge")
def acknowledge_alarm(
    alarm_id: Id, backend: WithBackend, caller: WithCaller, body: Acknowledgement | None = None
) -> StreamAlarm:
    """Record that this key's holder has seen the alarm. The first acknowledgement stands."""
    return StreamAlarm.model_validate(acknowledge(backend, alarm_id, caller, body.note if body else None))
