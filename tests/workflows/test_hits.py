import numpy as np
import pytest
import vallenae

from rocksense.formats.figures import figures_of, render
from rocksense.formats.recordings.wav import write_wav
from rocksense.workflows.hits import HitSettings, detecting, find_hits


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    """Sixty bursts at 150 kHz on each of two channels, 5 ms apart."""
    random, steps = np.random.default_rng(0), np.arange(5000)
    ring = np.exp(-steps / 200) * np.sin(2 * np.pi * 0.15 * steps)
    samples = (random.uniform(0.05, 0.5, (2, 60, 1)) * np.roll(ring, 1000)).reshape(2, -1).T
    path = tmp_path_factory.mktemp("hits") / "bursts.wav"
    write_wav(path, [(samples + random.normal(0, 1e-4, samples.shape)).astype(np.float32)], 1e6)
    return path


def test_the_command_lists_each_burst(cli, bursts):
    result = cli("hits", bursts, "--threshold-db", 80, "--channel", 2, "--b-value-hits", 20, "--json").json
    assert [hit["time_s"] for hit in result["hits"]] == pytest.approx(0.001001 + 0.005 * np.arange(60))
    assert [hit["peak_frequency_hz"] for hit in result["hits"]] == pytest.approx([150e3] * 60, rel=0.02)
    assert result["hits"][-1]["cumulative_counts"] == sum(hit["counts"] for hit in result["hits"])
    assert "uncalibrated" in result["notes"][0]
    assert [render(result, name)[:4] for name in figures_of(result)] == [b"\x89PNG"] * 5
    assert "120 hits at 80 dB" in cli("hits", bursts, "--threshold-db", 80).out
    assert "0 hits" in cli("hits", bursts, "--threshold-db", 130).out
    assert "--threshold-db" in cli("hits", bursts, "--threshold-db", "nan").err


def test_samples_that_are_not_numbers_are_refused(cli, tmp_path):
    write_wav(tmp_path / "bad.wav", [np.float32([0, 0, np.nan, 0])], 1e6)
    assert "not numbers" in cli("hits", tmp_path / "bad.wav", "--threshold-db", 80).err


def test_chunks_that_cut_through_hits_change_nothing(bursts, monkeypatch):
    settings = HitSettings(threshold_db=80, max_duration_ms=1)
    whole = find_hits(bursts, settings)
    monkeypatch.setattr(detecting, "_SPAN_SAMPLES", 2 * 31_100)
    monkeypatch.setattr(detecting, "_BLOCK_SAMPLES", 2 * 3333)
    assert find_hits(bursts, settings) == whole


def test_features_agree_with_those_that_the_instrument_stored(field_data):
    folder = field_data / "formats/vallen"
    with vallenae.io.PriDatabase(folder / "sample.pridb") as database:
        stored = list(database.iread_hits())
    settings = HitSettings(threshold_db=20 * np.log10(stored[0].threshold / 1e-6))
    measured = find_hits(folder / "sample.tradb", settings)["hits"]
    assert len(measured) == len(stored) == 4
    for ours, theirs in zip(measured, stored, strict=True):
        assert ours["time_s"] == pytest.approx(theirs.time, abs=1e-6)
        assert ours["amplitude_db"] == pytest.approx(20 * np.log10(theirs.amplitude / 1e-6), abs=0.1)
        assert ours["rise_time_s"] == pytest.approx(theirs.rise_time, abs=1e-6)
        assert ours["duration_s"] == pytest.approx(theirs.duration, rel=0.002)
        assert ours["counts"] == pytest.approx(theirs.counts, rel=0.025)
        assert ours["energy_v2s"] == pytest.approx(theirs.energy * 1e-14, rel=0.001)
    listed = find_hits(folder / "sample.pridb", HitSettings(threshold_db=90))["hits"]
    assert [hit["counts"] for hit in listed] == [hit.counts for hit in stored[:3]]
