"""Alarms: raised once, kept until acknowledged, and announced in the same transaction."""

import hashlib
from typing import Any

import orjson
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rocksense.backend.database import find, new_id
from rocksense.backend.keys import Caller
from rocksense.backend.runtime import Backend
from rocksense.backend.streams.log import append_event
from rocksense.backend.streams.schemas import RaisedAlarm, StreamAlarm
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import AlarmRow, DeliveryRow, StreamRow, WebhookRow
from rocksense.workflows.failure.results import Alarm


def _latest_id(stream: StreamRow) -> str:
    return hashlib.sha256(f"{stream.id} {stream.alarms}".encode()).hexdigest()[:32]


def new_delivery(delivery_id: str, webhook_id: str, kind: str, data: dict[str, Any]) -> dict[str, Any]:
    payload = {"id": delivery_id, "type": kind, "timestamp": now().isoformat(), "data": data}
    return {"id": delivery_id, "webhook_id": webhook_id, "type": kind, "payload": payload}


def _announce(session: Session, stream: StreamRow, alarm: AlarmRow, kind: str) -> None:
    data = StreamAlarm.model_validate(alarm).model_dump(mode="json")
    append_event(session, stream, "alarm", orjson.dumps({"type": "alarm", "alarm": data}))
    for webhook_id in session.scalars(select(WebhookRow.id).with_for_update(read=True)).all():
        session.add(DeliveryRow(**new_delivery(new_id(), webhook_id, kind, data)))


def raise_alarm(session: Session, stream: StreamRow, alarm: Alarm) -> RaisedAlarm:
    stream.alarms, stream.unacknowledged = stream.alarms + 1, stream.unacknowledged + 1
    origin = {"stream_id": stream.id, "stream_name": stream.name, "simulated": stream.about["simulated"]}
    row = AlarmRow(id=_latest_id(stream), created_at=now(), **origin, **alarm)
    session.add(row)
    _announce(session, stream, row, "alarm.raised")
    return {"id": row.id, **alarm}


def extend(session: Session, stream: StreamRow, alarm: Alarm) -> None:
    """Bring the stream's latest alarm up to date."""
    session.execute(update(AlarmRow).where(AlarmRow.id == _latest_id(stream)).values(**alarm))


def acknowledge(backend: Backend, alarm_id: str, caller: Caller, note: str | None) -> AlarmRow:
    """The first acknowledgement stands."""
    with backend.database.write() as session:
        alarm = find(session, AlarmRow, alarm_id)
        if alarm.acknowledged_at is not None:
            return alarm
        stream = find(session, StreamRow, alarm.stream_id, lock=True)
        alarm = find(session, AlarmRow, alarm_id)
        if alarm.acknowledged_at is None:
            alarm.acknowledged_at, alarm.note = now(), note
            alarm.acknowledged_by, alarm.acknowledged_key_id = caller.name, caller.key_id
            stream.unacknowledged -= 1
            _announce(session, stream, alarm, "alarm.acknowledged")
    return alarm
