"""Describe a recording, and say what is wrong with it."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science import quality
from rocksense.science.recording import (
    Channel,
    ContinuousRecording,
    Floats,
    HitRecording,
    Recording,
    TriggeredRecording,
)
from rocksense.workflows.extraction import LOCAL, Extraction, Progress, Runner, Span
from rocksense.workflows.inputs import InputSummary, RecordingLike, as_recording, summarise

_BLOCK = 2**17
_VALUES_A_SPAN = 2**29
_HITS_A_SPAN = 20_000
#: Only the longest silences are listed, and kept from each span. All count towards a channel's share.
_MOST_SILENCES = 100


class ChannelDetails(TypedDict):
    """Levels are in ``unit``; ``rms`` is about the ``mean``. None where the file has no samples or hits to tell."""

    name: str
    unit: str
    calibrated: bool
    hits: int | None
    peak: float | None
    mean: float | None
    rms: float | None
    clip_level: float | None
    clipped_samples: int | None
    clipped_hits: int | None
    silent_share: float | None
    not_finite_samples: int | None


class Stretch(TypedDict):
    start_s: float
    duration_s: float


class Silence(Stretch):
    channel: str


class ParametricDetails(TypedDict):
    name: str
    unit: str | None
    readings: int
    lowest: float | None
    highest: float | None


class Inspection(TypedDict):
    """``samples`` is a channel's, for a continuous recording; ``hits`` is for the other kinds."""

    result: Literal["recording.inspection"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    kind: Literal["continuous", "triggered", "hits"]
    format: str
    sample_rate_hz: float | None
    channels: int
    samples: int | None
    hits: int | None
    start_s: float
    end_s: float
    channel_details: list[ChannelDetails]
    gaps: list[Stretch]
    silences: list[Silence]
    parametrics: list[ParametricDetails]
    notes: list[str]


def _longest(silences: list[list[int]]) -> list[list[int]]:
    """Rows of channel, segment, start and stop; those that touch are joined first."""
    joined: list[list[int]] = []
    for row in sorted(silences):
        if joined and joined[-1][:2] == row[:2] and joined[-1][3] == row[2]:
            joined[-1][3] = row[3]
        else:
            joined.append(row)
    return sorted(joined, key=lambda row: row[2] - row[3])[:_MOST_SILENCES]


@dataclass(frozen=True)
class Levels(Extraction):
    """``quality.measure`` of every block or waveform, in stored units, and where the silences lie."""

    title: ClassVar[str] = "Checking the samples"

    def spans(self, recording: Recording) -> list[Span]:
        if isinstance(recording, ContinuousRecording):
            total, step = recording.samples, _VALUES_A_SPAN // len(recording.channels) // _BLOCK * _BLOCK
        else:
            assert isinstance(recording, TriggeredRecording)
            total, step = len(recording.time_s), _HITS_A_SPAN
        return [(start, min(start + step, total)) for start in range(0, total, step)]

    @staticmethod
    def _pieces(recording: Recording, span: Span) -> Iterator[tuple[int, int, int, NDArray[Any]]]:
        """Channel, segment, position and samples. A block belongs to the span that it starts in."""
        if isinstance(recording, TriggeredRecording):
            for index, waveform in enumerate(recording.waveforms(*span), span[0]):
                yield int(recording.channel[index]), -1, index, waveform
            return
        assert isinstance(recording, ContinuousRecording)
        for number, segment in enumerate(recording.segments):
            skipped = max(0, -(-(span[0] - segment.start) // _BLOCK)) * _BLOCK
            for start in range(segment.start + skipped, min(segment.stop, span[1]), _BLOCK):
                block = recording.read(start, min(start + _BLOCK, segment.stop))
                for channel, samples in enumerate(np.ascontiguousarray(block.T)):
                    yield channel, number, start, samples

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        levels = [channel.clip_level and channel.clip_level / channel.scale for channel in recording.channels]
        rows, channels, silences = [], [], []
        for channel, segment, start, samples in self._pieces(recording, span):
            row, silent = quality.measure(samples, levels[channel])
            if segment >= 0 and row[quality.SILENT]:
                bounds = start + np.minimum(quality.runs(silent) * quality.FRAME, len(samples))
                silences += [[channel, segment, *pair] for pair in bounds.tolist()]
            rows.append(row)
            channels.append(channel)
            if len(rows) % 64 == 0:
                progress((start - span[0]) / (span[1] - span[0]))
        return {
            "measures": np.array(rows).reshape(-1, quality.SILENT + 1),
            "channel": np.array(channels, np.int64),
            "silences": np.array(_longest(silences), np.int64).reshape(-1, 4),
        }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _details(channel: Channel, rows: Floats, hits: int | None) -> ChannelDetails:
    details = ChannelDetails(
        name=channel.name,
        unit=channel.unit,
        calibrated=channel.calibrated,
        hits=hits,
        peak=None,
        mean=None,
        rms=None,
        clip_level=channel.clip_level,
        clipped_samples=None,
        clipped_hits=None,
        silent_share=None,
        not_finite_samples=None,
    )
    if not len(rows):
        return details
    with np.errstate(all="ignore"):
        totals, clipped = rows.sum(axis=0), quality.clipped(rows)
        mean, mean_square = totals[[quality.SUM, quality.SQUARES]] / totals[quality.COUNT]
        details["peak"] = _finite(channel.scale * max(rows[:, quality.HIGH].max(), -rows[:, quality.LOW].min()))
        details["mean"] = _finite(channel.scale * mean)
        details["rms"] = _finite(channel.scale * np.sqrt(np.maximum(mean_square - mean**2, 0.0)))
    details["clipped_samples"] = int(clipped.sum())
    details["clipped_hits"] = None if hits is None else int(np.count_nonzero(clipped))
    details["silent_share"] = float(totals[quality.SILENT] / (totals[quality.COUNT] + totals[quality.NOT_FINITE]))
    details["not_finite_samples"] = int(totals[quality.NOT_FINITE])
    return details


def _warnings(details: ChannelDetails) -> Iterator[str]:
    name = f"Channel {details['name']}"
    if details["clipped_samples"]:
        yield f"{name} is clipped in {details['clipped_samples']:,} samples, where its amplitudes are too low."
    if details["silent_share"] == 1:
        yield f"{name} is silent throughout. Is its sensor connected?"
    elif details["silent_share"]:
        yield f"{name} is silent for {100 * details['silent_share']:.3g} % of its samples."
    if details["not_finite_samples"]:
        yield f"{name} has {details['not_finite_samples']:,} samples that are not numbers (NaN or infinite)."


def _gaps(recording: ContinuousRecording) -> Iterator[Stretch]:
    for before, after in pairwise(recording.segments):
        start_s = before.start_s + (before.stop - before.start) / recording.sample_rate_hz
        yield Stretch(start_s=start_s, duration_s=after.start_s - start_s)


def _silences(recording: ContinuousRecording, found: NDArray[Any]) -> Iterator[Silence]:
    for channel, number, start, stop in sorted(_longest(found.tolist())):
        segment, rate_hz = recording.segments[number], recording.sample_rate_hz
        yield Silence(
            channel=recording.channels[channel].name,
            start_s=segment.start_s + (start - segment.start) / rate_hz,
            duration_s=(stop - start) / rate_hz,
        )


def inspect(recording: RecordingLike, options: RecordingOptions | None = None, *, runner: Runner = LOCAL) -> Inspection:
    """How a recording was understood, with its levels, clipping, silences and gaps. It reads every sample once."""
    given = as_recording(recording, options)
    opened = given.recording
    found: Arrays = {"measures": np.empty((0, 0)), "channel": np.empty(0)}
    if not isinstance(opened, HitRecording):
        (found,) = runner.extract([(given, Levels())])
    hits: list[int] | list[None] = [None] * len(opened.channels)
    samples, total, gaps, silences = None, None, [], []
    if isinstance(opened, ContinuousRecording):
        samples, start_s, end_s = opened.samples, opened.segments[0].start_s, opened.duration_s
        gaps, silences = list(_gaps(opened)), list(_silences(opened, found["silences"]))
    else:
        listed = opened.hits if isinstance(opened, HitRecording) else opened
        total, start_s, end_s = len(listed.time_s), float(listed.time_s[0]), float(listed.time_s[-1])
        hits = np.bincount(listed.channel, minlength=len(opened.channels)).tolist()
    details = [
        _details(channel, found["measures"][found["channel"] == index], hits[index])
        for index, channel in enumerate(opened.channels)
    ]
    notes = [*opened.notes, *(warning for each in details for warning in _warnings(each))]
    if gaps:
        notes.append(f"Nothing was recorded for {sum(gap['duration_s'] for gap in gaps):.6g} s. No window spans a gap.")
    return Inspection(
        result="recording.inspection",
        simulated=opened.simulated,
        inputs=summarise(given.sources),
        settings=asdict(given.options) | {"channel": list(given.options.channel)},
        kind=opened.kind,
        format=opened.format,
        sample_rate_hz=None if isinstance(opened, HitRecording) else opened.sample_rate_hz,
        channels=len(opened.channels),
        samples=samples,
        hits=total,
        start_s=start_s,
        end_s=end_s,
        channel_details=details,
        gaps=gaps,
        silences=silences,
        parametrics=[
            ParametricDetails(
                name=name,
                unit=each.unit,
                readings=len(each.values),
                lowest=_finite(np.fmin.reduce(each.values)),
                highest=_finite(np.fmax.reduce(each.values)),
            )
            for name, each in opened.parametrics.items()
        ],
        notes=notes,
    )
