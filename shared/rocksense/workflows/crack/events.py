"""The events of a recording, before any model has judged them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import islice

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.crack.clips import holds_only_clips, lone_clip_start
from rocksense.science.crack.settings import (
    MAX_CLIP_SAMPLES,
    MIN_CLIP_SAMPLES,
    ClipSettings,
    EventSettings,
    Recipe,
    RecipeName,
)
from rocksense.science.recording import TriggeredRecording
from rocksense.workflows.crack.extractions import Clips, Events, Sections, Sound, as_sound, at_rate
from rocksense.workflows.crack.results import CrackEvents, SoundEvent
from rocksense.workflows.extraction import LOCAL, Extraction, Runner, join
from rocksense.workflows.inputs import RecordingInput, RecordingLike, as_recording, summarise

MAX_SECTIONS = 500_000
_SECTIONS_AT_ONCE = 16_384


def recipe_for(recordings: Sequence[Sound], settings: ClipSettings, name: RecipeName = "auto") -> Recipe:
    first = recordings[0]
    for other in recordings:
        if abs(other.sample_rate_hz / first.sample_rate_hz - 1) > 1e-4:
            raise InputError(
                f"A model serves one sample rate, but {first.name} has {first.sample_rate_hz:,.0f} Hz and "
                f"{other.name} has {other.sample_rate_hz:,.0f} Hz.",
                code="wrong_sample_rate",
            )
    triggered = [each for each in recordings if isinstance(each, TriggeredRecording)]
    if settings.clip_ms is None and len(triggered) == len(recordings):
        lengths = [len(hit) for each in islice(triggered, 20) for hit in each.waveforms(0, min(100, len(each.time_s)))]
        usual = np.clip(np.quantile(lengths or [0], 0.1), MIN_CLIP_SAMPLES, MAX_CLIP_SAMPLES)
        settings = replace(settings, clip_ms=float(1e3 * usual / first.sample_rate_hz))
    return Recipe.at(first.sample_rate_hz, settings, name)


def plan(source: RecordingInput, recipe: Recipe, settings: EventSettings, *, described: bool) -> list[Extraction]:
    """The passes that give a recording's events, in order. Sections come in several, to bound memory."""
    sound = at_rate(source.recording, recipe)
    detecting = Events(recipe, described, settings.margin_db, settings.coincidence_ms)
    if isinstance(sound, TriggeredRecording) or settings.cut == "events":
        return [detecting]
    if settings.cut == "auto" and not holds_only_clips(sound, recipe):
        start = lone_clip_start(sound, recipe)
        return [detecting if start is None else Clips(recipe, described, (start,))]
    if (count := sound.samples // recipe.clip_samples) > MAX_SECTIONS:
        raise LimitError(f"{sound.name} has {count:,} sections, and the limit is {MAX_SECTIONS:,}. Use `--cut` events.")
    parts = [(part.start, part.stop) for part in sound.blocks(_SECTIONS_AT_ONCE * recipe.clip_samples)] or [(0, 0)]
    return [Sections(recipe, described, *part) for part in parts]


def remarks(sound: Sound, passes: Sequence[Extraction], settings: EventSettings, rows: Arrays) -> list[str]:
    notes = list(sound.notes)
    if settings.cut == "auto" and isinstance(passes[0], Sections):
        notes.append(f"{sound.name} holds only clips, end to end, so each section of a clip's length is an event.")
    if isinstance(sound, TriggeredRecording) and len(rows["time_s"]) < len(sound.time_s):
        notes.append(
            f"{len(sound.time_s):,} hits make {len(rows['time_s']):,} events: hits within "
            f"{settings.coincidence_ms:g} ms on different channels are one."
        )
    if not len(rows["time_s"]):
        notes.append(f"No events were found in {sound.name}.")
    if clipped := int(rows["clipped"].sum()):
        notes.append(f"{clipped:,} of the events saturated the recorder, which distorts their spectra.")
    return notes


def sound_events(sound: Sound, rows: Arrays) -> list[SoundEvent]:
    names = ("time_s", "start_s", "channel", "peak_db", "clipped", "overlapping", "padded")
    return [
        SoundEvent(
            time_s=time_s,
            start_s=start_s,
            channel=sound.channels[channel].name,
            peak_db=round(peak_db, 2),
            clipped=clipped,
            overlapping=overlapping,
            padded=padded,
        )
        for time_s, start_s, channel, peak_db, clipped, overlapping, padded in zip(
            *(rows[name].tolist() for name in names), strict=True
        )
    ]


def find_events(
    recording: RecordingLike,
    clip: ClipSettings | None = None,
    events: EventSettings | None = None,
    *,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> CrackEvents:
    """Find a recording's events, to listen to and label. This needs no model and no torch."""
    source, events = as_recording(recording, options), events or EventSettings()
    sound = as_sound(source.recording)
    recipe = recipe_for([sound], clip or ClipSettings())
    passes = plan(source, recipe, events, described=False)
    rows = join(runner.extract([(source, each) for each in passes]))
    return CrackEvents(
        result="crack.events",
        events=sound_events(sound, rows),
        simulated=sound.simulated,
        inputs=summarise(source.sources),
        settings=recipe.summary() | asdict(events),
        notes=remarks(sound, passes, events, rows),
    )
