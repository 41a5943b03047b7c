"""The limits and the weighted vote of GB/T 25217.2-2010, as far as they can be reconstructed without its text.

Indices travel as arrays of shape (4, samples), in the order of ``INDICES``. A level or a grade is an index into
``GRADES``, so a larger one is more dangerous. Multiplied by ``SIGN``, every index grows with danger too.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]

INDICES = ("dt_ms", "wet", "ke", "rc_mpa")
GRADES = ("none", "weak", "strong")
NONE, WEAK, STRONG = range(3)
#: No grade or level. As an index it picks the last entry of a list of names, which is where None is kept.
UNKNOWN = -1
#: The vote where two neighbouring grades tie.
UNDECIDED = 3

SIGN = np.array([[-1.0], [1.0], [1.0], [1.0]])
#: Where each index becomes weak, and where it becomes strong. A value on a limit has the more dangerous level.
LIMITS = np.array([[500.0, 50.0], [2.0, 5.0], [1.5, 5.0], [7.0, 14.0]])
WEIGHT_TENTHS = np.array([3, 2, 2, 3])
#: The levels of each of the 81 combinations, shape (4, 81).
COMBINATIONS = np.indices((3, 3, 3, 3)).reshape(4, -1)

#: Why a row is for review, one bit each.
REVIEW_REASONS = ("vote_tied", "vote_differs", "none_with_strong_index", "grade_open", "outside_training_range")
VOTE_TIED, VOTE_DIFFERS, NONE_WITH_STRONG, GRADE_OPEN, OUTSIDE_RANGE = (1 << bit for bit in range(5))

#: What a value may betray, one bit each. The bounds lie outside the published rows, bar those that look swapped.
WARNINGS = (
    "DT is under 3 ms: is it in seconds, or swapped with another column?",
    "DT is over 10,000 ms: is it in microseconds?",
    "WET is over 40: is it a percentage, or swapped with another column?",
    "KE is over 50: is it swapped with another column?",
    "RC is over 100 MPa: is it in kPa or psi, or swapped with DT?",
    "RC is under 0.1 MPa: is it in GPa?",
    "RC is under 3 MPa although WET or KE is strong: are columns swapped?",
    "An index is 0: does it stand for an empty cell?",
)


def steps_passed(values: Floats, knots: Floats) -> Codes:
    """How many of its ``knots`` (4, steps) each index has reached, going toward danger."""
    steps: Codes = ((values * SIGN)[:, None, :] >= (knots * SIGN)[:, :, None]).sum(axis=1, dtype=np.int8)
    return steps


def levels(values: Floats) -> Codes:
    return steps_passed(values, LIMITS)


def cell_number(steps: Codes, size: int) -> Codes:
    """The place of each sample in a flattened grid of ``size`` cells along each index."""
    first, second, third, fourth = steps.astype(np.intp)
    number: Codes = ((first * size + second) * size + third) * size + fourth
    return number


def margins(values: Floats) -> tuple[Floats, Floats]:
    """The limit that each value is nearest to by ratio, and how far above it the value lies, in per cent."""
    lower, upper = LIMITS.min(axis=1, keepdims=True), LIMITS.max(axis=1, keepdims=True)
    nearest = np.where(values < np.sqrt(lower * upper), lower, upper)
    # In place, as fresh memory for a million rows costs more than the sums.
    percent = values / nearest
    percent *= 1000
    np.rint(percent, out=percent)
    percent -= 1000
    percent /= 10
    return nearest, percent


def warnings(values: Floats) -> Codes:
    """Bits of ``WARNINGS``. NaN, for a value that is not known, raises none."""
    dt, wet, ke, rc = values
    weak_yet_elastic = (rc < 3) & ((wet >= 5) | (ke >= 5))
    found = (dt < 3, dt > 10_000, wet > 40, ke > 50, rc > 100, rc < 0.1, weak_yet_elastic, (values == 0).any(axis=0))
    bits: Codes = (np.array(found).view(np.uint8) << np.arange(8, dtype=np.uint8)[:, None]).sum(axis=0, dtype=np.uint8)
    return bits


def median_grade(probabilities: Floats) -> Codes:
    """The grade that follows from probabilities of shape (3, samples). It rises whenever both tails do."""
    return np.where(probabilities[STRONG] >= 0.5, STRONG, probabilities[NONE] <= 0.5).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Standard:
    """The grade of each of the 81 combinations of levels, or ``UNDECIDED``; and which of them were ties."""

    vote: Codes
    tied: NDArray[np.bool_]

    @cached_property
    def review(self) -> Codes:
        """Bits of ``REVIEW_REASONS``, by combination and the model's grade. The last column is for no grade."""
        grade, vote = np.arange(4), self.vote[:, None]
        differs = (vote != UNDECIDED) & (vote != grade) & (grade <= STRONG)
        overruled = (COMBINATIONS == STRONG).any(axis=0)[:, None] & (grade == NONE)
        bits: Codes = self.tied[:, None] * VOTE_TIED + differs * VOTE_DIFFERS + overruled * NONE_WITH_STRONG
        return bits.astype(np.uint8)


def _tallies() -> Codes:
    return np.array([WEIGHT_TENTHS @ (level == COMBINATIONS) for level in range(3)])


@cache
def weighted_vote() -> Standard:
    """Each index gives its weight to its own level. A tie between strong and none is weak."""
    tallies = _tallies()
    leading = tallies == tallies.max(axis=0)
    tied = leading.sum(axis=0) > 1
    vote = np.where(tied, np.where(leading[WEAK], UNDECIDED, WEAK), tallies.argmax(axis=0))
    return Standard(vote.astype(np.int8), tied)


def forced_vote(values: Floats) -> Codes:
    """The vote as a classifier that must answer: where it is undecided, the more dangerous of the two grades."""
    vote = weighted_vote().vote
    forced: Codes = np.where(vote == UNDECIDED, STRONG - _tallies()[::-1].argmax(axis=0), vote)
    return forced[cell_number(levels(values), 3)]
