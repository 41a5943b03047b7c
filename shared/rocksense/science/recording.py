"""What a recording is, whichever file it came from: continuous, triggered, or a table of hits alone."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def to_samples(seconds: float, sample_rate_hz: float) -> int:
    """The nearest whole sample number: 0.29 s at 100 Hz is 29, where truncation gives 28."""
    return round(seconds * sample_rate_hz)


@dataclass(frozen=True)
class Channel:
    """One sensor.

    A stored sample times ``scale`` is in ``unit``. The unit "V" always means volts at the sensor; a channel in any
    other unit ("full scale", "V at the recorder", "unknown") is uncalibrated. ``clip_level`` is the magnitude, in
    ``unit``, at which the recorder saturates, where that is known.
    """

    name: str
    unit: str
    scale: float = 1.0
    clip_level: float | None = None

    @property
    def calibrated(self) -> bool:
        return self.unit == "V"


@dataclass(frozen=True)
class Segment:
    """Stored samples ``start`` to ``stop``, recorded without a pause from ``start_s`` on the recording's clock."""

    start: int
    stop: int
    start_s: float


@dataclass(frozen=True)
class Hits:
    """Features as the instrument stored them, a hit an element, in time order. NaN where it stored none.

    ``channel`` indexes the recording's channels. Amplitude and threshold are in dB re 1 µV at the sensor.
    """

    time_s: Floats
    channel: Integers
    amplitude_db: Floats
    counts: Floats
    rise_time_s: Floats
    duration_s: Floats
    energy_v2s: Floats
    threshold_db: Floats


@dataclass(frozen=True)
class Parametric:
    """A slow channel stored inside a recording, such as the load, on the recording's own clock."""

    time_s: Floats
    values: Floats
    unit: str | None


@dataclass(frozen=True, kw_only=True)
class _Header:
    name: str
    format: str
    channels: tuple[Channel, ...]
    simulated: bool = False
    #: What the reader had to say, such as the loss from a file cut short. Results pass these on.
    notes: tuple[str, ...] = ()
    parametrics: Mapping[str, Parametric] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ContinuousRecording(_Header):
    """Channels sampled together, read in blocks.

    ``read(start, stop)`` gives stored samples, shape (stop − start, channels), C-contiguous, as native int16, int32,
    float32 or float64, with zero at rest. Several threads may call it at once.
    """

    kind: ClassVar[Literal["continuous"]] = "continuous"
    sample_rate_hz: float
    segments: tuple[Segment, ...]
    read: Callable[[int, int], NDArray[Any]]
    #: The recorder's own clock at time zero, where the file has it. It places numbered parts against each other.
    origin_s: float | None = None
    #: What the header promised beyond the end of a file that was cut short.
    lost_s: float = 0.0

    @property
    def samples(self) -> int:
        """Stored samples a channel; gaps hold none."""
        return self.segments[-1].stop

    @property
    def duration_s(self) -> float:
        """The time of the end, gaps included."""
        last = self.segments[-1]
        return last.start_s + (last.stop - last.start) / self.sample_rate_hz

    def values(self, start: int, stop: int) -> Floats32:
        """Samples in each channel's unit, shape (stop − start, channels)."""
        scales = np.array([channel.scale for channel in self.channels], np.float32)
        scaled: Floats32 = np.multiply(self.read(start, stop), scales, dtype=np.float32)
        return scaled

    def blocks(self, length: int) -> Iterator[Segment]:
        """Successive spans of at most ``length`` samples. None crosses a gap."""
        for segment in self.segments:
            for start in range(segment.start, segment.stop, length):
                start_s = segment.start_s + (start - segment.start) / self.sample_rate_hz
                yield Segment(start, min(start + length, segment.stop), start_s)

    def locate(self, time_s: float) -> Segment | None:
        """From the sample nearest ``time_s`` to the next gap or the end; None where nothing was recorded."""
        after = bisect_right(self.segments, time_s, key=lambda segment: segment.start_s)
        for segment in self.segments[max(0, after - 1) : after + 1]:
            offset = to_samples(time_s - segment.start_s, self.sample_rate_hz)
            if 0 <= offset < segment.stop - segment.start:
                return Segment(segment.start + offset, segment.stop, segment.start_s + offset / self.sample_rate_hz)
        return None


@dataclass(frozen=True, kw_only=True)
class TriggeredRecording(_Header):
    """One short waveform a hit, in time order.

    ``time_s`` is each hit's trigger, which is sample ``pretrigger`` of its waveform. ``channel`` indexes
    ``channels``. ``waveforms(start, stop)`` yields those of hits ``start`` to ``stop``, already in their channel's
    unit; their lengths may differ. ``hits`` holds the instrument's own features where the file has them, and need
    not line up with the waveforms.
    """

    kind: ClassVar[Literal["triggered"]] = "triggered"
    sample_rate_hz: float
    time_s: Floats
    channel: Integers
    pretrigger: Integers
    waveforms: Callable[[int, int], Iterator[Floats32]]
    hits: Hits | None = None


@dataclass(frozen=True, kw_only=True)
class HitRecording(_Header):
    """An instrument's table of hits, with no waveforms."""

    kind: ClassVar[Literal["hits"]] = "hits"
    hits: Hits


Recording = ContinuousRecording | TriggeredRecording | HitRecording
