"""Labels that users give to single events."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from rocksense.backend.tables.base import Resource


class CrackLabelRow(Resource):
    """``id`` is the hash of the recording's files and ``start_s``. A ``label`` of None excludes the event."""

    __tablename__ = "crack_labels"
    noun = "label"

    #: The recording's first file.
    file_id: Mapped[str] = mapped_column(index=True)
    recording: Mapped[dict[str, Any]]
    start_s: Mapped[float]
    label: Mapped[str | None]
