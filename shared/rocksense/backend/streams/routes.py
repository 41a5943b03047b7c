"""The routes that the streams of every task have."""

from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Header, Path, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import WithBackend, WithCaller, access
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Id
from rocksense.backend.service import Chore
from rocksense.backend.streams.intake import Intake
from rocksense.backend.streams.ledger import Ledger
from rocksense.backend.streams.log import read_event
from rocksense.backend.streams.replays import Replayer
from rocksense.backend.streams.saving import Keeper
from rocksense.backend.streams.schemas import BlockAnswer, Closing, ReplayRequest, Stream, StreamEvent, StreamRequest
from rocksense.backend.streams.watching import Watchtower
from rocksense.backend.tables.streams import StreamRow
from rocksense.formats.recordings.stream_file import MAX_TIME_S
from rocksense.workflows.live.settings import MAX_BLOCK_BYTES

BlockNumber = Annotated[int, Path(ge=0, le=2**53, description="From 0. A number that is skipped is a gap.")]
Start = Annotated[
    float | None,
    Query(
        ge=-MAX_TIME_S,
        le=MAX_TIME_S,
        description="When the block begins: its first sample's number over the rate. Needed after a gap.",
    ),
]
After = Annotated[int, Query(ge=0, le=2**53, description="Send the events after this one. 0 gives them all.")]
LastEventId = Annotated[int | None, Header(alias="Last-Event-ID", ge=0, le=2**53, description="Overrides `after`.")]


class _EventStream(JSONResponse):
    """For the document alone, which gives a schema only to a kind of JSON reply. It is that of each event's data."""

    media_type = "text/event-stream"


class Streams:
    """A service sets ``router``, ``job`` and ``chore`` at its top level, and adds the routes that open a stream."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._keeper = ledger, Keeper(ledger)
        self._replayer = Replayer(ledger, self._keeper)
        self.job, self.chore = self._keeper.job, Chore(self._tend, every_s=1)
        self.router = APIRouter(prefix=f"/v1/{ledger.task}", tags=["Live monitoring"])
        self._add_routes(ledger.task)

    def open(self, backend: Backend, stream_id: str, body: StreamRequest, settings: dict[str, Any]) -> Stream:
        row = self._ledger.open(backend, stream_id, body, body.layout(), settings, close_after_s=body.close_after_s)
        return Stream.model_validate(row)

    def replay(self, backend: Backend, stream_id: str, body: ReplayRequest, settings: dict[str, Any]) -> Stream:
        return Stream.model_validate(self._replayer.open(backend, stream_id, body, settings))

    def _tend(self, backend: Backend) -> None:
        self._replayer.adopt_orphans(backend)
        self._keeper.close_abandoned(backend)

    def _add_routes(self, task: str) -> None:
        ledger, router = self._ledger, self.router
        intake, tower = Intake(ledger), Watchtower(ledger)

        @router.get("/streams", name=f"list_{task}_streams")
        def list_streams(paged: Paged, status: Literal["open", "closed"] | None = None) -> Page[Stream]:
            """`closed` includes the streams that are saved."""
            which = {"open": [StreamRow.closed_at.is_(None)], "closed": [StreamRow.closed_at.is_not(None)], None: []}
            return paged(StreamRow, Stream, StreamRow.task == task, *which[status])

        @router.get("/streams/{stream_id}", name=f"get_{task}_stream")
        def get_stream(stream_id: Id, backend: WithBackend) -> Stream:
            return Stream.model_validate(ledger.get(backend, stream_id))

        taking = access(max_bytes=MAX_BLOCK_BYTES, binary=True)
        taking["requestBody"]["required"] = False

        @router.put(
            "/streams/{stream_id}/blocks/{number}",
            name=f"send_{task}_block",
            response_model=BlockAnswer,
            openapi_extra=taking,
        )
        async def send_block(
            stream_id: Id, number: BlockNumber, request: Request, backend: WithBackend, start_s: Start = None
        ) -> Response:
            """Score a block and store it. Sending it again gives the same answer, and changes nothing.

            Samples are little-endian and interleaved. A hit is a float64 time in seconds; three uint32, which are its
            channel from 0, its samples before the trigger, and its length; and then its samples. Send a block at least
            once a second, and an empty one if there are no hits.
            """
            answer = await intake.take(backend, stream_id, number, start_s, request.stream())
            tower.nudge(stream_id)
            return Response(answer, media_type="application/json")

        @router.get(
            "/streams/{stream_id}/events",
            name=f"watch_{task}_stream",
            response_class=_EventStream,
            response_model=StreamEvent,
        )
        def watch_stream(
            stream_id: Id, backend: WithBackend, caller: WithCaller, after: After = 0, last: LastEventId = None
        ) -> Response:
            """Server-sent events, each named as its data's `type`. If the reply ends before `end`, connect again."""
            events = tower.events(
                backend, get_stream(stream_id, backend), after if last is None else last, caller.key_id
            )
            headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
            return StreamingResponse(events, headers=headers, media_type=_EventStream.media_type)

        @router.post("/streams/{stream_id}/close", name=f"close_{task}_stream")
        def close_stream(stream_id: Id, backend: WithBackend) -> Closing:
            """Take no more blocks. The job `stream.job_id` then makes the stream a file, like any upload."""
            stream = self._keeper.close(backend, stream_id)
            with backend.database.read() as session:
                last = orjson.loads(read_event(session, stream_id, stream.closing_event or 0))
            return Closing(stream=Stream.model_validate(stream), last=last)

        @router.delete("/streams/{stream_id}", name=f"delete_{task}_stream", status_code=204)
        def delete_stream(stream_id: Id, backend: WithBackend) -> None:
            """Free a saved stream's events. Its file and its alarms stay."""
            ledger.delete(backend, stream_id)
