from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense.science.liability import standard as std
from rocksense.science.liability.grading import grade
from rocksense.science.liability.monotone_fit import fit_monotone
from rocksense.workflows.liability.model import default_model

DEFAULT = default_model().grader
VOTE = std.weighted_vote()
samples = st.tuples(*[st.floats(0, 1e5) | st.sampled_from(std.LIMITS.ravel().tolist())] * 4)


def graded(values, model=DEFAULT):
    values = np.array(values, float).reshape(4, -1)
    return grade(model, values, values, VOTE)


def random_samples(count, seed=0):
    return np.exp(np.random.default_rng(seed).normal(np.log(std.LIMITS).mean(axis=1), 1.2, (count, 4))).T.copy()


@given(samples, st.integers(0, 3), st.floats(1, 1e3))
def test_no_grade_falls_when_an_index_becomes_more_dangerous(sample, index, factor):
    worse = list(sample)
    worse[index] *= factor ** std.SIGN[index, 0]
    before, after = graded(sample), graded(worse)
    assert after.grade >= before.grade
    assert after.probabilities[std.STRONG] >= before.probabilities[std.STRONG]
    assert after.probabilities[std.NONE] <= before.probabilities[std.NONE]


@pytest.mark.parametrize("seed", range(3))
def test_a_model_trained_on_random_grades_is_still_monotone_in_every_cell(seed):
    grades = np.random.default_rng(seed).integers(0, 3, 60)
    model, _ = fit_monotone(random_samples(60, seed), grades, folds=3, seed=seed)
    assert model.is_sound()
    axes = np.hstack([model.knots[:, :1] * 0.5**std.SIGN, model.knots])
    cells = graded(np.meshgrid(*axes, indexing="ij"), model).grade.reshape((8,) * 4)
    assert all((np.diff(cells, axis=axis) >= 0).all() for axis in range(4))


def test_the_monotone_model_learns_limits_other_than_the_standards():
    values = random_samples(600)
    grades = np.digitize(values[3], [4.95, 19.8])
    model, _ = fit_monotone(values[:, :400], grades[:400], folds=5, seed=0)
    assert (graded(values[:, 400:], model).grade == grades[400:]).mean() > 0.95


def test_far_into_strong_is_strong():
    assert graded([5, 30, 60, 90]).grade == std.STRONG


def test_a_value_on_a_limit_has_the_more_dangerous_level():
    assert std.levels(std.LIMITS).tolist() == [[std.WEAK, std.STRONG]] * 4
    assert std.levels(std.LIMITS - std.SIGN * 1e-9).tolist() == [[std.NONE, std.WEAK]] * 4


def test_eight_combinations_are_undecided_and_four_ties_are_weak():
    assert np.count_nonzero(VOTE.vote == std.UNDECIDED) == 8
    assert np.count_nonzero(VOTE.tied & (VOTE.vote == std.WEAK)) == 4
    assert VOTE.tied.sum() == 12


def test_review_is_for_a_tie_a_difference_or_none_despite_a_strong_index():
    result = graded(random_samples(5000))
    tied = VOTE.tied[std.cell_number(result.levels, 3)]
    overruled = (result.grade == std.NONE) & (result.levels == std.STRONG).any(axis=0)
    assert overruled.any()
    assert ((result.review > 0) == (tied | (result.vote != result.grade) | overruled)).all()


def test_probabilities_sum_to_one_and_give_the_grade():
    result = graded(random_samples(5000))
    none, weak, strong = result.probabilities
    assert (result.probabilities >= 0).all()
    assert np.allclose(none + weak + strong, 1, atol=1e-12)
    assert (result.grade == np.where(strong >= 0.5, 2, strong + weak >= 0.5)).all()


def test_the_smallest_change_changes_the_grade_and_no_smaller_one_does():
    values = random_samples(2000)
    result = graded(values)
    change, rows = result.change, np.flatnonzero(result.change.move >= 0)
    index, rising = np.divmod(change.move[rows], 2)
    moved = values[:, rows].copy()
    moved[index, np.arange(len(rows))] = change.limit[rows] - (1 - rising) * std.SIGN[index, 0] * 1e-9
    assert (graded(moved).grade == change.grade[rows]).all()
    assert (change.grade[rows] != result.grade[rows]).all()
    reach = np.nan_to_num(np.abs(change.percent) - 0.1, nan=1e6).clip(0) / 100
    for index, way in product(range(4), (-1, 1)):
        moved = values.copy()
        moved[index] *= (1 + way * reach).clip(0)
        assert (graded(moved).grade == result.grade).all()


def test_open_cells_give_exactly_the_grades_that_filling_them_can():
    random = np.random.default_rng(1)
    low = random_samples(60)
    high = low.copy()
    kind = random.integers(0, 8, low.shape)
    high[(kind == 0) | (kind == 1)], low[(kind == 0) | (kind == 2)] = np.inf, 0
    result = grade(DEFAULT, low, high, VOTE)
    assert {-1, 0, 1, 2} <= set(result.grade.tolist())
    tries = np.array([[0, 20, 200, 1e4], [0, 3, 9, 99], [0, 3, 9, 99], [0, 10, 20, 99]])
    for row in range(60):
        filled = graded(np.meshgrid(*tries.clip(low[:, [row]], high[:, [row]])))
        possible = set(filled.grade.tolist())
        assert result.possible[row] == sum(1 << each for each in possible)
        assert result.grade[row] == (possible.pop() if len(possible) == 1 else std.UNKNOWN)
        if result.grade[row] != std.UNKNOWN:
            assert std.median_grade(result.probabilities[:, [row]]) == result.grade[row]


@pytest.mark.parametrize(
    ("sample", "hint"),
    [
        ((0.24, 3, 2, 10), "seconds"),
        ((240, 3, 2, 10200), "kPa"),
        ((10, 3, 2, 240), "swapped"),
        ((33, 5, 69, 3), "swapped"),
    ],
)
def test_wrong_units_and_swapped_columns_are_flagged(sample, hint):
    bits = graded(sample).warnings[0]
    assert any(hint in text for bit, text in enumerate(std.WARNINGS) if bits >> bit & 1)
    assert not graded([240, 3, 2, 10]).warnings.any()
