"""Other projects' sample files give what those projects' own readers give."""

import numpy as np
import pytest
import soundfile
from nptdms import TdmsFile

from tests.formats.recordings.makers import everything, opened


def files(field_data, pattern):
    found = sorted(field_data.glob(pattern))
    assert found
    return found


def test_wav(field_data):
    for path in files(field_data, "formats/wav*/*.[wW][aA][vV]"):
        recording, (expected, rate_hz) = opened(path), soundfile.read(path, always_2d=True)
        np.testing.assert_array_equal(everything(recording) * recording.channels[0].scale, expected)
        assert (recording.sample_rate_hz, recording.notes) == (rate_hz, ())


def test_tdms(field_data):
    for path in files(field_data, "formats/tdms/*.tdms"):
        for channel in (each for group in TdmsFile.read(path).groups() for each in group.channels()):
            shared = path.name == "Digital_Input.tdms"
            recording = opened(path, channel=f"{channel.group_name}/{channel.name}" if shared else channel.name)
            np.testing.assert_array_equal(everything(recording)[:, 0], channel[:])
            assert recording.sample_rate_hz == pytest.approx(1 / channel.properties["wf_increment"])
            assert len(recording.segments) == 1


def test_vallen_waveforms(field_data):
    from vallenae.io import TraDatabase

    for path in [*files(field_data, "formats/vallen/*.tradb"), field_data / "pla-tensile/P90_A1.tradb"]:
        recording = opened(path)
        with TraDatabase(str(path)) as database:
            expected = sorted(database.iread(), key=lambda record: record.time)
        if recording.kind == "continuous":
            ours = everything(recording)[:, 0]
        else:
            ours = np.concatenate(list(recording.waveforms(0, len(expected))))
            np.testing.assert_allclose(recording.time_s, [record.time for record in expected], rtol=1e-12)
        np.testing.assert_allclose(ours, np.concatenate([record.data for record in expected]), rtol=1e-6)


def test_vallen_hits(field_data):
    from vallenae.io import PriDatabase

    for path in [*files(field_data, "formats/vallen/*.pridb"), field_data / "pla-tensile/P0_2.pridb"]:
        hits = opened(path).hits
        with PriDatabase(str(path)) as database:
            records = sorted(database.iread_hits(), key=lambda hit: hit.time)
        expected = [(h.time, h.amplitude, h.rise_time, h.duration, h.counts, h.energy * 1e-14) for h in records]
        volts = 1e-6 * 10 ** (hits.amplitude_db / 20)
        ours = [hits.time_s, volts, hits.rise_time_s, hits.duration_s, hits.counts, hits.energy_v2s]
        np.testing.assert_allclose(np.column_stack(ours), expected, rtol=1e-9)


def test_mistras(field_data):
    recording = opened(field_data / "formats/mistras/210527-CH1-15.DTA")
    expected, hits = np.load(field_data / "formats/mistras/210527-CH1-15.npz"), recording.hits
    for column, ours in {"SSSSSSSS.mmmuuun": hits.time_s, "AMP": hits.amplitude_db, "COUN": hits.counts}.items():
        np.testing.assert_allclose(ours, expected["rec"][column], rtol=1e-12)
    np.testing.assert_allclose(hits.duration_s * 1e6, expected["rec"]["DURATION"])
    np.testing.assert_array_equal(recording.pretrigger, -expected["wfm"]["TDLY"])
    for waveform, row, stored_db in zip(recording.waveforms(0, 8), expected["wfm"], hits.amplitude_db, strict=True):
        # MistrasDTA's volts still hold this file's 60 dB preamplifier. Ours agree with the instrument's amplitudes.
        np.testing.assert_allclose(waveform * 1000, np.frombuffer(row["WAVEFORM"].ljust(24576, b"\0")), rtol=1e-6)
        assert 20 * np.log10(np.abs(waveform).max() * 1e6) == pytest.approx(stored_db, abs=1)
