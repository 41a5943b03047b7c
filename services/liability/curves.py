"""Routes for indices from test curves."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_file
from rocksense.backend.http.routing import Submit, WithBackend
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.schemas import Body, Job, LoadLogRef, Name
from rocksense.errors import InputError
from rocksense.formats.source import Source
from rocksense.formats.tables import ListOptions, LoadLogOptions
from rocksense.services.liability.choices import FileRef, WithModel
from rocksense.workflows import liability
from rocksense.workflows.liability.curves import CurveIndices, GroupIndices
from rocksense.workflows.liability.settings import Shape

router = APIRouter(prefix="/v1/liability", tags=["Liability"])


class IndicesRequest(Body):
    curve: LoadLogRef
    shape: Shape = Field(default_factory=Shape, examples=[{"diameter_mm": 50, "height_mm": 100}])


class NamedCurve(FileRef):
    name: Name
    """As the table's `curve` column has it."""


class GroupIndicesRequest(WithModel):
    table: FileRef
    """A list of curves, with a `curve` column, and optionally `specimen`, sizes, `index` and a column to group by."""
    curves: list[NamedCurve] = Field(min_length=1, max_length=5000)
    by: Name | None = None
    shape: Shape = Field(default_factory=Shape)
    """For the sizes that the table leaves out."""
    options: LoadLogOptions = Field(default_factory=LoadLogOptions)
    table_options: ListOptions = Field(default_factory=ListOptions)


@job("liability.indices", "liability")
def indices(run: JobRun, params: IndicesRequest) -> CurveIndices:
    return liability.indices(stored_file(run.backend, params.curve.file_id), params.shape, options=params.curve.options)


@job("liability.groups", "liability")
def groups(run: JobRun, params: GroupIndicesRequest) -> GroupIndices:
    file_ids = {curve.name: curve.file_id for curve in params.curves}

    def find(name: str) -> Source:
        if name not in file_ids:
            raise InputError("the request's curves have none of this name.", code="no_such_file")
        return stored_file(run.backend, file_ids[name])

    table, model = stored_file(run.backend, params.table.file_id), params.model(run.backend)
    return liability.group_indices(
        table,
        params.by,
        params.shape,
        model=model,
        options=params.options,
        table_options=params.table_options,
        find=find,
        runner=run,
    )


@router.post("/indices", status_code=202)
def compute_liability_indices(body: IndicesRequest, submit: Submit) -> Job:
    """RC, KE, WET and DT from one specimen's curve. The job's figure shows the areas and points used."""
    return submit(indices, body)


@router.post("/group-indices", status_code=202)
def compute_liability_group_indices(body: GroupIndicesRequest, backend: WithBackend, submit: Submit) -> Job:
    """Indices from many specimens' curves, and the grade of each group's means."""
    return submit(groups, body.pinned(backend))
