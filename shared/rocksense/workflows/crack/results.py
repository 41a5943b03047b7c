"""What the crack workflows return: at once the library's result, ``--json`` and the HTTP body."""

from typing import Any, Literal

from typing_extensions import TypedDict

from rocksense.formats.model_file import ModelSummary
from rocksense.formats.tables.row_error import RowError
from rocksense.science.scores import Scores
from rocksense.workflows.inputs import InputSummary


class _Result(TypedDict):
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    notes: list[str]


class Verdict(TypedDict):
    """``probability`` is that of the positive label. ``novelty`` above 1 makes a clip ``unfamiliar``."""

    label: str
    probability: float
    uncertain: bool
    unfamiliar: bool
    novelty: float


class SoundEvent(TypedDict):
    """``time_s`` is the onset, and ``start_s`` the clip's first sample. ``peak_db`` is re one unit of the channel."""

    time_s: float
    start_s: float
    channel: str
    peak_db: float
    clipped: bool
    overlapping: bool
    padded: bool


class CrackEvent(SoundEvent, Verdict):
    """``running_share`` is that of the other label, and None for an event that is counted apart."""

    stage: str | None
    running_share: float | None
    ra_ms_per_v: float | None
    af_khz: float | None
    ra_af_label: Literal["tensile", "shear"] | None


class Shares(TypedDict):
    """Shares are of the events that are neither uncertain nor unfamiliar, with Wilson's 95 % intervals."""

    events: int
    positive: int
    other: int
    uncertain: int
    unfamiliar: int
    positive_share: float | None
    positive_share_low: float | None
    positive_share_high: float | None
    other_share: float | None
    other_share_low: float | None
    other_share_high: float | None


class Stage(Shares):
    stage: str
    start_s: float
    end_s: float


class LoadCurve(TypedDict):
    """Thinned for drawing, on the recording's clock.

    ``confidence`` is that of an offset that we proposed. Unless ``aligned``, it is a guess, and gave no stages.
    """

    time_s: list[float]
    load: list[float]
    load_unit: str | None
    displacement: list[float] | None
    displacement_unit: str | None
    clock_offset_s: float
    confidence: float | None
    aligned: bool


class RaAfSummary(TypedDict):
    """``agreement`` is the share of measured events that we label alike, where our labels are tensile and shear."""

    tensile: int
    shear: int
    unmeasured: int
    agreement: float | None


class Spectrogram(TypedDict):
    """Decibels below the clip's peak: a row a frequency, from 0 to ``top_hz``, and a column a frame."""

    clip_ms: float
    top_hz: float
    decibels: list[list[float]]


class TypicalClip(TypedDict):
    recording: str
    start_s: float
    spectrogram: Spectrogram


class Fold(TypedDict):
    fold: int
    clips: int
    accuracy: float


class CrackValidation(Scores):
    """Pooled over the folds. It is ``optimistic`` where a specimen's clips lie on both sides of a fold."""

    held_out: str
    optimistic: bool
    mean_fold_accuracy: float


class JudgedClip(Verdict):
    recording: str
    time_s: float
    start_s: float
    true_label: str
    clipped: bool
    padded: bool


class CrackTraining(_Result):
    """Each of ``clips`` is judged by the fold that held it out."""

    result: Literal["crack.training"]
    model: ModelSummary
    positive_label: str
    counts: dict[str, int]
    validation: CrackValidation
    folds: list[Fold]
    clips: list[JudgedClip]
    typical: dict[str, TypicalClip]
    errors: list[RowError]


class CrackEvaluation(_Result, Scores):
    """It is ``optimistic`` where the model was trained on some of these files: those in ``seen_in_training``."""

    result: Literal["crack.evaluation"]
    model: ModelSummary
    optimistic: bool
    seen_in_training: list[str]
    positive_label: str
    clips: list[JudgedClip]
    errors: list[RowError]


class CrackPrediction(_Result):
    """``takeover_s`` is when the other label (shear) takes the lead for good. ``least_sure`` indexes ``events``."""

    result: Literal["crack.prediction"]
    model: ModelSummary
    positive_label: str
    other_label: str
    events: list[CrackEvent]
    totals: Shares
    stages: list[Stage]
    takeover_s: float | None
    least_sure: list[int]
    ra_af: RaAfSummary | None
    load_curve: LoadCurve | None


class CurveStage(TypedDict):
    """``end_s`` is None where the log's time has no unit."""

    stage: str
    end_s: float | None
    end_load: float
    end_share_of_peak: float
    end_displacement: float | None


class StagedCurve(TypedDict):
    """Load against ``quantity``, thinned for drawing. ``stage_ends`` indexes its points."""

    quantity: Literal["displacement", "time"]
    along: list[float]
    along_unit: str | None
    load: list[float]
    load_unit: str | None
    stage_ends: list[int]


class CrackStages(_Result):
    result: Literal["crack.stages"]
    stages: list[CurveStage]
    curve: StagedCurve


class CrackEvents(_Result):
    result: Literal["crack.events"]
    events: list[SoundEvent]


class ClipVerdict(_Result, Verdict):
    result: Literal["crack.verdict"]
    model: ModelSummary
    positive_label: str
    clipped: bool
    padded: bool


class Layers(TypedDict):
    """The paper's Figure 13: the strongest maps of conv1 and res2a, averaged down to 28 × 28, and all of pool5."""

    conv1: list[list[list[float]]]
    res2a: list[list[list[float]]]
    pool5: list[float]


class ClipView(_Result):
    """``paper_spectrogram`` has the paper's three frames. ``waveform`` is thinned, and keeps its peaks."""

    result: Literal["crack.clip"]
    start_s: float
    channel: str
    unit: str
    clipped: bool
    padded: bool
    waveform: list[float]
    spectrogram: Spectrogram
    paper_spectrogram: Spectrogram
    layers: Layers | None
