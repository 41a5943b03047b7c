"""Routes that grade rows at once, and uploaded tables as a job."""

from typing import Annotated, Any, cast

import orjson
from fastapi import APIRouter, Request, Response
from pydantic import Field, WithJsonSchema
from starlette.concurrency import run_in_threadpool

from rocksense.backend.files import stored_file
from rocksense.backend.http.routing import Submit, WithBackend, json_reply
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Job, TableRef
from rocksense.errors import InputError, LimitError
from rocksense.science.liability.standard import INDICES
from rocksense.services.liability.choices import WithStandard
from rocksense.services.liability.rulings import stored_rulings
from rocksense.workflows import liability
from rocksense.workflows.liability.grading import Grades
from rocksense.workflows.liability.printed_table import StandardTable
from rocksense.workflows.liability.settings import GradeSettings

router = APIRouter(prefix="/v1/liability", tags=["Liability"])
MAX_ROWS = 100_000
_CELL = {"type": ["number", "string", "null"], "description": 'A number, a bound such as ">500", or null.'}
# Cells are not checked here, so that a bad one costs only its own row.
Row = Annotated[dict[str, Any], WithJsonSchema({"type": "object", "properties": dict.fromkeys(INDICES, _CELL)})]


class GradesRequest(WithStandard):
    rows: list[Row] = Field(examples=[[{"sample": "B-01", "dt_ms": 38, "wet": 6.4, "ke": 7.1, "rc_mpa": 21.5}]])
    """Up to 100,000. Other keys pass through."""
    settings: GradeSettings | None = None
    """With `key_column` or `by`, each row shows any ruling on it."""


class TableGradesRequest(WithStandard):
    table: TableRef
    settings: GradeSettings = Field(default_factory=GradeSettings)


def _grade(backend: Backend, content: bytes) -> Response:
    body = GradesRequest.model_validate_json(content)
    if len(body.rows) > MAX_ROWS:
        raise LimitError(f"A request takes up to {MAX_ROWS:,} rows. Upload more as a file, for /table-grades.")
    model, standard = body.model(backend), body.printed_table(backend)
    try:
        rulings = stored_rulings(backend)
        return json_reply(
            liability.grade_rows(
                body.rows, body.settings, model=model, standard=standard, rulings=rulings, as_json=True
            )
        )
    except orjson.JSONEncodeError as error:
        raise InputError(f"A value in a row cannot be passed through: {error}. Send it as text.") from error


def _request_body() -> dict[str, Any]:
    # The parts that it refers to are in the document already, from the route for tables.
    schema = GradesRequest.model_json_schema(ref_template="#/components/schemas/{model}")
    del schema["$defs"]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post("/grades", response_model=Grades, openapi_extra=_request_body())
async def grade_liability(request: Request) -> Response:
    """Grade rows, each with its reasons. A bad row goes to `errors`, and the others are still graded."""
    # The body is parsed and checked in one pass, which takes half the time of FastAPI's two.
    return await run_in_threadpool(_grade, request.app.state.backend, await request.body())


@job("liability.grade", "liability")
def grade_table(run: JobRun, params: TableGradesRequest) -> Grades:
    rulings = list(stored_rulings(run.backend))
    result = liability.grade_columnar(
        stored_file(run.backend, params.table.file_id),
        params.settings,
        model=params.model(run.backend),
        options=params.table.options,
        standard=params.printed_table(run.backend),
        rulings=rulings or None,
        as_json=True,
    )
    return cast(Grades, result)


@router.post("/table-grades", status_code=202)
def grade_liability_table(body: TableGradesRequest, backend: WithBackend, submit: Submit) -> Job:
    """Grade an uploaded table's rows, or with `by` its groups' means. The job's result can be had as CSV or XLSX."""
    return submit(grade_table, body.pinned(backend))


@router.get("/standard")
def get_liability_standard() -> StandardTable:
    """Our vote on each of the 81 combinations of levels."""
    return liability.standard_table()
