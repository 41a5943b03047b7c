"""Jobs on whole recordings: finding their events and stages, and judging them."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_file, stored_recording
from rocksense.backend.http.routing import Submit, WithBackend
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.models import choose_model
from rocksense.backend.schemas import Body, Job, LoadLogRef, RecordingRef, Sha256
from rocksense.science.crack.settings import ClipSettings, EventSettings, StorySettings
from rocksense.services.crack.models import crack_model
from rocksense.workflows import crack
from rocksense.workflows.crack.results import CrackEvents, CrackPrediction, CrackStages

router = APIRouter(prefix="/v1/crack", tags=["Crack type"])


class CrackPredictionRequest(Body):
    recording: RecordingRef
    model_id: Sha256 | None = None
    load_log: LoadLogRef | None = None
    """The test machine's log, for the four stages."""
    events: EventSettings = Field(default_factory=EventSettings)
    story: StorySettings = Field(default_factory=StorySettings)


class CrackEventsRequest(Body):
    recording: RecordingRef
    clip: ClipSettings = Field(default_factory=ClipSettings)
    events: EventSettings = Field(default_factory=EventSettings)


class CrackStagesRequest(Body):
    load_log: LoadLogRef


@job("crack.stages", "crack")
def find_stages(run: JobRun, params: CrackStagesRequest) -> CrackStages:
    return crack.find_stages(stored_file(run.backend, params.load_log.file_id), params.load_log.options)


@job("crack.predict", "crack")
def predict(run: JobRun, params: CrackPredictionRequest) -> CrackPrediction:
    log = params.load_log
    return crack.predict(
        stored_recording(run.backend, params.recording),
        crack_model(run.backend, params.model_id),
        params.events,
        params.story,
        load_log=stored_file(run.backend, log.file_id) if log else None,
        load_options=log.options if log else None,
        runner=run,
    )


@job("crack.events", "crack")
def find_events(run: JobRun, params: CrackEventsRequest) -> CrackEvents:
    return crack.find_events(stored_recording(run.backend, params.recording), params.clip, params.events, runner=run)


@router.post("/predictions", status_code=202)
def predict_crack(body: CrackPredictionRequest, backend: WithBackend, submit: Submit) -> Job:
    """Give the type of each crack in a recording, their shares by stage, and when shear takes over."""
    return submit(predict, body.model_copy(update={"model_id": choose_model(backend, "crack", body.model_id)}))


@router.post("/stages", status_code=202)
def find_crack_stages(body: CrackStagesRequest, submit: Submit) -> Job:
    """Find the four stages of a load curve, without any sound."""
    return submit(find_stages, body)


@router.post("/events", status_code=202)
def find_crack_events(body: CrackEventsRequest, submit: Submit) -> Job:
    """List a recording's events, to listen to and label. This needs no model."""
    return submit(find_events, body)
