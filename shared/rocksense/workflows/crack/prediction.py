"""The type of each crack in a recording, and the story that they tell."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import ArrayLike

from rocksense.errors import InputError
from rocksense.formats.model_file import ModelLike
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import SourceLike, as_source
from rocksense.formats.tables.options import LoadLogOptions
from rocksense.science.crack.clips import at_background, holds_only_clips
from rocksense.science.crack.settings import EventSettings, StorySettings
from rocksense.science.crack.shares import running_share, takeover
from rocksense.science.recording import Channel, ContinuousRecording, Segment
from rocksense.workflows.crack.events import plan, remarks, sound_events
from rocksense.workflows.crack.extractions import Sound, at_rate
from rocksense.workflows.crack.model import CrackModel, load
from rocksense.workflows.crack.ra_af import add_ra_af
from rocksense.workflows.crack.results import ClipVerdict, CrackEvent, CrackPrediction, Verdict
from rocksense.workflows.crack.story import counted, shares_of, stages_of
from rocksense.workflows.crack.viewing import cut_clip
from rocksense.workflows.extraction import LOCAL, Runner, join
from rocksense.workflows.inputs import InputSummary, RecordingLike, as_recording, summarise

_LEAST_SURE = 20


def least_sure(verdicts: Sequence[Verdict]) -> list[int]:
    """Indexes in the order worth labelling: nearest to 0.5 first, an unfamiliar sound counting as the nearer."""
    margins = [abs(each["probability"] - 0.5) / max(each["novelty"], 1.0) ** 4 for each in verdicts]
    return sorted(range(len(margins)), key=margins.__getitem__)


def _model_notes(model: CrackModel, simulated_sound: bool) -> list[str]:
    if model.file.manifest["simulated"] and not simulated_sound:
        return ["The model was trained on simulated sounds, so its answers say nothing of this recording."]
    return []


def predict(
    recording: RecordingLike,
    model: ModelLike | CrackModel,
    events: EventSettings | None = None,
    story: StorySettings | None = None,
    *,
    load_log: SourceLike | None = None,
    load_options: LoadLogOptions | None = None,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> CrackPrediction:
    """Find and judge every event. With a load log, or ``story.stage_ends_s``, also give the shares stage by stage."""
    model, source = load(model), as_recording(recording, options)
    events, story = events or EventSettings(), story or StorySettings()
    sound = at_rate(source.recording, model.recipe)
    log, offset_s = None, story.clock_offset_s
    if load_log is not None:
        # The table readers take a while to import.
        from rocksense.formats.load_log import read_load_log
        from rocksense.workflows.clocks import shares_clock
        from rocksense.workflows.crack.loading import align

        log = read_load_log(load_log, load_options)
        log.time_s()  # A log without a usable clock is refused before the slow pass.
        if offset_s is None and shares_clock(log, as_source(load_log), source.sources):
            offset_s = 0.0
    passes = plan(source, model.recipe, events, described=True)
    parts, verdicts = [], []
    for each in passes:
        [part] = runner.extract([(source, each)])
        verdicts += model.judge(part.pop("features"), story.uncertain_within)
        parts.append(part)
    rows = join(parts)
    times_s = rows["time_s"]
    notes = _model_notes(model, sound.simulated) + remarks(sound, passes, events, rows)
    if (
        events.cut == "sections"
        and isinstance(sound, ContinuousRecording)
        and not holds_only_clips(sound, model.recipe)
    ):
        quiet = np.flatnonzero(at_background(rows["energy"], events.margin_db)).tolist()
        for index in quiet:
            verdicts[index]["unfamiliar"] = True
        notes.append(f"{len(quiet):,} of the sections hold only the background, and are counted apart as unfamiliar.")
    loading = align(log, times_s, rows["energy"], offset_s, notes) if log else None
    end_s = sound.duration_s if isinstance(sound, ContinuousRecording) else float(times_s.max(initial=0))
    stages, stage_names = stages_of(times_s, verdicts, loading, story, end_s, notes)

    sure = np.flatnonzero([counted(each) for each in verdicts])
    other = np.array([verdicts[index]["probability"] < 0.5 for index in sure], bool)
    running = dict(zip(sure.tolist(), running_share(other, story.running_events).tolist(), strict=True))
    turn = takeover(other)
    judged: list[CrackEvent] = [
        {
            **heard,
            **verdicts[index],
            "stage": stage_names[index],
            "running_share": running.get(index),
            "ra_ms_per_v": None,
            "af_khz": None,
            "ra_af_label": None,
        }
        for index, heard in enumerate(sound_events(sound, rows))
    ]
    totals = shares_of(verdicts)
    if sum(each["novelty"] > 1 for each in verdicts) > max(3, len(verdicts) / 4):
        notes.append(
            f"{totals['unfamiliar']:,} of {len(verdicts):,} events resemble neither class. Was the model trained with "
            "this rock, microphone and background?"
        )
    return CrackPrediction(
        result="crack.prediction",
        model=model.file.summary(),
        positive_label=model.positive_label,
        other_label=model.other_label,
        events=judged,
        totals=totals,
        stages=stages,
        takeover_s=None if turn is None else float(times_s[sure[turn]]),
        least_sure=least_sure(verdicts)[:_LEAST_SURE],
        ra_af=add_ra_af(judged, source, rows, model.recipe, story, runner),
        load_curve=loading.curve(story.area_mm2) if loading else None,
        simulated=model.file.manifest["simulated"] or sound.simulated or bool(log and log.simulated),
        inputs=summarise([*source.sources, *([] if load_log is None else [as_source(load_log)])]),
        settings=model.recipe.summary() | asdict(events) | asdict(story) | {"stage_ends_s": list(story.stage_ends_s)},
        notes=notes,
    )


def _verdict_on(
    sound: Sound, start_s: float, channel: str | None, model: CrackModel, inputs: list[InputSummary]
) -> ClipVerdict:
    clip, within = cut_clip(sound, start_s, model.recipe, channel), StorySettings().uncertain_within
    if np.ptp(clip.sound) < 1e-30:
        raise InputError("The clip is silent.", code="silent_clip")
    return {
        "result": "crack.verdict",
        "model": model.file.summary(),
        "positive_label": model.positive_label,
        **model.classify([clip.sound], within)[0],
        "clipped": clip.clipped,
        "padded": clip.padded,
        "simulated": model.file.manifest["simulated"] or sound.simulated,
        "inputs": inputs,
        "settings": model.recipe.summary() | {"start_s": start_s, "uncertain_within": within},
        "notes": _model_notes(model, sound.simulated),
    }


def classify_clip(
    recording: RecordingLike,
    start_s: float,
    model: ModelLike | CrackModel,
    *,
    channel: str | None = None,
    options: RecordingOptions | None = None,
) -> ClipVerdict:
    """Judge the one clip that starts at ``start_s``."""
    source, model = as_recording(recording, options), load(model)
    return _verdict_on(at_rate(source.recording, model.recipe), start_s, channel, model, summarise(source.sources))


def classify_samples(samples: ArrayLike, sample_rate_hz: float, model: ModelLike | CrackModel) -> ClipVerdict:
    """Judge one channel's samples, in any unit, as one clip. Fewer than a clip are padded."""
    model, values = load(model), np.asarray(samples, np.float64)
    if values.ndim != 1 or not values.size or not np.abs(values).max() < 1e15:
        raise InputError("A clip is one channel of finite samples.", code="bad_clip")
    if len(values) > model.recipe.clip_samples and abs(sample_rate_hz / model.recipe.sample_rate_hz - 1) < 1e-4:
        raise InputError(
            f"The model's clips have {model.recipe.clip_samples:,} samples, and this one has {len(values):,}. "
            "Cut it, or predict on it as a recording.",
            code="bad_clip",
        )
    sound = ContinuousRecording(
        name="The clip",
        format="samples",
        channels=(Channel("1", "unknown"),),
        sample_rate_hz=sample_rate_hz,
        segments=(Segment(0, len(values), 0.0),),
        read=lambda start, stop: values[start:stop, None],
    )
    return _verdict_on(at_rate(sound, model.recipe), 0.0, None, model, [])
