"""rocksense's own format, in which a closed stream is kept: a JSON header, then the blocks' bytes as they were sent.

Unlike a WAV, it holds gaps, units and triggered waveforms. docs/live.md gives the layout.
"""

import io
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, BinaryIO, Literal, get_args

import numpy as np
import orjson
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings import channels as naming
from rocksense.formats.recordings import limits
from rocksense.formats.recordings.faults import cut_short, damaged, empty, parsing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import Frames, side_by_side
from rocksense.formats.source import Source
from rocksense.science.recording import Channel, ContinuousRecording, Floats32, Segment, TriggeredRecording

Kind = Literal["continuous", "triggered"]
SampleType = Literal["int16", "int32", "float32", "float64"]
SIGNATURE, SUFFIX = b"RSSTREAM", ".rsstream"
#: What precedes a hit's samples: its time in seconds, its channel from 0, its samples before the trigger, its length.
HIT = struct.Struct("<dIII")
MAX_TIME_S = 1e8
_VERSION = 1
_MAX_HEADER_BYTES = 2**25


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a stream's bytes mean. Numbers are little-endian, and continuous channels are interleaved."""

    kind: Kind
    sample_rate_hz: float
    sample_type: SampleType
    channels: tuple[Channel, ...]
    simulated: bool = False

    def __post_init__(self) -> None:
        names = [channel.name for channel in self.channels]
        if self.kind not in get_args(Kind) or self.sample_type not in get_args(SampleType):
            raise InputError(f"No stream is of the kind {self.kind} with samples of {self.sample_type}.")
        if not 1 <= self.sample_rate_hz <= limits.MAX_RATE_HZ:
            raise InputError(f"A stream's rate is from 1 to {limits.MAX_RATE_HZ:g} Hz.", code="bad_setting")
        if not 1 <= len(set(names)) == len(names) <= limits.MAX_CHANNELS:
            raise InputError(f"A stream has 1 to {limits.MAX_CHANNELS} channels, named apart.", code="bad_setting")
        for each in self.channels:
            texts = isinstance(each.name, str) and isinstance(each.unit, str)
            if not (texts and 1e-30 <= abs(each.scale) <= 1e6 and 0 < (each.clip_level or 1) < 1e30):
                raise InputError(f"Channel {each.name} has an absurd scale or clip level.", code="bad_setting")

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Layout":
        """The inverse of ``dataclasses.asdict``."""
        values: dict[str, Any] = fields | {"channels": tuple(Channel(**each) for each in fields["channels"])}
        return cls(**values)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.sample_type).newbyteorder("<")

    @property
    def frame_bytes(self) -> int:
        return self.dtype.itemsize * len(self.channels)

    def samples(self, content: bytes) -> NDArray[Any]:
        """A continuous block, shape (samples, channels)."""
        return np.frombuffer(content, self.dtype).reshape(-1, len(self.channels))

    def recording(self, content: bytes, name: str) -> ContinuousRecording | TriggeredRecording:
        """One block as a recording of its own."""
        if self.kind == "triggered":
            hits, end = _index_hits(self, lambda: io.BytesIO(content), 0, len(content), name)
            if end < len(content):
                raise InputError(f"{name} ends in the middle of a hit.", code="bad_block")
            return hits
        if len(content) % self.frame_bytes:
            raise InputError(
                f"{name} has {len(content):,} bytes, and a sample of every channel takes {self.frame_bytes}.",
                code="bad_block",
            )
        stored = self.samples(content)
        return ContinuousRecording(
            name=name,
            format="stream",
            channels=self.channels,
            simulated=self.simulated,
            sample_rate_hz=self.sample_rate_hz,
            segments=(Segment(0, len(stored), 0.0),),
            read=lambda start, stop: stored[start:stop],
        )


def pack_hit(time_s: float, channel: int, samples: NDArray[Any], pretrigger: int = 0) -> bytes:
    """One hit of a block. ``samples`` are of the stream's sample type."""
    stored = samples.astype(samples.dtype.newbyteorder("<"), copy=False)
    return HIT.pack(time_s, channel, pretrigger, len(samples)) + stored.tobytes()


def _index_hits(
    layout: Layout, opening: Callable[[], BinaryIO], position: int, size: int, name: str, chosen: Sequence[int] = ()
) -> tuple[TriggeredRecording, int]:
    """The whole hits from ``position`` on, of the ``chosen`` channels or of all, and where they end."""
    rows, width = [], layout.dtype.itemsize
    places = {channel: place for place, channel in enumerate(chosen or range(len(layout.channels)))}
    with opening() as file:
        while position + HIT.size <= size:
            file.seek(position)
            time_s, channel, pretrigger, length = HIT.unpack(file.read(HIT.size))
            if not (abs(time_s) <= MAX_TIME_S and channel < len(layout.channels) and pretrigger <= length > 0):
                raise InputError(
                    f"{name} has a hit at {time_s:g} s on channel {channel}, with {pretrigger} of its {length} samples "
                    f"before the trigger. Channels count from 0 to {len(layout.channels) - 1}.",
                    code="bad_block",
                )
            limits.at_most(limits.MAX_WAVEFORM_SAMPLES, length, "samples in one waveform", name)
            if position + HIT.size + length * width > size:
                break
            if channel in places:
                rows.append((time_s, places[channel], pretrigger, length, position + HIT.size))
                limits.at_most(limits.MAX_HITS, len(rows), "hits", name)
            position += HIT.size + length * width
    table = np.array(rows, np.float64).reshape(-1, 5)
    times_s, (on, pretriggers, lengths, offsets) = table[:, 0].copy(), table[:, 1:].T.astype(np.int64, order="C")
    if (np.diff(times_s) < 0).any():
        raise InputError(f"The hits of {name} are not in time order.", code="bad_block")
    channels = tuple(layout.channels[channel] for channel in places)

    def waveforms(start: int, stop: int) -> Iterator[Floats32]:
        with opening() as file:
            for hit in range(len(times_s))[start:stop]:
                file.seek(offsets[hit])
                stored = np.frombuffer(file.read(lengths[hit] * width), layout.dtype)
                yield np.multiply(stored, np.float32(channels[on[hit]].scale), dtype=np.float32)

    return TriggeredRecording(
        name=name,
        format="stream",
        channels=tuple(replace(channel, scale=1.0) for channel in channels),  # Waveforms come already scaled.
        simulated=layout.simulated,
        sample_rate_hz=layout.sample_rate_hz,
        time_s=times_s,
        channel=on,
        pretrigger=pretriggers,
        waveforms=waveforms,
    ), position


def header(layout: Layout, segments: Sequence[Segment], notes: Sequence[str] = ()) -> bytes:
    """What precedes the blocks. A triggered recording has no ``segments``."""
    text = orjson.dumps({"version": _VERSION, "layout": asdict(layout), "segments": segments, "notes": notes})
    return SIGNATURE + len(text).to_bytes(8, "little") + text


def _read_continuous(
    source: Source, options: RecordingOptions, layout: Layout, offset: int, segments: list[Segment], notes: list[str]
) -> ContinuousRecording:
    rate_hz = layout.sample_rate_hz
    limits.at_most(limits.MAX_SEGMENTS, len(segments), "pauses", source.name)
    if not (
        segments[0].start == 0
        and all(0 <= each.start < each.stop and abs(each.start_s) <= MAX_TIME_S for each in segments)
        and all(
            one.stop == two.start and two.start_s >= one.start_s + (one.stop - one.start - 1) / rate_hz
            for one, two in pairwise(segments)
        )
    ):
        raise damaged(source.name, "its segments do not follow each other")
    samples = min(segments[-1].stop, (source.size - offset) // layout.frame_bytes)
    if samples < segments[-1].stop:
        notes.append(cut_short(source.name, f"{samples:,} samples a channel"))
    recording = side_by_side(
        source,
        options,
        stored=layout.channels,
        samples=samples,
        rate_hz=rate_hz,
        read=Frames(source, offset, len(layout.channels), layout.sample_type).read,
        format="stream",
        simulated=layout.simulated,
        notes=tuple(notes),
    )
    kept = (replace(each, stop=min(each.stop, samples)) for each in segments if each.start < samples)
    return replace(recording, segments=tuple(kept))


def read(source: Source, options: RecordingOptions) -> ContinuousRecording | TriggeredRecording:
    name = source.name
    with parsing(name), source.open() as file:
        length = int.from_bytes(file.read(16)[8:], "little")
        limits.at_most(_MAX_HEADER_BYTES, length, "bytes of header", name)
        stated = orjson.loads(file.read(length))
        if stated["version"] > _VERSION:
            raise InputError(f"{name} was written by a newer rocksense. Upgrade.", code="unsupported_format")
        layout, notes = Layout.parse(stated["layout"]), [str(note) for note in stated["notes"]]
        if layout.kind == "continuous":
            segments = [Segment(int(s["start"]), int(s["stop"]), float(s["start_s"])) for s in stated["segments"]]
            return _read_continuous(source, options, layout, 16 + length, segments, notes)
    naming.settle_rate(layout.sample_rate_hz, options, name)
    chosen = naming.choose([channel.name for channel in layout.channels], options, name)
    layout = replace(layout, channels=tuple(naming.calibrate(each, options, name) for each in layout.channels))
    hits, end = _index_hits(layout, source.open, 16 + length, source.size, name, chosen)
    if not len(hits.time_s):
        raise empty(name, "hits")
    if end < source.size:
        notes.append(cut_short(name, f"{len(hits.time_s):,} hits"))
    return replace(hits, notes=tuple(notes))
