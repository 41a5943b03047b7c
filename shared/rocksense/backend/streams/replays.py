"""The server as a sender: it replays an uploaded recording into a stream, at the recording's pace."""

import logging
import threading
from datetime import timedelta
from itertools import count, islice
from pathlib import PurePath
from typing import Any

from sqlalchemy import func, select

from rocksense.backend.files import stored_recording
from rocksense.backend.problems import BusyError, detail_of
from rocksense.backend.runtime import Backend
from rocksense.backend.streams.ledger import Ledger
from rocksense.backend.streams.saving import Keeper
from rocksense.backend.streams.schemas import Replaying, ReplayRequest
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import StreamRow
from rocksense.errors import RocksenseError, UnavailableError
from rocksense.workflows.live.feeds import layout_of, paced, pieces_of, sound_of
from rocksense.workflows.live.monitor import Block

log = logging.getLogger(__name__)
MAX_REPLAYS = 8
_ORPHANED = timedelta(seconds=5)
_CLOSE_AFTER_S = 86_400


class Replayer:
    """A replay has a thread, since as a job it would hold a worker for as long as the recording lasts.

    Its blocks are always the same, so any replica can take up one that has stopped, and two at once do no harm.
    """

    def __init__(self, ledger: Ledger, keeper: Keeper) -> None:
        self._ledger, self._keeper = ledger, keeper
        self._running: set[str] = set()
        self._lock = threading.Lock()

    def open(self, backend: Backend, stream_id: str, body: ReplayRequest, settings: dict[str, Any]) -> StreamRow:
        if len(self._running - {stream_id}) >= MAX_REPLAYS:
            raise BusyError(f"{MAX_REPLAYS} replays are running. Close one first.", code="too_many_replays")
        sound = sound_of(stored_recording(backend, body.recording).recording)
        named = body.model_copy(update={"name": body.name or f"{PurePath(sound.name).stem[:240]} replay"})
        asked = {
            "replay": body.model_dump(mode="json", include={"recording", "speed"}),
            "close_after_s": _CLOSE_AFTER_S,
        }
        stream = self._ledger.open(backend, stream_id, named, layout_of(sound), settings, **asked)
        self._start(backend, stream.id)
        return stream

    def adopt_orphans(self, backend: Backend) -> None:
        row = StreamRow
        query = select(row.id).filter_by(task=self._ledger.task, job_id=None, closed_at=None)
        quiet = func.coalesce(row.heard_at, row.created_at) < now() - _ORPHANED
        with backend.database.read() as session:
            orphans = session.scalars(query.where(row.replay.is_not(None), quiet)).all()
        for stream_id in orphans:
            self._start(backend, stream_id)

    def _start(self, backend: Backend, stream_id: str) -> None:
        with self._lock:
            if stream_id not in self._running:
                self._running.add(stream_id)
                threading.Thread(target=self._run, args=(backend, stream_id), name="replay", daemon=False).start()

    def _run(self, backend: Backend, stream_id: str) -> None:
        try:
            try:
                self._send(backend, self._ledger.get(backend, stream_id))
            except UnavailableError:
                raise
            except RocksenseError as error:
                self._keeper.close(backend, stream_id, f"The replay stopped: {detail_of(error)}")
        except UnavailableError as error:
            log.warning("A replay must wait: %s", error)
        finally:
            self._running.discard(stream_id)

    def _send(self, backend: Backend, stream: StreamRow) -> None:
        replay, numbers = Replaying.model_validate(stream.replay), count(stream.next_block)
        pieces = pieces_of(sound_of(stored_recording(backend, replay.recording).recording), replay.speed)
        for piece, _ in paced(islice(pieces, stream.next_block, None), replay.speed):
            if not threading.main_thread().is_alive():
                return
            if piece:
                self._ledger.take(backend, stream.id, Block(next(numbers), piece.content, piece.start_s))
        self._keeper.close(backend, stream.id)
