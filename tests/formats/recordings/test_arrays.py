"""TDMS, MATLAB and NumPy: files of named arrays."""

import struct
import zlib

import h5py
import numpy as np
import pytest
import scipy.io

from rocksense.science.recording import Segment
from tests.formats.recordings import makers
from tests.formats.recordings.makers import everything, noise, opened, refusal, tdms_channel, tdms_of

SOUND = noise(300)[:, 0]


def test_a_pause_between_tdms_segments_is_a_gap(tmp_path):
    blocks = [[tdms_channel("ae", SOUND, 1000, at_s)] for at_s in (0, 0.3, 2.0, 2.3)]
    recording = opened(tdms_of(tmp_path / "a.tdms", blocks))
    assert recording.segments == (Segment(0, 600, 0.0), Segment(600, 1200, 2.0))


@pytest.mark.parametrize("stamps", [(0, 0, 0, 0), (0, 0.304, 0.599, 0.903)])
def test_repeated_or_unsteady_stamps_are_no_pause(tmp_path, stamps):
    blocks = [[tdms_channel("ae", SOUND, 1000, at_s)] for at_s in stamps]
    assert len(opened(tdms_of(tmp_path / "a.tdms", blocks)).segments) == 1


def test_a_rate_that_changes_is_refused(tmp_path):
    blocks = [[tdms_channel("ae", SOUND, rate_hz)] for rate_hz in (1000, 2000)]
    assert refusal(tdms_of(tmp_path / "a.tdms", blocks)).code == "mixed_rates"


def test_tdms_units_gain_and_load(tmp_path):
    sound = tdms_channel("ae", SOUND / 1.0, 1000, 0, unit_string="mV", gain_db=40)
    load = tdms_channel("Load", np.arange(3.0), 10, 0.05, group="Press", unit_string="kN")
    path = tdms_of(tmp_path / "a.tdms", [[load, sound]])
    recording = opened(path)
    np.testing.assert_allclose(recording.values(0, 300)[:, 0], SOUND * 1e-5, rtol=1e-6)
    inside = recording.parametrics["Press/Load"]
    assert (inside.unit, inside.time_s) == ("kN", pytest.approx([0.05, 0.15, 0.25], abs=1e-5))
    assert refusal(path, channel=("ae", "load")).code == "mixed_rates"
    assert refusal(path, gain_db=20).code == "conflicting_option"


def test_large_tdms_chunks_are_read_in_part(tmp_path):
    samples = noise(1_300_000, 2)
    recording = opened(makers.tdms(tmp_path / "a.tdms", samples, block=600_000))
    for start, stop in ((0, 10), (599_990, 1_200_010), (1_299_000, 1_300_000), (5, 5)):
        np.testing.assert_array_equal(recording.read(start, stop), samples[start:stop])


@pytest.mark.parametrize("compressed", [False, True])
def test_a_matlab_workspace(tmp_path, compressed):
    test = {
        "signal": SOUND / 1.0,
        "dt": 2e-5,
        "units": "V",
        "Load_kN": np.arange(300.0),
        "who": np.array(["a", 1], "O"),
    }
    variables = {"test": test, "spectrum": np.fft.rfft(SOUND), "taps": np.ones(8)}
    scipy.io.savemat(path := tmp_path / "a.mat", variables, do_compression=compressed)
    recording = opened(path)
    assert (recording.sample_rate_hz, recording.channels[0].unit) == (50_000, "V at the recorder")
    np.testing.assert_array_equal(everything(recording)[:, 0], SOUND)
    assert recording.parametrics["test/Load"].unit == "kN"
    assert "1 variables" in recording.notes[0] and "taps" in recording.notes[1]
    assert opened(path, channel=("taps",)).samples == 8


def test_matlab_doubles_that_are_stored_as_short_integers_stay_doubles(tmp_path):
    content = (path := makers.mat(tmp_path / "a.mat", SOUND)).read_bytes()
    path.write_bytes(content.replace(struct.pack("<III", 6, 8, 10), struct.pack("<III", 6, 8, 6), 1))
    np.testing.assert_array_equal(opened(path).values(0, 300)[:, 0], SOUND)


def test_masks_and_the_insides_of_matlab_objects_are_no_sound(tmp_path):
    scipy.io.savemat(path := tmp_path / "a.mat", {"ae": SOUND, "Fs": 1e6, "loud": SOUND > 0, "zz": np.ones(900, "u1")})
    path.write_bytes(path.read_bytes().replace(b"\x01\x00\x02\x00zz\x00\x00", struct.pack("<II", 1, 0)))
    np.testing.assert_array_equal(everything(opened(path)), SOUND[:, None])


@pytest.mark.parametrize(
    "options", [{}, {"shuffle": True, "fletcher32": True, "dtype": ">i4"}, {"compression": "lzf", "shuffle": True}]
)
def test_hdf5_chunks_are_read_as_the_library_reads_them(tmp_path, options):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        settings = {"dtype": "i2", "compression": "gzip", "fillvalue": 7} | options
        array = file.create_dataset("ae", (3, 300), chunks=(2, 70), **settings)
        array[:, 140:] = noise(160, 3).T
        expected = array[:].T
    recording = opened(path, sample_rate_hz=1e6)
    for start, stop in ((0, 300), (69, 141), (141, 150), (150, 299), (9, 9)):
        np.testing.assert_array_equal(recording.read(start, stop), expected[start:stop])


def test_a_large_hdf5_chunk_is_unpacked_once(tmp_path, monkeypatch):
    recording = opened(makers.mat73(tmp_path / "a.mat", SOUND[:, None], compression="gzip", chunks=(1, 300)))
    recording.read(0, 10)
    monkeypatch.delattr(zlib, "decompressobj")
    blocks = [recording.read(start, start + 10) for start in range(10, 300, 10)]
    np.testing.assert_array_equal(np.concatenate(blocks)[:, 0], SOUND[10:])


def test_a_gain_or_unit_holds_only_for_the_channel_that_states_it(tmp_path):
    stated = {"a": {"gain_db": 40, "units": "V"}, "b": {"gain_db": 20, "units": "mV"}, "c": {}}
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for name, properties in stated.items():
            file.create_dataset(name, data=SOUND / 1.0).attrs.update(properties | {"fs": 1000})
    tdms_of(tmp_path / "a.tdms", [[tdms_channel(name, SOUND / 1.0, 1000, **each) for name, each in stated.items()]])
    for name in ("a.h5", "a.tdms"):
        found = [(each.unit, each.scale) for each in opened(tmp_path / name).channels]
        assert found == [("V", pytest.approx(1e-2)), ("V", pytest.approx(1e-4)), ("unknown", 1)]


def test_a_time_vector_gives_the_rate_and_is_no_channel(tmp_path):
    time_s = np.arange(300) / 2e6
    scipy.io.savemat(tmp_path / "a.mat", {"t": time_s, "x": SOUND})
    np.save(tmp_path / "a.npy", np.column_stack([time_s, SOUND]))
    np.save(tmp_path / "b.npy", np.rec.fromarrays([time_s, SOUND], names="time_s,ae"))
    for name in ("a.mat", "a.npy", "b.npy"):
        recording = opened(tmp_path / name)
        assert recording.sample_rate_hz == 2e6
        np.testing.assert_array_equal(everything(recording), SOUND[:, None])


def test_two_rates_are_asked_about(tmp_path):
    np.savez(path := tmp_path / "a.npz", ae=SOUND, fs=1e6, rate=25)
    assert refusal(path).code == "missing_option"
    assert opened(path, sample_rate_hz=1e6).samples == 300


def test_a_tdms_step_is_in_the_unit_that_the_file_states(tmp_path):
    in_ms = tdms_of(tmp_path / "a.tdms", [[tdms_channel("ae", SOUND, 1000, wf_xunit_string="ms")]])
    assert opened(in_ms).sample_rate_hz == 1e6
