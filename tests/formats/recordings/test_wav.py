import struct
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from rocksense import InputError
from rocksense.formats.recordings.wav import write_wav
from tests.formats.recordings.makers import cut, everything, flac, noise, opened, refusal, wav


def with_size(path, size):
    """Set the size of the data chunk, and give the offset of its samples."""
    offset = path.read_bytes().index(b"data") + 8
    with path.open("r+b") as file:
        file.seek(offset - 4)
        file.write(struct.pack("<I", size))
    return offset


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"])
@pytest.mark.parametrize(("form", "endian"), [("WAV", "LITTLE"), ("WAV", "BIG"), ("WAVEX", "FILE"), ("RF64", "FILE")])
def test_every_form_gives_what_libsndfile_gives(tmp_path, subtype, form, endian):
    soundfile.write(path := tmp_path / "a.wav", noise(101, 3) * 16, 96_000, subtype, endian, form)
    recording = opened(path)
    np.testing.assert_array_equal(recording.values(0, recording.samples), soundfile.read(path, dtype="float32")[0])
    assert (recording.notes, recording.channels[0].unit) == ((), "full scale")


def test_64_bit_integers(tmp_path):
    from scipy.io import wavfile

    wavfile.write(tmp_path / "a.wav", 8000, np.array([-(2**63), 2**62], np.int64))
    assert opened(tmp_path / "a.wav").values(0, 2).tolist() == [[-1.0], [0.5]]


def test_a_file_past_4_gib_whose_sizes_wrapped_is_read_whole(tmp_path):
    path = wav(tmp_path / "long.wav", noise(10))
    offset, last = with_size(path, 2000), noise(50, seed=1)
    with path.open("r+b") as file:  # The hole takes no room on disk.
        file.seek(offset + 2**32 + 1900)
        file.write(last.tobytes() + b"note" + struct.pack("<I", 4) + b"text")
    recording = opened(path)
    assert soundfile.info(path).frames == 1000
    assert recording.samples == 2**31 + 1000
    np.testing.assert_array_equal(recording.read(recording.samples - 50, recording.samples), last)
    assert "wrapped" in recording.notes[0]
    path.unlink()


@pytest.mark.parametrize("size", [0, 400, 2**32 - 1, 2**31 - 1])
def test_a_header_that_was_never_finished_loses_no_sample(tmp_path, size):
    with_size(path := wav(tmp_path / "a.wav", samples := noise(1000, 2)), size)
    recording = opened(path)
    np.testing.assert_array_equal(everything(recording), samples)
    assert "never finished" in recording.notes[0]


def test_the_loss_from_a_crash_is_measured(tmp_path):
    path = wav(tmp_path / "a.wav", noise(1000), 1000)
    recording = opened(cut(path, -501))
    assert (recording.samples, recording.lost_s) == (749, 0.251)
    assert "0.251 s" in recording.notes[0]


@pytest.mark.parametrize(
    "tail", [b"iXML\x03\0\0\0abc\0", b"ID3\x04\0" + bytes(range(200)), bytes(512), b"LIST\xff\0\0\0cut"]
)
def test_what_follows_the_samples_is_not_read_as_samples(tmp_path, tail):
    path = wav(tmp_path / "a.wav", noise(100))
    path.write_bytes(path.read_bytes() + tail)
    assert (opened(path).samples, opened(path).notes) == (100, ())


def test_joined_and_lossy_files_are_refused(tmp_path):
    path = wav(tmp_path / "a.wav", noise(100))
    path.write_bytes(path.read_bytes() * 2)
    assert "joined end to end" in str(refusal(path))
    soundfile.write(path, noise(1000), 8000, "IMA_ADPCM")
    assert "lossy" in str(refusal(path))


def test_flac_that_was_never_finished(tmp_path):
    content = bytearray(flac(path := tmp_path / "a.flac", samples := noise(20_000)).read_bytes())
    content[22:26] = bytes(4)  # The count of samples, which an encoder writes last.
    path.write_bytes(content)
    recording = opened(path)
    assert recording.samples >= 19_999
    np.testing.assert_array_equal(everything(recording), samples[: recording.samples])


@pytest.mark.parametrize("kind", [np.int16, np.float32])
def test_written_files_open_elsewhere_and_keep_their_mark(tmp_path, kind):
    samples = noise(100, 2).astype(kind)
    write_wav(path := tmp_path / "a.wav", [samples[:30], samples[30:]], 192_000.0, simulated=True)
    np.testing.assert_array_equal(soundfile.read(path, dtype=samples.dtype.name)[0], samples)
    assert opened(path).simulated and not opened(wav(path, samples)).simulated
    with pytest.raises(InputError, match="first block"):
        write_wav(path, [samples, samples[:, :1]], 8000)
    assert opened(path).samples == 100


def test_a_wav_loads_no_other_format(tmp_path):
    script = "import sys, rocksense; rocksense.open_recording(sys.argv[1]).read(0, 9); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, wav(tmp_path / "a.wav", noise(9))], text=True)
    assert not {"pandas", "polars", "scipy", "h5py", "nptdms", "numba", "soundfile"} & set(loaded.split())
