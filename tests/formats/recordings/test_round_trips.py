"""What each format's own library writes comes back sample for sample, from any span."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocksense.science.recording import to_samples
from tests.formats.recordings import makers
from tests.formats.recordings.makers import everything, noise, opened

WRITERS = {
    "a.wav": makers.wav,
    "a.flac": makers.flac,
    "a.tdms": makers.tdms,
    "plain.mat": makers.mat,
    "packed.mat": partial(makers.mat, do_compression=True),
    "old.mat": partial(makers.mat, format="4"),
    "hdf.mat": partial(makers.mat73, compression="gzip"),
    "rows.npy": makers.npy,
    "columns.npy": lambda path, samples, rate_hz: makers.npy(path, np.ascontiguousarray(samples.T)),
    "fortran.npy": lambda path, samples, rate_hz: makers.npy(path, np.asfortranarray(samples.astype(">i2"))),
    "plain.npz": makers.npz,
    "packed.npz": partial(makers.npz, save=np.savez_compressed),
    "a.bin": makers.raw,
    "a.csv": makers.text,
    "a.txt": partial(makers.text, delimiter=" "),
}


def written(folder, name, samples, rate_hz):
    options = {"sample_rate_hz": rate_hz} if name.endswith((".npy", ".bin")) else {}
    if name.endswith(".bin"):
        options |= {"raw_type": "int16", "raw_channels": samples.shape[1]}
    return WRITERS[name](folder / name, samples, rate_hz), options


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(length=st.integers(8, 700), channels=st.integers(1, 4), rate_hz=st.integers(8000, 384_000), span=st.data())
def test_any_span_gives_the_samples_written(tmp_path, name, length, channels, rate_hz, span):
    samples = noise(length, channels, seed=length)
    rate_hz -= rate_hz % 10
    path, options = written(tmp_path, name, samples, rate_hz)
    recording = opened(path, **options)
    start, stop = sorted(span.draw(st.integers(0, length)) for _ in range(2))
    block = recording.read(start, stop)
    assert (recording.sample_rate_hz, recording.samples, recording.notes) == (rate_hz, length, ())
    assert block.flags.c_contiguous and block.dtype in (np.int16, np.float64)
    np.testing.assert_array_equal(block, samples[start:stop])
    np.testing.assert_array_equal(everything(opened(path, channel=channels, **options)), samples[:, -1:])


@pytest.mark.parametrize("name", ["a.wav", "a.tdms", "hdf.mat", "a.csv"])
@pytest.mark.parametrize("rate_hz", [44_100, 192_000, 1_000_000, 3_000_000, 10_000_000])
def test_no_rate_is_resampled_and_a_time_finds_its_sample(tmp_path, name, rate_hz):
    samples = noise(300)
    recording = opened(written(tmp_path, name, samples, rate_hz)[0])
    assert recording.sample_rate_hz == rate_hz
    assert [recording.locate(index / rate_hz).start for index in range(300)] == list(range(300))
    assert to_samples(0.29, recording.sample_rate_hz) == 29 * rate_hz // 100
    np.testing.assert_array_equal(everything(recording), samples)


@dataclass(frozen=True)
class Stored:
    """An upload: it has bytes, and no path."""

    name: str
    content: bytes

    @property
    def size(self):
        return len(self.content)

    def open(self):
        return io.BufferedReader(io.BytesIO(self.content))


@pytest.mark.parametrize("name", WRITERS)
def test_threads_read_an_upload_at_once(tmp_path, name):
    samples = noise(2000, 2)
    path, options = written(tmp_path, name, samples, 48_000)
    recording = opened(Stored(name, path.read_bytes()), **options)
    with ThreadPoolExecutor(4) as threads:
        blocks = list(threads.map(lambda span: recording.read(span.start, span.stop), recording.blocks(77)))
    np.testing.assert_array_equal(np.concatenate(blocks), samples)
    with pytest.raises(IndexError):
        recording.read(0, 2001)


@pytest.mark.parametrize("name", WRITERS)
def test_no_file_stays_open(tmp_path, name):
    path, options = written(tmp_path, name, noise(100), 48_000)
    recording = opened(path, **options)
    assert len(everything(recording)) == 100
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.tdms", "rows.npy", "a.bin", "a.csv"])
def test_a_file_cut_short_gives_its_complete_part_and_says_so(tmp_path, name):
    samples = noise(30_000, 2)
    path, options = written(tmp_path, name, samples, 48_000)
    keep = path.stat().st_size * 2 // 3 | 1
    makers.cut(path, path.read_bytes().index(b",", keep) if name == "a.csv" else keep)
    recording = opened(path, **options)
    assert 15_000 < recording.samples < 20_100
    np.testing.assert_array_equal(everything(recording), samples[: recording.samples])
    assert "cut short" in recording.notes[0]
