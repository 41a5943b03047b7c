"""Routes for a finished job's result: as JSON, as a spreadsheet, as figures and as a report."""

from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse

from rocksense.backend.http.routing import WithBackend, attachment, returns
from rocksense.backend.jobs.results import result_of
from rocksense.backend.schemas import Name, Reply
from rocksense.backend.tables.core import JobRow
from rocksense.formats.figures import ImageFormat, Language, figures_of, render
from rocksense.formats.reports import HEADERS, report
from rocksense.services.gateway.jobs import job_when_ended

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Jobs"])
EndedJob = Annotated[JobRow, Depends(job_when_ended)]
_SHEETS = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
_IMAGES = {"png": "image/png", "svg": "image/svg+xml"}


class FigureNames(Reply):
    figures: list[str]


@router.get("/result", responses=returns(*_SHEETS.values()))
def get_job_result(job: EndedJob, backend: WithBackend, format: Literal["json", "csv", "xlsx"] = "json") -> Response:
    """The result, which never changes. A failed job answers 422 with its error, and an unfinished one 409."""
    content = result_of(backend, job)
    if format == "json":
        return Response(content, media_type="application/json")
    from rocksense.formats.exports import export_result

    headers = attachment(f"{job.kind}-{job.id[:8]}.{format}")
    return Response(export_result(orjson.loads(content), format), headers=headers, media_type=_SHEETS[format])


@router.get("/figures")
def list_job_figures(job: EndedJob, backend: WithBackend) -> FigureNames:
    return FigureNames(figures=list(figures_of(orjson.loads(result_of(backend, job)))))


@router.get("/figures/{name}", response_class=Response, responses=returns(*_IMAGES.values()))
def get_job_figure(
    job: EndedJob, name: Name, backend: WithBackend, format: ImageFormat = "png", language: Language = "en"
) -> Response:
    image = render(orjson.loads(result_of(backend, job)), name, format, language)
    return Response(image, media_type=_IMAGES[format])


@router.get("/report", response_class=Response, responses=returns("text/html"))
def get_job_report(job: EndedJob, backend: WithBackend, language: Language = "en") -> Response:
    """One self-contained page that prints on A4. A kind of result that has no report answers 404."""
    page = report(orjson.loads(result_of(backend, job)), language=language)
    return HTMLResponse(page, headers=HEADERS | attachment(f"{job.kind}-{job.id[:8]}-{language}.html"))
