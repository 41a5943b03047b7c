"""Freeing space in the store, in step with the database."""

import logging

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rocksense.backend.database import insert_missing
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.core import TrashRow
from rocksense.errors import UnavailableError

log = logging.getLogger(__name__)


def discard(session: Session, *prefixes: str) -> None:
    """Have these removed if this transaction commits. A discarded prefix is never written to again."""
    insert_missing(session, TrashRow, [{"prefix": prefix} for prefix in prefixes])


def empty_trash(backend: Backend) -> None:
    """Remove what can be removed now; the rest waits for the next call."""
    with backend.database.read() as session:
        prefixes = session.scalars(select(TrashRow.prefix)).all()
    removed = []
    for prefix in prefixes:
        try:
            backend.store.delete(prefix)
        except (UnavailableError, OSError) as error:
            log.warning("Could not remove %s yet: %s", prefix, error)
            break
        removed.append(prefix)
    if removed:
        with backend.database.write() as session:
            session.execute(delete(TrashRow).where(TrashRow.prefix.in_(removed[:10_000])))
