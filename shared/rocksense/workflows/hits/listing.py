"""A recording's hits as a table, with running totals and b-values."""

from dataclasses import asdict
from typing import Any, Literal, cast

import numpy as np
from typing_extensions import TypedDict

from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.hits.b_value import b_values
from rocksense.science.hits.features import MICROVOLT, average_frequency, ra_value, to_decibels
from rocksense.science.hits.settings import HitSettings
from rocksense.science.recording import Floats, HitRecording, Hits
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.hits.detecting import COLUMNS, DetectHits, check_count
from rocksense.workflows.inputs import InputSummary, RecordingLike, as_recording, summarise

__all__ = ["HitList", "HitSettings", "find_hits"]
_B_VALUE_POINTS = 2000


class Hit(TypedDict):
    """``time_s`` is the first threshold crossing. What an instrument's table did not store is None."""

    time_s: float
    channel: str
    amplitude_db: float | None
    counts: int | None
    rise_time_s: float | None
    duration_s: float | None
    energy_v2s: float | None
    peak_frequency_hz: float | None
    centroid_frequency_hz: float | None
    ra_ms_per_v: float | None
    af_khz: float | None
    cumulative_hits: int
    cumulative_counts: int
    cumulative_energy_v2s: float


class BValue(TypedDict):
    """Of the last ``b_value_hits`` hits up to this time."""

    time_s: float
    b_value: float


class HitList(TypedDict):
    result: Literal["hits.list"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    notes: list[str]
    calibrated: bool
    b_value: float | None
    hits: list[Hit]
    b_values: list[BValue]


def _stored(hits: Hits, threshold_db: float) -> dict[str, Floats]:
    unknown = np.full(hits.time_s.size, np.nan)
    columns = {name: getattr(hits, name, unknown) for name in (*COLUMNS, "amplitude_db")}
    columns["amplitude_v"] = MICROVOLT * 10 ** (hits.amplitude_db / 20)
    return {name: column[~(hits.amplitude_db < threshold_db)] for name, column in columns.items()}


def _listed(column: Floats, kind: type = float) -> list[Any]:
    known = np.isfinite(column)
    cells: Any = np.where(known, column, 0).astype(kind)
    listed: list[Any] = cells.tolist() if known.all() else np.where(known, cells, cast(Any, None)).tolist()
    return listed


def _rows(found: dict[str, Floats], names: list[str]) -> list[Hit]:
    columns = {
        "time_s": _listed(found["time_s"]),
        "channel": [names[index] for index in _listed(found["channel"], int)],
        "amplitude_db": _listed(found["amplitude_db"]),
        "counts": _listed(found["counts"], int),
        **{name: _listed(found[name]) for name in COLUMNS[4:]},
        "ra_ms_per_v": _listed(ra_value(found["rise_time_s"], found["amplitude_v"])),
        "af_khz": _listed(average_frequency(found["counts"], found["duration_s"])),
        "cumulative_hits": list(range(1, found["time_s"].size + 1)),
        "cumulative_counts": _listed(np.nancumsum(found["counts"]), int),
        "cumulative_energy_v2s": _listed(np.nancumsum(found["energy_v2s"])),
    }
    return cast(list[Hit], [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def find_hits(
    recording: RecordingLike, settings: HitSettings, *, options: RecordingOptions | None = None, runner: Runner = LOCAL
) -> HitList:
    """Detect the hits of a continuous recording, measure those of a triggered one, or list an instrument's own."""
    source = as_recording(recording, options)
    sound = source.recording
    notes, calibrated = list(sound.notes), all(channel.calibrated for channel in sound.channels)
    if isinstance(sound, HitRecording):
        found = _stored(sound.hits, settings.threshold_db)
        notes.append("The file has no waveforms. These are the instrument's own features, at its own threshold.")
    else:
        table = runner.extract([(source, DetectHits(settings))])[0]["hits"]
        found = dict(zip(COLUMNS, table[np.lexsort((table[:, 1], table[:, 0]))].T, strict=True))
        found["amplitude_db"] = to_decibels(found["amplitude_v"])
        if not calibrated:
            notes.append(
                "The recording is uncalibrated: one unit of it (a WAV's full scale) is taken as 1 V, which is 120 dB. "
                "`--gain-db` and `--full-scale-v` give true amplitudes."
            )
        longest_s = settings.max_duration_ms / 1e3 - settings.hit_definition_us / 1e6
        if sound.kind == "continuous" and (cut := int((found["duration_s"] >= longest_s).sum())):
            notes.append(f"{cut:,} hits were ended by `--max-duration-ms`. The threshold may be in the noise.")
        limits = np.array([channel.clip_level or np.inf for channel in sound.channels])
        if clipped := int((found["amplitude_v"] >= 0.999 * limits[found["channel"].astype(np.int64)]).sum()):
            notes.append(f"{clipped:,} hits are clipped, so their amplitude and energy are too low.")
    check_count(found["time_s"].size, sound.name)
    known = np.isfinite(found["amplitude_db"])
    amplitude_db, time_s = found["amplitude_db"][known], found["time_s"][known]
    step = max(settings.b_value_hits // 10, amplitude_db.size // _B_VALUE_POINTS)
    lasts, curve = b_values(amplitude_db, settings.b_value_hits, step)
    overall = b_values(amplitude_db, max(amplitude_db.size, 10), 1)[1]
    return HitList(
        result="hits.list",
        simulated=sound.simulated,
        inputs=summarise(source.sources),
        settings={**asdict(settings), "recording": asdict(source.options)},
        notes=notes,
        calibrated=calibrated,
        b_value=float(overall[0]) if overall.size else None,
        hits=_rows(found, [channel.name for channel in sound.channels]),
        b_values=[
            BValue(time_s=when, b_value=value)
            for when, value in zip(time_s[lasts].tolist(), curve.tolist(), strict=True)
        ],
    )
