"""Crack models, ready to use."""

from functools import lru_cache

from rocksense.backend.models import choose_model, stored_model
from rocksense.backend.runtime import Backend
from rocksense.workflows import crack


@lru_cache(maxsize=4)
def _loaded(backend: Backend, model_id: str) -> crack.CrackModel:
    return crack.load(stored_model(backend, model_id, "crack"))


def crack_model(backend: Backend, model_id: str | None) -> crack.CrackModel:
    """The model asked for, or else the default, with its kernel factorised once."""
    return _loaded(backend, choose_model(backend, "crack", model_id))
