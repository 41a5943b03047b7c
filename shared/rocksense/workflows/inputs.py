"""The one record that every way in becomes, and how results name it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from typing_extensions import TypedDict

from rocksense.formats.model_file import TrainingFile
from rocksense.formats.recordings import open_recording
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.parts import find_sources
from rocksense.formats.source import Source, SourceLike
from rocksense.science.recording import Recording


class InputSummary(TypedDict):
    """How a result names a file. Training files and uploads are also named by hash, in the model and the job."""

    name: str
    bytes: int


def summarise(sources: Sequence[Source]) -> list[InputSummary]:
    return [InputSummary(name=source.name, bytes=source.size) for source in sources]


def fingerprint(sources: Sequence[Source]) -> list[TrainingFile]:
    """Name and hash of each distinct file, for a model's manifest."""
    return [TrainingFile(name=source.name, sha256=source.sha256()) for source in dict.fromkeys(sources)]


@dataclass(frozen=True)
class RecordingInput:
    """A recording's files, in order, and what the files leave unsaid."""

    sources: tuple[Source, ...]
    options: RecordingOptions = field(default_factory=RecordingOptions)

    @cached_property
    def recording(self) -> Recording:
        return open_recording(self.sources, self.options)


RecordingLike = RecordingInput | SourceLike | Sequence[SourceLike]


def as_recording(recording: RecordingLike, options: RecordingOptions | None = None) -> RecordingInput:
    if isinstance(recording, RecordingInput):
        return recording
    return RecordingInput(tuple(find_sources(recording)), options or RecordingOptions())
