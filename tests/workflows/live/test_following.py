import io
import sqlite3
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from rocksense import InputError, RecordingOptions, open_recording
from rocksense.formats.recordings.wav import write_wav
from rocksense.workflows.live.feeds import paced, pieces_of
from rocksense.workflows.live.following import follow_file, follow_pipe
from tests.formats.recordings import makers

SAMPLES = makers.noise(5000, 2)
RAW = RecordingOptions(raw_type="int16", raw_channels=2, raw_offset_bytes=3, sample_rate_hz=1e6)


def wav_bytes(tmp_path, claimed=None):
    write_wav(tmp_path / "whole.wav", [SAMPLES], 1_000_000)
    head, _, rest = (tmp_path / "whole.wav").read_bytes().partition(b"data")
    return head + b"data" + (rest[:4] if claimed is None else claimed.to_bytes(4, "little")) + rest[4:]


def until_quiet(pieces, polls=2):
    found, quiet = [], 0
    while quiet < polls:
        piece = next(pieces)
        found, quiet = ([*found, piece], 0) if piece else (found, quiet + 1)
    return found


def assert_whole(pieces):
    assert b"".join(piece.content for piece in pieces) == SAMPLES.tobytes()
    assert [piece.start_s for piece in pieces] == pytest.approx([0, *(piece.end_s for piece in pieces[:-1])])


@pytest.mark.parametrize("claimed", [0, 400, 2**32 - 1, "raw"])
def test_a_file_is_followed_from_before_it_exists(tmp_path, claimed):
    raw, path, found = claimed == "raw", tmp_path / "growing", []
    content = b"abc" + SAMPLES.tobytes() if raw else wav_bytes(tmp_path, claimed)
    pieces = follow_file(path, RAW if raw else RecordingOptions(), None, [])
    for size in (0, 30, 1001, 9002, len(content)):
        found += until_quiet(pieces)
        with path.open("ab") as file:
            file.write(content[file.tell() : size])
    assert_whole(found + until_quiet(pieces))
    path.write_bytes(content[:500])
    with pytest.raises(InputError, match="has shrunk"):
        until_quiet(pieces)


class Dribble(io.BytesIO):
    def read(self, size):
        time.sleep(0.001)
        return super().read(min(size, 31 if self.tell() < 100 else 1001))


@pytest.mark.parametrize("kind", [io.BytesIO, Dribble])
@pytest.mark.parametrize("claimed", [None, 0, 400, 0x7FFFF000, 2**32 - 1, "raw"])
def test_a_pipe_gives_every_sample_and_nothing_else(tmp_path, claimed, kind):
    raw, trailer = claimed == "raw", b"LIST\4\0\0\0INFO" if claimed is None else b""
    content = b"abc" + SAMPLES.tobytes() if raw else wav_bytes(tmp_path, claimed) + trailer
    assert_whole(list(filter(None, follow_pipe(kind(content), RAW if raw else RecordingOptions(), None))))


@pytest.mark.parametrize(("content", "message"), [(b"", "No samples"), (bytes(99), "--raw-type")])
def test_a_pipe_of_nothing_readable_says_so(content, message):
    with pytest.raises(InputError, match=message):
        list(follow_pipe(io.BytesIO(content), RecordingOptions(), None))


def follow_rows(tmp_path, whole, cuts):
    """Follow a database in WAL mode, into which the rows of ``whole`` are copied in steps."""
    path, notes, found = makers.tradb(tmp_path / "live.tradb", []), [], []
    pieces = follow_file(path, RecordingOptions(), None, notes)
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("INSERT INTO tr_params VALUES (2, 1, 2, 1.0, 0.01)")
        live.execute("ATTACH ? AS whole", [str(whole)])
        for last, settle in cuts:
            live.execute("INSERT OR IGNORE INTO main.tr_data SELECT * FROM whole.tr_data WHERE rowid <= ?", [last])
            found += until_quiet(pieces, 9 if settle else 1)
    return found, notes, pieces


def test_vallen_hits_are_followed_in_time_order_and_quiet_differs_from_a_stall(tmp_path):
    rows = [(time_s, channel, 1, SAMPLES[:500, 0] // channel) for time_s, channel in [(1, 1), (3, 1), (2, 2), (4, 2)]]
    whole = makers.tradb(tmp_path / "whole.tradb", rows)
    found, notes, pieces = follow_rows(tmp_path, whole, [(0, False), (1, True), (2, False), (4, True)])
    assert b"".join(piece.content for piece in found) == next(pieces_of(open_recording(whole), None)).content
    assert [channel.name for channel in found[0].layout.channels] == ["1", "2"] and not notes
    until_quiet(pieces)
    assert list(islice(pieces, 3)) == [None] * 3
    (tmp_path / "live.pridb").write_bytes(b"status")
    assert next(pieces).content == b""


def test_a_vallen_stream_is_followed_record_by_record(tmp_path):
    rows = [(at / 5e6, on + 1, 1, SAMPLES[at : at + 1000, on]) for at in range(0, 5000, 1000) for on in (0, 1)]
    whole = makers.tradb(tmp_path / "whole.tradb", rows, pretrigger=0)
    found, _, _ = follow_rows(tmp_path, whole, [(4, True), (6, True), (10, True)])
    assert b"".join(piece.content for piece in found) == open_recording(whole).read(0, 5000).tobytes()


def test_a_paced_replay_of_hits_keeps_time_and_sends_empty_blocks(tmp_path):
    hits = open_recording(makers.tradb(tmp_path / "a.tradb", [(at, 1, 1, SAMPLES[:99, 0]) for at in (5.0, 5.3)]))
    started = time.monotonic()
    pieces = [piece for piece, _ in paced(pieces_of(hits, 1), 1) if piece]
    assert time.monotonic() - started >= 0.299
    assert np.flatnonzero([piece.content != b"" for piece in pieces]).tolist() == [0, 7]
