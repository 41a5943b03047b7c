"""Jobs on whole recordings: their MFCCs, and their failure probability."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_recording
from rocksense.backend.http.routing import Submit, WithBackend
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.models import choose_model, stored_model
from rocksense.backend.schemas import Body, Job, RecordingRef, Sha256
from rocksense.science.failure.settings import AlarmSettings, FeatureSettings
from rocksense.workflows import failure
from rocksense.workflows.failure.results import FailureFeatures, FailurePrediction

router = APIRouter(prefix="/v1/failure", tags=["Failure probability"])


class FailurePredictionRequest(Body):
    recording: RecordingRef
    model_id: Sha256 | None = None
    alarms: AlarmSettings = Field(default_factory=AlarmSettings)


class FailureFeaturesRequest(Body):
    recording: RecordingRef
    features: FeatureSettings = Field(default_factory=FeatureSettings)


@job("failure.predict", "failure")
def predict(run: JobRun, params: FailurePredictionRequest) -> FailurePrediction:
    model = stored_model(run.backend, choose_model(run.backend, "failure", params.model_id), "failure")
    return failure.predict(stored_recording(run.backend, params.recording), model, params.alarms, runner=run)


@job("failure.features", "failure")
def features(run: JobRun, params: FailureFeaturesRequest) -> FailureFeatures:
    return failure.features(stored_recording(run.backend, params.recording), params.features, runner=run)


@router.post("/predictions", status_code=202)
def predict_failure(body: FailurePredictionRequest, backend: WithBackend, submit: Submit) -> Job:
    """Give the failure probability of each window or hit of a recording, and its alarms."""
    return submit(predict, body.model_copy(update={"model_id": choose_model(backend, "failure", body.model_id)}))


@router.post("/features", status_code=202)
def extract_failure_features(body: FailureFeaturesRequest, submit: Submit) -> Job:
    """Extract the twelve MFCCs of each window or hit."""
    return submit(features, body)
