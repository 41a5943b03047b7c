"""Recordings in the forms that instruments write: one module a format, behind ``open_recording``.

The command line imports this package for its help, so nothing heavy loads until a file is opened.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocksense.formats.recordings.options import RecordingOptions

if TYPE_CHECKING:
    from rocksense.formats.source import SourceLike
    from rocksense.science.recording import Recording


def open_recording(
    sources: "SourceLike | Sequence[SourceLike]", options: RecordingOptions | None = None
) -> "Recording":
    """One file, or the numbered parts of one recording in any order.

    Only headers are read where the format allows it, and no file stays open.
    """
    from rocksense.formats.recordings.parts import open_parts

    return open_parts(sources, options or RecordingOptions())
