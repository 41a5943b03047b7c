"""The job that lists a recording's hits."""

from fastapi import APIRouter

from rocksense.backend.files import stored_recording
from rocksense.backend.http.routing import Submit
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.schemas import Body, Job, RecordingRef
from rocksense.workflows.hits import HitList, HitSettings, find_hits

router = APIRouter(prefix="/v1", tags=["Failure probability"])


class HitsRequest(Body):
    recording: RecordingRef
    settings: HitSettings


@job("hits.list", "failure")
def find(run: JobRun, params: HitsRequest) -> HitList:
    return find_hits(stored_recording(run.backend, params.recording), params.settings, runner=run)


@router.post("/hits", status_code=202)
def list_hits(body: HitsRequest, submit: Submit) -> Job:
    """List a recording's hits with their classic features, running totals and b-value."""
    return submit(find, body)
