"""Server-sent events. One lookout a stream reads the database, and each watcher goes at its own pace."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import anyio
from sqlalchemy import select
from sqlalchemy.orm import Session

from rocksense.backend.runtime import Backend
from rocksense.backend.streams.ledger import Ledger
from rocksense.backend.streams.log import events_after
from rocksense.backend.streams.schemas import Stream
from rocksense.backend.tables.core import KeyRow
from rocksense.errors import NotFoundError, UnavailableError

Found = TypeVar("Found")
Events = list[tuple[int, bytes]]
#: Blocks that this replica takes are passed on at once, and those of other replicas at the next look.
_LOOK_S = 0.05
_KEEP_ALIVE_S = 1.0
#: A watcher whose key is revoked is cut off within this time.
_TRUSTED_S = 3.0
_KEPT_EVENTS = 32
_END = b'event: end\ndata: {"type":"end"}\n\n'


def _stopping() -> bool:
    """Uvicorn waits for open replies before it tells the application anything. Its signal handler knows sooner."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return bool(getattr(server, "should_exit", False))


class _Lookout:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.watchers, self.lost = stream, 0, False
        self.recent: Events = []
        self.looked, self.nudged = asyncio.Event(), asyncio.Event()
        self.task: asyncio.Task[None] | None = None


class Watchtower:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lookouts: dict[str, _Lookout] = {}

    @cached_property
    def _threads(self) -> tuple[anyio.CapacityLimiter, anyio.CapacityLimiter]:
        """Those of the lookouts, and of watchers that are catching up. Neither takes a thread from a sender."""
        return anyio.CapacityLimiter(2), anyio.CapacityLimiter(1)

    async def _read(self, backend: Backend, read: Callable[[Session], Found], *, behind: bool = False) -> Found:
        def reading() -> Found:
            with backend.database.read() as session:
                return read(session)

        return await anyio.to_thread.run_sync(reading, limiter=self._threads[behind], abandon_on_cancel=True)

    def nudge(self, stream_id: str) -> None:
        if lookout := self._lookouts.get(stream_id):
            lookout.nudged.set()

    async def _keep_looking(self, backend: Backend, lookout: _Lookout) -> None:
        def look(session: Session) -> tuple[Stream, Events]:
            stream = Stream.model_validate(self._ledger.find(session, lookout.stream.id))
            after = max(lookout.recent[-1][0] if lookout.recent else 0, stream.last_event - _KEPT_EVENTS)
            return stream, events_after(session, stream.id, after) if after < stream.last_event else []

        try:
            # The watchers are let go, rather than left with a state that is old.
            with suppress(UnavailableError, NotFoundError):
                while lookout.watchers and not _stopping():
                    lookout.nudged.clear()
                    lookout.stream, fresh = await self._read(backend, look)
                    lookout.recent = [*lookout.recent, *fresh][-_KEPT_EVENTS:]
                    looked, lookout.looked = lookout.looked, asyncio.Event()
                    looked.set()
                    with anyio.move_on_after(_LOOK_S):
                        await lookout.nudged.wait()
        finally:
            del self._lookouts[lookout.stream.id]
            lookout.lost = True
            lookout.looked.set()

    async def _next_events(self, backend: Backend, lookout: _Lookout, after: int) -> Events:
        if following := [each for each in lookout.recent if each[0] == after + 1]:
            return following
        return await self._read(backend, lambda session: events_after(session, lookout.stream.id, after), behind=True)

    async def events(self, backend: Backend, stream: Stream, after: int, key_id: str) -> AsyncIterator[bytes]:
        lookout = self._lookouts.setdefault(stream.id, _Lookout(stream))
        lookout.watchers += 1
        lookout.task = lookout.task or asyncio.create_task(self._keep_looking(backend, lookout))
        shown, shown_at, after = None, 0.0, min(after, stream.last_event)
        revoked, trusted_at = select(KeyRow.revoked_at).filter_by(id=key_id), time.monotonic()
        try:
            yield b"retry: 500\n\n"
            await lookout.looked.wait()
            while not lookout.lost:
                if time.monotonic() - trusted_at > _TRUSTED_S:
                    trusted_at = time.monotonic()
                    if await self._read(backend, lambda session: session.scalar(revoked)):
                        return
                stream, looked = lookout.stream, lookout.looked
                showing = (stream.status, stream.state, stream.signal, stream.flags, stream.unacknowledged)
                if showing != shown or time.monotonic() - shown_at >= _KEEP_ALIVE_S:
                    shown, shown_at = showing, time.monotonic()
                    yield b'event: stream\ndata: {"type":"stream","stream":%b}\n\n' % stream.model_dump_json().encode()
                if after < stream.last_event:
                    events = await self._next_events(backend, lookout, after)
                    after = events[-1][0]
                    yield b"".join(text for _, text in events)
                elif stream.status != "open":
                    yield _END
                    return
                else:
                    await looked.wait()
        except UnavailableError:
            return
        finally:
            lookout.watchers -= 1
