"""API keys. They are long and random, so a plain SHA-256 is hash enough."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import cast, get_args

from sqlalchemy import select

from rocksense.backend.database import Database, find, insert_missing, new_id
from rocksense.backend.schemas import Role
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import KeyRow
from rocksense.errors import ConflictError

_RANKS = {role: rank for rank, role in enumerate(get_args(Role))}


@dataclass(frozen=True)
class Caller:
    """The key behind a request."""

    key_id: str
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return _RANKS[self.role] >= _RANKS[role]


def key_hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret() -> str:
    return f"rs_{secrets.token_urlsafe(32)}"


def add_key(database: Database, secret: str, name: str, role: Role, key_id: str | None = None) -> KeyRow:
    """Store a key, unless it is there already. A revoked key stays revoked."""
    values = {"id": key_id or new_id(), "name": name, "role": role, "sha256": key_hash(secret)}
    with database.write() as session:
        insert_missing(session, KeyRow, [values])
        row = session.scalar(select(KeyRow).where(KeyRow.sha256 == values["sha256"]))
    if row is None:
        raise ConflictError(f"This request already made the key {key_id}, and a key is shown only once.")
    return row


def has_keys(database: Database) -> bool:
    with database.read() as session:
        return session.scalar(select(KeyRow.id).limit(1)) is not None


def identify(database: Database, sha256: str) -> Caller | None:
    with database.read() as session:
        row = session.scalar(select(KeyRow).where(KeyRow.sha256 == sha256, KeyRow.revoked_at.is_(None)))
    return None if row is None else Caller(row.id, row.name, cast(Role, row.role))


def revoke(database: Database, key_id: str) -> KeyRow:
    with database.write() as session:
        live_admins = select(KeyRow.id).where(KeyRow.role == "admin", KeyRow.revoked_at.is_(None))
        if session.scalars(live_admins.order_by(KeyRow.seq).with_for_update()).all() == [key_id]:
            raise ConflictError("This is the last admin key. Make another first.", code="last_admin_key")
        row = find(session, KeyRow, key_id)
        row.revoked_at = row.revoked_at or now()
        return row
