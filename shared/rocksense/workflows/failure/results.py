"""What the failure workflows return: at once the library's result, ``--json`` and the HTTP body."""

from typing import Any, Literal

from typing_extensions import TypedDict

from rocksense.formats.model_file import ModelSummary
from rocksense.formats.tables.row_error import RowError
from rocksense.science.failure.results import Analyses, Replay, Validation
from rocksense.science.failure.scorer import State
from rocksense.science.failure.verdict import Assessment
from rocksense.workflows.inputs import InputSummary


class _Result(TypedDict):
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    notes: list[str]


class _OfSpecimens(_Result):
    #: The rows of a SPECIMENS table that were left out.
    errors: list[RowError]


class FailureFeatures(_Result):
    """A window has ``time_s``, ``channel``, ``flags``, and ``mfcc_1`` (which is c0) to ``mfcc_12``."""

    result: Literal["failure.features"]
    sample_rate_hz: float
    unit: str
    windows: list[dict[str, float | str]]


class WindowAnswer(TypedDict):
    """``time_s`` is the window's start or the hit's trigger. A window with ``flags`` is never safe."""

    time_s: float
    probability: float
    state: State
    flags: list[str]


class Alarm(TypedDict):
    """The probability was over the threshold from ``start_s`` to ``end_s``, and had persisted enough at ``time_s``."""

    time_s: float
    start_s: float
    end_s: float
    highest_probability: float
    flags: list[str]


class FailurePrediction(_Result):
    """``state`` is the gravest of the recording, and ``flagged`` counts the windows of each flag."""

    result: Literal["failure.prediction"]
    model: ModelSummary
    verdict: str
    state: State
    threshold: float
    persistence: int
    flagged: dict[str, int]
    windows: list[WindowAnswer]
    alarms: list[Alarm]


class Clock(TypedDict):
    """The offset that a specimen's labels rest on, and where it came from."""

    specimen: str
    clock_offset_s: float
    source: Literal["given", "shared clock", "proposed"]
    confidence: float | None


class FailureTraining(_OfSpecimens):
    result: Literal["failure.training"]
    model: ModelSummary
    #: The classifiers that vote in the model, each with its features and class weight.
    chosen: list[str]
    threshold: float
    persistence: int
    clocks: list[Clock]
    validation: Validation


class FailureEvaluation(_OfSpecimens, Assessment):
    """``seen_in_training`` names the specimens whose scores are not held out."""

    result: Literal["failure.evaluation"]
    model: ModelSummary
    threshold: float
    seen_in_training: list[str]
    flagged: dict[str, int]
    clocks: list[Clock]
    courses: list[Replay]


class FailureAnalysis(_OfSpecimens, Analyses):
    result: Literal["failure.analysis"]
    clocks: list[Clock]


class Picture(TypedDict):
    """The loudest windows on the recording's clock, and the load on the log's own."""

    sound_time_s: list[float]
    sound_db: list[float]
    load_time_s: list[float]
    stress_state: list[float]


class Proposal(TypedDict):
    """``given_offset_s`` is what the specimen already has, for comparison."""

    specimen: str
    clock_offset_s: float
    confidence: float
    sure: bool
    burst_s: float
    drop_s: float
    given_offset_s: float | None


class FailureAlignment(_OfSpecimens):
    result: Literal["failure.alignment"]
    specimens: list[Proposal]
    pictures: list[Picture]
