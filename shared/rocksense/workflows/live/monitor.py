"""What every monitor does: keep a stream's clock, notice its gaps, and save its state between any two blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import orjson

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays, pack_arrays, unpack_arrays
from rocksense.formats.recordings import limits
from rocksense.formats.recordings.stream_file import MAX_TIME_S, Layout, pack_hit
from rocksense.science.recording import ContinuousRecording, TriggeredRecording
from rocksense.workflows.failure.results import Alarm
from rocksense.workflows.live.results import About, Answer, Gap, LiveState
from rocksense.workflows.live.settings import MAX_BLOCK_HITS, MAX_BLOCK_S

#: Gives the last so many bytes that were fed before the monitor was saved.
Recall = Callable[[int], bytes]
_LARGEST_SAMPLE = 2.0**32


@dataclass(frozen=True)
class Block:
    """Bytes as the layout describes them, numbered from 0.

    ``start_s`` is when the block begins on the stream's clock. Without it, the block follows the one before at once.
    """

    number: int
    content: bytes
    start_s: float | None = None


@dataclass
class Memory:
    """What a monitor remembers besides arrays. A segment is a stretch of samples without a gap."""

    next_block: int = 0
    end_s: float = 0.0
    hits: int = 0
    last_hit_s: float | None = None
    segments: int = 0
    segment_s: float = 0.0
    segment_samples: int = 0
    #: The stream's last bytes that are not scored yet.
    held_bytes: int = 0
    signal: LiveState = "no_data"
    flags: list[str] = field(default_factory=list)
    probability: float | None = None
    running_share: float | None = None
    #: The present run of hazardous windows, which is an alarm once it has persisted.
    run: Alarm | None = None
    #: For the latest events that count, whether they had the other label.
    recent: list[bool] = field(default_factory=list)


def blank_answer(memory: Memory) -> Answer:
    return Answer(
        end_s=memory.end_s,
        signal=memory.signal,
        flags=memory.flags,
        probability=memory.probability,
        running_share=memory.running_share,
        gap=None,
        windows=[],
        events=[],
        alarms=[],
        continued=None,
    )


def state_of(signal: LiveState, *, stalled: bool, unacknowledged: int) -> LiveState:
    """What people are shown: an alarm stays until it is acknowledged, and a feed that has stalled is never safe."""
    return "alarm" if unacknowledged else "no_data" if stalled else signal


class Monitor(ABC):
    """Scores a stream block by block. Its answers do not depend on where the blocks are cut.

    A new monitor that is given ``restore(old.save(), recall)`` carries on. The saved state leaves out the samples of
    an unfinished window, which can be megabytes: whoever keeps the blocks has them already.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.memory = layout, Memory()
        self._held: list[bytes] = []
        self._recall: Recall = lambda count: b""

    @abstractmethod
    def about(self) -> About: ...

    @abstractmethod
    def _arrays(self) -> Arrays: ...

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...

    @abstractmethod
    def _take_samples(self, content: bytes, sound: ContinuousRecording, answer: Answer) -> None:
        """These follow ``memory.segment_samples`` others."""

    @abstractmethod
    def _take_hits(self, content: bytes, hits: TriggeredRecording, answer: Answer) -> None: ...

    @abstractmethod
    def _break_off(self, answer: Answer) -> None:
        """A gap or the end has come: settle whatever waited for more."""

    def save(self) -> bytes:
        return pack_arrays({**self._arrays(), "memory": np.frombuffer(orjson.dumps(self.memory), np.uint8)})

    def restore(self, saved: bytes, recall: Recall) -> None:
        arrays = unpack_arrays(saved)
        self.memory, self._held, self._recall = Memory(**orjson.loads(arrays.pop("memory").tobytes())), [], recall
        self._restore(arrays)

    def _hold(self, content: bytes) -> None:
        if content:
            self._held.append(content)
            self.memory.held_bytes += len(content)

    def _release(self, then: bytes = b"") -> bytes:
        """The bytes that were held back, followed by ``then``."""
        lacking = self.memory.held_bytes - sum(map(len, self._held))
        parts = [self._recall(lacking) if lacking else b"", *self._held, then]
        self._held, self.memory.held_bytes = [], 0
        return b"".join(filter(None, parts))

    def _checked(self, block: Block) -> ContinuousRecording | TriggeredRecording:
        name, memory, start_s = f"Block {block.number}", self.memory, block.start_s
        if block.number < memory.next_block:
            raise InputError(f"{name} comes after block {memory.next_block - 1}.", code="block_too_late")
        if start_s is None and block.number > memory.next_block:
            raise InputError(
                f"Block {memory.next_block} is missing. Send it first, or give block {block.number} a start_s, so that "
                "the length of the gap is known.",
                code="gap_of_unknown_length",
            )
        if not abs(start_s or 0) <= MAX_TIME_S:
            raise InputError(f"{name} starts at {start_s:g} s. Count time from the test's start.", code="bad_block")
        sound = self.layout.recording(block.content, name)
        if isinstance(sound, TriggeredRecording):
            limits.at_most(MAX_BLOCK_HITS, len(sound.time_s), "hits", name)
            limits.at_most(limits.MAX_HITS, memory.hits + len(sound.time_s), "hits", "This stream")
            start_s, earliest_s = float(sound.time_s[0]) if len(sound.time_s) else None, memory.last_hit_s
            floats = sound.waveforms(0, len(sound.time_s))
        else:
            if not sound.samples:
                raise InputError(f"{name} is empty, as only a block of hits may be.", code="bad_block")
            if sound.duration_s > MAX_BLOCK_S:
                raise LimitError(f"{name} lasts {sound.duration_s:g} s, and a block may last {MAX_BLOCK_S} s.")
            floats = iter([sound.read(0, sound.samples)])
            earliest_s = memory.end_s - 0.5 / sound.sample_rate_hz if memory.segments else None
        if start_s is not None and earliest_s is not None and start_s < earliest_s:
            raise InputError(
                f"{name} starts at {start_s:.9g} s, and the stream has already reached {earliest_s:.6g} s.",
                code="block_overlaps",
            )
        # Found any later, they would lie in a block that was accepted, and would fail every block after it.
        with np.errstate(over="ignore", invalid="ignore"):
            if self.layout.dtype.kind == "f" and not all(np.abs(each).max() <= _LARGEST_SAMPLE for each in floats):
                raise InputError(f"{name} has samples that are not numbers, or are absurdly large.", code="bad_samples")
        return sound

    def _completed(self, answer: Answer) -> Answer:
        now = blank_answer(self.memory)
        for name in ("gap", "windows", "events", "alarms", "continued"):
            now[name] = answer[name]
        return now

    def feed(self, block: Block) -> Answer:
        """Score the next block. One that is refused changes nothing."""
        sound, memory, answer = self._checked(block), self.memory, blank_answer(self.memory)
        missing, rate_hz = block.number - memory.next_block, self.layout.sample_rate_hz
        start_s = memory.end_s if block.start_s is None else block.start_s
        continuous = isinstance(sound, ContinuousRecording)
        apart = continuous and memory.segments > 0 and start_s > memory.end_s + 0.5 / rate_hz
        limits.at_most(limits.MAX_SEGMENTS, memory.segments + apart, "stretches between gaps", "This stream")
        if missing or apart:
            answer["gap"] = Gap(start_s=memory.end_s, end_s=max(start_s, memory.end_s), missing_blocks=missing)
        if isinstance(sound, TriggeredRecording):
            self._take_hits(block.content, sound, answer)
            memory.last_hit_s = float(sound.time_s[-1]) if len(sound.time_s) else memory.last_hit_s
            memory.end_s = max(memory.end_s, start_s, memory.last_hit_s or 0.0)
            memory.hits += len(sound.time_s)
        else:
            if apart:
                self._break_off(answer)
                memory.signal, memory.flags = "no_data", ["gap"]
            if apart or not memory.segments:
                memory.segments, memory.segment_s, memory.segment_samples = memory.segments + 1, start_s, 0
            self._take_samples(block.content, sound, answer)
            memory.segment_samples += sound.samples
            memory.end_s = memory.segment_s + memory.segment_samples / rate_hz
        memory.next_block = block.number + 1
        return self._completed(answer)

    def finish(self) -> Answer:
        """The events that were still open. Feed nothing more."""
        answer = blank_answer(self.memory)
        self._break_off(answer)
        return self._completed(answer)

    def rehearse(self) -> None:
        """Load the compiled code on a burst of noise, so that no real block waits for it. Then discard this monitor."""
        layout, random = self.layout, np.random.default_rng(0)
        if layout.kind == "triggered":
            self.feed(Block(0, pack_hit(0.0, 0, random.integers(-99, 99, 4096).astype(layout.dtype))))
        else:
            length = min(int(layout.sample_rate_hz), 2**21 // len(layout.channels))
            noise = random.integers(-9, 9, (length, len(layout.channels)), np.int16)
            noise[length // 2 :][:256] *= 1000
            self.feed(Block(0, noise.astype(layout.dtype).tobytes()))
        self.finish()
