"""Opening a stream, taking its blocks, and closing it.

No replica remembers anything. A block's bytes go to the store first; then its answer, its alarms, their webhooks'
messages and the monitor's state are committed together. So a block has either happened once, or not at all.
"""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import orjson
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rocksense.backend.database import create_once, find
from rocksense.backend.models import choose_model
from rocksense.backend.runtime import Backend
from rocksense.backend.store import MissingObjectError
from rocksense.backend.streams import alarms
from rocksense.backend.streams.log import append_event, read_event
from rocksense.backend.streams.schemas import BlockAnswer, Opening
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import StreamBlockRow, StreamEventRow, StreamRow
from rocksense.backend.trash import discard
from rocksense.errors import ConflictError, InputError, LimitError, NotFoundError, SetupError, UnavailableError
from rocksense.formats.model_file import Task
from rocksense.formats.recordings.stream_file import Layout
from rocksense.workflows.live.monitor import Block, Memory, Monitor, blank_answer, state_of
from rocksense.workflows.live.results import Answer, Outlook


class EarlyError(Exception):
    """An earlier block may still be on its way."""


def blocks_prefix(stream_id: str) -> str:
    return f"streams/{stream_id}/"


def block_key(stream_id: str, number: int, sha256: str) -> str:
    return f"{blocks_prefix(stream_id)}{number // 1000:06d}/{number:09d}-{sha256}"


def _outlook(answer: Answer) -> dict[str, Any]:
    return {name: value for name, value in answer.items() if name in Outlook.__required_keys__}


def _record(session: Session, stream: StreamRow, number: int | None, answer: Answer) -> tuple[int, bytes]:
    """Write down an answer, and give its event's number and JSON."""
    if answer["continued"]:
        alarms.extend(session, stream, answer["continued"])
    raised = [alarms.raise_alarm(session, stream, alarm) for alarm in answer["alarms"]]
    state = state_of(answer["signal"], stalled=False, unacknowledged=stream.unacknowledged)
    reply: BlockAnswer = {"type": "block", "number": number, "state": state, **answer, "alarms": raised}
    stream.outlook, stream.gaps = _outlook(answer), stream.gaps + bool(answer["gap"])
    data = orjson.dumps(reply)
    return append_event(session, stream, "block", data), data


@dataclass(frozen=True)
class Ledger:
    """The streams of one task. ``monitor`` makes a new one from a model's id, a layout and settings."""

    task: Task
    monitor: Callable[[Backend, str, Layout, dict[str, Any]], Monitor]

    def find(self, session: Session, stream_id: str, *, lock: bool = False) -> StreamRow:
        stream = find(session, StreamRow, stream_id, lock=lock)
        if stream.task != self.task:
            raise NotFoundError(f"Stream {stream_id} is under /v1/{stream.task}/streams.")
        return stream

    def get(self, backend: Backend, stream_id: str) -> StreamRow:
        with backend.database.read() as session:
            return self.find(session, stream_id)

    def open(
        self, backend: Backend, stream_id: str, body: Opening, layout: Layout, settings: dict[str, Any], **asked: Any
    ) -> StreamRow:
        model_id = choose_model(backend, self.task, body.model_id)
        monitor = self.monitor(backend, model_id, layout, settings)
        start = {"about": monitor.about(), "monitor": monitor.save(), "outlook": _outlook(monitor.finish())}
        monitor.rehearse()
        asked |= {"task": self.task, "settings": settings, "layout": orjson.loads(orjson.dumps(asdict(layout)))}
        name = body.name or f"stream {now():%Y-%m-%d %H.%M.%S}"
        with backend.database.write() as session:
            return create_once(session, StreamRow, stream_id, asked, name=name, model_id=model_id, **start)

    def _restored(self, backend: Backend, stream: StreamRow) -> Monitor:
        def recall(count: int) -> bytes:
            parts, before = [], stream.next_block
            latest = select(StreamBlockRow).filter_by(stream_id=stream.id).order_by(StreamBlockRow.number.desc())
            while count:
                with backend.database.read() as session:
                    rows = session.scalars(latest.where(StreamBlockRow.number < before).limit(16)).all()
                before = rows[-1].number
                for row in rows:
                    if taken := min(count, row.size):
                        parts.append(backend.store.get(block_key(stream.id, row.number, row.sha256), row.size - taken))
                        count -= taken
            return b"".join(reversed(parts))

        monitor = self.monitor(backend, stream.model_id, Layout.parse(stream.layout), stream.settings)
        monitor.restore(stream.monitor, recall)
        return monitor

    def take(self, backend: Backend, stream_id: str, block: Block, *, may_skip: bool = True) -> bytes:
        """The block's answer as JSON, once it is safely stored. A repeated block gets its first answer."""
        sha256 = hashlib.sha256(block.content).hexdigest()
        while True:
            with backend.database.read() as session:
                seen = self.find(session, stream_id)
                if block.number < seen.next_block:
                    return _first_answer(session, seen, block.number, sha256)
            if seen.closed_at:
                raise ConflictError(seen.error or "This stream is closed. Open a new one.", code="stream_closed")
            if block.number > seen.next_block and not may_skip:
                raise EarlyError
            if seen.size + len(block.content) > backend.settings.max_file_bytes:
                raise LimitError(f"A stream may have {backend.settings.max_file_bytes:,} bytes. Open a new one.")
            if (reply := self._commit(backend, seen, block, sha256)) is not None:
                return reply

    def _commit(self, backend: Backend, seen: StreamRow, block: Block, sha256: str) -> bytes | None:
        """None if the stream has moved on since it was ``seen``."""
        monitor = self._restored(backend, seen)
        segments = monitor.memory.segments
        try:
            answer = monitor.feed(block)
        except MissingObjectError as error:
            raise UnavailableError("The stream's earlier blocks are gone. It may have just been closed.") from error
        if block.content:
            backend.store.put(block_key(seen.id, block.number, sha256), block.content)
        with backend.database.write() as session:
            stream = self.find(session, seen.id, lock=True)
            if stream.saved_at:
                discard(session, blocks_prefix(stream.id))
            if stream.closed_at or stream.next_block != seen.next_block:
                return None
            event, reply = _record(session, stream, block.number, answer)
            stream.monitor, stream.next_block = monitor.save(), block.number + 1
            stream.size, stream.heard_at = stream.size + len(block.content), now()
            segment_s = monitor.memory.segment_s if monitor.memory.segments > segments else None
            facts = {"sha256": sha256, "size": len(block.content), "segment_s": segment_s, "event": event}
            session.add(StreamBlockRow(stream_id=stream.id, number=block.number, **facts))
        return reply

    def delete(self, backend: Backend, stream_id: str) -> None:
        with backend.database.write() as session:
            stream = self.find(session, stream_id, lock=True)
            if stream.saved_at is None or stream.unacknowledged:
                raise ConflictError("Close this stream and acknowledge its alarms first.", code="stream_in_use")
            for table in (StreamEventRow, StreamBlockRow):
                session.execute(delete(table).filter_by(stream_id=stream_id))
            session.delete(stream)

    def close(self, backend: Backend, stream_id: str, error: str | None = None) -> StreamRow:
        """Closing twice is harmless."""
        while (stream := self.get(backend, stream_id)).closed_at is None:
            next_block = stream.next_block
            try:
                answer = self._restored(backend, stream).finish()
            except (InputError, SetupError) as cause:  # A model that no longer works must not trap the recording.
                answer, error = blank_answer(Memory(**stream.outlook)), f"Its last moment was not scored: {cause}"
            with backend.database.write() as session:
                stream = self.find(session, stream_id, lock=True)
                if stream.closed_at is None and stream.next_block == next_block:
                    stream.closing_event, _ = _record(session, stream, None, answer)
                    stream.closed_at, stream.error, stream.monitor = now(), error, b""
        return stream


def _first_answer(session: Session, stream: StreamRow, number: int, sha256: str) -> bytes:
    first = session.get(StreamBlockRow, (stream.id, number))
    if first is None:
        raise ConflictError(f"Block {number} came after later ones, and is a gap already.", code="block_too_late")
    if first.sha256 != sha256:
        raise ConflictError(
            f"Block {number} was sent before with other bytes. The next is {stream.next_block}.", code="block_differs"
        )
    return read_event(session, stream.id, first.event)
