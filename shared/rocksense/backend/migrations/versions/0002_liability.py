"""Rulings, mine sources, and their batches and results."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from rocksense.backend.tables.base import Serial

revision = "0002"
down_revision = "0001"


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _create_listed(name: str, *columns: sa.Column[Any], **options: Any) -> None:
    op.create_table(
        name,
        _required("seq", Serial),
        _required("id", sa.String()),
        *columns,
        sa.PrimaryKeyConstraint("seq", name=op.f(f"pk_{name}")),
        sa.UniqueConstraint("id", name=op.f(f"uq_{name}_id")),
        **options,
    )


def upgrade() -> None:
    _create_listed(
        "liability_rulings",
        _required("created_at", sa.DateTime()),
        _required("key", sa.String()),
        _required("key_id", sa.String()),
        _required("request", sa.JSON(none_as_null=True)),
        _required("ruling", sa.JSON(none_as_null=True)),
    )
    op.create_index("ix_liability_rulings_key", "liability_rulings", ["key"])
    _create_listed(
        "liability_sources",
        _required("created_at", sa.DateTime()),
        _required("name", sa.String()),
        _required("url", sa.String()),
        sa.Column("results_url", sa.String()),
        _required("settings", sa.JSON(none_as_null=True)),
        sa.Column("schedule", sa.JSON(none_as_null=True)),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("last_job_id", sa.String()),
    )
    _create_listed(
        "liability_batches",
        _required("source_id", sa.String()),
        _required("recipe", sa.String()),
        sa.Column("run", sa.String()),
        _required("stored", sa.BigInteger()),
        _required("delivered", sa.BigInteger()),
        _required("summary", sa.JSON()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_liability_batches_source_id_seq", "liability_batches", ["source_id", "seq"])
    op.create_table(
        "liability_results",
        sa.Column("id", Serial, nullable=False, autoincrement=False),
        _required("review", sa.Boolean()),
        _required("content", sa.Text()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_liability_results")),
    )
    op.create_table(
        "liability_current_results",
        _required("source_and_key", sa.String()),
        _required("fingerprint", sa.String()),
        _required("result_id", sa.BigInteger()),
        sa.PrimaryKeyConstraint("source_and_key", name=op.f("pk_liability_current_results")),
    )
    op.create_index("ix_liability_current_results_result_id", "liability_current_results", ["result_id"])
