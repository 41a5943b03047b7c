"""A stream's numbered events."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rocksense.backend.tables.streams import StreamEventRow, StreamRow

_PAGE_EVENTS, _PAGE_BYTES = 200, 2**18


def append_event(session: Session, stream: StreamRow, kind: str, data: bytes) -> int:
    """The caller has locked the stream's row, so events are committed in the order of their numbers."""
    stream.last_event += 1
    session.add(StreamEventRow(stream_id=stream.id, number=stream.last_event, type=kind, data=data))
    return stream.last_event


def read_event(session: Session, stream_id: str, number: int) -> bytes:
    return session.get_one(StreamEventRow, (stream_id, number)).data


def events_after(session: Session, stream_id: str, after: int) -> list[tuple[int, bytes]]:
    """A page of events, bounded in count and in size: each one's number, and its text as a server-sent event."""
    event = StreamEventRow
    page = (event.stream_id == stream_id, event.number > after, event.number <= after + _PAGE_EVENTS)
    last, total = after, 0
    for size in session.scalars(select(func.length(event.data)).where(*page).order_by(event.number)).all():
        if total < _PAGE_BYTES:
            last, total = last + 1, total + size
    query = select(event.number, event.type, event.data).where(*page, event.number <= last).order_by(event.number)
    return [
        (number, b"id: %d\nevent: %b\ndata: %b\n\n" % (number, kind.encode(), data))
        for number, kind, data in session.execute(query)
    ]
