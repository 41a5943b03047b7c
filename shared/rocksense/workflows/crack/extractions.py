"""The passes over a recording that cut clips and describe them.

All but ``RaAf`` give the same arrays, a clip a row: ``time_s`` (the onset), ``start_s`` and ``start`` (the clip's first
sample, or its hit), ``channel``, ``peak_db``, ``energy``, ``quiet_samples``, the marks ``clipped``, ``overlapping`` and
``padded``, and ``features``.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import ClassVar

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays
from rocksense.science.crack import detection
from rocksense.science.crack.clips import (
    Clip,
    Levels,
    best_hit,
    checked,
    cut_at,
    cut_hit,
    group_hits,
    quiet_samples,
    segment_of,
)
from rocksense.science.crack.features import describe, view_lengths
from rocksense.science.crack.settings import MAX_CLIPS, Recipe
from rocksense.science.hits.features import hit_features, to_volts
from rocksense.science.recording import ContinuousRecording, HitRecording, Recording, TriggeredRecording
from rocksense.workflows.crack.network import network
from rocksense.workflows.extraction import Extraction, Progress, Span, join

Sound = ContinuousRecording | TriggeredRecording
_CLIPS_A_SPAN = {"auto": 1024, "paper": 128}
_PERIODS_A_SPAN = 600  # A minute, with 20 ms clips.
_SAMPLES_AT_ONCE = 2**17


def as_sound(recording: Recording) -> Sound:
    if isinstance(recording, HitRecording):
        raise InputError(
            f"{recording.name} holds hit features only, and crack type needs waveforms.", code="no_waveforms"
        )
    return recording


def at_rate(recording: Recording, recipe: Recipe) -> Sound:
    sound = as_sound(recording)
    if abs(sound.sample_rate_hz / recipe.sample_rate_hz - 1) > 1e-4:
        raise InputError(
            f"{sound.name} has a sample rate of {sound.sample_rate_hz:,.0f} Hz, and the model is for "
            f"{recipe.sample_rate_hz:,.0f} Hz. Record at the model's rate, or train a model at this one.",
            code="wrong_sample_rate",
        )
    return sound


def time_of(recording: Sound, position: int) -> float:
    """The time of a stored sample, or of a hit."""
    if isinstance(recording, TriggeredRecording):
        return float(recording.time_s[position])
    segment = segment_of(recording, position)
    return segment.start_s + (position - segment.start) / recording.sample_rate_hz


def position_of(recording: Sound, time_s: float, channel: int | None = None) -> int:
    """The stored sample at a time, or the nearest hit (on ``channel``) within a millisecond of it."""
    if isinstance(recording, ContinuousRecording):
        if np.isfinite(time_s * recording.sample_rate_hz) and (found := recording.locate(time_s)):
            return found.start
        raise InputError(
            f"{recording.name} has no sound at {time_s:g} s: it ends at {recording.duration_s:g} s.",
            code="no_such_time",
        )
    first, last = np.searchsorted(recording.time_s, [time_s - 1e-3, time_s + 1e-3]).tolist()
    near = [hit for hit in range(first, last) if channel in (None, recording.channel[hit])]
    if not near:
        raise InputError(f"{recording.name} has no hit at {time_s:g} s.", code="no_such_time")
    return min(near, key=lambda hit: abs(recording.time_s[hit] - time_s))


def clip_at(recording: Sound, position: int, recipe: Recipe, channel: int | None = None) -> Clip:
    if isinstance(recording, ContinuousRecording):
        return cut_at(recording, position, recipe, channel)
    return cut_hit(recording, position, next(recording.waveforms(position, position + 1)), recipe)


def _even_spans(start: int, stop: int, length: int) -> list[Span]:
    return [(first, min(first + length, stop)) for first in range(start, stop, length)] or [(start, stop)]


@dataclass(frozen=True)
class _Cutting(Extraction):
    """Without ``described`` there are no features, and torch is not needed."""

    recipe: Recipe
    described: bool

    @abstractmethod
    def clips(self, recording: Sound, span: Span, progress: Progress) -> Iterator[Clip]: ...

    def _rows(self, recording: Sound, clips: list[Clip]) -> Arrays:
        sounds = np.array([clip.sound for clip in clips], np.float32).reshape(len(clips), self.recipe.clip_samples)
        if clips and self.described:
            features = describe(sounds, self.recipe, network())
        else:
            features = np.empty((len(clips), sum(view_lengths(self.recipe)) * self.described), np.float32)
        return {
            "time_s": np.array([time_of(recording, clip.onset) for clip in clips], np.float64),
            "start_s": np.array([time_of(recording, clip.start) for clip in clips], np.float64),
            "start": np.array([clip.start for clip in clips], np.int64),
            "channel": np.array([clip.channel for clip in clips], np.int64),
            "peak_db": 20 * np.log10(np.abs(sounds).max(axis=1).astype(np.float64) + 1e-30),
            "energy": np.einsum("cs,cs->c", sounds, sounds, dtype=np.float64),
            "quiet_samples": np.array([quiet_samples(sound) for sound in sounds], np.int64),
            "clipped": np.array([clip.clipped for clip in clips], bool),
            "overlapping": np.array([clip.overlapping for clip in clips], bool),
            "padded": np.array([clip.padded for clip in clips], bool),
            "features": features,
        }

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        sound = at_rate(recording, self.recipe)
        clips, parts = self.clips(sound, span, progress), []
        while batch := list(islice(clips, max(1, min(256, 2**20 // self.recipe.clip_samples)))):
            parts.append(self._rows(sound, batch))
        return join(parts or [self._rows(sound, [])])


@dataclass(frozen=True)
class Events(_Cutting):
    """Each sound that rises above the noise, or each hit."""

    title = "Finding events"
    revision: ClassVar[int] = 2
    margin_db: float
    coincidence_ms: float

    def spans(self, recording: Recording) -> list[Span]:
        sound = at_rate(recording, self.recipe)
        if isinstance(sound, ContinuousRecording):
            length = _PERIODS_A_SPAN * detection.period_samples(self.recipe)
            return [span for each in sound.segments for span in _even_spans(each.start, each.stop, length)]
        edges = group_hits(sound, self.coincidence_ms / 1e3)
        if self.described and len(edges) - 1 > MAX_CLIPS:
            raise LimitError(f"{sound.name} has {len(edges) - 1:,} events, and at most {MAX_CLIPS:,} can be judged.")
        spans = _even_spans(0, len(edges) - 1, _CLIPS_A_SPAN[self.recipe.name])
        return [(int(edges[first]), int(edges[last])) for first, last in spans]

    def clips(self, recording: Sound, span: Span, progress: Progress) -> Iterator[Clip]:
        if isinstance(recording, TriggeredRecording):
            waveforms = recording.waveforms(*span)
            edges = group_hits(recording, self.coincidence_ms / 1e3, *span).tolist()
            for first, last in pairwise(edges):
                yield best_hit([cut_hit(recording, hit, next(waveforms), self.recipe) for hit in range(first, last)])
                progress((last - span[0]) / (span[1] - span[0]))
        elif span[0] < span[1]:
            yield from (clip for clip in self._detected(recording, span, progress) if span[0] <= clip.onset < span[1])

    def _detected(self, recording: ContinuousRecording, span: Span, progress: Progress) -> Iterator[Clip]:
        segment = segment_of(recording, span[0])
        first = max(segment.start, span[0] - detection.warm_up_samples(self.recipe))
        last = min(segment.stop, span[1] + 2 * self.recipe.clip_samples + 256)
        levels = Levels.of(recording.channels, integers=recording.read(first, first + 1).dtype.kind == "i")
        detector = detection.EventDetector(self.recipe, levels, self.margin_db)
        for start, stop in _even_spans(first, last, _SAMPLES_AT_ONCE):
            block = checked(recording.values(start, stop), recording.name)
            yield from (clip.shifted(first) for clip in detector.feed(block))
            progress((stop - first) / (last - first))
        yield from (clip.shifted(first) for clip in detector.finish())


@dataclass(frozen=True)
class Sections(_Cutting):
    """The paper's plain sections, end to end over stored samples ``first`` to ``last``. Silent ones are left out."""

    title = "Reading sections"
    first: int
    last: int

    def spans(self, recording: Recording) -> list[Span]:
        at_rate(recording, self.recipe)
        return _even_spans(self.first, self.last, _CLIPS_A_SPAN[self.recipe.name] * self.recipe.clip_samples)

    def clips(self, recording: Sound, span: Span, progress: Progress) -> Iterator[Clip]:
        assert isinstance(recording, ContinuousRecording)
        for start in range(*span, self.recipe.clip_samples):
            if np.diff(recording.read(start, min(start + self.recipe.clip_samples, span[1])), axis=0).any():
                yield cut_at(recording, start, self.recipe)
            progress((start - span[0]) / (span[1] - span[0]))


@dataclass(frozen=True)
class Clips(_Cutting):
    """The clips that start at given stored samples, or are given hits."""

    title = "Reading clips"
    positions: tuple[int, ...]

    def spans(self, recording: Recording) -> list[Span]:
        at_rate(recording, self.recipe)
        return _even_spans(0, len(self.positions), _CLIPS_A_SPAN[self.recipe.name])

    def clips(self, recording: Sound, span: Span, progress: Progress) -> Iterator[Clip]:
        for index in range(*span):
            yield clip_at(recording, self.positions[index], self.recipe)
            progress((index - span[0]) / (span[1] - span[0]))


@dataclass(frozen=True)
class RaAf(Extraction):
    """``ra`` (ms/V) and ``af`` (kHz) of whole hits, or of clips; NaN where one hardly crosses its threshold."""

    title = "Measuring RA and AF"
    recipe: Recipe
    positions: tuple[int, ...]
    channels: tuple[int, ...]
    thresholds_db: tuple[float, ...]

    def spans(self, recording: Recording) -> list[Span]:
        return _even_spans(0, len(self.positions), 8192)

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        sound, measured = as_sound(recording), np.full((span[1] - span[0], 2), np.nan)
        for row, (position, channel) in enumerate(islice(zip(self.positions, self.channels, strict=True), *span)):
            if isinstance(sound, TriggeredRecording):
                waveform = next(sound.waveforms(position, position + 1))
            else:
                waveform = cut_at(sound, position, self.recipe, channel).sound
            hit = hit_features(waveform, to_volts(self.thresholds_db[channel]), sound.sample_rate_hz)
            if hit and hit.counts > 1:  # One crossing has no frequency.
                measured[row] = hit.ra_ms_per_v, hit.af_khz
            progress(row / len(measured))
        return {"ra": measured[:, 0], "af": measured[:, 1]}
