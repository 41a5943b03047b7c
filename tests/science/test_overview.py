import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rocksense.science.overview import extremes, highest_of_each, turning_points

VALUES = st.lists(st.integers(-5, 5), min_size=1, max_size=60).map(lambda each: np.array(each, float))


@given(VALUES, st.data())
def test_buckets_agree_with_slicing(values, data):
    edges = np.sort(data.draw(st.lists(st.integers(0, len(values)), min_size=2, max_size=12)))
    parts = [(start, values[start:stop]) for start, stop in itertools.pairwise(edges)]
    expected = [(part.min(), part.max()) if part.size else (np.nan, np.nan) for _, part in parts]
    np.testing.assert_array_equal(extremes(values, values, edges).T, expected)
    assert highest_of_each(values, edges).tolist() == [start + part.argmax() for start, part in parts if part.size]


def test_a_sample_that_is_no_number_does_not_hide_its_neighbours():
    values = np.array([1, np.nan, -2, np.nan, np.nan])
    np.testing.assert_array_equal(extremes(values, values, np.array([0, 3, 5])), [[-2, np.nan], [1, np.nan]])


@given(VALUES, st.integers(4, 30))
def test_a_thinned_curve_keeps_its_ends_and_its_extremes(values, points):
    kept = turning_points(values, points).tolist()
    assert len(kept) <= points
    assert {0, values.argmax(), values.argmin(), len(values) - 1} <= set(kept)
