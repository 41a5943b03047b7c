"""The model and the vote that a request grades with."""

from functools import lru_cache
from typing import Self

from rocksense.backend.files import stored_file
from rocksense.backend.models import default_model_id, stored_model
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Sha256
from rocksense.formats.source import Source
from rocksense.workflows.liability.model import LiabilityModel, default_model, load


class FileRef(Body):
    """An uploaded file."""

    file_id: Sha256


@lru_cache(maxsize=16)
def _loaded(backend: Backend, model_id: str) -> LiabilityModel:
    shipped = default_model()
    return shipped if model_id == shipped.file.id else load(stored_model(backend, model_id, "liability"))


class WithModel(Body):
    model_id: Sha256 | None = None
    """Without one, the model that an admin made the default, or else the one that ships with rocksense."""

    def model(self, backend: Backend) -> LiabilityModel:
        chosen = self.model_id or default_model_id(backend, "liability")
        return _loaded(backend, chosen) if chosen else default_model()

    def pinned(self, backend: Backend) -> Self:
        """With its model named, so that a job's result does not depend on when it runs."""
        return self.model_copy(update={"model_id": self.model(backend).file.id})


class WithStandard(WithModel):
    standard: FileRef | None = None
    """A table of the standard's 81 combinations, to use in place of our vote."""

    def printed_table(self, backend: Backend) -> Source | None:
        return stored_file(backend, self.standard.file_id) if self.standard else None
