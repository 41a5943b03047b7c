"""Training and scoring crack models."""

from typing import Annotated, TypeVar

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import select

from rocksense.backend.files import stored_recording
from rocksense.backend.http.routing import Submit, WithBackend
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.models import choose_model, stored_model
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Job, Name, RecordingRef, Seconds, Sha256
from rocksense.backend.tables.crack import CrackLabelRow
from rocksense.science.crack.settings import MAX_CLIPS, ClipSettings, EventSettings, TrainSettings
from rocksense.workflows import crack
from rocksense.workflows.crack.results import CrackEvaluation, CrackTraining

router = APIRouter(prefix="/v1/crack", tags=["Crack type"])
_IDS_A_QUERY = 5000


class LabelledClip(Body):
    """A row of CLIPS."""

    recording: RecordingRef
    label: Annotated[Name | None, Field(examples=["tensile"])] = None
    """Without one, only the recording's events that were labelled singly count."""
    specimen: Name | None = None
    start_s: Seconds | None = None
    """The clip's first sample. Without it, the label goes to every event of the recording."""
    corrects: bool = False
    """This row relabels the clip of an earlier row, or with no label excludes it. Stored labels are added so."""


class _Clips(Body):
    clips: list[LabelledClip] = Field(min_length=1, max_length=MAX_CLIPS)
    use_stored_labels: bool = True
    """Apply the labels of `/v1/crack/labels` on these recordings."""
    events: EventSettings = Field(default_factory=EventSettings)


class CrackTrainingRequest(_Clips):
    name: Name | None = None
    settings: TrainSettings = Field(default_factory=TrainSettings)
    clip: ClipSettings = Field(default_factory=ClipSettings)


class CrackEvaluationRequest(_Clips):
    model_id: Sha256 | None = None


Request = TypeVar("Request", bound=_Clips)


def _with_stored_labels(backend: Backend, body: Request) -> Request:
    """A job keeps the labels as they were when it was accepted."""
    if not body.use_stored_labels:
        return body
    by_file = {clip.recording.file_ids[0]: clip for clip in body.clips}
    file_ids, corrections = list(by_file), []
    with backend.database.read() as session:
        for start in range(0, len(file_ids), _IDS_A_QUERY):
            query = select(CrackLabelRow).where(CrackLabelRow.file_id.in_(file_ids[start : start + _IDS_A_QUERY]))
            corrections += [
                LabelledClip(
                    recording=by_file[row.file_id].recording, label=row.label, start_s=row.start_s, corrects=True
                )
                for row in session.scalars(query.order_by(CrackLabelRow.seq))
            ]
    return body.model_copy(update={"clips": [*body.clips, *corrections]})


def _rows(backend: Backend, clips: list[LabelledClip]) -> list[crack.ClipRow]:
    keys = [(tuple(clip.recording.file_ids), clip.recording.options) for clip in clips]
    references = {key: clip.recording for key, clip in zip(keys, clips, strict=True)}
    recordings = {key: stored_recording(backend, reference) for key, reference in references.items()}
    return [
        crack.ClipRow(recordings[key], clip.label, clip.specimen, clip.start_s, clip.corrects)
        for key, clip in zip(keys, clips, strict=True)
    ]


@job("crack.train", "trainer")
def train(run: JobRun, params: CrackTrainingRequest) -> CrackTraining:
    model, result = crack.train(
        _rows(run.backend, params.clips), params.settings, params.clip, params.events, runner=run
    )
    run.save_model(model, params.name)
    return result


@job("crack.evaluate", "trainer")
def evaluate(run: JobRun, params: CrackEvaluationRequest) -> CrackEvaluation:
    model = stored_model(run.backend, choose_model(run.backend, "crack", params.model_id), "crack")
    return crack.evaluate(_rows(run.backend, params.clips), model, params.events, runner=run)


@router.post("/trainings", status_code=202)
def train_crack(body: CrackTrainingRequest, backend: WithBackend, submit: Submit) -> Job:
    """Train a model on labelled recordings or clips, and validate it in five folds."""
    return submit(train, _with_stored_labels(backend, body))


@router.post("/evaluations", status_code=202)
def evaluate_crack(body: CrackEvaluationRequest, backend: WithBackend, submit: Submit) -> Job:
    """Score a model on labelled recordings or clips."""
    pinned = body.model_copy(update={"model_id": choose_model(backend, "crack", body.model_id)})
    return submit(evaluate, _with_stored_labels(backend, pinned))
