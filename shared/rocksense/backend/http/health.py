"""Health and readiness, which every service answers without a key."""

from typing import Literal

from fastapi import APIRouter

from rocksense.backend.http.routing import WithBackend
from rocksense.backend.schemas import Reply
from rocksense.errors import UnavailableError

PATHS = ("/healthz", "/readyz")
router = APIRouter(tags=["Operations"])


class Health(Reply):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz")
def check_readiness(backend: WithBackend) -> Health:
    """The database is migrated and the store answers.

    The broker is not needed: without it jobs are still accepted, and are sent when it is back.
    """
    if not (backend.database.is_current() and backend.store.is_ready()):
        raise UnavailableError("The database or the store is not set up for this version. Run `rocksense migrate`.")
    return Health()
