"""Labels that users give to single events."""

import sqlalchemy as sa
from alembic import op

from rocksense.backend.tables.base import Serial

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "crack_labels",
        sa.Column("seq", Serial, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("file_id", sa.String(), nullable=False),
        sa.Column("recording", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("label", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_crack_labels")),
        sa.UniqueConstraint("id", name=op.f("uq_crack_labels_id")),
    )
    op.create_index(op.f("ix_crack_labels_file_id"), "crack_labels", ["file_id"])
