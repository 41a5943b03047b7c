import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocksense.errors import InputError
from rocksense.science.liability import curves
from tests.liability_curves import known_curve, with_noise


def read(time, load, travel):
    curve = curves.trace_curve(load, travel)
    return {
        "rc": curves.strength(curve, 1.0),
        "ke": curves.bursting_energy(curve),
        "wet": curves.elastic_energy(curve)[0],
        "dt": curves.failure_time(curve, time),
    }


@settings(max_examples=15)
@given(
    ke=st.floats(0.8, 8),
    wet=st.floats(1.5, 8),
    dt_ms=st.integers(80, 900),
    rise=st.sampled_from(["line", "toe", "dome"]),
    fall=st.sampled_from(["line", "toe", "dome"]),
    lead_in=st.booleans(),
    signs=st.tuples(*[st.sampled_from([-1, 1])] * 2),
    offset=st.floats(-3, 3),
    seed=st.integers(0, 99),
)
def test_known_indices_come_within_two_per_cent_under_noise(ke, wet, dt_ms, rise, fall, lead_in, signs, offset, seed):
    time, load, travel = known_curve(ke=ke, wet=wet, dt_ms=dt_ms, rise=rise, fall=fall, lead_in=lead_in)
    load, travel = with_noise(load, travel, seed)
    found = read(time, signs[0] * load + offset, signs[1] * travel + 74)
    assert [each.value for each in found.values()] == pytest.approx([30, ke, wet, dt_ms], rel=0.02)


@pytest.mark.parametrize("rise", ["dome", "wave"])
def test_a_rounded_peak_before_a_short_fall_is_not_taken_for_a_later_kink(rise):
    time, load, travel = known_curve(dt_ms=100, rise=rise, fall="dome")
    for seed in range(8):
        found = read(time, *with_noise(load, travel, seed))
        assert [found["ke"].value, found["dt"].value] == pytest.approx([3, 100], rel=0.02)


def noisy(**shape):
    time, load, travel = known_curve(**shape)
    return np.array([time, *with_noise(load, travel, 0)])


def test_a_curve_that_stops_in_the_fall_gives_strength_and_true_bounds():
    curve = noisy(lead_in=False)
    found = read(*curve[:, :-200])
    assert found["rc"].value == pytest.approx(30, rel=0.01)
    assert found["ke"].value is found["dt"].value is None
    assert "stops before" in found["ke"].reason
    assert found["ke"].below > 3
    assert 90 < found["dt"].above < 200


def test_a_curve_that_stops_before_its_peak_gives_no_strength():
    found = read(*noisy(lead_in=False)[:, :6000])
    assert [each.value for each in found.values()] == [None] * 4
    assert found["rc"].above == pytest.approx(22.5, rel=0.01)


def test_a_specimen_that_is_only_unloaded_gives_only_wet():
    found = read(*noisy(wet=3, lead_in=False)[:, : 6400 + 1950])
    assert found["wet"].value == pytest.approx(3, rel=0.02)
    assert found["rc"].value is found["ke"].value is found["dt"].value is None


def test_an_unloading_far_from_four_fifths_of_the_peak_gives_no_wet():
    time, load, travel = known_curve(wet=3, lead_in=False)
    load[11_000:] *= np.linspace(1, 6, len(load) - 11_000) ** 0.5
    assert "not near 75" in read(time, load, travel)["wet"].reason


def test_a_coarse_log_gives_a_bound_on_dt():
    found = read(*noisy(dt_ms=200)[:, ::80])["dt"]
    assert found.value is None
    assert found.above < 200 < found.below


def test_a_fast_log_of_the_failure_alone_gives_dt_and_strength():
    found = read(*noisy()[:, 8000:])
    assert [found["rc"].value, found["dt"].value] == pytest.approx([30, 200], rel=0.02)
    assert found["ke"].value is None


@pytest.mark.parametrize("seed", range(4))
def test_a_log_that_speeds_up_at_failure_gives_dt(seed):
    curve = np.array(known_curve(dt_ms=100, lead_in=False))
    time, load, travel = np.hstack([curve[:, :8000:20], curve[:, 8000:]])
    assert read(time, *with_noise(load, travel, seed, 0.005))["dt"].value == pytest.approx(100, rel=0.02)


def test_a_residual_load_ends_the_failure():
    time, load, travel = known_curve(dt_ms=400)
    load[8500:] = load[8500:].clip(3)
    assert read(time, *with_noise(load, travel, 0))["dt"].value == pytest.approx(360, rel=0.02)


def test_a_preload_is_not_taken_for_the_zero_nor_a_spike_for_the_peak():
    time, load, travel = noisy()[:, 1000:]
    load[3000] = 300
    assert read(time, load, travel)["rc"].value == pytest.approx(30, rel=0.01)


def test_a_hand_made_curve_of_three_points():
    found = read(np.array([0, 10, 11.0]), np.array([0, 30, 0.0]), np.array([0, 1, 1.5]))
    assert (found["rc"].value, found["ke"].value) == (30, 2)


@pytest.mark.parametrize("load", [np.ones(500), np.random.default_rng(0).normal(size=500), np.array([0, 1.0])])
def test_no_curve_is_refused(load):
    with pytest.raises(InputError, match="no test curve"):
        curves.trace_curve(load, None)


@pytest.mark.filterwarnings("error")
def test_any_trace_gives_positive_finite_readings_or_a_refusal():
    random = np.random.default_rng(0)
    for size in random.choice([3, 4, 7, 20, 40, 150], 60):
        load, travel = random.normal(size=(2, size)).cumsum(axis=1).round(random.integers(0, 3))
        try:
            found = read(np.arange(size) // random.integers(1, 3) / 1e3, load, travel)
        except InputError:
            continue
        for each in found.values():
            assert (each.value is None) != (each.reason is None)
            assert all(0 < number < np.inf for number in (each.value, each.above, each.below) if number is not None)
