"""The heavy pass over a recording that finds and measures its hits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays
from rocksense.science.hits.detection import HitDetector
from rocksense.science.hits.features import hit_frequencies, measure_hits, to_volts
from rocksense.science.hits.settings import HitSettings
from rocksense.science.recording import (
    ContinuousRecording,
    Floats,
    Floats32,
    Integers,
    Recording,
    TriggeredRecording,
    to_samples,
)
from rocksense.workflows.extraction import Extraction, Progress, Span

COLUMNS = (
    "time_s",
    "channel",
    "amplitude_v",
    "counts",
    "rise_time_s",
    "duration_s",
    "energy_v2s",
    "peak_frequency_hz",
    "centroid_frequency_hz",
)
MAX_HITS = 2_000_000
_MAX_HELD_SAMPLES = 2**26
_BLOCK_SAMPLES, _SPAN_SAMPLES = 2**19, 2**29
_BLOCK_HITS, _SPAN_HITS = 256, 50_000


def check_count(hits: int, name: str) -> None:
    if hits > MAX_HITS:
        raise LimitError(f"{name} has more than {MAX_HITS:,} hits. Raise `--threshold-db`, or pick a `--channel`.")


@dataclass(frozen=True)
class DetectHits(Extraction):
    """Gives ``hits``, a row of ``COLUMNS`` for each."""

    title: ClassVar[str] = "Hits"
    revision: ClassVar[int] = 2
    settings: HitSettings

    def _lengths(self, rate_hz: float) -> tuple[int, int, int]:
        given = self.settings
        definition, lockout, longest = (
            to_samples(seconds, rate_hz)
            for seconds in (given.hit_definition_us / 1e6, given.lockout_us / 1e6, given.max_duration_ms / 1e3)
        )
        return definition, lockout, longest

    def spans(self, recording: Recording) -> list[Span]:
        if isinstance(recording, ContinuousRecording):
            count, step = recording.samples, _SPAN_SAMPLES // len(recording.channels)
            if self._lengths(recording.sample_rate_hz)[2] * len(recording.channels) > _MAX_HELD_SAMPLES:
                raise LimitError(f"`--max-duration-ms` may span {_MAX_HELD_SAMPLES:,} samples of all channels.")
        else:
            assert isinstance(recording, TriggeredRecording)
            count, step = len(recording.time_s), _SPAN_HITS
        return [(start, min(start + step, count)) for start in range(0, count, step)] or [(0, 0)]

    def _rows(self, samples: Floats32, spans: Integers, start_s: Floats, channel: Integers, rate_hz: float) -> Floats:
        """Measure each span of samples that has a crossing. ``start_s`` is the time of a span's first sample."""
        starts, stops = spans.T.copy()
        table = measure_hits(samples, starts, stops, to_volts(self.settings.threshold_db), rate_hz)
        hit = table[:, 0] >= 0
        first, last = table[hit, :2].T.astype(np.int64)
        if not (np.isfinite(samples).all() and np.isfinite(table).all()):
            raise InputError(
                "The recording has samples that are not numbers, or are absurdly large.", code="bad_samples"
            )
        frequencies = hit_frequencies(samples, starts[hit] + first, starts[hit] + last + 1, rate_hz)
        return np.column_stack([start_s[hit] + first / rate_hz, channel[hit], table[hit, 2:], frequencies])

    def _triggered(self, recording: TriggeredRecording, span: Span) -> Iterator[tuple[int, Floats]]:
        for start in range(*span, _BLOCK_HITS):
            hits = slice(start, min(start + _BLOCK_HITS, span[1]))
            waveforms, rate = list(recording.waveforms(hits.start, hits.stop)), recording.sample_rate_hz
            bounds = np.cumsum([0, *map(len, waveforms)])
            spans, start_s = (
                np.column_stack([bounds[:-1], bounds[1:]]),
                recording.time_s[hits] - recording.pretrigger[hits] / rate,
            )
            yield hits.stop, self._rows(np.concatenate(waveforms), spans, start_s, recording.channel[hits], rate)

    def _continuous(self, recording: ContinuousRecording, span: Span) -> Iterator[tuple[int, Floats]]:
        """A span owns the hits that start in it.

        It listens from a little earlier. Any quiet of a hit-definition and a lockout time in that lead-in puts the
        detector in the state that it would have had from the recording's start.
        """
        rate, lengths = recording.sample_rate_hz, self._lengths(recording.sample_rate_hz)
        step = max(_BLOCK_SAMPLES // len(recording.channels), lengths[2])
        for segment in recording.segments:
            if segment.stop <= span[0] or segment.start >= span[1]:
                continue
            begin, end = max(segment.start, span[0] - 10 * sum(lengths)), min(segment.stop, span[1] + lengths[2])
            detectors = [HitDetector(to_volts(self.settings.threshold_db), *lengths) for _ in recording.channels]
            for start in range(begin, end, step):
                stop = min(start + step, end)
                for index, (detector, block) in enumerate(zip(detectors, recording.values(start, stop).T, strict=True)):
                    samples, spans, origin = detector.feed(block, final=stop == end)
                    firsts = begin + origin + spans[:, 0]
                    own = (firsts >= span[0]) & (firsts < span[1])
                    start_s = segment.start_s + (firsts[own] - segment.start) / rate
                    yield stop, self._rows(samples, spans[own], start_s, np.full(start_s.size, index), rate)

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        if isinstance(recording, ContinuousRecording):
            found = self._continuous(recording, span)
        else:
            assert isinstance(recording, TriggeredRecording)
            found = self._triggered(recording, span)
        parts, count = [np.empty((0, len(COLUMNS)))], 0
        for reached, rows in found:
            parts.append(rows)
            check_count(count := count + len(rows), recording.name)
            progress(min(max((reached - span[0]) / (span[1] - span[0]), 0.0), 1.0))
        return {"hits": np.concatenate(parts)}
