"""Watching a feed to its end, with a monitor here or on a server."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, Literal, Protocol

from rocksense.errors import InputError, RocksenseError
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stream_file import Layout
from rocksense.workflows.failure.results import Alarm
from rocksense.workflows.inputs import InputSummary, as_recording, summarise
from rocksense.workflows.live.feeds import Piece, paced, pieces_of, sound_of
from rocksense.workflows.live.following import PIPE_NAME, follow_file, follow_pipe
from rocksense.workflows.live.monitor import Block, Monitor, state_of
from rocksense.workflows.live.results import About, Answer, FeedError, LiveState, Watch
from rocksense.workflows.live.settings import STALLED_S, FeedSettings

#: The files of a recording, or a pipe.
FeedLike = Sequence[str | os.PathLike[str]] | BinaryIO


class Scoring(Protocol):
    """A monitor here, or a stream on a server."""

    stream_id: str | None
    unacknowledged: int

    def open(self, layout: Layout, name: str) -> About: ...

    def feed(self, block: Block) -> Answer: ...

    def finish(self) -> Answer: ...

    def acknowledge(self) -> None: ...


class LocalScoring:
    def __init__(self, monitor: Callable[[Layout, str], Monitor]) -> None:
        self.stream_id: str | None = None
        self.unacknowledged, self._make = 0, monitor

    def open(self, layout: Layout, name: str) -> About:
        self._monitor = self._make(layout, name)
        self._make(layout, name).rehearse()
        return self._monitor.about()

    def feed(self, block: Block) -> Answer:
        answer = self._monitor.feed(block)
        self.unacknowledged += len(answer["alarms"])
        return answer

    def finish(self) -> Answer:
        return self._monitor.finish()

    def acknowledge(self) -> None:
        self.unacknowledged = 0


@dataclass
class Console:
    """What a watch shares with whoever attends it, on any thread. ``on_answer`` is called after each block."""

    on_answer: Callable[[Answer], None] = lambda answer: None
    stop: threading.Event = field(default_factory=threading.Event)
    acknowledge: threading.Event = field(default_factory=threading.Event)
    about: About | None = None
    latest: Answer | None = None
    #: From when the latest block was due to its answer, plus the signal that was waiting behind it.
    delay_s: float = 0.0
    heard_at: float = 0.0
    unacknowledged: int = 0
    bytes: int = 0

    @property
    def stalled(self) -> bool:
        return self.latest is None or time.monotonic() - self.heard_at > STALLED_S

    @property
    def state(self) -> LiveState:
        signal = self.latest["signal"] if self.latest else "no_data"
        return state_of(signal, stalled=self.stalled, unacknowledged=self.unacknowledged)


def _open_feed(
    feed: FeedLike, options: RecordingOptions, settings: FeedSettings, notes: list[str]
) -> tuple[str, Iterator[Piece | None], list[InputSummary]]:
    """Its name, its pieces, and its files if they are finished."""
    if not isinstance(feed, Sequence):
        return PIPE_NAME, follow_pipe(feed, options, settings.pace), []
    if settings.follow:
        if len(feed) != 1:
            raise InputError("`--follow` takes one file.", code="bad_setting")
        return Path(feed[0]).name, follow_file(Path(feed[0]), options, settings.pace, notes), []
    source = as_recording(feed, options)
    sound = sound_of(source.recording)
    notes += sound.notes
    return sound.name, pieces_of(sound, settings.pace), summarise(source.sources)


def _answers(
    name: str, pieces: Iterator[Piece | None], scoring: Scoring, settings: FeedSettings, console: Console
) -> Iterator[Answer]:
    def opening() -> Iterator[Piece | None]:
        """Pacing starts once the monitor is ready."""
        for piece in pieces:
            if piece and console.about is None:
                console.about = scoring.open(piece.layout, name)
            yield piece

    numbers, console.heard_at = count(), time.monotonic()
    for piece, due in paced(opening(), settings.pace):
        if console.acknowledge.is_set():
            console.acknowledge.clear()
            scoring.acknowledge()
            console.unacknowledged = scoring.unacknowledged
        if piece:
            answer = scoring.feed(Block(next(numbers), piece.content, piece.start_s))
            console.unacknowledged, console.latest, console.heard_at = scoring.unacknowledged, answer, time.monotonic()
            console.delay_s = max(0.0, console.heard_at - due) + piece.behind_s
            console.bytes += len(piece.content)
            yield answer
        if console.stop.is_set() or time.monotonic() - console.heard_at > (settings.idle_s or math.inf):
            return


def watch(
    task: Literal["failure", "crack"],
    feed: FeedLike,
    scoring: Scoring,
    settings: FeedSettings | None = None,
    *,
    options: RecordingOptions | None = None,
    console: Console | None = None,
    scored_with: dict[str, Any] | None = None,
) -> Watch:
    """Score a feed until it ends, goes wrong or is stopped. ``scored_with`` are the monitor's settings."""
    settings, options, console = settings or FeedSettings(), options or RecordingOptions(), console or Console()
    notes: list[str] = []
    errors: list[FeedError] = []
    answers: list[Answer] = []
    name, pieces, inputs = _open_feed(feed, options, settings, notes)
    try:
        for answer in _answers(name, pieces, scoring, settings, console):
            console.on_answer(answer)
            if answer["windows"] or answer["events"] or answer["gap"]:
                answers.append(answer)
    except RocksenseError as error:
        if console.latest is None:
            raise
        errors.append({"message": f"The watch ended at {console.latest['end_s']:g} s. {error}"})
    if console.about is None or console.latest is None:
        raise InputError(f"No samples came from {name}.", code="empty_file")
    state = state_of(console.state, stalled=bool(errors), unacknowledged=console.unacknowledged)
    if not errors:  # A server closes a stream that is left open by itself.
        answers.append(scoring.finish())
        console.on_answer(answers[-1])
    alarms: list[Alarm] = []
    for answer in answers:
        if answer["continued"]:
            alarms[-1] = answer["continued"]
        alarms += answer["alarms"]
    return {
        "result": "failure.watch" if task == "failure" else "crack.watch",
        **console.about,
        "notes": [*notes, *console.about["notes"]],
        "inputs": inputs or [InputSummary(name=name, bytes=console.bytes)],
        "settings": {**(scored_with or {}), **asdict(settings), "recording": asdict(options)},
        "stream_id": scoring.stream_id,
        "state": state,
        "windows": [window for answer in answers for window in answer["windows"]],
        "alarms": alarms,
        "events": [event for answer in answers for event in answer["events"]],
        "gaps": [answer["gap"] for answer in answers if answer["gap"]],
        "errors": errors,
    }
