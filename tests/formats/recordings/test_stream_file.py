from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense import InputError, RecordingOptions, open_recording
from rocksense.formats.recordings.stream_file import Layout, header, pack_hit
from rocksense.science.recording import Channel, Segment
from rocksense.workflows.recordings import inspect

SAMPLES = np.arange(200, dtype=np.int16).reshape(100, 2)
CHANNELS = (Channel("top", "full scale", 0.5, 9.0), Channel("底", "full scale", 0.25))
LAYOUT = Layout(kind="continuous", sample_rate_hz=1000.5, sample_type="int16", channels=CHANNELS, simulated=True)
SEGMENTS = (Segment(0, 60, 0.0), Segment(60, 100, 2.0))
CONTINUOUS = header(LAYOUT, SEGMENTS, ["A note."]) + SAMPLES.tobytes()
TRIGGERED = header(replace(LAYOUT, kind="triggered"), []) + b"".join(
    pack_hit(0.5 * hit, hit % 2, SAMPLES[: 10 + hit, 0], hit) for hit in range(4)
)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    def open_bytes(content, **options):
        (path := tmp_path_factory.getbasetemp() / "a.rsstream").write_bytes(content)
        return open_recording(path, RecordingOptions(**options))

    return open_bytes


def test_gaps_units_and_the_simulated_mark_are_kept(opened):
    read = opened(CONTINUOUS)
    assert (read.channels, read.segments, read.sample_rate_hz) == (CHANNELS, SEGMENTS, 1000.5)
    assert read.simulated and read.notes == ("A note.",)
    assert np.array_equal(read.read(0, 100), SAMPLES)


def test_hits_take_a_channel_and_a_gain(opened):
    read = opened(TRIGGERED, channel=("底",), gain_db=20)
    assert (read.time_s.tolist(), read.channel.tolist(), read.pretrigger.tolist()) == ([0.5, 1.5], [0, 0], [1, 3])
    assert read.channels[0].unit == "V"
    assert list(read.waveforms(0, 2))[1] == pytest.approx(SAMPLES[:13, 0] * 0.025)


def test_the_peak_of_hits_is_scaled_once(tmp_path):
    (path := tmp_path / "a.rsstream").write_bytes(TRIGGERED)
    assert [each["peak"] for each in inspect(path)["channel_details"]] == [22 * 0.5, 24 * 0.25]


def test_a_file_cut_short_gives_what_it_has_and_says_so(opened):
    read = opened(CONTINUOUS[:-201])
    assert read.segments == (Segment(0, 49, 0.0),) and "cut short" in read.notes[-1]
    read = opened(TRIGGERED[:-1])
    assert len(read.time_s) == 3 and "cut short" in read.notes[-1]


@given(st.sampled_from([CONTINUOUS, TRIGGERED]), st.integers(8, 450), st.binary(min_size=1, max_size=3))
def test_damage_is_refused_or_read(opened, content, at, junk):
    with suppress(InputError):
        read = opened(content[:at] + junk + content[at + len(junk) :])
        parts = [read.read(0, read.samples)] if read.kind == "continuous" else list(read.waveforms(0, 9))
        assert all(len(part) for part in parts)
