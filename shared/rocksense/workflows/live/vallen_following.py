"""Following a Vallen .tradb while the instrument writes it.

The ordinary reader takes a file as finished, and reads no journal. So the newest rows are copied, under SQLite's own
locking, into a small file that it can read.
"""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.recordings import open_recording
from rocksense.formats.recordings.channels import VOLTS, choose
from rocksense.formats.recordings.faults import parsing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.stream_file import Layout
from rocksense.formats.recordings.vallen_database import columns_of
from rocksense.science.recording import Channel, ContinuousRecording, TriggeredRecording
from rocksense.workflows.live.feeds import Piece, Sound, layout_of, pieces_of, sound_of

_POLL_S = 0.05
#: A hit is written when it ends, so a long one follows later ones. Rows wait this long to be put in time order.
_SETTLE_S = 0.3
_ROWS_AT_ONCE = 2000
_TABLES = ("tr_globalinfo", "tr_params", "tr_data")
_LATE = "Some hits were written after later ones had been scored, and were left out. `predict` scores them all."


class _Tail:
    """Hands out the rows of a growing file once each, in time order."""

    def __init__(self, path: Path, scratch: Path, options: RecordingOptions, notes: list[str]) -> None:
        self._path, self._scratch, self._options, self._notes = path, scratch, options, notes
        self._last_row, self._done_tick = 0, -1
        #: Tick, row, channel, samples before the trigger, and when the row was first seen.
        self._waiting: list[tuple[Any, ...]] = []
        self.numbers: list[int] = []

    def _look(self, live: sqlite3.Connection) -> None:
        query = "SELECT Time, rowid, Chan, Pretrigger FROM tr_data WHERE rowid > ? ORDER BY rowid"
        if rows := live.execute(query, [self._last_row]).fetchall():
            self._last_row, moment = rows[-1][1], time.monotonic()
            if not self.numbers:
                set_up = live.execute("SELECT Chan FROM tr_params WHERE Chan > 0 AND TR_mV > 0").fetchall()
                known = sorted({row[0] for row in set_up} | {row[2] for row in rows})
                self.numbers = [known[at] for at in choose(list(map(str, known)), self._options, self._path.name)]
            rows = [row for row in rows if row[2] in self.numbers]
            if any(row[0] < self._done_tick for row in rows) and _LATE not in self._notes:
                self._notes.append(_LATE)
            self._waiting = sorted(self._waiting + [(*row, moment) for row in rows if row[0] >= self._done_tick])

    def _ripe(self) -> int:
        settled = time.monotonic() - _SETTLE_S
        tick = max((row[0] for row in self._waiting[:_ROWS_AT_ONCE] if row[4] <= settled), default=-1)
        ripe = [row for row in self._waiting[: 2 * _ROWS_AT_ONCE] if row[0] <= tick]
        # One record without a trigger may be a hit or the start of a stream. The second tells.
        unclear = self._done_tick < 0 and ripe and ripe[0][0] == tick and not any(row[3] for row in ripe)
        return 0 if unclear else len(ripe)

    def _copy(self, live: sqlite3.Connection, rows: list[int]) -> None:
        self._scratch.unlink(missing_ok=True)
        with closing(sqlite3.connect(self._scratch)) as copy, copy:
            copy.execute("PRAGMA synchronous = OFF")
            for table in _TABLES:
                columns = ['"{}"'.format(name.replace('"', '""')) for name in columns_of(live, table, self._path.name)]
                which = f"WHERE rowid IN ({', '.join(map(str, rows))}) ORDER BY rowid" if table == "tr_data" else ""
                copy.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
                copy.executemany(insert, live.execute(f"SELECT * FROM {table} {which}"))

    def next(self) -> Sound | None:
        address = f"file:{quote(str(self._path.resolve()), safe='')}?mode=ro"
        with parsing(self._path.name), closing(sqlite3.connect(address, timeout=_POLL_S, uri=True)) as live:
            try:
                live.execute("PRAGMA trusted_schema = OFF")
                tables = {name for (name,) in live.execute("SELECT name FROM sqlite_master")}
                if "ae_data" in tables:
                    raise InputError(f"{self._path.name} holds no waveforms. Follow the .tradb.", code="no_waveforms")
                if not tables.issuperset(_TABLES):
                    return None
                for table in _TABLES:
                    columns_of(live, table, self._path.name)
                self._look(live)
                if not (count := self._ripe()):
                    return None
                self._copy(live, [row[1] for row in self._waiting[:count]])
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
                return None
        self._done_tick, self._waiting = self._waiting[count - 1][0], self._waiting[count:]
        return sound_of(open_recording(self._scratch, replace(self._options, channel=())))


def _sign_of_life(path: Path) -> list[tuple[int, int]]:
    """With no hits, the instrument still writes status and load to its .pridb. That tells quiet from a stall."""
    signs = []
    for database in (path, path.with_suffix(".pridb")):
        for file in (database, database.with_name(f"{database.name}-wal")):
            with suppress(FileNotFoundError):
                if (status := file.stat()).st_size:
                    signs.append((status.st_size, status.st_mtime_ns))
    return signs


def _first_layout(sound: Sound, numbers: list[int]) -> Layout:
    """Channels that have had no hit yet are taken to be like the first that has."""
    layout, heard = layout_of(sound), {channel.name: channel for channel in sound.channels}
    unheard = Channel("", VOLTS, 1.0, sound.channels[0].clip_level)
    names = [name for name in map(str, numbers) if name in heard or layout.kind == "triggered"]
    return replace(layout, channels=tuple(heard.get(name, replace(unheard, name=name)) for name in names))


def _pieces(sound: Sound, layout: Layout, speed: float | None) -> Iterator[Piece]:
    """A few rows alone may have only some channels, and a stream's may not look like one."""
    names = [channel.name for channel in layout.channels]
    found = [channel.name for channel in sound.channels]
    changed = InputError(f"{sound.name} has changed its rate, channels or mode.", code="feed_changed")
    if sound.sample_rate_hz != layout.sample_rate_hz or not set(found) <= set(names):
        raise changed
    if isinstance(sound, ContinuousRecording):
        if layout.kind != "continuous" or len(found) < len(names):
            raise changed
        order = [found.index(name) for name in names]
        yield from pieces_of(replace(sound, read=lambda start, stop: sound.read(start, stop)[:, order]), speed)
        return
    channel = np.array([names.index(name) for name in found])[sound.channel]
    hits: TriggeredRecording = replace(sound, channels=layout.channels, channel=channel)
    if layout.kind == "triggered":
        yield from pieces_of(hits, speed)
        return
    records = zip(hits.time_s.tolist(), channel.tolist(), hits.waveforms(0, len(channel)), strict=True)
    for start_s, together in groupby(records, itemgetter(0)):
        columns = [record[2] for record in sorted(together, key=itemgetter(1))]
        if len(columns) == len(names) and len({len(column) for column in columns}) == 1:  # Or else it is a gap.
            end_s = start_s + len(columns[0]) / layout.sample_rate_hz
            yield Piece(layout, np.column_stack(columns).astype(layout.dtype).tobytes(), start_s, end_s)


def follow_vallen(
    path: Path, options: RecordingOptions, speed: float | None, notes: list[str]
) -> Iterator[Piece | None]:
    with tempfile.TemporaryDirectory() as folder:
        tail, layout, end_s = _Tail(path, Path(folder, path.name), options, notes), None, 0.0
        life = _sign_of_life(path)
        while True:
            if sound := tail.next():
                layout = layout or _first_layout(sound, tail.numbers)
                for piece in _pieces(sound, layout, speed):
                    end_s = piece.end_s
                    yield replace(piece, layout=layout)
                continue
            life, before = _sign_of_life(path), life
            yield Piece(layout, b"", end_s, end_s) if layout and layout.kind == "triggered" and life != before else None
            time.sleep(_POLL_S)
