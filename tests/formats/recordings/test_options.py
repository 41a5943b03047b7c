import numpy as np
import pytest

from rocksense import InputError, RecordingOptions
from tests.formats.recordings import makers
from tests.formats.recordings.makers import noise, opened, refusal


@pytest.fixture
def half_scale(tmp_path):
    return makers.wav(tmp_path / "a.wav", np.full((10, 2), 16384, np.int16))


@pytest.mark.parametrize(
    ("options", "unit", "value"),
    [
        ({}, "full scale", 0.5),
        ({"gain_db": 40}, "V", 0.005),
        ({"gain_db": 0}, "V", 0.5),
        ({"full_scale_v": 10}, "V", 5.0),
        ({"full_scale_v": 10, "gain_db": 60}, "V", 0.005),
    ],
)
def test_calibration(half_scale, options, unit, value):
    recording = opened(half_scale, **options)
    assert (recording.channels[0].unit, recording.values(0, 1)[0, 0]) == (unit, pytest.approx(value))
    assert recording.channels[0].clip_level == pytest.approx(2 * value, rel=1e-4)


def test_plain_numbers_take_a_unit(tmp_path):
    path = makers.npy(tmp_path / "a.npy", np.full(10, 5.0))
    assert not opened(path, sample_rate_hz=10).channels[0].calibrated
    assert opened(path, sample_rate_hz=10, sample_unit="mV", gain_db=20).values(0, 1) == pytest.approx(5e-4)


def test_an_option_never_overrides_the_file(half_scale, tmp_path):
    vallen = makers.tradb(tmp_path / "a.tradb", [(1.0, 1, 1, noise(50)[:, 0])])
    assert opened(half_scale, sample_rate_hz=1e6).sample_rate_hz == 1e6
    for path, options in [
        (half_scale, {"sample_rate_hz": 48_000}),
        (half_scale, {"sample_unit": "mV"}),
        (half_scale, {"raw_type": "int16"}),
        (vallen, {"gain_db": 40}),
    ]:
        error = refusal(path, **options)
        assert error.code == "conflicting_option" and f"`--{next(iter(options)).replace('_', '-')}`" in str(error)


def test_what_a_file_lacks_is_asked_for(tmp_path):
    for path, options, wanted in [
        (makers.npy(tmp_path / "a.npy", noise(10)), {}, "`--sample-rate-hz`"),
        (makers.raw(tmp_path / "a.bin", noise(500)), {}, "`--raw-type`"),
        (tmp_path / "a.bin", {"raw_type": "int16"}, "`--sample-rate-hz`"),
    ]:
        error = refusal(path, **options)
        assert error.code == "missing_option" and wanted in str(error)


def test_raw_layout(tmp_path):
    (path := tmp_path / "a.raw").write_bytes(b"head" + np.array([0, 32768, 49152, 32768], ">u2").tobytes())
    layout = {"raw_type": "uint16", "raw_channels": 2, "raw_offset_bytes": 4, "raw_big_endian": True}
    assert opened(path, sample_rate_hz=5, **layout).values(0, 2).tolist() == [[-1, 0], [0.5, 0]]


def test_an_unknown_channel_lists_the_known(half_scale):
    assert "takes: 1, 2" in str(refusal(half_scale, channel=("0",)))


@pytest.mark.parametrize(
    "options",
    [{"sample_rate_hz": float("nan")}, {"gain_db": 1e9}, {"full_scale_v": 0}, {"raw_channels": 2}, {"raw_type": "O"}],
)
def test_absurd_options(options):
    with pytest.raises(InputError, match="`--"):
        RecordingOptions(**options)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".tdms", ".mat", ".npy", ".npz", ".tradb", ".DTA", ".csv", ""])
def test_empty_files_and_other_things(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes(b"")
    assert refusal(path).code == "empty_file"
    for content in (b"Dear colleague,\nthe files follow.\n" * 9, noise(999).tobytes()):
        path.write_bytes(content)
        assert refusal(path).code in ("not_a_recording", "damaged_file")
