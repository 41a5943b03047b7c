"""Routes that open a stream for a failure model."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

from pydantic import Field

from rocksense.backend.http.routing import NewId, WithBackend
from rocksense.backend.models import stored_model
from rocksense.backend.runtime import Backend
from rocksense.backend.streams.ledger import Ledger
from rocksense.backend.streams.routes import Streams
from rocksense.backend.streams.schemas import ReplayRequest, Stream, StreamRequest
from rocksense.formats.recordings.stream_file import Layout
from rocksense.science.failure.settings import AlarmSettings
from rocksense.workflows.failure.model import FailureModel, load
from rocksense.workflows.live.failure import FailureMonitor


@lru_cache(maxsize=16)
def _model(backend: Backend, model_id: str) -> FailureModel:
    return load(stored_model(backend, model_id, "failure"))


def _monitor(backend: Backend, model_id: str, layout: Layout, settings: dict[str, Any]) -> FailureMonitor:
    return FailureMonitor(_model(backend, model_id), layout, AlarmSettings(**settings))


streams = Streams(Ledger("failure", _monitor))
router, SAVING, TENDING = streams.router, streams.job, streams.chore


class FailureStreamRequest(StreamRequest):
    settings: AlarmSettings = Field(default_factory=AlarmSettings)


class FailureReplayRequest(ReplayRequest):
    settings: AlarmSettings = Field(default_factory=AlarmSettings)


@router.post("/streams", status_code=201)
def open_failure_stream(body: FailureStreamRequest, stream_id: NewId, backend: WithBackend) -> Stream:
    """Open a stream whose blocks are answered with failure probabilities and alarms."""
    return streams.open(backend, stream_id, body, asdict(body.settings))


@router.post("/replays", status_code=201)
def replay_failure_recording(body: FailureReplayRequest, stream_id: NewId, backend: WithBackend) -> Stream:
    """Open a stream that the server feeds from an uploaded recording. It closes at the recording's end."""
    return streams.replay(backend, stream_id, body, asdict(body.settings))
