"""Vallen and Mistras files."""

import numpy as np
import pytest

from rocksense.science.recording import Segment
from tests.formats.recordings import makers
from tests.formats.recordings.makers import dta, noise, opened, refusal, tradb

COUNTS = noise(3000, 4).T.copy()


@pytest.mark.parametrize("compression", [False, True])
def test_every_vallen_hit_comes_in_volts_at_its_time_though_numbers_restart(tmp_path, compression):
    hits = [(2.0, 1, 1, COUNTS[0]), (1.5, 3, 2, COUNTS[1][:99]), (7.0, 1, 1, COUNTS[2]), (8.0, 3, 2, COUNTS[3])]
    path = tradb(tmp_path / "a.tradb", hits, compression=compression).rename(tmp_path / "any name #1%")
    before, recording = path.read_bytes(), opened(path)
    assert (recording.time_s.tolist(), recording.channel.tolist()) == ([1.5, 2, 7, 8], [1, 0, 0, 1])
    for waveform, (*_, counts) in zip(recording.waveforms(0, 4), sorted(hits, key=lambda hit: hit[0]), strict=True):
        np.testing.assert_allclose(waveform, counts * 1e-5, rtol=1e-6)
    assert opened(path, channel=("3",)).time_s.tolist() == [1.5, 8]
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_vallen_stream_is_continuous_and_its_pause_is_a_gap(tmp_path):
    samples, times = noise(1000, 2), [0.1 * index + 5 * (index > 5) for index in range(10)]
    records = [(at, n + 1, 0, samples[100 * i : 100 * i + 100, n].copy()) for i, at in enumerate(times) for n in (0, 1)]
    recording = opened(tradb(tmp_path / "a.tradb", records, rate_hz=1000, pretrigger=0))
    assert recording.segments == (Segment(0, 600, 0.0), Segment(600, 1000, 5.6))
    for start, stop in ((0, 1000), (150, 420), (200, 200), (199, 300)):
        np.testing.assert_allclose(recording.values(start, stop), samples[start:stop] * 1e-5, rtol=1e-6)


@pytest.mark.parametrize("share", [0.5, 0.71, 0.93])
def test_a_vallen_file_cut_short(tmp_path, share):
    path = tradb(tmp_path / "a.tradb", [(at, 1, at, COUNTS[at % 4]) for at in range(60)])
    recording = opened(makers.cut(path, int(path.stat().st_size * share)))
    assert 60 * share - 12 < len(recording.time_s) < 60 and "cut short" in recording.notes[0]
    for index, waveform in enumerate(recording.waveforms(0, 60)):
        np.testing.assert_allclose(waveform, COUNTS[index % 4] * 1e-5, rtol=1e-6)


def test_vallen_channels_of_two_rates(tmp_path):
    path = tradb(tmp_path / "a.tradb", [(1, 1, 1, COUNTS[0]), (2, 2, 2, COUNTS[1])])
    makers.sql(path, "UPDATE tr_data SET SampleRate = 1000000 WHERE Chan = 2")
    assert "`--channel`" in str(refusal(path))
    assert opened(path, channel=("2",)).sample_rate_hz == 1e6


def test_vallen_hit_features_and_load(tmp_path):
    from vallenae.io import PriDatabase

    PriDatabase.create(str(path := tmp_path / "a.pridb"))
    makers.sql(
        path,
        """ALTER TABLE ae_params ADD COLUMN PA0_mV REAL;
        ALTER TABLE ae_data ADD COLUMN PA0 INT;
        INSERT INTO ae_fieldinfo (field, Unit, Parameter) VALUES ('PA0', '[mV]', 'PA0_mV');
        INSERT INTO ae_params (ID, Chan, "ADC_µV", ADC_TE, PA0_mV) VALUES (1, 1, 2.0, 1.0, 0.5);
        INSERT INTO ae_data (SetType, Time, ParamID, PA0) VALUES (1, 10000000, 1, 100);
        INSERT INTO ae_data (SetType, Time, Chan, ParamID, Amp, RiseT, Dur, Counts, Eny)
        VALUES (2, 25000000, 1, 1, 500, 200, 2000, 30, 7);""",
    )
    recording = opened(path)
    hits, load = recording.hits, recording.parametrics["PA0"]
    assert [*hits.time_s, *hits.amplitude_db, *hits.counts] == pytest.approx([2.5, 60, 30])
    np.testing.assert_allclose([*hits.rise_time_s, *hits.duration_s, *hits.energy_v2s], [20e-6, 200e-6, 7e-14])
    assert (load.time_s.tolist(), load.values.tolist(), load.unit) == ([1], [50], "mV")


def test_mistras_volts_are_at_the_sensor_and_time_is_the_trigger(tmp_path):
    path = dta(tmp_path / "a.DTA", [(1.25, 2, COUNTS[0])], gain_db=20, loads=[(1, -5), (2, 900)])
    recording = opened(path)
    np.testing.assert_allclose(next(recording.waveforms(0, 1)), COUNTS[0] * (10 / 32768 / 1000), rtol=1e-6)
    assert (recording.time_s[0], recording.pretrigger[0], recording.sample_rate_hz) == (1.25, 16, 2e6)
    assert recording.parametrics["PARA1"].values.tolist() == [-5, 900]
    assert opened(path, gain_db=40).channels == recording.channels
    assert refusal(path, gain_db=26).code == "conflicting_option"


def test_a_mistras_waveform_that_starts_after_its_trigger(tmp_path):
    recording = opened(dta(tmp_path / "a.DTA", [(1.0, 1, COUNTS[0])], delay=200))
    assert (recording.time_s[0], recording.pretrigger[0], recording.hits.time_s[0]) == (pytest.approx(1.0001), 0, 1)


@pytest.mark.parametrize("lacking", [{"gain_db": None}, {"preamplifier_db": None}])
def test_no_amplitude_is_invented_without_a_gain(tmp_path, lacking):
    path = dta(tmp_path / "a.DTA", [(1.0, 1, COUNTS[0])], **lacking)
    recording = opened(path)
    assert not recording.channels[0].calibrated and "`--gain-db`" in recording.notes[0]
    assert recording.hits.amplitude_db.tolist() == [60]
    np.testing.assert_allclose(next(opened(path, gain_db=40).waveforms(0, 1)), COUNTS[0] * (0.1 / 32768), rtol=1e-6)


def test_an_unknown_mistras_field_is_named(tmp_path):
    error = refusal(dta(tmp_path / "a.DTA", [(1.0, 1, None)], fields=(1, 77, 5, 6)))
    assert error.code == "unknown_field" and "77" in str(error)


def test_mistras_hits_alone_and_cut_short(tmp_path):
    recording = opened(makers.cut(dta(tmp_path / "a.DTA", [(at, 1, None) for at in range(5)]), -3))
    assert (recording.kind, len(recording.hits.time_s)) == ("hits", 4) and "cut short" in recording.notes[0]
    assert np.isnan(recording.hits.energy_v2s).all()
