import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense import InputError
from rocksense.science.alignment import propose_offset, stress_ratio

LOG_S = np.arange(0, 100, 0.04)
LOAD = np.where(LOG_S < 90, LOG_S, 5.0)


def hits(seed, *bursts_s):
    random = np.random.default_rng(seed)
    time_s = np.concatenate([random.uniform(0, 110, 300), *(at + random.uniform(0, 0.05, 20) for at in bursts_s)])
    energy = random.lognormal(0, 1, time_s.size) * np.where(np.arange(time_s.size) < 300, 1, 1e3)
    return np.sort(time_s), energy[time_s.argsort()]


@given(offset_s=st.floats(-10, 20), sign=st.sampled_from([1, -1]), seed=st.integers(0, 99))
def test_a_clear_fracture_gives_the_offset_with_either_sign(offset_s, sign, seed):
    found = propose_offset(*hits(seed, 90 + offset_s), LOG_S, sign * LOAD)
    assert found.sure
    assert found.offset_s == pytest.approx(offset_s, abs=0.15)


@given(seed=st.integers(0, 99))
def test_no_burst_two_bursts_or_no_drop_is_unsure(seed):
    assert not propose_offset(*hits(seed), LOG_S, LOAD).sure
    assert not propose_offset(*hits(seed, 85, 97), LOG_S, LOAD).sure
    assert not propose_offset(*hits(seed, 90), LOG_S, LOG_S).sure


def test_a_load_that_never_changes_is_refused():
    with pytest.raises(InputError, match="never changes"):
        stress_ratio(np.full(9, 3.0))
