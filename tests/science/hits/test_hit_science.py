import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense.science.hits.b_value import b_values
from rocksense.science.hits.detection import HitDetector
from rocksense.science.hits.features import hit_features, hit_frequencies


def test_a_known_hit():
    hit = hit_features([0, 0.002, -0.004, 0.01, -0.003, 0.002, 0.0005], 0.001, 1e6)
    assert (hit.first, hit.last, hit.counts) == (1, 5, 3)
    assert (hit.amplitude_db, hit.rise_time_s, hit.duration_s) == pytest.approx((80, 2e-6, 4e-6))
    assert (hit.ra_ms_per_v, hit.af_khz, hit.energy_v2s) == pytest.approx((0.2, 750, 133e-12))
    assert hit_features(np.zeros(300), 0.001, 1e6) is None
    assert hit_features([], 0.001, 1e6) is None
    assert hit_features([1.0], 0.001, 1e6).af_khz is None


@given(size=st.integers(1, 10_000), threshold=st.sampled_from([0.5, 2.0, 3.5]), seed=st.integers(0, 999))
def test_features_agree_with_plain_numpy(size, threshold, seed):
    samples = np.random.default_rng(seed).standard_normal(size, np.float32)
    over, hit = np.flatnonzero(np.abs(samples) >= threshold), hit_features(samples, threshold, 1.0)
    if not over.size:
        assert hit is None
        return
    body = samples[over[0] : over[-1] + 1].astype(float)
    counts = np.count_nonzero(np.diff(1 * (samples >= threshold), prepend=0) == 1)
    expected = over[0], over[-1], np.abs(body).max(), counts, np.abs(body).argmax(), body.size - 1, body @ body
    assert tuple(hit) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("peak", [0, 1, 1023, 1024, 1025, 2048])
@pytest.mark.parametrize("after", [2, 1023, 1024, 1025])
def test_a_peak_and_a_last_crossing_are_found_wherever_the_stretches_end(peak, after):
    samples, last = np.full(5000, 0.5), peak + after
    samples[[7, 7 + last]], samples[7 + peak] = 1, -3
    body, hit = samples[7 : 8 + last], hit_features(samples, 1, 1)
    assert tuple(hit) == (7, 7 + last, 3, 1 + (peak > 0), peak, last, body @ body)


def plain_hits(samples, definition, lockout, longest):
    hits, ready = [], 0
    for index in np.flatnonzero(np.abs(samples) >= 1).tolist():
        if hits and index < min(hits[-1][1] + definition, hits[-1][0] + longest):
            hits[-1][1] = index + 1
        elif index >= ready:
            hits.append([index, index + 1])
        if hits:
            ready = min(hits[-1][1] + definition, hits[-1][0] + longest) + lockout
    return hits


@given(
    seed=st.integers(0, 999),
    block=st.integers(7, 3000),
    rule=st.tuples(st.integers(1, 200), st.integers(0, 200), st.integers(1, 900)),
)
def test_detection_agrees_with_a_plain_loop_whatever_the_block_size(seed, block, rule):
    samples, detector, found = np.random.default_rng(seed).normal(0, 0.4, 3000).astype("f4"), HitDetector(1, *rule), []
    for start in range(0, samples.size, block):
        _, spans, origin = detector.feed(samples[start : start + block], final=start + block >= samples.size)
        found += (spans + origin).tolist()
    assert found == plain_hits(samples, *rule)


def test_peak_and_centroid_of_a_tone():
    tone = (np.hanning(4096) * np.sin(2 * np.pi * 0.125 * np.arange(4096))).astype(np.float32)
    whole, short = hit_frequencies(tone, np.array([0, 2000]), np.array([4096, 2003]), 1e6)
    assert whole == pytest.approx([125e3, 125e3], rel=1e-3)
    assert np.isnan(short).all()


@pytest.mark.parametrize("whole_decibels", [False, True])
def test_the_b_value_of_a_known_law(whole_decibels):
    amplitude_db = 40 + 20 * np.log10(1 + np.random.default_rng(0).pareto(1.5, 40_000))
    lasts, values = b_values(np.floor(amplitude_db) if whole_decibels else amplitude_db, 20_000, 10_000)
    assert lasts.tolist() == [19_999, 29_999, 39_999]
    assert values == pytest.approx(1.5, abs=0.03)
