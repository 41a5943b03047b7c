"""The seam between a workflow and the heavy passes over recordings.

A workflow asks its ``Runner`` for arrays. On a desk the runner computes them at once. In a server it takes them from
the cache, or suspends the job while feature workers compute them, and the workflow then runs again from its start.
So a workflow asks for everything that it can in one call, asks early, and has no side effects.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rocksense.formats.model_file import Arrays
from rocksense.science.recording import Recording
from rocksense.workflows.inputs import RecordingInput

#: Called with the share done, 0 to 1. In a server it raises when the job is cancelled, so call it every second or so.
Progress = Callable[[float], None]
#: A part of a recording, in units that the extraction chooses: samples, windows, hits or clips.
Span = tuple[int, int]


@dataclass(frozen=True)
class Extraction(ABC):
    """One pass over a recording.

    A subclass is a frozen dataclass under ``rocksense.workflows``. Its fields hold JSON values, tuples or such
    dataclasses, and with the recording's hash they are the cache's key. Raise ``revision`` when its output changes.
    """

    title: ClassVar[str]
    revision: ClassVar[int] = 1

    @abstractmethod
    def spans(self, recording: Recording) -> list[Span]:
        """At least one part, each a few seconds of work, found from the header alone. Refuse a bad recording here."""

    @abstractmethod
    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        """Numeric arrays for one part. The parts' arrays are joined along their first axis."""


Request = tuple[RecordingInput, Extraction]


def join(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class Runner:
    """Runs extractions in this process. Subclasses show progress, or hand the work to others."""

    def progress(self, stage: str, done: float) -> None:
        """Say how far ``stage`` has come, from 0 to 1."""

    def extract(self, requests: Sequence[Request]) -> list[Arrays]:
        plans = [extraction.spans(source.recording) for source, extraction in requests]
        total, finished = sum(map(len, plans)), 0
        results = []
        for (source, extraction), spans in zip(requests, plans, strict=True):
            parts = []
            for span in spans:

                def report(done: float, title: str = extraction.title, before: int = finished) -> None:
                    self.progress(title, (before + done) / total)

                parts.append(extraction.run(source.recording, span, report))
                report(1.0)
                finished += 1
            results.append(join(parts))
        return results


LOCAL = Runner()
