"""One clip to look at or listen to."""

from pathlib import Path

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.model_file import ModelLike
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.crack.clips import Clip
from rocksense.science.crack.features import PAPER_IMAGE, fine_spectrogram, paper_levels, paper_spectrogram
from rocksense.science.crack.settings import ClipSettings, Recipe
from rocksense.science.recording import Floats32
from rocksense.workflows.crack.events import recipe_for
from rocksense.workflows.crack.extractions import Sound, as_sound, at_rate, clip_at, position_of, time_of
from rocksense.workflows.crack.model import CrackModel, load
from rocksense.workflows.crack.network import network
from rocksense.workflows.crack.results import ClipView, Layers, Spectrogram
from rocksense.workflows.inputs import RecordingLike, as_recording, summarise

_SHOWN_MAPS, _MAP_SIDE, _SHOWN_POINTS = 8, 28, 2000


def _spectrogram(decibels: Floats32, recipe: Recipe) -> Spectrogram:
    return Spectrogram(
        clip_ms=recipe.clip_ms, top_hz=recipe.sample_rate_hz / 2, decibels=decibels.astype(float).round(1).tolist()
    )


def spectrogram_of(clip: Clip, recipe: Recipe) -> Spectrogram:
    return _spectrogram(fine_spectrogram(clip.sound[None])[0], recipe)


def _layers(clip: Clip) -> Layers:
    def liveliest(maps: Floats32) -> list[list[list[float]]]:
        chosen = maps[0, np.argsort(-maps[0].std(axis=(1, 2)), kind="stable")[:_SHOWN_MAPS]]
        cell = chosen.shape[-1] // _MAP_SIDE
        small = chosen.reshape(_SHOWN_MAPS, _MAP_SIDE, cell, _MAP_SIDE, cell).mean(axis=(2, 4), dtype=float)
        return list(small.round(3).tolist())

    conv1, res2a, pool5 = network().activations(
        paper_levels(clip.sound[None]), PAPER_IMAGE, ("conv1", "res2a", "pool5")
    )
    return Layers(conv1=liveliest(conv1), res2a=liveliest(res2a), pool5=pool5[0].astype(float).round(4).tolist())


def cut_clip(sound: Sound, start_s: float, recipe: Recipe, channel: str | None) -> Clip:
    """The filtered clip from ``start_s``, on the named channel or else the best one."""
    names = [each.name for each in sound.channels]
    if channel is not None and channel not in names:
        raise InputError(
            f"{sound.name} has no channel {channel!r}. It has: {', '.join(names)}.", code="no_such_channel"
        )
    index = None if channel is None else names.index(channel)
    return clip_at(at_rate(sound, recipe), position_of(sound, start_s, index), recipe, index)


def clip_start_s(recording: RecordingLike, start_s: float) -> float:
    """The time of the sample or hit that ``start_s`` names; an error where there is none."""
    sound = as_sound(as_recording(recording).recording)
    return time_of(sound, position_of(sound, start_s))


def _recipe(sound: Sound, clip: ClipSettings | None, model: ModelLike | CrackModel | None) -> Recipe:
    if model is not None and clip not in (None, ClipSettings()):
        raise InputError(
            "A model has its own clip length and filters: give a model or those, not both.", code="bad_setting"
        )
    return recipe_for([sound], clip or ClipSettings()) if model is None else load(model).recipe


def view_clip(
    recording: RecordingLike,
    start_s: float,
    clip: ClipSettings | None = None,
    *,
    model: ModelLike | CrackModel | None = None,
    channel: str | None = None,
    layers: bool = True,
    options: RecordingOptions | None = None,
) -> ClipView:
    """A clip's waveform and spectrograms, cut as ``model`` would cut it. Only ``layers`` needs torch."""
    source = as_recording(recording, options)
    sound = as_sound(source.recording)
    recipe = _recipe(sound, clip, model)
    cut = cut_clip(sound, start_s, recipe, channel)
    step = -(-recipe.clip_samples // _SHOWN_POINTS)
    cells = cut.sound[: len(cut.sound) // step * step].reshape(-1, step)
    three_frames = paper_spectrogram(cut.sound[None])[0]
    return ClipView(
        result="crack.clip",
        start_s=time_of(sound, cut.start),
        channel=sound.channels[cut.channel].name,
        unit=sound.channels[cut.channel].unit,
        clipped=cut.clipped,
        padded=cut.padded,
        waveform=cells[np.arange(len(cells)), np.abs(cells).argmax(axis=1)].tolist(),
        spectrogram=spectrogram_of(cut, recipe),
        paper_spectrogram=_spectrogram(three_frames[:: -(-len(three_frames) // 1024)], recipe),
        layers=_layers(cut) if layers else None,
        simulated=sound.simulated,
        inputs=summarise(source.sources),
        settings=recipe.summary(),
        notes=list(sound.notes),
    )


def write_clip(
    path: Path,
    recording: RecordingLike,
    start_s: float,
    clip: ClipSettings | None = None,
    *,
    model: ModelLike | CrackModel | None = None,
    channel: str | None = None,
    slowed_by: int = 1,
    normalise: bool = False,
    options: RecordingOptions | None = None,
) -> None:
    """Save a filtered clip as WAV. Playing it ``slowed_by`` 8 or more brings a crack's ultrasound into hearing."""
    source = as_recording(recording, options)
    if path.exists() and any(path.samefile(each.path()) for each in source.sources):
        raise InputError(f"Saving the clip would overwrite its recording, {path}. Name another file.")
    sound = as_sound(source.recording)
    recipe = _recipe(sound, clip, model)
    if not 1 <= slowed_by <= recipe.sample_rate_hz:
        raise InputError("`--slowed-by` must be from 1 to the sample rate.", code="bad_setting")
    samples = cut_clip(sound, start_s, recipe, channel).sound
    if normalise:
        samples = samples * np.float32(0.9 / max(float(np.abs(samples).max()), 1e-30))
    write_wav(path, [samples], round(recipe.sample_rate_hz / slowed_by), simulated=sound.simulated)
