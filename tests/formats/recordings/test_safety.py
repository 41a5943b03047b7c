"""An upload is refused if it would cost more than it holds, or reach outside itself."""

import io
import pickle
import struct
import tracemalloc
import zipfile
import zlib

import h5py
import numpy as np
import pytest

from rocksense import InputError
from tests.formats.recordings import makers
from tests.formats.recordings.makers import everything, noise, opened, refusal

TERABYTE = 10**12
MAT_HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"


def npy_header(shape):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<i2", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def patched(path, offset, value):
    content = bytearray(path.read_bytes())
    content[offset : offset + len(value)] = value
    path.write_bytes(content)
    return path


def rf64(path):
    content = makers.wav(path, noise(10)).read_bytes().replace(b"RIFF", b"RF64").replace(b"JUNK", b"ds64")
    path.write_bytes(content)
    patched(patched(path, 28, struct.pack("<Q", TERABYTE)), content.index(b"data") + 4, b"\xff" * 4)


def zipped_zeros(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("ae.npy", "w") as member:
        member.write(npy_header((35_000_000,)) + bytes(70_000_000))


def packed_mat(path):
    packed = zlib.compress(struct.pack("<II", 14, 1_900_000_000) + bytes(10_000))
    path.write_bytes(MAT_HEADER + struct.pack("<II", 15, len(packed)) + packed)


def unwritten_hdf5(path, samples=TERABYTE):
    with h5py.File(path, "w") as file:
        file.create_dataset("ae", (samples,), "i2", chunks=(1024,))


def long_waveform(path):
    makers.sql(makers.tradb(path, [(1, 1, 1, noise(9)[:, 0])]), f"UPDATE tr_data SET Samples = {TERABYTE}")


BOMBS = {
    "a.wav": rf64,
    "a.npy": lambda path: path.write_bytes(npy_header((TERABYTE,)) + bytes(100)),
    "a.tdms": lambda path: patched(makers.tdms(path, noise(10)), 12, struct.pack("<Q", TERABYTE)),
    "a.npz": zipped_zeros,
    "a.mat": packed_mat,
    "a.h5": unwritten_hdf5,
    "b.h5": lambda path: unwritten_hdf5(path, 10**9),
    "a.tradb": long_waveform,
}


@pytest.mark.parametrize("name", BOMBS)
def test_claims_and_bombs_are_refused_before_memory_is_spent(tmp_path, name):
    BOMBS[name](path := tmp_path / name)
    assert refusal(path, sample_rate_hz=1e6).code == "too_large"
    tracemalloc.start()
    refusal(path, sample_rate_hz=1e6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


def test_an_hdf5_chunk_is_not_unpacked_past_its_size(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        array = file.create_dataset("ae", (100,), "i2", chunks=(100,), compression="gzip")
        array.id.write_direct_chunk((0,), zlib.compress(bytes(20_000_000)))
    recording = opened(path, sample_rate_hz=1e6)
    tracemalloc.start()
    with pytest.raises(InputError, match="does not unpack to its size"):
        everything(recording)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(mark := tmp_path / "ran")] * 2)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "a.npz", ae=noise(10), fs=1, extra=trap)
    (tmp_path / "b.npy").write_bytes(pickle.dumps(trap))
    codes = [refusal(tmp_path / name).code for name in ("a.npy", "a.npz", "b.npy")]
    assert codes == ["unsafe_file", "unsafe_file", "not_a_recording"] and not mark.exists()


@pytest.mark.parametrize("way", ["link", "storage", "virtual", "plug-in", "packed twice"])
def test_hdf5_leads_to_no_other_file(tmp_path, way):
    other = str(makers.mat73(tmp_path / "other.mat", noise(10)))
    with h5py.File(path := makers.mat73(tmp_path / "a.mat", noise(5)), "r+") as file:
        if way == "link":
            file["inner/x"] = h5py.ExternalLink(other, "ae")
        elif way == "storage":
            file.create_dataset("x", (10,), "i2", external=[(other, 0, 20)])
        elif way == "virtual":
            layout = h5py.VirtualLayout((1, 10), "i2")
            layout[:] = h5py.VirtualSource(other, "ae", (1, 10))
            file.create_virtual_dataset("x", layout)
        elif way == "packed twice":
            (settings := h5py.h5p.create(h5py.h5p.DATASET_CREATE)).set_deflate(1)
            file.create_dataset("x", (10,), "i2", compression="gzip", dcpl=settings)
        else:
            file.create_dataset("x", (10,), "i2", compression=32001, allow_unknown_filter=True)
    assert refusal(path).code == "unsafe_file"


@pytest.mark.parametrize(
    "script",
    [
        "DROP VIEW view_tr_data; ALTER TABLE tr_data RENAME TO t; CREATE VIEW tr_data AS "
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT t.* FROM r, t",
        "ALTER TABLE tr_params ADD COLUMN big AS (zeroblob(1000000000))",
        "DROP TABLE tr_params; CREATE VIEW tr_params AS SELECT 1 AS ID, 1 AS TR_mV; "
        "CREATE VIEW pragma_table_list AS SELECT 'tr_params' AS name, 'table' AS type",
    ],
)
def test_a_database_runs_none_of_its_own_sql(tmp_path, script):
    assert (
        refusal(makers.sql(makers.tradb(tmp_path / "a.tradb", [(1, 1, 1, noise(9)[:, 0])]), script)).code
        == "unsafe_file"
    )


def test_files_beside_an_upload_are_not_read(tmp_path):
    tdms = makers.tdms(tmp_path / "a.tdms", samples := noise(250))
    tradb = makers.tradb(tmp_path / "a.tradb", [(1, 1, 1, samples[:, 0])])
    for name in ("a.tdms_index", "a.pridb", "a.tradb-journal", "a.tradb-wal"):
        (tmp_path / name).write_bytes(b"not for this reader" * 100)
    np.testing.assert_array_equal(everything(opened(tdms)), samples)
    recording = opened(tradb)
    assert len(next(recording.waveforms(0, 1))) == 250 and "a.tradb-wal may hold later hits" in recording.notes[0]
    assert (tmp_path / "a.tradb-journal").stat().st_size == 1900


def test_a_tdms_channel_cannot_claim_endless_scales(tmp_path):
    channel = makers.tdms_channel("ae", np.ones(5), 10, NI_Number_Of_Scales=2**31 - 1)
    assert "scales" in str(refusal(makers.tdms_of(tmp_path / "a.tdms", [[channel]])))


def test_matlab_tags_are_checked_before_scipy_believes_them(tmp_path):
    path = makers.mat(tmp_path / "a.mat", noise(10))
    samples_tag = path.read_bytes().index(struct.pack("<II", 3, 20))
    assert refusal(patched(path, samples_tag, b"\x63")).code == "damaged_file"
    huge_cell = struct.pack("<IIII IIII II", 6, 8, 1, 0, 5, 8, 40_000, 40_000, 1, 0)
    path.write_bytes(MAT_HEADER + struct.pack("<II", 14, len(huge_cell)) + huge_cell)
    assert refusal(path).code == "damaged_file"
