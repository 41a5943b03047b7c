"""What a monitor says of each block, and what watching a whole feed comes to."""

from typing import Any, Literal

from typing_extensions import TypedDict

from rocksense.formats.model_file import ModelSummary
from rocksense.workflows.crack.results import SoundEvent, Verdict
from rocksense.workflows.failure.results import Alarm, WindowAnswer
from rocksense.workflows.inputs import InputSummary

#: A crack model judges no hazard, so its stream is `listening` where a failure model's could be `safe`.
LiveState = Literal["no_data", "safe", "warning", "alarm", "listening"]


class LiveEvent(SoundEvent, Verdict):
    """``running_share`` is that of the other label (shear), and None for an uncertain or unfamiliar event."""

    running_share: float | None


class Gap(TypedDict):
    """Nothing is known of the time from ``start_s`` to ``end_s``."""

    start_s: float
    end_s: float
    missing_blocks: int


class Outlook(TypedDict):
    """How things stand at ``end_s``. ``signal`` is the latest window's state, and ``flags`` say what is amiss."""

    end_s: float
    signal: LiveState
    flags: list[str]
    probability: float | None
    running_share: float | None


class Findings(Outlook):
    """What a block added. ``continued`` is an alarm of an earlier block that goes on in this one, as it now stands."""

    gap: Gap | None
    windows: list[WindowAnswer]
    events: list[LiveEvent]
    continued: Alarm | None


class Answer(Findings):
    """``alarms`` are those that this block raised."""

    alarms: list[Alarm]


class About(TypedDict):
    """What holds for a whole stream. A failure model gives the threshold and persistence, a crack model the labels."""

    model: ModelSummary
    simulated: bool
    notes: list[str]
    threshold: float | None
    persistence: int | None
    positive_label: str | None
    other_label: str | None


class FeedError(TypedDict):
    """What ended a feed early."""

    message: str


class Watch(About):
    """``state`` is how the feed ended. ``stream_id`` names the stream, if a server did the scoring."""

    result: Literal["failure.watch", "crack.watch"]
    inputs: list[InputSummary]
    settings: dict[str, Any]
    stream_id: str | None
    state: LiveState
    windows: list[WindowAnswer]
    alarms: list[Alarm]
    events: list[LiveEvent]
    gaps: list[Gap]
    errors: list[FeedError]
