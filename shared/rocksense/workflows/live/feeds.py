"""A recording as the blocks that its recorder would have sent."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.recordings.stream_file import Layout, SampleType, pack_hit
from rocksense.science.recording import ContinuousRecording, Recording, TriggeredRecording, to_samples

Sound = ContinuousRecording | TriggeredRecording
#: How much of a recording a paced block holds.
BEAT_S = 0.04
_PIECE_BYTES, _PIECE_HITS, _PIECE_S = 4 * 2**20, 256, 1.0


@dataclass(frozen=True)
class Piece:
    """A block that has no number yet. It is complete at ``end_s``, and ``behind_s`` more is already recorded."""

    layout: Layout
    content: bytes
    start_s: float
    end_s: float
    behind_s: float = 0.0


def sound_of(recording: Recording) -> Sound:
    if not isinstance(recording, Sound):
        raise InputError(f"{recording.name} is a table of hits with no waveforms to score.", code="no_waveforms")
    return recording


def layout_of(sound: Sound) -> Layout:
    if isinstance(sound, ContinuousRecording):
        sample_type, channels = cast(SampleType, sound.read(0, 1).dtype.name), sound.channels
    else:  # Its waveforms come scaled.
        sample_type, channels = "float32", tuple(replace(each, scale=1.0) for each in sound.channels)
    return Layout(
        kind=sound.kind,
        sample_rate_hz=sound.sample_rate_hz,
        sample_type=sample_type,
        channels=channels,
        simulated=sound.simulated,
    )


def _sample_pieces(sound: ContinuousRecording, beat_s: float | None, after_s: float) -> Iterator[Piece]:
    """The samples from ``after_s`` on, in pieces of ``beat_s`` or else in large ones."""
    layout, rate_hz = layout_of(sound), sound.sample_rate_hz
    length = max(1, min(to_samples(min(beat_s or _PIECE_S, _PIECE_S), rate_hz), _PIECE_BYTES // layout.frame_bytes))
    for segment in sound.segments:
        skipped = to_samples(max(0.0, after_s - segment.start_s), rate_hz)
        for start in range(segment.start + skipped, segment.stop, length):
            stop = min(start + length, segment.stop)
            start_s, end_s = (segment.start_s + (sample - segment.start) / rate_hz for sample in (start, stop))
            yield Piece(layout, sound.read(start, stop).astype(layout.dtype, copy=False).tobytes(), start_s, end_s)


def _hit_pieces(hits: TriggeredRecording, beat_s: float | None) -> Iterator[Piece]:
    """With a ``beat_s`` there is a piece for every beat from the first hit on, empty where nothing was heard."""
    if not len(hits.time_s):
        return
    held: list[bytes] = []
    layout, size, start_s = layout_of(hits), 0, float(hits.time_s[0])
    beat_end_s = start_s + (beat_s or np.inf)
    facts = zip(hits.time_s.tolist(), hits.channel.tolist(), hits.pretrigger.tolist(), strict=True)
    for (time_s, channel, pretrigger), waveform in zip(facts, hits.waveforms(0, len(hits.time_s)), strict=True):
        while time_s >= beat_end_s or size >= _PIECE_BYTES or len(held) >= _PIECE_HITS:
            end_s = min(time_s, beat_end_s)
            yield Piece(layout, b"".join(held), start_s, end_s)
            held, size, start_s, beat_end_s = [], 0, end_s, end_s + (beat_s or np.inf)
        held.append(pack_hit(time_s, channel, waveform, min(pretrigger, len(waveform))))
        size += len(held[-1])
    yield Piece(layout, b"".join(held), start_s, float(hits.time_s[-1]))


def pieces_of(sound: Sound, speed: float | None, after_s: float = -np.inf) -> Iterator[Piece]:
    """Always the same pieces, so that a replay can be taken up again."""
    beat_s = speed and BEAT_S * max(speed, 1.0)
    if isinstance(sound, ContinuousRecording):
        return _sample_pieces(sound, beat_s, after_s)
    return _hit_pieces(sound, beat_s)


def paced(pieces: Iterable[Piece | None], speed: float | None) -> Iterator[tuple[Piece | None, float]]:
    """Each piece once it is due, with the ``time.monotonic`` at which it was. None is passed on during any wait."""
    origin = None
    for piece in pieces:
        due = time.monotonic()
        if piece and speed:
            origin = due - piece.start_s / speed if origin is None else origin
            due = origin + piece.end_s / speed
            while (early_s := due - time.monotonic()) > 0:
                time.sleep(min(early_s, 0.1))
                if early_s > 0.1:
                    yield None, due
        yield piece, due
