"""A test on one time axis: any stretch of its waveform at a stated number of points, with its hits and its load."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.load_log import LoadLog
from rocksense.formats.model_file import Arrays
from rocksense.science.alignment import stress_ratio
from rocksense.science.hits.features import to_decibels
from rocksense.science.hits.settings import HitSettings
from rocksense.science.overview import extremes, highest_of_each, turning_points, widest
from rocksense.science.recording import (
    ContinuousRecording,
    Floats,
    Floats32,
    HitRecording,
    Integers,
    Recording,
    Segment,
    TriggeredRecording,
)
from rocksense.workflows.extraction import LOCAL, Extraction, Progress, Runner, Span
from rocksense.workflows.hits.detecting import DetectHits
from rocksense.workflows.inputs import RecordingInput

MAX_POINTS = 4000
_LEAST_BUCKET, _MOST_BUCKETS = 1024, 2**22
_BLOCK_VALUES, _SPAN_BLOCKS, _SPAN_HITS = 2**20, 256, 20_000
#: More waveforms than this in view are drawn from their extremes.
_MOST_WAVEFORMS = 100
_LOAD_POINTS = 20_000


class ChannelHeader(TypedDict):
    name: str
    unit: str
    calibrated: bool


class RecordingHeader(TypedDict):
    """``end_s`` is the end of the last sample, or the time of the last hit."""

    kind: Literal["continuous", "triggered", "hits"]
    simulated: bool
    sample_rate_hz: float | None
    channels: list[ChannelHeader]
    start_s: float
    end_s: float
    notes: list[str]


class LoadCourse(TypedDict):
    """On the log's own clock, thinned to 20,000 points with its peaks kept. ``stress_state`` is load over peak load."""

    simulated: bool
    unit: str | None
    shares_clock: bool
    time_s: list[float]
    load: list[float]
    stress_state: list[float]
    notes: list[str]


class HitMarks(TypedDict):
    """``count`` hits are in view. Where that is more than the points, only each bucket's loudest is listed."""

    count: int
    time_s: list[float]
    amplitude_db: list[float]
    threshold_db: float | None


class WaveformView(TypedDict):
    """Each bucket's middle and extremes, or, if ``exact``, each sample as both. Null marks where there are none."""

    start_s: float
    end_s: float
    exact: bool
    time_s: list[float]
    low: list[float | None]
    high: list[float | None]
    hits: HitMarks | None


def _bucket(recording: ContinuousRecording) -> int:
    """Samples a bucket. It grows with very long recordings, so that an overview always fits in memory."""
    return max(_LEAST_BUCKET, math.ceil(recording.samples * len(recording.channels) / _MOST_BUCKETS))


def _blocks(recording: ContinuousRecording) -> list[Segment]:
    bucket = _bucket(recording)
    return list(recording.blocks(bucket * max(1, _BLOCK_VALUES // (bucket * len(recording.channels)))))


@dataclass(frozen=True)
class Outline(Extraction):
    """Gives ``start_s`` and ``levels`` (lowest, highest) for each bucket and channel, or for each waveform.

    A waveform also has its ``samples``.
    """

    title: ClassVar[str] = "Waveform overview"

    def spans(self, recording: Recording) -> list[Span]:
        if isinstance(recording, ContinuousRecording):
            count, step = len(_blocks(recording)), _SPAN_BLOCKS
        else:
            assert isinstance(recording, TriggeredRecording)
            count, step = len(recording.time_s), _SPAN_HITS
        return [(start, min(start + step, count)) for start in range(0, count, step)] or [(0, 0)]

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        if isinstance(recording, ContinuousRecording):
            times, levels = [], []
            for done, block in enumerate(_blocks(recording)[slice(*span)]):
                progress(done / (span[1] - span[0]))
                lanes = np.ascontiguousarray(recording.values(block.start, block.stop).T)
                edges = np.append(np.arange(0, lanes.shape[1], _bucket(recording)), lanes.shape[1])
                times.append(block.start_s + edges[:-1] / recording.sample_rate_hz)
                levels.append(np.array([extremes(lane, lane, edges) for lane in lanes], np.float32).transpose(2, 0, 1))
            return {"start_s": np.concatenate(times), "levels": np.concatenate(levels)}
        assert isinstance(recording, TriggeredRecording)
        hits, count = slice(*span), span[1] - span[0]
        found, samples = np.empty((count, 2), np.float32), np.empty(count, np.int64)
        for index, waveform in enumerate(recording.waveforms(*span)):
            progress(index / count)
            found[index], samples[index] = extremes(waveform, waveform, np.array([0, len(waveform)])).T, len(waveform)
        start_s = recording.time_s[hits] - recording.pretrigger[hits] / recording.sample_rate_hz
        return {"start_s": start_s, "levels": found, "samples": samples}


@dataclass(frozen=True)
class Marks:
    """Every hit, in time order. Only hits that rocksense detected have a threshold."""

    time_s: Floats
    channel: Integers
    amplitude_db: Floats
    threshold_db: float | None = None


def describe(recording: Recording) -> RecordingHeader:
    if isinstance(recording, ContinuousRecording):
        start_s, end_s = recording.segments[0].start_s, recording.duration_s
    else:
        times = recording.hits.time_s if isinstance(recording, HitRecording) else recording.time_s
        start_s, end_s = (float(times[0]), float(times[-1])) if len(times) else (0.0, 0.0)
    return RecordingHeader(
        kind=recording.kind,
        simulated=recording.simulated,
        sample_rate_hz=None if isinstance(recording, HitRecording) else recording.sample_rate_hz,
        channels=[
            ChannelHeader(name=each.name, unit=each.unit, calibrated=each.calibrated) for each in recording.channels
        ],
        start_s=start_s,
        end_s=end_s,
        notes=list(recording.notes),
    )


def load_course(log: LoadLog, *, shares_clock: bool) -> LoadCourse:
    kept = turning_points(log.load.values, _LOAD_POINTS)
    return LoadCourse(
        simulated=log.simulated,
        unit=log.load.unit,
        shares_clock=shares_clock,
        time_s=log.time_s()[kept].tolist(),
        load=log.load.values[kept].tolist(),
        stress_state=stress_ratio(log.load.values)[kept].tolist(),
        notes=list(log.notes),
    )


def outline(source: RecordingInput, runner: Runner = LOCAL) -> Arrays:
    """The overview, which is empty for a table of hits."""
    return {} if isinstance(source.recording, HitRecording) else runner.extract([(source, Outline())])[0]


def mark_hits(source: RecordingInput, overview: Arrays, runner: Runner = LOCAL) -> Marks:
    """The instrument's hits, or in a continuous recording those at least 6 dB over the peaks of its noise."""
    recording, threshold_db = source.recording, None
    if isinstance(recording, HitRecording):
        time_s, channel, level_db = recording.hits.time_s, recording.hits.channel, recording.hits.amplitude_db
    elif isinstance(recording, TriggeredRecording):
        peaks = np.abs(overview["levels"]).max(axis=1)
        time_s, channel, level_db = recording.time_s, recording.channel, to_decibels(np.where(peaks > 0, peaks, np.nan))
    else:
        lanes = np.abs(overview["levels"]).max(axis=2).T
        noise = max((np.quantile(lane[lane > 0], 0.25) for lane in lanes if (lane > 0).any()), default=1.0)
        threshold_db = float(np.clip(np.ceil(to_decibels(2 * noise)), -100, 300))
        hits = runner.extract([(source, DetectHits(HitSettings(threshold_db=threshold_db)))])[0]["hits"]
        hits = hits[hits[:, 0].argsort(kind="stable")]
        time_s, channel, level_db = hits[:, 0], hits[:, 1].astype(np.int64), to_decibels(hits[:, 2])
    known = np.isfinite(level_db)
    return Marks(time_s[known], channel[known], level_db[known], threshold_db)


#: Samples without a pause, and the time of the first.
Run = tuple[float, Floats32]


def _continuous_runs(recording: ContinuousRecording, channel: int, start_s: float, end_s: float) -> Iterator[Run]:
    rate, length = recording.sample_rate_hz, max(1, _BLOCK_VALUES // len(recording.channels))
    scale = np.float32(recording.channels[channel].scale)
    for segment in recording.segments:
        first = max(0, math.floor((start_s - segment.start_s) * rate))
        last = min(segment.stop - segment.start, math.ceil((end_s - segment.start_s) * rate) + 1)
        for at in range(first, last, length):
            stored = recording.read(segment.start + at, segment.start + min(at + length, last))
            yield segment.start_s + at / rate, np.multiply(stored[:, channel], scale, dtype=np.float32)


def _triggered_runs(recording: TriggeredRecording, overview: Arrays, hits: Integers) -> Iterator[Run]:
    for hit in hits.tolist():
        (waveform,) = recording.waveforms(hit, hit + 1)
        yield float(overview["start_s"][hit]), waveform


def _from_samples(runs: Iterator[Run], rate: float, edges_s: Floats) -> Floats:
    found = np.full((2, len(edges_s) - 1), np.nan)
    for first_s, samples in runs:
        edges = np.ceil((edges_s - first_s) * rate).clip(0, len(samples)).astype(np.int64)
        found = widest(found, extremes(samples, samples, edges))
    return found


def _each_sample(runs: Iterator[Run], rate: float, start_s: float, end_s: float) -> tuple[Floats, Floats]:
    """One sample beyond each end is kept, so that the line reaches the chart's edges."""
    times, values = [np.empty(0)], [np.empty(0)]
    for first_s, samples in runs:
        first, last = max(0, math.floor((start_s - first_s) * rate)), math.ceil((end_s - first_s) * rate) + 1
        values.append(np.append(samples[first:last], np.nan))
        times.append(first_s + (first + np.arange(len(values[-1]))) / rate)
    return np.concatenate(times)[:-1], np.tile(np.concatenate(values)[:-1], (2, 1))


def _hits_in_view(marks: Marks, channel: int, edges_s: Floats) -> HitMarks:
    time_s, level_db = marks.time_s[marks.channel == channel], marks.amplitude_db[marks.channel == channel]
    edges = np.searchsorted(time_s, edges_s)
    count = int(edges[-1] - edges[0])
    shown = np.arange(edges[0], edges[-1]) if count < len(edges) else highest_of_each(level_db, edges)
    return HitMarks(
        count=count,
        time_s=time_s[shown].tolist(),
        amplitude_db=level_db[shown].round(2).tolist(),
        threshold_db=marks.threshold_db,
    )


def view(
    recording: Recording,
    overview: Arrays,
    marks: Marks | None,
    start_s: float,
    end_s: float,
    *,
    points: int = 1000,
    channel: int = 0,
) -> WaveformView:
    """One channel, counted from 0. Samples are read only where the overview is coarser than the points."""
    if not (start_s < end_s and 2 <= points <= MAX_POINTS and 0 <= channel < len(recording.channels)):
        raise InputError(
            f"A view ends after it starts, has 2 to {MAX_POINTS:,} points, and is of one of the "
            f"{len(recording.channels)} channels of {recording.name}.",
            code="bad_setting",
        )
    edges_s = np.linspace(start_s, end_s, points + 1)
    time_s, found, runs, rate = (edges_s[:-1] + edges_s[1:]) / 2, np.full((2, points), np.nan), None, 0.0
    if isinstance(recording, ContinuousRecording):
        rate = recording.sample_rate_hz
        if (end_s - start_s) * rate <= points * (_bucket(recording) + 1):
            runs = _continuous_runs(recording, channel, start_s, end_s)
        else:
            low, high = overview["levels"][:, channel].T
            found = extremes(low, high, np.searchsorted(overview["start_s"], edges_s))
    elif isinstance(recording, TriggeredRecording):
        rate, begins_s = recording.sample_rate_hz, overview["start_s"]
        lasts_s = overview["samples"] / rate
        hits = np.flatnonzero((recording.channel == channel) & (begins_s < end_s) & (begins_s + lasts_s > start_s))
        if len(hits) <= _MOST_WAVEFORMS and (lasts_s[hits] * points > end_s - start_s).any():
            runs = _triggered_runs(recording, overview, hits)
        else:
            low, high = overview["levels"][hits].T
            found = extremes(low, high, np.searchsorted(recording.time_s[hits], edges_s))
    exact = runs is not None and (end_s - start_s) * rate <= points
    if runs is not None:
        time_s, found = (
            _each_sample(runs, rate, start_s, end_s) if exact else (time_s, _from_samples(runs, rate, edges_s))
        )
    lows, highs = ([value if math.isfinite(value) else None for value in each] for each in found.tolist())
    return WaveformView(
        start_s=start_s,
        end_s=end_s,
        exact=exact,
        time_s=time_s.tolist(),
        low=lows,
        high=highs,
        hits=_hits_in_view(marks, channel, edges_s) if marks else None,
    )
