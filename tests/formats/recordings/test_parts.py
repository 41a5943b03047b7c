import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense.science.recording import Segment
from tests.formats.recordings import makers
from tests.formats.recordings.makers import everything, noise, opened, refusal, tdms_channel, tdms_of, wav


@given(
    edges=st.sets(st.integers(1, 199), min_size=1, max_size=11), start=st.integers(0, 200), length=st.integers(0, 200)
)
def test_a_window_across_files_is_as_from_one_piece(tmp_path, edges, start, length):
    samples = noise(200, 2)
    files = [wav(tmp_path / f"run7_{n + 1}.wav", part) for n, part in enumerate(np.split(samples, sorted(edges)))]
    recording = opened(sorted(files))  # As a shell gives them: 1, 10, 11, 2.
    assert recording.segments == (Segment(0, 200, 0.0),)
    np.testing.assert_array_equal(recording.read(start, min(200, start + length)), samples[start : start + length])


@pytest.mark.parametrize(
    "names", [("x", "x__2"), ("x", "x_0001"), ("x", "x (2)"), ("0900_part1", "0915_part2"), ("t_009", "t_010")]
)
def test_ways_to_number_parts(tmp_path, names):
    samples = noise(20)
    files = [wav(tmp_path / f"{name}.wav", part) for name, part in zip(names, np.split(samples, 2), strict=True)]
    np.testing.assert_array_equal(everything(opened(files[::-1])), samples)


def test_one_part_is_read_alone_with_a_note_and_a_pattern_reads_all(tmp_path):
    for name in ("run_001", "run_002", "coal_1", "coal_2"):
        wav(tmp_path / f"{name}.wav", noise(10))
    first = opened(tmp_path / "run_001.wav")
    assert first.samples == 10 and "run_*.wav" in first.notes[0]
    assert opened(tmp_path / "coal_1.wav").notes == ()
    assert opened(tmp_path / "run_*.wav").samples == 20


@pytest.mark.parametrize(
    ("name", "channels", "rate_hz", "code"),
    [
        ("a_3", 1, 8000, "missing_part"),
        ("a_2", 2, 8000, "mismatched_parts"),
        ("a_2", 1, 9000, "mismatched_parts"),
        ("b_2", 1, 8000, "not_parts"),
        ("a_1", 1, 8000, "not_parts"),
    ],
)
def test_files_that_are_not_one_recording(tmp_path, name, channels, rate_hz, code):
    files = [wav(tmp_path / "a_1.wav", noise(10), 8000), wav(tmp_path / f"{name}.wav", noise(10, channels), rate_hz)]
    assert refusal(files).code == code


def test_what_a_part_lost_becomes_a_gap(tmp_path):
    files = [wav(tmp_path / f"a_{number}.wav", noise(100), 100) for number in (1, 2)]
    makers.cut(files[0], -50)
    assert opened(files).segments == (Segment(0, 75, 0.0), Segment(75, 175, 1.0))


def broadcast(path, first_sample):
    content = wav(path, noise(100), 100).read_bytes()
    path.write_bytes(content[:12] + b"bext" + struct.pack("<I338xQ", 346, first_sample) + content[12:])
    return path


def test_clocks_place_the_parts(tmp_path):
    waves = [broadcast(tmp_path / f"a_{number}.wav", first) for number, first in ((1, 500), (2, 600), (4, 800))]
    stamped = [
        tdms_of(tmp_path / f"a_{number}.tdms", [[tdms_channel("ae", noise(100)[:, 0], 100, at_s)]])
        for number, at_s in ((1, 0), (2, 1), (4, 3))
    ]
    for files in (waves, stamped):
        recording = opened(files)
        assert recording.segments == (Segment(0, 200, 0.0), Segment(200, 300, 3.0))
        assert [(block.start, block.stop) for block in recording.blocks(150)] == [(0, 150), (150, 200), (200, 300)]
        assert recording.locate(2.5) is None
    assert "before that one ends" in str(refusal([waves[0], broadcast(waves[1], 550)]))


def test_hits_join_on_one_clock_and_specimens_never_do(tmp_path):
    counts = noise(20)[:, 0]
    first = makers.dta(tmp_path / "t.DTA", [(1.0, 2, counts), (2.0, 2, counts)])
    recording = opened([makers.dta(tmp_path / "t__2.DTA", [(3.0, 1, 2 * counts)]), first])
    assert (recording.time_s.tolist(), recording.channel.tolist()) == ([1, 2, 3], [1, 1, 0])
    assert recording.hits.channel.tolist() == [1, 1, 0]
    before, after = recording.waveforms(1, 3)
    np.testing.assert_allclose(after, 2 * before)
    specimens = [makers.tradb(tmp_path / f"P0_{n}.tradb", [(1, 1, 1, counts), (9, 1, 2, counts)]) for n in (2, 3)]
    assert "separate tests" in str(refusal(specimens))
