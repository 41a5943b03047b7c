"""Training, comparing and describing, for bursting liability."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_file
from rocksense.backend.http.routing import Submit
from rocksense.backend.jobs.run import JobRun, job
from rocksense.backend.schemas import Body, Job, Name, TableRef
from rocksense.formats.source import Source
from rocksense.formats.tables import TableOptions
from rocksense.workflows import liability
from rocksense.workflows.liability.description import Description
from rocksense.workflows.liability.settings import CompareSettings, Labels, TrainSettings
from rocksense.workflows.liability.training import Comparison, Training

router = APIRouter(prefix="/v1/liability", tags=["Liability"])


class _GradedTable(Body):
    table: TableRef | None = None
    """A table with the four indices and a grade. Without one, the 95 published rows."""

    def opened(self, run: JobRun) -> tuple[Source | None, TableOptions | None]:
        return (stored_file(run.backend, self.table.file_id), self.table.options) if self.table else (None, None)


class LiabilityTrainingRequest(_GradedTable):
    settings: TrainSettings = Field(default_factory=TrainSettings, examples=[{"method": "gwo-svm"}])
    name: Name | None = None
    """What to call the model."""


class ComparisonRequest(_GradedTable):
    settings: CompareSettings = Field(default_factory=CompareSettings, examples=[{"repeats": 2}])


class DescriptionRequest(_GradedTable):
    settings: Labels = Field(default_factory=Labels)


@job("liability.train", "trainer")
def train(run: JobRun, params: LiabilityTrainingRequest) -> Training:
    table, options = params.opened(run)
    file, result = liability.train(table, params.settings, options=options, runner=run)
    run.save_model(file, params.name)
    return result


@job("liability.compare", "trainer")
def compare(run: JobRun, params: ComparisonRequest) -> Comparison:
    table, options = params.opened(run)
    return liability.compare(table, params.settings, options=options, runner=run)


@job("liability.describe", "trainer")
def describe(run: JobRun, params: DescriptionRequest) -> Description:
    table, options = params.opened(run)
    return liability.describe(table, params.settings, options=options)


@router.post("/trainings", status_code=202)
def train_liability(body: LiabilityTrainingRequest, submit: Submit) -> Job:
    """Train the monotone model or one of the paper's SVMs. The finished job names the model."""
    return submit(train, body)


@router.post("/comparisons", status_code=202)
def compare_liability(body: ComparisonRequest, submit: Submit) -> Job:
    """Score the default model, the paper's eight SVMs and the vote on the same held-out folds."""
    return submit(compare, body)


@router.post("/descriptions", status_code=202)
def describe_liability(body: DescriptionRequest, submit: Submit) -> Job:
    """Statistics by grade, class shares and correlations. The job's figures have the box and ridge plots."""
    return submit(describe, body)
