import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from rocksense.science.crack.shares import running_share, takeover, wilson_interval
from rocksense.science.crack.stages import find_stage_ends

SHARE = np.linspace(0, 1, 1000)


@settings(max_examples=10)
@given(
    st.tuples(st.floats(0.1, 0.3), st.floats(0.5, 0.65), st.floats(0.75, 0.9)),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1, -1]),
)
def test_known_stages_are_found_within_3_percent(ends, kinked, load_control, sign):
    steps = np.array([0.4, 1, 0.6, 0.2])[np.searchsorted(ends, SHARE)]
    load = np.cumsum(steps if kinked else np.interp(SHARE, [0, *ends, 1], [0.15, 1, 1, 0.7, 0]))
    load, strain, expected = load / load[-1], SHARE, ends
    if load_control:
        load, strain, expected = SHARE, np.interp(SHARE, load, SHARE), np.interp(ends, SHARE, load)
    noisy = 3 + sign * (load + np.random.default_rng(0).normal(0, 0.002, len(load)))
    assert find_stage_ends(SHARE, noisy, 70 + sign * strain) == pytest.approx(expected, abs=0.03)


ENDS = (0.25, 0.55, 0.8)
EVEN = np.interp(SHARE, [0, *ENDS, 1], [0.15, 1, 1, 0.7, 0])


def test_a_compaction_that_eases_into_the_elastic_stage_ends_where_it_does():
    load = np.cumsum(np.where(ENDS[0] > SHARE, np.sin(np.pi / 2 * SHARE / ENDS[0]), EVEN))
    noisy = load / load[-1] + np.random.default_rng(0).normal(0, 0.002, len(load))
    assert find_stage_ends(SHARE, noisy, SHARE) == pytest.approx(ENDS, abs=0.03)


def test_an_unloading_to_zero_does_not_restart_the_stages():
    path = np.r_[0:700, 700:-1:-5, 0:700:5, 700:1000]
    rows = find_stage_ends(np.arange(len(path), dtype=float), np.cumsum(EVEN)[path], SHARE[path]).astype(int)
    assert SHARE[path[rows]] == pytest.approx(ENDS, abs=0.03)
    assert rows[1] < 700 < rows[2]


@pytest.mark.parametrize(
    ("load", "strain"), [(SHARE, SHARE), (SHARE**2, 0 * SHARE), (0 * SHARE, SHARE), (SHARE[:5] ** 2, SHARE[:5])]
)
def test_a_curve_without_stages_gives_none(load, strain):
    assert find_stage_ends(SHARE[: len(load)], load, strain) is None


@given(st.integers(1, 500), st.floats(0, 1))
def test_intervals_are_wilsons(total, share):
    count = round(share * total)
    assert wilson_interval(count, total) == pytest.approx(
        binomtest(count, total).proportion_ci(method="wilson"), abs=1e-6
    )


@given(st.lists(st.booleans(), max_size=40), st.integers(1, 50))
def test_the_running_share_looks_only_back(shear, window):
    expected = [np.mean(shear[max(0, end - window) : end]) for end in range(1, len(shear) + 1)]
    assert running_share(np.array(shear, bool), window) == pytest.approx(expected)


def test_shear_takes_over_where_the_mix_turns():
    draws = np.random.default_rng(0).random(300)
    assert takeover(draws < np.repeat([0.15, 0.75], [200, 100])) == pytest.approx(200, abs=8)
    for steady in (0, 0.15, 0.85, 1):
        assert takeover(draws < steady) is None
    assert takeover(draws[:0] < 1) is None


def test_a_fair_coin_seldom_takes_over():
    coins = np.random.default_rng(1).random((500, 200)) < 0.5
    assert np.mean([takeover(each) is not None for each in coins]) < 0.03
