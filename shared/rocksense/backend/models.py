"""The model registry."""

from functools import lru_cache

from rocksense.backend.database import find, insert_missing
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.core import ModelRow
from rocksense.errors import InputError
from rocksense.formats.model_file import ModelFile, Task, read_model


def model_key(model_id: str) -> str:
    return f"models/{model_id}"


def register_model(backend: Backend, model: ModelFile, name: str | None) -> ModelRow:
    """Store a model. The same file twice is one model, under its first name."""
    summary = model.summary()
    backend.store.put(model_key(model.id), model.content)
    with backend.database.write() as session:
        name = name or f"{summary['task']} {summary['recipe']} {model.id[:8]}"
        insert_missing(session, ModelRow, [{**summary, "name": name, "bytes": len(model.content)}])
        return find(session, ModelRow, model.id)


@lru_cache(maxsize=16)
def stored_model(backend: Backend, model_id: str, task: Task | None = None) -> ModelFile:
    """A registered model, kept in memory: it never changes."""
    with backend.database.read() as session:
        row = find(session, ModelRow, model_id)
    return read_model(ModelFile.parse(backend.store.get(model_key(model_id)), row.name), task)


def default_model_id(backend: Backend, task: Task) -> str | None:
    defaults: dict[str, str] = dict(
        backend.database.glance("SELECT default_for, id FROM models WHERE default_for IS NOT NULL")
    )
    return defaults.get(task)


def choose_model(backend: Backend, task: Task, model_id: str | None) -> str:
    """The model asked for, or else the task's default. A job stores the answer, so that its result never shifts."""
    chosen = model_id or default_model_id(backend, task)
    if chosen is None:
        raise InputError(f"Give a model_id: no {task} model has been made the default.", code="no_default_model")
    return stored_model(backend, chosen, task).id
