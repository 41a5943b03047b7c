"""Answers about one clip, given at once."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rocksense.backend.files import stored_recording
from rocksense.backend.http.routing import WithBackend, access, attachment, json_reply, returns
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Name, RecordingRef, Seconds, Sha256
from rocksense.formats.figures import ImageFormat, render
from rocksense.science.crack.settings import MAX_CLIP_SAMPLES, ClipSettings
from rocksense.services.crack.models import crack_model
from rocksense.workflows import crack
from rocksense.workflows.crack.results import ClipVerdict, ClipView

router = APIRouter(prefix="/v1/crack", tags=["Crack type"])
_IMAGES = {"png": "image/png", "svg": "image/svg+xml"}


class SamplesRequest(Body):
    samples: list[float] = Field(min_length=1, max_length=MAX_CLIP_SAMPLES, examples=[[0.0, 0.31, -0.27, 0.12]])
    """One channel, in any unit, from the clip's first sample. Fewer than a clip are padded."""
    sample_rate_hz: float = Field(gt=0, le=1e10, examples=[192_000])
    model_id: Sha256 | None = None


class ClipRequest(Body):
    recording: RecordingRef
    start_s: Seconds = Field(examples=[1.25])
    """The clip's first sample: an event's `start_s`."""
    channel: Name | None = None
    """The best unclipped one, unless named."""
    model_id: Sha256 | None = None


class ClipViewRequest(ClipRequest):
    """The clip is cut and filtered as the model would, or else as `clip` says."""

    clip: ClipSettings = Field(default_factory=ClipSettings)


def _which(backend: Backend, body: ClipViewRequest) -> dict[str, Any]:
    return {
        "recording": stored_recording(backend, body.recording),
        "start_s": body.start_s,
        "clip": body.clip,
        "model": crack_model(backend, body.model_id) if body.model_id else None,
        "channel": body.channel,
    }


@router.post("/verdicts", response_model=ClipVerdict)
def classify_crack_samples(body: SamplesRequest, backend: WithBackend) -> Response:
    """Judge the samples of one clip."""
    return json_reply(crack.classify_samples(body.samples, body.sample_rate_hz, crack_model(backend, body.model_id)))


@router.post("/clips/verdict", response_model=ClipVerdict)
def classify_crack_clip(body: ClipRequest, backend: WithBackend) -> Response:
    """Judge one clip of an uploaded recording."""
    recording, model = stored_recording(backend, body.recording), crack_model(backend, body.model_id)
    return json_reply(crack.classify_clip(recording, body.start_s, model, channel=body.channel))


@router.post("/clips/view", response_model=ClipView, openapi_extra=access("viewer"))
def view_crack_clip(body: ClipViewRequest, backend: WithBackend, layers: bool = False) -> Response:
    """A clip's waveform and spectrograms as numbers, and with `layers` ResNet's conv1, res2a and pool5."""
    return json_reply(crack.view_clip(**_which(backend, body), layers=layers))


@router.post(
    "/clips/figures/{name}",
    response_class=Response,
    responses=returns(*_IMAGES.values()),
    openapi_extra=access("viewer"),
)
def draw_crack_clip(
    name: Literal["spectrogram", "layers"], body: ClipViewRequest, backend: WithBackend, format: ImageFormat = "png"
) -> Response:
    """A clip's spectrogram, or what ResNet's layers make of it."""
    view = crack.view_clip(**_which(backend, body), layers=name == "layers")
    return Response(render(view, name, format), media_type=_IMAGES[format])


@router.post("/clips/sound", response_class=Response, responses=returns("audio/wav"), openapi_extra=access("viewer"))
def get_crack_clip_sound(
    body: ClipViewRequest,
    backend: WithBackend,
    slowed_by: Annotated[int, Query(ge=1, le=10_000, description="Play it this many times slower and lower.")] = 1,
    normalise: Annotated[bool, Query(description="Make it loud enough to hear.")] = False,
) -> Response:
    """The filtered clip as WAV."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "clip.wav")
        crack.write_clip(path, **_which(backend, body), slowed_by=slowed_by, normalise=normalise)
        return Response(path.read_bytes(), media_type="audio/wav", headers=attachment(f"clip-{body.start_s:.6f}.wav"))
