"""The heavy pass over a recording: the MFCCs and levels of every window."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays
from rocksense.science.cores import available_cores
from rocksense.science.failure.mfcc import MAX_FRAME, Cepstrum
from rocksense.science.failure.settings import FeatureSettings
from rocksense.science.failure.windows import Meter, Windows
from rocksense.science.hits.features import to_volts
from rocksense.science.recording import ContinuousRecording, Recording, TriggeredRecording, to_samples
from rocksense.workflows.extraction import Extraction, Progress, Span

Waveforms = ContinuousRecording | TriggeredRecording
MAX_ROWS = 20_000_000
MAX_WINDOW_SAMPLES = 2**25
_BLOCK_SAMPLES, _SPAN_SAMPLES = 1_000_000, 100_000_000
_BLOCK_HITS, _SPAN_HITS = 128, 20_000
_HIT_FRAME = 2000
_MAX_THREADS = 16


def with_waveforms(recording: Recording) -> Waveforms:
    if not isinstance(recording, ContinuousRecording | TriggeredRecording):
        raise InputError(
            f"{recording.name} is a table of hits with no waveforms, and MFCCs need waveforms. Give the waveform file.",
            code="no_waveforms",
        )
    if len({channel.calibrated for channel in recording.channels}) > 1:
        units = ", ".join(f"{channel.name} ({channel.unit})" for channel in recording.channels)
        raise InputError(
            f"{recording.name} mixes units: {units}. Pick the sensors with `--channel`.", code="mixed_units"
        )
    return recording


@dataclass(frozen=True)
class Signal:
    """What recordings must share for one model to serve them."""

    kind: str
    sample_rate_hz: float
    calibrated: bool

    @classmethod
    def of(cls, recording: Recording) -> "Signal":
        sound = with_waveforms(recording)
        return cls(sound.kind, sound.sample_rate_hz, sound.channels[0].calibrated)

    def require(self, other: "Signal", name: str, own: str) -> None:
        """Refuse ``other``, called ``name``, unless it is like this one, which is that of ``own``."""
        if abs(other.sample_rate_hz / self.sample_rate_hz - 1) > 1e-6:
            raise InputError(
                f"{name} has a sample rate of {other.sample_rate_hz:,.10g} Hz, and {own} {self.sample_rate_hz:,.10g} "
                "Hz. A model serves one rate, and nothing is resampled.",
                code="wrong_sample_rate",
            )
        if other.kind != self.kind:
            raise InputError(
                f"{name} is {other.kind}, and {own} {self.kind}. A model serves one kind.", code="wrong_recording_kind"
            )
        if other.calibrated != self.calibrated:
            words = {True: "in volts at the sensor", False: "uncalibrated"}
            raise InputError(
                f"{name} is {words[other.calibrated]}, and {own} {words[self.calibrated]}. Give `--gain-db` and "
                "`--full-scale-v` for both or for neither.",
                code="wrong_calibration",
            )


def _noise_thresholds(recording: Waveforms) -> list[float]:
    """Five times each channel's RMS in the quieter moments of the recording's start."""
    if isinstance(recording, ContinuousRecording):
        channels = list(recording.values(0, min(recording.samples, _BLOCK_SAMPLES // len(recording.channels))).T)
    else:
        hits = np.concatenate(list(recording.waveforms(0, min(32, len(recording.time_s)))))
        channels = [hits] * len(recording.channels)
    levels = []
    for samples in channels:
        size = min(256, samples.size)
        noise = samples[: samples.size // size * size].reshape(-1, size).std(axis=1, dtype=np.float64)
        levels.append(5 * float(np.quantile(noise[noise > 0], 0.25)) if (noise > 0).any() else 1.0)
    return levels


@dataclass(frozen=True)
class Measure(Extraction):
    """``window`` is in samples, and 0 for hits. With ``classic``, hits and counts are measured too."""

    title: ClassVar[str] = "MFCCs"
    cepstrum: Cepstrum
    window: int
    classic: bool = False
    hit_threshold_db: float | None = None

    @classmethod
    def plan(cls, signal: Signal, settings: FeatureSettings) -> "Measure":
        rate, triggered = signal.sample_rate_hz, signal.kind == "triggered"
        window = 0 if triggered else to_samples(settings.window_ms / 1e3, rate)
        usual = triggered and settings.frame_ms is None
        frame = _HIT_FRAME if usual else to_samples((settings.frame_ms or 2) / 1e3, rate)
        hop = to_samples(settings.hop_ms / 1e3, rate) if settings.hop_ms else round(0.75 * frame)
        if not 2 <= frame <= (MAX_FRAME if triggered else min(MAX_FRAME, window)):
            raise InputError(
                f"At a sample rate of {rate:,.10g} Hz, `--frame-ms` gives {frame:,} samples. A frame holds 2 to "
                f"{MAX_FRAME:,}, and fits in a window.",
                code="bad_setting",
            )
        if hop * 20 < frame:
            raise InputError("`--hop-ms` must be at least a twentieth of a frame.", code="bad_setting")
        return cls(Cepstrum.design(rate, frame, hop, settings.band_low_hz, settings.band_high_hz), window)

    def _counts(self, recording: ContinuousRecording) -> list[int]:
        return [(segment.stop - segment.start) // self.window for segment in recording.segments]

    def spans(self, recording: Recording) -> list[Span]:
        sound, channels = with_waveforms(recording), len(recording.channels)
        if isinstance(sound, TriggeredRecording):
            count = rows = len(sound.time_s)
            step = _SPAN_HITS
        else:
            if self.window * channels > MAX_WINDOW_SAMPLES:
                raise LimitError(
                    f"A window of all channels may hold {MAX_WINDOW_SAMPLES:,} samples. Cut `--window-ms`."
                )
            count = sum(self._counts(sound))
            rows, step = count * channels, _SPAN_SAMPLES // (self.window * channels)
        if not count:
            lack = f"is shorter than one window of {self.window:,} samples" if self.window else "holds no hits"
            raise InputError(f"{recording.name} {lack}.", code="no_windows")
        if rows > MAX_ROWS:
            raise LimitError(f"{recording.name} has {rows:,} windows, and the limit is {MAX_ROWS:,}.")
        return [(start, min(start + step, count)) for start in range(0, count, step)]

    def _blocks(self, recording: Waveforms, span: Span) -> Iterator[tuple[int, int, int]]:
        """Segment, and first and last-plus-one window within it; or 0 and a range of hits."""
        counts, step = [span[1]], _BLOCK_HITS
        if isinstance(recording, ContinuousRecording):
            counts, step = self._counts(recording), max(1, _BLOCK_SAMPLES // (self.window * len(recording.channels)))
        before = 0
        for segment, count in enumerate(counts):
            stop = min(span[1] - before, count)
            for start in range(max(span[0] - before, 0), stop, step):
                yield segment, start, min(start + step, stop)
            before += count

    def run(self, recording: Recording, span: Span, progress: Progress) -> Arrays:
        sound, thresholds = with_waveforms(recording), None
        if self.classic:
            given = self.hit_threshold_db
            thresholds = _noise_thresholds(sound) if given is None else [to_volts(given)] * len(sound.channels)
        meter = Meter(self.cepstrum, sound.sample_rate_hz, sound.channels, thresholds)

        def measure(block: tuple[int, int, int]) -> Windows:
            index, start, stop = block
            if isinstance(sound, TriggeredRecording):
                return meter.triggered(
                    sound.waveforms(start, stop), sound.time_s[start:stop], sound.channel[start:stop]
                )
            segment = sound.segments[index]
            stored = sound.read(segment.start + start * self.window, segment.start + stop * self.window)
            return meter.continuous(stored, self.window, segment.start_s, start)

        blocks, parts = list(self._blocks(sound, span)), []
        pool = ThreadPoolExecutor(min(available_cores(), _MAX_THREADS))
        try:
            for part in pool.map(measure, blocks):
                parts.append(part)
                progress(len(parts) / len(blocks))
        except InputError as error:
            if error.code != "bad_samples":
                raise
            raise InputError(f"{sound.name}: {error}", code=error.code) from error
        finally:
            pool.shutdown(cancel_futures=True)
        return vars(Windows.join(parts))
