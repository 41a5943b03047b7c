"""The classic RA-AF classification of acoustic emission, to set beside ours."""

from collections.abc import Sequence

import numpy as np

from rocksense.formats.model_file import Arrays
from rocksense.science.crack.settings import Recipe, StorySettings
from rocksense.science.recording import TriggeredRecording
from rocksense.workflows.crack.extractions import RaAf, Sound, as_sound
from rocksense.workflows.crack.results import CrackEvent, RaAfSummary
from rocksense.workflows.extraction import Runner
from rocksense.workflows.inputs import RecordingInput

_USUAL_THRESHOLD_DB = 40.0


def _thresholds_db(sound: Sound, given: float | None) -> tuple[float, ...]:
    hits = sound.hits if isinstance(sound, TriggeredRecording) else None
    if given is not None or hits is None:
        return (_USUAL_THRESHOLD_DB if given is None else given,) * len(sound.channels)
    stored = [
        hits.threshold_db[(hits.channel == index) & np.isfinite(hits.threshold_db)]
        for index in range(len(sound.channels))
    ]
    return tuple(float(np.median(each)) if len(each) else _USUAL_THRESHOLD_DB for each in stored)


def add_ra_af(
    events: Sequence[CrackEvent],
    source: RecordingInput,
    rows: Arrays,
    recipe: Recipe,
    settings: StorySettings,
    runner: Runner,
) -> RaAfSummary | None:
    """Fill in each event's RA, AF and their label. RA needs volts at the sensor, so other recordings give None."""
    sound = as_sound(source.recording)
    if not events or not all(channel.calibrated for channel in sound.channels):
        return None
    positions, channels = tuple(rows["start"].tolist()), tuple(rows["channel"].tolist())
    [measured] = runner.extract(
        [(source, RaAf(recipe, positions, channels, _thresholds_db(sound, settings.threshold_db)))]
    )
    for event, ra, af in zip(events, measured["ra"].tolist(), measured["af"].tolist(), strict=True):
        if not np.isnan(af):
            event["ra_ms_per_v"], event["af_khz"] = ra, af
            event["ra_af_label"] = (
                "tensile" if af >= settings.ra_af_slope * ra + settings.ra_af_intercept_khz else "shear"
            )
    labels = [event["ra_af_label"] for event in events]
    pairs = [(event["label"], event["ra_af_label"]) for event in events if event["ra_af_label"]]
    comparable = pairs and all(ours in ("tensile", "shear") for ours, _ in pairs)
    return RaAfSummary(
        tensile=labels.count("tensile"),
        shear=labels.count("shear"),
        unmeasured=labels.count(None),
        agreement=sum(ours == theirs for ours, theirs in pairs) / len(pairs) if comparable else None,
    )
