"""Routes that show how an uploaded file is understood, before anything is computed from it."""

from fastapi import APIRouter, Response

from rocksense.backend.files import stored_file, stored_recording
from rocksense.backend.http.routing import Submit, WithBackend, access, json_reply
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.schemas import Body, Job, RecordingRef, TableRef
from rocksense.formats.tables.options import LayoutName
from rocksense.workflows import recordings, tables

router = APIRouter(prefix="/v1", tags=["Files"])


class PreviewRequest(Body):
    table: TableRef
    layout: LayoutName = "auto"


class InspectionRequest(Body):
    recording: RecordingRef


@router.post("/tables/preview", response_model=tables.Preview, openapi_extra=access("viewer"))
def preview_table(body: PreviewRequest, backend: WithBackend) -> Response:
    """Columns, units, the first rows, and every row that is left out or bad."""
    return json_reply(tables.preview(stored_file(backend, body.table.file_id), body.layout, body.table.options))


@job("recording.inspect", "ingest")
def inspect(run: JobRun, params: InspectionRequest) -> recordings.Inspection:
    return recordings.inspect(stored_recording(run.backend, params.recording), runner=run)


@router.post("/inspections", status_code=202)
def inspect_recording(body: InspectionRequest, submit: Submit) -> Job:
    """A recording's rate, channels and units, with its clipping, silences and gaps."""
    return submit(inspect, body)
