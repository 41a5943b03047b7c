"""What a graded row holds."""

from collections.abc import Container, Sequence
from itertools import product
from typing import Any, Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from rocksense.science.liability.grading import Graded
from rocksense.science.liability.monotone import DECIMALS
from rocksense.science.liability.standard import GRADES, INDICES, LIMITS, REVIEW_REASONS, UNKNOWN, WARNINGS, cell_number
from rocksense.workflows.liability.columns import Choices, Coded, Columns, Nested, Rounded
from rocksense.workflows.liability.printed_table import VOTES
from rocksense.workflows.liability.samples import Samples
from rocksense.workflows.liability.settings import Grade

Index = Literal["dt_ms", "wet", "ke", "rc_mpa"]


class Probabilities(TypedDict):
    strong: float
    weak: float
    none: float


class SmallestChange(TypedDict):
    """The row would have ``grade`` if ``index`` were ``when`` (such as ">=") ``limit``: a change of ``percent``."""

    index: Index
    when: Literal["<", "<=", ">", ">="]
    limit: float
    percent: float
    grade: Grade


class Verdict(TypedDict):
    """An engineer's ruling, as it stands beside the model's grade."""

    grade: Grade
    reason: str
    ruled_by: str
    ruled_at: str


class GradedRow(TypedDict):
    """A row's other columns are passed through; one that has the name of a field here gets the prefix ``input_``.

    An index is null where its cell is empty or a bound, and ``bounds`` then repeats the bound. ``grade`` is null where
    ``possible_grades`` holds more than one. ``margins_percent`` is how far each index lies above its nearest limit.
    A group of specimens has its means as indices, and ``specimens``, ``counts`` and ``standard_deviations`` besides.
    """

    row: int
    dt_ms: float | None
    wet: float | None
    ke: float | None
    rc_mpa: float | None
    grade: Grade | None
    probabilities: Probabilities | None
    review: bool
    review_reasons: list[str]
    vote: Grade | Literal["undecided"] | None
    levels: dict[Index, Grade | None]
    nearest_limits: dict[Index, float | None]
    margins_percent: dict[Index, float | None]
    smallest_change: SmallestChange | None
    possible_grades: list[Grade]
    bounds: str | None
    warnings: list[str]
    specimens: NotRequired[int]
    counts: NotRequired[dict[Index, int]]
    standard_deviations: NotRequired[dict[Index, float | None]]
    ruling: NotRequired[Verdict | None]


def _subsets(names: Sequence[str], step: int = 1) -> Choices:
    """The list of names that each set of bits stands for."""
    return Choices(
        [[name for bit, name in enumerate(names) if bits >> bit & 1][::step] for bits in range(2 ** len(names))]
    )


def _per_index(meanings: Sequence[Sequence[Any]]) -> Choices:
    """Every object with one of its meanings for each index, in the order of ``cell_number``."""
    return Choices([dict(zip(INDICES, each, strict=True)) for each in product(*meanings)])


GRADE_NAMES = Choices((*GRADES, None))
_VOTE_NAMES = Choices((*VOTES, None))
_MOVED_INDEX = Choices((*(key for key in INDICES for _ in range(2)), None))
_MOVE_SIGN = Choices((">", "<=", *("<", ">=") * 3, None))
_LEVELS = _per_index([GRADE_NAMES.values] * 4)
_NEAREST_LIMITS = _per_index([(*limits, None) for limits in LIMITS.tolist()])
_REASONS, _WARNINGS, _POSSIBLE = _subsets(REVIEW_REASONS), _subsets(WARNINGS), _subsets(GRADES, -1)
_TRUTH = Choices((False, True))
_TAKEN = GradedRow.__required_keys__ | GradedRow.__optional_keys__


def bound_text(key: str, low: float, high: float) -> str:
    """Such as "dt_ms > 500"; empty for a plain number, and where nothing is known."""
    if low == high or (low, high) == (0, np.inf):
        return ""
    # An end that is left out lies one float off its round number.
    from_low, to_high = (end == float(f"{end:.15g}") for end in (low, high))
    if high == np.inf:
        return f"{key} {'≥' if from_low else '>'} {low:.10g}"
    upper = f"{key} {'≤' if to_high else '<'} {high:.10g}"
    return f"{low:.10g} {'≤' if from_low else '<'} {upper}" if low else upper


def _bounds(samples: Samples) -> Coded:
    low, high = samples.low, samples.high
    codes, texts = np.zeros(low.shape[1], np.intp), list[str | None]([None])
    if low is not high:
        rows = np.flatnonzero(((low != high) & ((low > 0) | np.isfinite(high))).any(axis=0))
        codes[rows] = np.arange(1, len(rows) + 1)
        for lows, highs in zip(low[:, rows].T.tolist(), high[:, rows].T.tolist(), strict=True):
            texts.append("; ".join(filter(None, map(bound_text, INDICES, lows, highs))))
    return Coded(codes, Choices(texts))


def free_name(name: str, others: Container[str]) -> str:
    """What a user's column is called in a graded row, given the names of the user's other columns."""
    if name not in _TAKEN:
        return name
    name = f"input_{name}"
    while name in others:
        name = f"input_{name}"
    return name


def _rounded(names: Sequence[str], numbers: np.ndarray, decimals: int) -> Columns:
    return {name: Rounded(each, decimals) for name, each in zip(names, numbers, strict=True)}


def graded_columns(samples: Samples, graded: Graded) -> Columns:
    """The fields of ``GradedRow``, with the user's own columns after the row's number."""
    change, known = graded.change, graded.grade != UNKNOWN
    smallest: Columns = {
        "index": Coded(change.move, _MOVED_INDEX),
        "when": Coded(change.move, _MOVE_SIGN),
        "limit": change.limit,
        "percent": Rounded(change.percent, 1),
        "grade": Coded(change.grade, GRADE_NAMES),
    }
    nearest = np.where(np.isnan(graded.values), np.int8(2), graded.nearest_limits == LIMITS[:, 1:])
    return {
        "row": samples.rows,
        **{free_name(name, samples.carried): column for name, column in samples.carried.items()},
        **samples.statistics,
        **dict(zip(INDICES, graded.values, strict=True)),
        "grade": Coded(graded.grade, GRADE_NAMES),
        "probabilities": Nested(_rounded(GRADES[::-1], graded.probabilities[::-1], DECIMALS), known),
        "review": Coded(np.sign(graded.review), _TRUTH),
        "review_reasons": Coded(graded.review, _REASONS),
        "vote": Coded(graded.vote, _VOTE_NAMES),
        "levels": Coded(cell_number(graded.levels & 3, 4), _LEVELS),
        "nearest_limits": Coded(cell_number(nearest, 3), _NEAREST_LIMITS),
        "margins_percent": _rounded(INDICES, graded.margins_percent, 1),
        "smallest_change": Nested(smallest, change.move != UNKNOWN),
        "possible_grades": Coded(graded.possible, _POSSIBLE),
        "bounds": _bounds(samples),
        "warnings": Coded(graded.warnings, _WARNINGS),
    }
