"""Routes for listing, downloading, importing and choosing models."""

from importlib import import_module
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select, update
from starlette.concurrency import run_in_threadpool

from rocksense.backend.database import find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import BINARY, WithBackend, access, attachment, returns
from rocksense.backend.models import register_model, stored_model
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Model, Name, Sha256
from rocksense.backend.tables.core import ModelRow
from rocksense.errors import ConflictError, InputError
from rocksense.formats.model_file import MAX_MODEL_BYTES, Manifest, ModelFile, Task

router = APIRouter(prefix="/v1/models", tags=["Models"])


class ModelDetail(Model):
    manifest: Manifest


def _import(backend: Backend, content: bytes, name: str | None) -> Model:
    model = ModelFile.parse(content, "This file")
    try:
        manifest = TypeAdapter(Manifest).validate_python(model.manifest, strict=True)
        TypeAdapter(Name).validate_python(manifest["recipe"])
    except ValidationError as error:
        raise InputError("This model file is damaged: its manifest is malformed.", code="not_a_model") from error
    import_module(f"rocksense.workflows.{manifest['task']}.model").load(model)
    return Model.model_validate(register_model(backend, model, name))


@router.post("", status_code=201, openapi_extra=access(max_bytes=MAX_MODEL_BYTES, binary=True))
async def import_model(request: Request, backend: WithBackend, name: Annotated[Name | None, Query()] = None) -> Model:
    """Register a model file, from the CLI or from another server."""
    return await run_in_threadpool(_import, backend, await request.body(), name)


@router.get("")
def list_models(paged: Paged, task: Task | None = None) -> Page[Model]:
    return paged(ModelRow, Model, *([ModelRow.task == task] if task else []))


@router.get("/{model_id}")
def get_model(model_id: Sha256, backend: WithBackend) -> ModelDetail:
    with backend.database.read() as session:
        model = Model.model_validate(find(session, ModelRow, model_id))
    return ModelDetail(**dict(model), manifest=stored_model(backend, model_id).manifest)


@router.get("/{model_id}/file", response_class=Response, responses=returns(BINARY))
def download_model(model_id: Sha256, backend: WithBackend) -> Response:
    """The file that the CLI takes as `--model`."""
    model = get_model(model_id, backend)
    content = stored_model(backend, model_id).content
    return Response(content, headers=attachment(f"{model.name}.model"), media_type=BINARY)


@router.put("/{model_id}/default", openapi_extra=access("admin"))
def set_default_model(model_id: Sha256, backend: WithBackend) -> Model:
    """Use this model for its task wherever a request names none. A model of simulated data is refused."""
    with backend.database.write() as session:
        model = find(session, ModelRow, model_id)
        if model.simulated:
            raise ConflictError("A model trained on simulated data cannot be the default.", code="simulated_model")
        # Two admins at once take turns here, and neither trips over the other's default.
        session.execute(select(ModelRow.id).where(ModelRow.task == model.task).order_by(ModelRow.seq).with_for_update())
        session.execute(update(ModelRow).where(ModelRow.default_for == model.task).values(default_for=None))
        session.execute(update(ModelRow).where(ModelRow.id == model_id).values(default_for=model.task))
        return Model.model_validate(find(session, ModelRow, model_id))


@router.delete("/{model_id}/default", openapi_extra=access("admin"))
def clear_default_model(model_id: Sha256, backend: WithBackend) -> Model:
    """Leave the task with no default. Liability then goes back to the model that ships with rocksense."""
    with backend.database.write() as session:
        model = find(session, ModelRow, model_id)
        model.default_for = None
        return Model.model_validate(model)
