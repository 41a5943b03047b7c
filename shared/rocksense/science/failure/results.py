"""The records of a validation and of the paper's analyses."""

from typing_extensions import TypedDict

from rocksense.science.failure.verdict import Assessment, Operation
from rocksense.science.scores import Scores


class FoldScores(Scores):
    """A fold's held-out specimens, what the recipe chose without them, and its scores on them."""

    fold: int
    specimens: list[str]
    chosen: list[str]
    threshold: float


class RecallCost(Operation):
    """What the threshold that gives this hazard recall before the peak does on the held-out probabilities."""

    hazard_recall: float
    threshold: float
    safe_recall: float


class CalibrationBin(TypedDict):
    windows: int
    mean_probability: float
    hazardous_share: float


class Validation(Assessment):
    folds: list[FoldScores]
    recall_costs: list[RecallCost]
    calibration: list[CalibrationBin]


class Coefficient(TypedDict):
    """MFCC-1 is c0. ``importance`` is eq. 13 about the training mean; ``correlation`` is with the stress state."""

    mfcc: int
    coefficient: float
    importance: float
    importance_eq14: float
    rank: int
    correlation: float | None


class Trial(TypedDict):
    """Held-out scores of the paper's classifier on other features or with another weight."""

    name: str
    accuracy: float
    balanced_accuracy: float
    safe_recall: float | None
    hazard_recall: float | None


class Combination(Trial):
    mfccs: list[int]


class WeightTrial(Trial):
    hazard_weight: float


class StressBand(TypedDict):
    """The held-out probabilities of the windows before the peak in a band of stress.

    ``stress_state`` is the band's middle, and 0.45 for the lowest.
    """

    band: str
    windows: int
    stress_state: float
    mean: float
    p05: float
    p25: float
    median: float
    p75: float
    p95: float


class Line(TypedDict):
    """The bands' mean probabilities against their stress states, evenly spaced as in the paper."""

    slope: float
    intercept: float
    correlation: float | None


class Replay(TypedDict):
    """A specimen's stress state and probability, as the means of up to 300 stretches of windows."""

    specimen: str
    critical_s: float
    peak_s: float
    time_s: list[float]
    stress_state: list[float]
    probability: list[float]


class Course(Replay):
    """One specimen's test, as the means of up to 300 stretches of windows. All probabilities are held out.

    ``mfcc`` and ``correlations`` have an entry for each coefficient, and ``probability_map`` one for each weight.
    """

    mfcc: list[list[float]]
    correlations: list[float | None]
    probability_map: list[list[float]]


class Analyses(TypedDict):
    validation: Validation
    intercept: float
    coefficients: list[Coefficient]
    stress_bands: list[StressBand]
    band_line: Line | None
    combinations: list[Combination]
    #: The twelve MFCCs, then the same with a feature of pure noise, whose coefficient is ``noise_coefficient``.
    noise: list[Trial]
    noise_coefficient: float
    rivals: list[Trial]
    hazard_weights: list[WeightTrial]
    courses: list[Course]
