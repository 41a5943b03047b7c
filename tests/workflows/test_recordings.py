import numpy as np
import pytest

from rocksense import RecordingOptions
from rocksense.workflows import recordings
from rocksense.workflows.recordings import inspect
from tests.formats.recordings import makers
from tests.formats.recordings.makers import noise, tdms_channel


@pytest.fixture
def flawed(tmp_path):
    samples = noise(400_000, 3)
    samples[1000:1007, 0], samples[5, 0] = 32767, -32768
    samples[102_400:307_200, 1] = 0
    samples[:, 2] = 12
    return makers.wav(tmp_path / "a.wav", samples, 102_400), samples


def test_levels_clipping_and_silence(flawed):
    path, samples = flawed
    result = inspect(path)
    first, second, third = result["channel_details"]
    assert (result["kind"], result["channels"], result["samples"]) == ("continuous", 3, 400_000)
    assert (first["peak"], first["clipped_samples"], first["silent_share"]) == (1, 8, 0)
    assert first["rms"] == pytest.approx(samples[:, 0].std() / 32768)
    assert (second["clipped_samples"], second["silent_share"], third["silent_share"]) == (0, 0.512, 1)
    assert result["silences"][0] == {"channel": "2", "start_s": 1.0, "duration_s": 2.0}
    assert len(result["silences"]) == 2 and len(result["notes"]) == 3


def test_chunks_change_nothing(flawed, monkeypatch):
    whole = inspect(flawed[0])
    monkeypatch.setattr(recordings, "_VALUES_A_SPAN", 3 * 2**17)
    assert inspect(flawed[0]) == whole


def test_floats_show_clipping_by_flat_tops_and_count_what_is_no_number(tmp_path):
    sound = np.random.default_rng(0).normal(size=(5000, 3))
    sound[:, 1] = np.clip(3 * np.sin(np.arange(5000) / 9), -2, 2)
    sound[7, 2] = np.nan
    clean, clipped, spoilt = inspect(makers.npy(tmp_path / "a.npy", sound), RecordingOptions(sample_rate_hz=10))[
        "channel_details"
    ]
    assert (clean["clipped_samples"], clipped["clipped_samples"]) == (0, np.sum(np.abs(sound[:, 1]) == 2))
    assert (spoilt["not_finite_samples"], spoilt["rms"]) == (1, pytest.approx(np.nanstd(sound[:, 2])))


def test_gaps(tmp_path, cli):
    path = makers.tdms_of(tmp_path / "a.tdms", [[tdms_channel("ae", noise(100)[:, 0], 100, at_s)] for at_s in (0, 3)])
    assert cli("inspect", path, "--json").json["gaps"] == [{"start_s": 1.0, "duration_s": 2.0}]
    assert "Gaps" in cli("inspect", path).out


def test_hits_with_and_without_waveforms(tmp_path, cli):
    loud = np.array([0, 32767, -32768, 5], np.int16)
    result = inspect(makers.tradb(tmp_path / "a.tradb", [(1, 1, 1, loud), (2, 1, 2, loud // 2), (3, 4, 3, loud // 2)]))
    assert (result["kind"], result["hits"], result["samples"]) == ("triggered", 3, None)
    assert [(each["hits"], each["clipped_hits"]) for each in result["channel_details"]] == [(2, 1), (1, 0)]
    path = makers.dta(tmp_path / "a.DTA", [(1, 1, None)], loads=[(0, 5), (1, 9)])
    result = cli("inspect", path, "--json").json
    assert (result["kind"], result["sample_rate_hz"], result["parametrics"][0]["highest"]) == ("hits", None, 9)
    assert "PARA1" in cli("inspect", path).out


def test_bad_input_gets_a_short_error(tmp_path, cli):
    (tmp_path / "a.wav").write_bytes(b"")
    outcome = cli("inspect", tmp_path / "a.wav")
    assert (outcome.code, outcome.err) == (1, "Error: a.wav is empty: it holds no samples.\n")
