"""Routes for API keys."""

from datetime import datetime

from fastapi import APIRouter, Request

from rocksense.backend import keys
from rocksense.backend.database import find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import NewId, WithBackend, WithCaller, access
from rocksense.backend.schemas import Body, Id, Name, Reply, Role
from rocksense.backend.tables.core import KeyRow

router = APIRouter(prefix="/v1", tags=["Keys"])


class KeyRequest(Body):
    name: Name
    """Whose it is. Rulings and acknowledgements are kept under this name."""
    role: Role


class Key(Reply):
    id: Id
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    secret: str
    """Shown this once. Only its hash is stored."""


@router.post("/keys", status_code=201, openapi_extra=access("admin"))
def create_key(body: KeyRequest, key_id: NewId, backend: WithBackend) -> NewKey:
    secret = keys.new_secret()
    row = keys.add_key(backend.database, secret, body.name, body.role, key_id)
    return NewKey(**dict(Key.model_validate(row)), secret=secret)


@router.get("/keys", openapi_extra=access("admin"))
def list_keys(paged: Paged) -> Page[Key]:
    return paged(KeyRow, Key)


@router.delete("/keys/{key_id}", openapi_extra=access("admin"))
def revoke_key(key_id: Id, backend: WithBackend, request: Request) -> Key:
    """The key stops working, and stays listed. The last admin key cannot be revoked."""
    row = keys.revoke(backend.database, key_id)
    request.app.state.callers.forget()
    return Key.model_validate(row)


@router.get("/me")
def get_own_key(caller: WithCaller, backend: WithBackend) -> Key:
    """The key that makes this request."""
    with backend.database.read() as session:
        return Key.model_validate(find(session, KeyRow, caller.key_id))
