"""What a job's function is, and what it is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel

from rocksense.backend.database import new_id
from rocksense.backend.jobs import chunks, queue
from rocksense.backend.models import register_model
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.core import JobRow
from rocksense.formats.model_file import Arrays, ModelFile, unpack_arrays
from rocksense.workflows.extraction import Request, Runner, join

Params = TypeVar("Params", bound=BaseModel)


class Interruption(BaseException):
    """This run must stop: the job was cancelled or taken over, or the server is stopping."""


class Suspension(BaseException):
    """The job needs chunks that are not there yet. It will run again from its start once they are."""

    def __init__(self, stage: str, missing: dict[str, dict[str, Any]]) -> None:
        self.stage, self.missing = stage, missing


class JobRun(Runner):
    """One attempt at a job. It is also the runner that the job hands to its workflow."""

    def __init__(self, backend: Backend, job_id: str, stopping: Callable[[], bool]) -> None:
        self.backend, self.job_id = backend, job_id
        self.stage: str | None = None
        self.done = 0.0
        self.model_id: str | None = None
        self.lost = False
        self._stopping = stopping

    def progress(self, stage: str, done: float) -> None:
        self.stage, self.done = stage, float(done)
        if self.lost or self._stopping():
            raise Interruption

    def extract(self, requests: Sequence[Request]) -> list[Arrays]:
        plans = [chunks.plan(source, extraction) for source, extraction in requests]
        wanted = {chunk_id: params for plan in plans for chunk_id, params in plan.items()}
        keys = chunks.cached(self.backend, list(wanted))
        if missing := {chunk_id: params for chunk_id, params in wanted.items() if chunk_id not in keys}:
            raise Suspension(requests[0][1].title, missing)
        return [join([unpack_arrays(self.backend.store.get(keys[chunk_id])) for chunk_id in plan]) for plan in plans]

    def save_model(self, model: ModelFile, name: str | None) -> None:
        """Register the model that this job trained."""
        self.progress("Saving the model", 0.0)
        self.model_id = register_model(self.backend, model, name).id


@dataclass(frozen=True)
class JobKind(Generic[Params]):
    name: str
    queues: tuple[str, ...]
    work: Callable[[JobRun, Params], Any]
    params_type: type[Params]
    result_type: Any

    def submit(
        self, backend: Backend, params: Params, *, job_id: str | None = None, key_id: str | None = None
    ) -> JobRow:
        body = params.model_dump(mode="json")
        return queue.enqueue(backend, job_id or new_id(), self.name, self.queues[0], body, key_id)


def job(name: str, *queues: str) -> Callable[[Callable[[JobRun, Params], Any]], JobKind[Params]]:
    """Make ``work(run, params)`` a kind of job. It must be safe to run twice, and returns a result or bytes."""

    def define(work: Callable[[JobRun, Params], Any]) -> JobKind[Params]:
        _, params_type, result_type = get_type_hints(work).values()
        return JobKind(name, queues, work, params_type, result_type)

    return define
