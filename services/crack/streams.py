"""Routes that open a stream for a crack model."""

from dataclasses import asdict
from typing import Any

from pydantic import Field

from rocksense.backend.http.routing import NewId, WithBackend
from rocksense.backend.runtime import Backend
from rocksense.backend.streams.ledger import Ledger
from rocksense.backend.streams.routes import Streams
from rocksense.backend.streams.schemas import ReplayRequest, Stream, StreamRequest
from rocksense.formats.recordings.stream_file import Layout
from rocksense.services.crack.models import crack_model
from rocksense.workflows.live.crack import CrackMonitor
from rocksense.workflows.live.settings import ListenSettings


def _monitor(backend: Backend, model_id: str, layout: Layout, settings: dict[str, Any]) -> CrackMonitor:
    return CrackMonitor(crack_model(backend, model_id), layout, ListenSettings(**settings))


streams = Streams(Ledger("crack", _monitor))
router, SAVING, TENDING = streams.router, streams.job, streams.chore


class CrackStreamRequest(StreamRequest):
    settings: ListenSettings = Field(default_factory=ListenSettings)


class CrackReplayRequest(ReplayRequest):
    settings: ListenSettings = Field(default_factory=ListenSettings)


@router.post("/streams", status_code=201)
def open_crack_stream(body: CrackStreamRequest, stream_id: NewId, backend: WithBackend) -> Stream:
    """Open a stream whose blocks are answered with each event's type and the running share of shear."""
    return streams.open(backend, stream_id, body, asdict(body.settings))


@router.post("/replays", status_code=201)
def replay_crack_recording(body: CrackReplayRequest, stream_id: NewId, backend: WithBackend) -> Stream:
    """Open a stream that the server feeds from an uploaded recording. It closes at the recording's end."""
    return streams.replay(backend, stream_id, body, asdict(body.settings))
