"""Jobs on stored specimens: training and scoring failure models, the paper's analyses, and aligning clocks."""

from typing import TypeVar

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_file, stored_recording
from rocksense.backend.http.routing import Submit, WithBackend
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.models import choose_model, stored_model
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Job, Name, Sha256, SpecimenBody
from rocksense.backend.specimens import snapshot_specimens
from rocksense.errors import InputError
from rocksense.science.failure.settings import MAX_SPECIMENS, ClockSettings, FeatureSettings, TrainSettings
from rocksense.workflows import failure
from rocksense.workflows.failure.results import FailureAlignment, FailureAnalysis, FailureEvaluation, FailureTraining

router = APIRouter(prefix="/v1/failure", tags=["Failure probability"])


class _Specimens(Body):
    specimen_ids: list[Name] = Field(default=[], max_length=MAX_SPECIMENS)
    """Specimens stored under `/v1/specimens`."""
    specimens: list[SpecimenBody] = Field(default=[], max_length=MAX_SPECIMENS)
    """Specimens given in full, after the stored ones."""


class FailureAlignmentRequest(_Specimens):
    features: FeatureSettings = Field(default_factory=FeatureSettings)


class FailureAnalysisRequest(FailureAlignmentRequest):
    settings: TrainSettings = Field(default_factory=TrainSettings)
    clock: ClockSettings = Field(default_factory=ClockSettings)


class FailureTrainingRequest(FailureAnalysisRequest):
    name: Name | None = None


class FailureEvaluationRequest(_Specimens):
    model_id: Sha256 | None = None
    clock: ClockSettings = Field(default_factory=ClockSettings)


Request = TypeVar("Request", bound=_Specimens)


def _pinned(backend: Backend, body: Request, **more: str) -> Request:
    """A job keeps its specimens as they were when it was accepted."""
    specimens = [*snapshot_specimens(backend, body.specimen_ids), *body.specimens]
    if not 0 < len(specimens) <= MAX_SPECIMENS:
        raise InputError(f"Give 1 to {MAX_SPECIMENS} specimens, as specimen_ids or in full.", code="too_few_specimens")
    return body.model_copy(update={"specimen_ids": [], "specimens": specimens, **more})


def _inputs(run: JobRun, params: _Specimens) -> "list[failure.SpecimenInput]":
    return [
        failure.SpecimenInput(
            each.name,
            stored_recording(run.backend, each.recording),
            stored_file(run.backend, each.load_log.file_id),
            each.load_log.options,
            each.clock_offset_s,
            each.end_s,
        )
        for each in params.specimens
    ]


@job("failure.train", "trainer")
def train(run: JobRun, params: FailureTrainingRequest) -> FailureTraining:
    model, result = failure.train(_inputs(run, params), params.settings, params.features, params.clock, runner=run)
    run.save_model(model, params.name)
    return result


@job("failure.evaluate", "trainer")
def evaluate(run: JobRun, params: FailureEvaluationRequest) -> FailureEvaluation:
    model = stored_model(run.backend, choose_model(run.backend, "failure", params.model_id), "failure")
    return failure.evaluate(_inputs(run, params), model, params.clock, runner=run)


@job("failure.analyse", "trainer")
def analyse(run: JobRun, params: FailureAnalysisRequest) -> FailureAnalysis:
    return failure.analyse(_inputs(run, params), params.settings, params.features, params.clock, runner=run)


@job("failure.align", "trainer")
def align(run: JobRun, params: FailureAlignmentRequest) -> FailureAlignment:
    return failure.align(_inputs(run, params), params.features, runner=run)


@router.post("/trainings", status_code=202)
def train_failure(body: FailureTrainingRequest, backend: WithBackend, submit: Submit) -> Job:
    """Train a model, validate it on held-out specimens, and say whether to trust it."""
    return submit(train, _pinned(backend, body))


@router.post("/evaluations", status_code=202)
def evaluate_failure(body: FailureEvaluationRequest, backend: WithBackend, submit: Submit) -> Job:
    """Score a model on specimens, beside its baselines."""
    return submit(evaluate, _pinned(backend, body, model_id=choose_model(backend, "failure", body.model_id)))


@router.post("/analyses", status_code=202)
def analyse_failure(body: FailureAnalysisRequest, backend: WithBackend, submit: Submit) -> Job:
    """Repeat every analysis of the paper, with the paper recipe."""
    return submit(analyse, _pinned(backend, body))


@router.post("/alignments", status_code=202)
def align_clocks(body: FailureAlignmentRequest, backend: WithBackend, submit: Submit) -> Job:
    """Propose each specimen's clock offset, from the fracture burst and the load drop."""
    return submit(align, _pinned(backend, body))
