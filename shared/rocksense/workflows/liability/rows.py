"""What a graded row holds."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from rocksense.science.liability.grading import Graded
from rocksense.science.liability.standard import GRADES, INDICES, LIMITS, REVIEW_REASONS, UNKNOWN, WARNINGS, cell_number
from rocksense.workflows.liability.columns import Coded, Columns, Nested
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


_GRADE_NAMES = (*GRADES, None)
_VOTE_NAMES = (*VOTES, None)
_MOVED_INDEX = (*(key for key in INDICES for _ in range(2)), None)
_MOVE_SIGN = (">", "<=", *("<", ">=") * 3, None)
_LIMIT_CHOICES = [(*limits, None, None) for limits in LIMITS.tolist()]
_TAKEN = GradedRow.__required_keys__ | {"ruling"}


def _bits(names: Sequence[str]) -> Callable[[int], list[str]]:
    return lambda bits: [name for bit, name in enumerate(names) if bits >> bit & 1]


def _per_index(choices: np.ndarray, meanings: Sequence[Sequence[Any]]) -> Coded:
    """Objects with one of four meanings for each index."""
    places = list(zip(INDICES, meanings, (6, 4, 2, 0), strict=True))
    return Coded(
        cell_number(choices & 3, 4), lambda code: {key: each[code >> shift & 3] for key, each, shift in places}
    )


def bound_text(key: str, low: float, high: float) -> str:
    """Such as "dt_ms > 500"; empty for a plain number, and where nothing is known."""
    if low == high or (low, high) == (0, np.inf):
        return ""
    if high == np.inf:
        return f"{key} > {low:.10g}"
    return f"{low:.10g} < {key} < {high:.10g}" if low else f"{key} < {high:.10g}"


def _bounds(samples: Samples) -> Coded:
    low, high = samples.low, samples.high
    codes, texts = np.zeros(low.shape[1], np.intp), list[str | None]([None])
    if low is not high:
        rows = np.flatnonzero(((low != high) & ((low > 0) | np.isfinite(high))).any(axis=0))
        codes[rows] = np.arange(1, len(rows) + 1)
        for lows, highs in zip(low[:, rows].T.tolist(), high[:, rows].T.tolist(), strict=True):
            texts.append("; ".join(filter(None, map(bound_text, INDICES, lows, highs))))
    return Coded(codes, texts.__getitem__)


def free_name(name: str, others: Any) -> str:
    """What a user's column is called in a graded row, given the names of the user's other columns."""
    if name not in _TAKEN:
        return name
    name = f"input_{name}"
    while name in others:
        name = f"input_{name}"
    return name


def graded_columns(samples: Samples, graded: Graded) -> Columns:
    """The fields of ``GradedRow``, with the user's own columns after the row's number."""
    change, known = graded.change, graded.grade != UNKNOWN
    smallest: Columns = {
        "index": Coded(change.move, _MOVED_INDEX.__getitem__),
        "when": Coded(change.move, _MOVE_SIGN.__getitem__),
        "limit": change.limit,
        "percent": change.percent,
        "grade": Coded(change.grade, _GRADE_NAMES.__getitem__),
    }
    nearest = np.where(np.isnan(graded.values), UNKNOWN, graded.nearest_limits == LIMITS[:, 1:])
    return {
        "row": samples.rows,
        **{free_name(name, samples.carried): column for name, column in samples.carried.items()},
        **dict(zip(INDICES, graded.values, strict=True)),
        "grade": Coded(graded.grade, _GRADE_NAMES.__getitem__),
        "probabilities": Nested(dict(zip(GRADES[::-1], graded.probabilities[::-1], strict=True)), known),
        "review": graded.review > 0,
        "review_reasons": Coded(graded.review, _bits(REVIEW_REASONS)),
        "vote": Coded(graded.vote, _VOTE_NAMES.__getitem__),
        "levels": _per_index(graded.levels, [_GRADE_NAMES] * 4),
        "nearest_limits": _per_index(nearest, _LIMIT_CHOICES),
        "margins_percent": dict(zip(INDICES, graded.margins_percent, strict=True)),
        "smallest_change": Nested(smallest, change.move != UNKNOWN),
        "possible_grades": Coded(graded.possible, lambda bits: _bits(GRADES)(bits)[::-1]),
        "bounds": _bounds(samples),
        "warnings": Coded(graded.warnings, _bits(WARNINGS)),
    }
