"""Stored specimens, for the services that train and evaluate on them."""

from collections.abc import Sequence

from rocksense.backend.database import find
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import SpecimenBody
from rocksense.backend.tables.core import SpecimenRow


def snapshot_specimens(backend: Backend, specimen_ids: Sequence[str]) -> list[SpecimenBody]:
    """The specimens as they are now. A job keeps this copy, so that a later edit does not reach it."""
    with backend.database.read() as session:
        rows = [find(session, SpecimenRow, specimen_id) for specimen_id in specimen_ids]
    return [SpecimenBody.model_validate(row, from_attributes=True) for row in rows]
