"""The requests, replies and events of streams."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from rocksense.backend.schemas import Body, Id, Name, RecordingRef, Reply, Sha256
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import StreamRow
from rocksense.formats.model_file import ModelSummary
from rocksense.formats.recordings.channels import FULL_SCALE, calibrate, quantised
from rocksense.formats.recordings.limits import MAX_CHANNELS
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stream_file import Kind, Layout, SampleType
from rocksense.science.recording import Channel
from rocksense.workflows.failure.results import Alarm
from rocksense.workflows.live.monitor import state_of
from rocksense.workflows.live.results import Findings, LiveState
from rocksense.workflows.live.settings import STALLED_S


class StreamChannel(Body):
    name: Name
    unit: Name = Field(examples=["V"])
    """`V` means volts at the sensor. Any other unit is uncalibrated."""
    scale: float = 1.0
    """A stored sample times this is in the unit."""
    clip_level: float | None = None
    """Where the recorder saturates, in the unit."""


class Opening(Body):
    name: Name | None = None
    model_id: Sha256 | None = None
    """The default model, if missing."""


class StreamRequest(Opening):
    kind: Kind = "continuous"
    """A continuous stream takes blocks of samples, and a triggered one blocks of hits."""
    sample_rate_hz: float = Field(examples=[1_000_000])
    channels: Annotated[int, Field(ge=1, le=MAX_CHANNELS)] | list[StreamChannel] = Field(examples=[2])
    """How many, with samples as shares of full scale, as in a WAV. Or each one described."""
    sample_type: SampleType = "int16"
    gain_db: float | None = None
    """Between sensor and recorder. With this or `full_scale_v`, samples become volts at the sensor."""
    full_scale_v: float | None = None
    simulated: bool = False
    close_after_s: float = Field(default=3600, ge=1, le=30 * 86_400)
    """The server closes the stream, and keeps its recording, once no block has come for this long."""

    def layout(self) -> Layout:
        if isinstance(self.channels, list):
            channels = [Channel(**each.model_dump()) for each in self.channels]
        else:
            names, bits = [str(number + 1) for number in range(self.channels)], int(self.sample_type[-2:])
            whole = self.sample_type.startswith("int")
            channels = [quantised(name, bits, bits) if whole else Channel(name, FULL_SCALE) for name in names]
        options = RecordingOptions(gain_db=self.gain_db, full_scale_v=self.full_scale_v)
        return Layout(
            kind=self.kind,
            sample_rate_hz=self.sample_rate_hz,
            sample_type=self.sample_type,
            channels=tuple(calibrate(each, options, "the stream") for each in channels),
            simulated=self.simulated,
        )


class Replaying(Body):
    recording: RecordingRef
    speed: float = Field(default=1, ge=0.1, le=1000)
    """1 is real time."""


class ReplayRequest(Opening, Replaying):
    """Send an uploaded recording into a new stream, as its recorder would have."""


class Stream(Reply):
    id: Id
    task: Literal["failure", "crack"]
    name: str
    status: Literal["open", "closed", "saved"]
    """A closed stream takes no more blocks. Once it is saved, `file_id` names its recording."""
    state: LiveState
    """What to show: `alarm` while any is unacknowledged, and otherwise `signal`."""
    signal: LiveState
    """The state of the signal itself at this moment."""
    flags: list[str]
    """What is amiss: `stalled`, `gap`, or the flags of the latest window."""
    probability: float | None
    """Of the latest window or event."""
    running_share: float | None
    """Of `other_label`, among the latest events."""
    end_s: float
    """How far the signal has come, on the stream's clock."""
    alarms: int
    unacknowledged: int
    gaps: int
    next_block: int
    last_event: int
    """Pass this as `after` to watch from now on."""
    bytes: int
    kind: Kind
    sample_rate_hz: float
    sample_type: SampleType
    channels: list[StreamChannel]
    model: ModelSummary
    settings: dict[str, Any]
    threshold: float | None
    persistence: int | None
    positive_label: str | None
    other_label: str | None
    simulated: bool
    notes: list[str]
    replay: Replaying | None
    error: str | None
    """Why the server closed the stream, if it did so early."""
    job_id: Id | None
    """The job that makes a closed stream a file."""
    file_id: Sha256 | None
    """The recording. A stream that took no samples has none."""
    created_at: datetime
    heard_at: datetime | None
    closed_at: datetime | None

    @model_validator(mode="before")
    @classmethod
    def _as_it_stands(cls, row: Any) -> Any:
        if not isinstance(row, StreamRow):
            return row
        stalled = row.heard_at is None or (now() - row.heard_at).total_seconds() > STALLED_S
        signal = state_of(row.outlook["signal"], stalled=stalled or bool(row.closed_at), unacknowledged=0)
        present = {
            "status": "saved" if row.saved_at else "closed" if row.closed_at else "open",
            "state": state_of(signal, stalled=False, unacknowledged=row.unacknowledged),
            "signal": signal,
            "flags": [] if row.closed_at else ["stalled"] if stalled else row.outlook["flags"],
            "bytes": row.size,
        }
        return {**vars(row), **row.layout, **row.about, **row.outlook, **present}


class StreamAlarm(Reply):
    """The probability was over the threshold from `start_s` to `end_s`, and had persisted enough at `time_s`."""

    id: Id
    stream_id: Id
    stream_name: str
    simulated: bool
    time_s: float
    start_s: float
    end_s: float
    highest_probability: float
    flags: list[str]
    created_at: datetime
    acknowledged_at: datetime | None
    acknowledged_by: str | None
    """The name of the key that acknowledged it."""
    acknowledged_key_id: str | None
    note: str | None


class RaisedAlarm(Alarm):
    id: str


class BlockAnswer(Findings):
    """The reply to a block, and the event `block`. `number` is null for what was still open when the stream closed.

    `alarms` are those that this block raised. `state` is `alarm` while any is unacknowledged, and otherwise `signal`.
    """

    type: Literal["block"]
    number: int | None
    state: LiveState
    alarms: list[RaisedAlarm]


class Closing(Reply):
    stream: Stream
    last: BlockAnswer


class StreamUpdate(TypedDict):
    """The event `stream`: sent first, whenever the state changes, and every second. It has no id."""

    type: Literal["stream"]
    stream: Stream


class AlarmUpdate(TypedDict):
    """The event `alarm`: one was raised, or acknowledged."""

    type: Literal["alarm"]
    alarm: StreamAlarm


class StreamEnd(TypedDict):
    """The event `end`: the stream is closed and everything has been sent. Do not reconnect."""

    type: Literal["end"]


StreamEvent = Annotated[StreamUpdate | BlockAnswer | AlarmUpdate | StreamEnd, Field(discriminator="type")]
