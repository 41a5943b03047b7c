"""A clip of filtered sound, and cutting one from a recording at a known place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocksense.science.crack.filters import Denoiser, settling_samples
from rocksense.science.crack.settings import Recipe
from rocksense.science.recording import (
    Channel,
    ContinuousRecording,
    Flags,
    Floats,
    Floats32,
    Integers,
    Segment,
    TriggeredRecording,
)


@dataclass(frozen=True, kw_only=True)
class Clip:
    """One channel's ``sound`` from sample ``start``. ``onset`` is where the event begins, or else ``start``."""

    sound: Floats32
    start: int
    onset: int
    channel: int
    clipped: bool
    overlapping: bool = False
    padded: bool = False

    def shifted(self, samples: int) -> "Clip":
        return replace(self, start=self.start + samples, onset=self.onset + samples)


@dataclass(frozen=True)
class Levels:
    """Each channel's smallest step (0 for floats) and the magnitude at which it saturates (inf if unknown)."""

    step: Floats
    ceiling: Floats

    @classmethod
    def of(cls, channels: Sequence[Channel], *, integers: bool) -> "Levels":
        return cls(
            np.array([abs(channel.scale) if integers else 0.0 for channel in channels]),
            np.array([channel.clip_level or np.inf for channel in channels]),
        )

    def saturated(self, block: Floats32) -> Flags:
        limits = (0.999 * self.ceiling).astype(np.float32)
        if not block.size or max(block.max(), -block.min()) < limits.min():
            return np.zeros(block.shape, bool)
        return np.abs(block) >= limits


def padded(sound: Floats32, length: int) -> Floats32:
    whole = np.zeros(length, np.float32)
    whole[: len(sound)] = sound
    return whole


def best_channel(strength: Floats, saturated: Integers, heard: Flags) -> int:
    """Of the channels that heard an event, the strongest among those with the fewest saturated samples."""
    return int(np.lexsort((-strength, saturated, ~heard))[0])


def cut_block(block: Floats32, skip: int, recipe: Recipe, levels: Levels, channel: int | None = None) -> Clip:
    """The clip at sample ``skip`` of a block of shape (samples, channels); those before it only settle the filter."""
    block = block[: skip + recipe.clip_samples]
    sounds = Denoiser(recipe, block.shape[1])(block)[:, skip:]
    saturated = levels.saturated(block[skip:]).sum(axis=0)
    if channel is None:
        strength = sounds.var(axis=1, dtype=np.float64)
        channel = best_channel(strength, saturated, strength >= 1e-3 * strength.max())
    return Clip(
        sound=padded(sounds[channel], recipe.clip_samples),
        start=skip,
        onset=skip,
        channel=channel,
        clipped=bool(saturated[channel]),
        padded=sounds.shape[1] < recipe.clip_samples,
    )


def segment_of(recording: ContinuousRecording, sample: int) -> Segment:
    return next(segment for segment in recording.segments if sample < segment.stop)


def cut_at(recording: ContinuousRecording, start: int, recipe: Recipe, channel: int | None = None) -> Clip:
    """The clip from stored sample ``start``, on its best channel unless one is named."""
    segment = segment_of(recording, start)
    first = max(segment.start, start - settling_samples(recipe))
    block = recording.values(first, min(start + recipe.clip_samples, segment.stop))
    clip = cut_block(block, start - first, recipe, Levels.of(recording.channels, integers=False), channel)
    return clip.shifted(first)


def cut_hit(recording: TriggeredRecording, hit: int, waveform: Floats32, recipe: Recipe) -> Clip:
    """A hit's clip starts with its waveform, unless most of the clip would then lie before the trigger."""
    channel = int(recording.channel[hit])
    skip = min(max(0, int(recording.pretrigger[hit]) - recipe.clip_samples // 4), max(0, len(waveform) - 1))
    block = waveform[:, None] if len(waveform) else np.zeros((1, 1), np.float32)
    clip = cut_block(block, skip, recipe, Levels.of(recording.channels[channel : channel + 1], integers=False))
    return replace(clip, start=hit, onset=hit, channel=channel)


def best_hit(hits: Sequence[Clip]) -> Clip:
    """Of one event's hits on several channels, the strongest unclipped one."""
    return max(hits, key=lambda hit: (not hit.clipped, hit.sound.var(dtype=np.float64)))


def group_hits(
    recording: TriggeredRecording, coincidence_s: float, start: int = 0, stop: int | None = None
) -> Integers:
    """The first hit of each event, then one past the last hit. An event has at most one hit a channel."""
    times, sources = recording.time_s[start:stop].tolist(), recording.channel[start:stop].tolist()
    edges, began = [], -np.inf
    channels: set[int] = set()
    for hit, (time_s, channel) in enumerate(zip(times, sources, strict=True), start):
        if time_s - began >= coincidence_s or channel in channels:
            edges.append(hit)
            began, channels = time_s, set()
        channels.add(channel)
    return np.array([*edges, start + len(times)], np.int64)


def holds_only_clips(recording: ContinuousRecording, recipe: Recipe) -> bool:
    """Whether a file is one clip, or whole clips end to end: either leaves no quiet to measure a floor from."""
    count, left_over = divmod(recording.samples, recipe.clip_samples)
    if count == 0 or (count, left_over) == (1, 0):
        return True
    if left_over or len(recording.segments) > 1:
        return False
    sudden = []
    for section in np.unique(np.linspace(0, count - 1, 32).astype(int)).tolist():
        sound = cut_at(recording, section * recipe.clip_samples, recipe).sound
        eighths = sound[: len(sound) // 8 * 8].reshape(8, -1).var(axis=1, dtype=np.float64)
        sudden.append(eighths.max() > 10 * eighths.min())
    return bool(np.mean(sudden) >= 0.8)


def quiet_samples(sound: Floats32) -> int:
    """How long a clip runs before its event starts, by Akaike's criterion for a change of variance before the peak."""
    energy = np.cumsum(np.square(sound[: np.abs(sound).argmax() + 16], dtype=np.float64))
    before = np.arange(4, len(energy) - 4)
    floor = 1e-9 * energy[-1] / len(energy) + 1e-300
    early = energy[before - 1] / before + floor
    late = (energy[-1] - energy[before - 1]) / (len(energy) - before) + floor
    best = np.argmin(before * np.log(early) + (len(energy) - before) * np.log(late))
    return int(before[best]) if late[best] > 8 * early[best] else 0
