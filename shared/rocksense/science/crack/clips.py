"""A clip of filtered sound, and cutting one from a recording at a known place."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocksense.errors import InputError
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

_SHORT_FILE_CLIPS = 5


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


def checked(samples: Floats32, name: str) -> Floats32:
    """One NaN would stay in the filters' memory, and hide every later event."""
    if not -1e30 < samples.min(initial=0) <= samples.max(initial=0) < 1e30:
        raise InputError(f"{name} has samples that are not numbers, or are absurdly large.", code="bad_samples")
    return samples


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
    return recording.segments[bisect_right(recording.segments, sample, key=lambda segment: segment.stop)]


def cut_at(recording: ContinuousRecording, start: int, recipe: Recipe, channel: int | None = None) -> Clip:
    """The clip from stored sample ``start``, on its best channel unless one is named."""
    segment = segment_of(recording, start)
    first = max(segment.start, start - settling_samples(recipe))
    block = checked(recording.values(first, min(start + recipe.clip_samples, segment.stop)), recording.name)
    clip = cut_block(block, start - first, recipe, Levels.of(recording.channels, integers=False), channel)
    return clip.shifted(first)


def cut_hit(recording: TriggeredRecording, hit: int, waveform: Floats32, recipe: Recipe) -> Clip:
    """A hit's clip starts with its waveform, unless most of the clip would then lie before the trigger."""
    channel = int(recording.channel[hit])
    skip = min(max(0, int(recording.pretrigger[hit]) - recipe.clip_samples // 4), max(0, len(waveform) - 1))
    block = checked(waveform, recording.name)[:, None] if len(waveform) else np.zeros((1, 1), np.float32)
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


def at_background(energy: Floats, margin_db: float) -> Flags:
    """Which of a run of sections are no louder than the quiet ones around them."""
    from scipy.ndimage import percentile_filter

    quiet: Flags = energy < percentile_filter(energy, 20, size=50) * 10 ** (margin_db / 10)
    return quiet


def _part_powers(sound: Floats32, length: int) -> Floats:
    powers: Floats = sound[: len(sound) // length * length].reshape(-1, length).var(axis=1, dtype=np.float64)
    return powers


def holds_only_clips(recording: ContinuousRecording, recipe: Recipe) -> bool:
    """Whether a file is whole clips end to end, which leave no quiet to measure a floor from."""
    count, left_over = divmod(recording.samples, recipe.clip_samples)
    if count < 2 or left_over or len(recording.segments) > 1:
        return False
    starts = np.unique(np.linspace(0, count - 1, 32).astype(int)) * recipe.clip_samples
    powers = np.array(
        [_part_powers(cut_at(recording, start, recipe).sound, recipe.clip_samples // 8) for start in starts.tolist()]
    )
    if count <= _SHORT_FILE_CLIPS:  # One sound may span them all, but then no later section has a sudden rise.
        rises = powers.ravel()[8:] > 4 * powers.ravel()[7:-1]
        if not rises.reshape(-1, 8).any(axis=1).all():
            return False
    return bool(np.mean(powers.max(axis=1) > 10 * powers.min(axis=1)) >= 0.8)


def lone_clip_start(recording: ContinuousRecording, recipe: Recipe) -> int | None:
    """Where the clip starts in a file cut around one sound; None if the file is longer, silent or steady."""
    if not 1 < recording.samples <= _SHORT_FILE_CLIPS * recipe.clip_samples or len(recording.segments) > 1:
        return None
    block = checked(recording.values(0, recording.samples), recording.name)
    if not np.diff(block, axis=0).any():
        return None
    if recording.samples <= 1.25 * recipe.clip_samples:
        return 0
    sounds = Denoiser(recipe, block.shape[1])(block)
    sound = sounds[sounds.var(axis=1, dtype=np.float64).argmax()]
    powers = _part_powers(np.diff(sound), recipe.clip_samples // 8)
    return max(0, quiet_samples(sound) - recipe.lead_samples) if powers.max() > 10 * powers.min() else None


def quiet_samples(sound: Floats32) -> int:
    """How long a clip runs before its event starts, by Akaike's criterion for a change of variance before the peak."""
    energy = np.cumsum(np.square(sound[: np.abs(sound).argmax() + 16], dtype=np.float64))
    before = np.arange(4, len(energy) - 4)
    floor = 1e-9 * energy[-1] / len(energy) + 1e-300
    early = energy[before - 1] / before + floor
    late = (energy[-1] - energy[before - 1]) / (len(energy) - before) + floor
    best = np.argmin(before * np.log(early) + (len(energy) - before) * np.log(late))
    return int(before[best]) if late[best] > 8 * early[best] else 0
