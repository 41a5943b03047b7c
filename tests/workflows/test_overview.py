from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense.errors import InputError
from rocksense.science.recording import Channel, ContinuousRecording, Segment, TriggeredRecording
from rocksense.workflows import overview
from rocksense.workflows.inputs import as_recording

RATE, SCALE = 1e5, 1e-4
HEADER = {"name": "test", "format": "test", "sample_rate_hz": RATE}
CHANNELS = (Channel("a", "V", SCALE), Channel("b", "V", SCALE))
SAMPLES = np.random.default_rng(0).normal(0, 20, (300_001, 2)).astype(np.int16)
SAMPLES[[70_000, 250_000], 1] = 9000, -7000
#: 1.5 s, a gap of 2.5 s, and 1.5 s more.
SEGMENTS = (Segment(0, 150_000, 0.0), Segment(150_000, len(SAMPLES), 4.0))
TIMES = np.r_[np.arange(150_000) / RATE, 4 + np.arange(150_001) / RATE]


def prepared(recording):
    source = SimpleNamespace(recording=recording)
    levels = overview.outline(source)
    return recording, levels, overview.mark_hits(source, levels)


@pytest.fixture(scope="module")
def continuous():
    return prepared(ContinuousRecording(**HEADER, channels=CHANNELS, segments=SEGMENTS, read=lambda a, b: SAMPLES[a:b]))


def numbers(values):
    return np.array(values, float)


def test_the_whole_test_keeps_every_peak_and_the_gap_without_reading_a_sample(continuous):
    _, levels, marks = continuous
    unread = ContinuousRecording(**HEADER, channels=CHANNELS, segments=SEGMENTS, read=None)
    seen = overview.view(unread, levels, marks, 0, 5.5, points=110, channel=1)
    time_s, low, high = (numbers(seen[key]) for key in ("time_s", "low", "high"))
    assert (np.nanmax(high), np.nanmin(low)) == pytest.approx((0.9, -0.7))
    assert (time_s[np.nanargmax(high)], time_s[np.nanargmin(low)]) == pytest.approx((0.7, 5.0), abs=0.05)
    assert (np.isnan(low) == ((time_s > 1.5) & (time_s < 4))).all()
    assert seen["hits"]["time_s"] == pytest.approx([0.7, 5.0])
    assert overview.view(unread, levels, marks, 0, 5.5, points=110)["hits"]["count"] == 0


@given(st.floats(-0.5, 6), st.floats(-4.5, 0.6), st.integers(0, 1))
def test_a_close_view_is_that_of_the_samples(continuous, start_s, exponent, channel):
    start_s += 0.31 / RATE  # No sample then lies on an edge, where rounding would decide its bucket.
    end_s, points = start_s + 10**exponent, 400
    seen = overview.view(*continuous, start_s, end_s, points=points, channel=channel)
    inside = (start_s <= TIMES) & (end_s > TIMES)
    time_s, low, high = (numbers(seen[key]) for key in ("time_s", "low", "high"))
    values = SAMPLES[inside, channel] * SCALE
    if seen["exact"]:
        shown = (start_s <= time_s) & (time_s < end_s) & ~np.isnan(low)
        np.testing.assert_allclose([time_s[shown], low[shown]], [TIMES[inside], values], rtol=1e-6)
    else:
        expected = np.full(points, np.nan)
        np.fmax.at(expected, ((TIMES[inside] - start_s) / (end_s - start_s) * points).astype(int), values)
        np.testing.assert_allclose(high, expected, rtol=1e-6)


def test_chunks_join_into_the_same_overview(continuous, monkeypatch):
    monkeypatch.setattr(overview, "_BLOCK_VALUES", 5000)
    monkeypatch.setattr(overview, "_SPAN_BLOCKS", 7)
    recording, levels, _ = continuous
    assert len(overview.Outline().spans(recording)) > 10
    for name, array in prepared(recording)[1].items():
        np.testing.assert_allclose(array, levels[name], rtol=1e-12)


def test_a_triggered_recording_goes_from_its_hits_to_their_samples():
    waves = np.random.default_rng(1).normal(0, 0.01, (300, 50)).astype(np.float32)
    waves[200, 10] = 1
    hits = {"time_s": np.arange(1.0, 301), "channel": np.arange(300) % 2, "pretrigger": np.full(300, 10)}
    ready = prepared(TriggeredRecording(**HEADER, **hits, channels=CHANNELS, waveforms=lambda a, b: iter(waves[a:b])))
    whole = overview.view(*ready, 0, 301, points=30)
    assert (whole["hits"]["count"], len(whole["hits"]["time_s"]), max(whole["hits"]["amplitude_db"])) == (150, 30, 120)
    assert np.nanmax(numbers(whole["high"])) == 1
    close = overview.view(*ready, 200.999, 201.001)
    assert (close["exact"], close["low"]) == (True, waves[200].tolist())
    assert close["time_s"][10] == pytest.approx(201, abs=1e-9)
    assert set(overview.view(*ready, 200.999, 201.001, channel=1)["low"]) == {None}


@pytest.mark.parametrize("asked", [{"end_s": 0}, {"end_s": 1, "channel": 2}, {"end_s": 1, "points": 10**6}])
def test_an_impossible_view_is_refused(continuous, asked):
    with pytest.raises(InputError, match="A view ends after it starts"):
        overview.view(*continuous, 0, **asked)


@pytest.mark.parametrize("suffix", ["tradb", "pridb"])
def test_an_instruments_files_show_the_fracture(field_data, suffix):
    ready = prepared(as_recording(field_data / "pla-tensile" / f"P0_2.{suffix}").recording)
    hits = overview.view(*ready, 0, overview.describe(ready[0])["end_s"] + 1)["hits"]
    assert hits["time_s"][np.argmax(hits["amplitude_db"])] == pytest.approx(361.8, abs=1.5)
