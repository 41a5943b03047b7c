"""Watching a feed to its end, with a monitor here or on a server."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, Protocol

from rocksense.errors import InputError
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stream_file import Layout
from rocksense.workflows.inputs import InputSummary, as_recording, summarise
from rocksense.workflows.live.feeds import Piece, paced, pieces_of, sound_of
from rocksense.workflows.live.following import PIPE_NAME, follow_file, follow_pipe
from rocksense.workflows.live.monitor import Block, Monitor, state_of
from rocksense.workflows.live.results import About, Answer, LiveState, Watch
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

    @property
    def stalled(self) -> bool:
        return self.latest is None or time.monotonic() - self.heard_at > STALLED_S

    @property
    def state(self) -> LiveState:
        signal = self.latest["signal"] if self.latest else "no_data"
        return state_of(signal, stalled=self.stalled, unacknowledged=self.unacknowledged)


def _open_feed(
    feed: FeedLike, options: RecordingOptions, settings: FeedSettings, notes: list[str]
) -> tuple[str, Iterator[Piece | None], Callable[[int], list[InputSummary]]]:
    """Its name, its pieces, and how to describe it once so many bytes have come."""
    if not isinstance(feed, Sequence):
        return PIPE_NAME, follow_pipe(feed, options, settings.pace), lambda size: [{"name": PIPE_NAME, "bytes": size}]
    if settings.follow:
        if len(feed) != 1:
            raise InputError("`--follow` takes one file.", code="bad_setting")
        path = Path(feed[0])
        return (
            path.name,
            follow_file(path, options, settings.pace, notes),
            lambda size: [{"name": path.name, "bytes": size}],
        )
    source = as_recording(feed, options)
    sound = sound_of(source.recording)
    notes += sound.notes
    return sound.name, pieces_of(sound, settings.pace), lambda _: summarise(source.sources)


def _gather(result: Watch, answer: Answer) -> None:
    if answer["continued"]:
        result["alarms"][-1] = answer["continued"]
    result["windows"] += answer["windows"]
    result["alarms"] += answer["alarms"]
    result["events"] += answer["events"]
    result["gaps"] += [answer["gap"]] if answer["gap"] else []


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
    """Score a feed until it ends or is stopped. ``scored_with`` are the monitor's settings, for the result."""
    settings, options, console = settings or FeedSettings(), options or RecordingOptions(), console or Console()
    notes: list[str] = []
    name, pieces, inputs = _open_feed(feed, options, settings, notes)
    result: Watch | None = None
    number, size, last_at = 0, 0, time.monotonic()

    def opened() -> Iterator[Piece | None]:
        """Pacing starts once the monitor is ready."""
        for piece in pieces:
            if piece and console.about is None:
                console.about = scoring.open(piece.layout, name)
            yield piece

    for piece, due in paced(opened(), settings.pace):
        if console.acknowledge.is_set():
            console.acknowledge.clear()
            scoring.acknowledge()
            console.unacknowledged = scoring.unacknowledged
        if piece and console.about:
            result = result or {
                "result": "failure.watch" if task == "failure" else "crack.watch",
                **console.about,
                "inputs": [],
                "settings": {**(scored_with or {}), **asdict(settings), "recording": asdict(options)},
                "stream_id": scoring.stream_id,
                "state": "no_data",
                "windows": [],
                "alarms": [],
                "events": [],
                "gaps": [],
            }
            answer = scoring.feed(Block(number, piece.content, piece.start_s))
            number, size, last_at = number + 1, size + len(piece.content), time.monotonic()
            console.unacknowledged, console.delay_s = scoring.unacknowledged, max(0, last_at - due) + piece.behind_s
            console.latest, console.heard_at = answer, last_at
            _gather(result, answer)
            console.on_answer(answer)
        if console.stop.is_set() or (settings.idle_s and time.monotonic() - last_at > settings.idle_s):
            break
    if result is None:
        raise InputError(f"No samples came from {name}.", code="empty_file")
    result["state"], answer = console.state, scoring.finish()
    _gather(result, answer)
    console.on_answer(answer)
    result["inputs"], result["notes"] = inputs(size), [*notes, *result["notes"]]
    return result
