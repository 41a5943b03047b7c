"""Small files in each format, written by that format's own library where it can write."""

import sqlite3
import struct
from contextlib import closing

import h5py
import numpy as np
import pytest
import scipy.io
import soundfile
from nptdms import ChannelObject, TdmsWriter

from rocksense import InputError, RecordingOptions, open_recording
from rocksense.formats.recordings.wav import write_wav

EPOCH = np.datetime64("2026-03-02T09:00:00")


def noise(samples, channels=1, seed=0):
    return np.random.default_rng(seed).integers(-2000, 2000, (samples, channels), dtype=np.int16)


def opened(files, **options):
    return open_recording(files, RecordingOptions(**options))


def everything(recording):
    return recording.read(0, recording.samples)


def refusal(files, **options):
    with pytest.raises(InputError) as caught:
        opened(files, **options)
    return caught.value


def cut(path, keep):
    path.write_bytes(path.read_bytes()[:keep])
    return path


def wav(path, samples, rate_hz=1_000_000):
    write_wav(path, [samples], rate_hz)
    return path


def flac(path, samples, rate_hz=192_000):
    soundfile.write(path, samples, rate_hz, format="FLAC")
    return path


def tdms_channel(name, values, rate_hz, at_s=None, group="Test", **properties):
    if at_s is not None:
        properties["wf_start_time"] = EPOCH + np.timedelta64(round(at_s * 1e6), "us")
    return ChannelObject(group, name, np.ascontiguousarray(values), {"wf_increment": 1 / rate_hz, **properties})


def tdms_of(path, segments, **options):
    with TdmsWriter(str(path), **options) as writer:
        for segment in segments:
            writer.write_segment(segment)
    return path


def tdms(path, samples, rate_hz=1_000_000, block=100):
    blocks = (samples[start : start + block].T for start in range(0, len(samples), block))
    return tdms_of(path, ([tdms_channel(f"ai{n}", each, rate_hz) for n, each in enumerate(rows)] for rows in blocks))


def mat(path, samples, rate_hz=1_000_000, **options):
    scipy.io.savemat(path, {"ae": samples, "Fs": float(rate_hz)}, **options)
    return path


def mat73(path, samples, rate_hz=1_000_000, **options):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("ae", data=samples.T, **options).attrs["MATLAB_class"] = np.bytes_("int16")
        file.create_dataset("Fs", data=[[float(rate_hz)]]).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def npy(path, samples, rate_hz=None):
    np.save(path, samples)
    return path


def npz(path, samples, rate_hz=1_000_000, save=np.savez):
    save(path, ae=samples, sample_rate_hz=rate_hz)
    return path


def raw(path, samples, rate_hz=None):
    samples.tofile(path)
    return path


def text(path, samples, rate_hz=1_000_000, delimiter=","):
    names = delimiter.join(f"AE{number}" for number in range(samples.shape[1]))
    np.savetxt(path, samples, "%d", delimiter, header=f"Rig 2\nSample rate: {rate_hz} Hz\n{names}")
    return path


def tradb(path, hits, *, compression=False, rate_hz=5_000_000, pretrigger=10):
    """``hits`` are rows of time, channel, hit number and counts; a count is 0.01 mV."""
    from vallenae.io import TraDatabase
    from vallenae.io import compression as codec

    TraDatabase.create(str(path))
    coding = 2 if compression else 0
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO tr_params VALUES (1, 1, 1, 1.0, 0.01)")
        for time_s, channel, number, counts in hits:
            blob = codec.encode_data_blob(counts, coding, 0.01, raw=True)
            row = round(time_s * 1e7), number, channel, pretrigger, rate_hz, len(counts), coding, blob
            database.execute("INSERT INTO tr_data VALUES (NULL, ?, ?, 0, 1, ?, ?, 10, ?, ?, ?, ?)", row)
    return path


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def _message(kind, body):
    return struct.pack("<HB", len(body) + 1, kind) + body


def dta(path, hits, *, gain_db=0, preamplifier_db=40, delay=-16, fields=(1, 3, 5, 6), loads=()):
    """``hits`` are rows of time, channel and counts, or None for no waveform; ``loads`` of time and reading."""
    setup = _message(5, bytes([len(fields), *fields, 0])) + _message(6, bytes([0, 1, 1] if loads else [0, 0]))
    for channel in (1, 2):
        setup += _message(
            173, struct.pack("<BHBBxHBH2xHHHhHH", 42, 100, 2, 1, 17, channel, 1, 2000, 0, 1, delay, 10, 25)
        )
        for kind, value in ((23, gain_db), (20, preamplifier_db)):
            setup += b"" if value is None else _message(kind, bytes([channel, value]))
    content = [_message(41, b"\0\0\0Test rig\r\n\0"), _message(99, b"Mon Mar 02 09:14:05 2026\n\0")]
    content += [_message(42, b"\0\x67\0" + setup)]
    content += [_message(2, round(at * 4e6).to_bytes(6, "little") + struct.pack("<Bh", 1, load)) for at, load in loads]
    for time_s, channel, counts in hits:
        stamp = round(time_s * 4e6).to_bytes(6, "little") + bytes([channel])
        content += [] if counts is None else [_message(173, b"\x01" + stamp + b"\0" + counts.tobytes())]
        content += [_message(1, stamp + struct.pack("<HHIB", 20, 30, 200, 60))]
    path.write_bytes(b"".join(content))
    return path
