"""Which recording goes with which load log, among files that were handed over all at once."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath

from rocksense.errors import InputError, LimitError
from rocksense.formats.source import Source
from rocksense.formats.tables import SPECIMENS, read_table
from rocksense.formats.tables.table import Table

_TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods")
_SOUNDS = (".wav", ".flac", ".tradb", ".pridb", ".dta", ".tdms", ".mat", ".npy", ".npz", ".h5", ".hdf5", ".rsstream")
_RAW = (".bin", ".raw", ".pcm")
_MAX_TABLE_BYTES = 2**20
#: Words that say what a file holds, and not which specimen it is of.
_ROLE = re.compile(
    r"(?<![a-z])(ae|wave(form)?s?|recording|sound|load|force|stress|log|curve|data)(?![a-z])"
    r"|声发射|波形|载荷|荷载|应力|曲线|记录|数据",
    re.IGNORECASE,
)
_PART = re.compile(r"[-_ ]+(0\d\d+|(part|seg)[-_ ]?\d+)$", re.IGNORECASE)


@dataclass(frozen=True)
class Pair:
    """A specimen to be. It lacks whichever file was not found."""

    name: str
    recording: list[Source]
    load_log: Source | None
    from_table: bool = False
    clock_offset_s: float | None = None
    end_s: float | None = None


def _suffix(source: Source) -> str:
    return PureWindowsPath(source.name).suffix.lower()


def _name(source: Source) -> str:
    stem = PureWindowsPath(source.name).stem
    return _ROLE.sub("", stem).strip("-_. ") or stem


def _key(name: str) -> tuple[str, ...]:
    """The same for "A1-2", "a_1 2" and "A1.2", but not for "A12"."""
    return () if _ROLE.fullmatch(name) else tuple(re.findall(r"\d+|[^\W\d_]+", name.casefold()))


def _as_table(source: Source) -> Table | None:
    if _suffix(source) in _TABLES and source.size <= _MAX_TABLE_BYTES:
        with suppress(InputError, LimitError):
            return read_table(source, SPECIMENS)
    return None


def _by_table(table: Table, files: Sequence[Source]) -> list[Pair]:
    """A table's paths may name folders, which dropped files have lost. A name that could be two files finds neither."""
    named, paths = defaultdict(list), defaultdict(set)
    for file in files:
        named[file.name.casefold()].append(file)
    for path in map(PureWindowsPath, (*table.text("recording"), *table.text("load_log"))):
        paths[path.name.casefold()].add(path)

    def find(path: str) -> list[Source]:
        name = PureWindowsPath(path).name.casefold()
        return named[name] if len(named[name]) == len(paths[name]) == 1 else []

    texts = (table.text(key) for key in ("specimen", "recording", "load_log"))
    times = (
        [None if math.isnan(each) else each for each in table.numbers[key].tolist()]
        for key in ("clock_offset_s", "end_s")
    )
    return [
        Pair(name, find(recording), next(iter(find(log)), None), True, offset_s, end_s)
        for name, recording, log, offset_s, end_s in zip(*texts, *times, strict=True)
    ]


def _by_name(files: Sequence[Source]) -> list[Pair]:
    groups: dict[tuple[str, ...], list[Source]] = defaultdict(list)
    logged = {_key(_name(file)) for file in files if _suffix(file) in _TABLES}
    parts = set()
    for file in files:
        key, whole = _key(_name(file)), _key(_PART.sub("", _name(file)))
        # Numbered files are parts of one recording only if there is a log for the whole, and none for the part.
        if key not in logged and whole in logged:
            parts.add(file)
        groups[whole if file in parts else key].append(file)
    pairs = []
    for _, group in sorted(groups.items(), key=lambda item: [each.zfill(20) for each in item[0]]):
        # Waveforms come before a table of hits, and of two files of a kind the recording is the larger.
        first, *rest = sorted(group, key=lambda each: (_suffix(each) in _TABLES, _suffix(each) == ".pridb", -each.size))
        logs = [each for each in rest if _suffix(each) in (*_TABLES, ".tdms") and each not in parts]
        if first in parts:
            recording = [each for each in group if each in parts and _suffix(each) == _suffix(first)]
            pairs.append(Pair(_PART.sub("", _name(first)), recording, logs[0] if len(logs) == 1 else None))
        elif logs or _suffix(first) not in _TABLES:
            pairs.append(Pair(_name(first), [first], logs[0] if len(logs) == 1 else None))
    return pairs


def pair_files(files: Sequence[Source]) -> tuple[list[Pair], list[Source], list[str]]:
    """Pair by any SPECIMENS tables among the files, and the rest by name.

    Also gives the files that no pair uses, and what is wrong with the tables' rows.
    """
    known = [file for file in files if _suffix(file) in (*_TABLES, *_SOUNDS, *_RAW)]
    tables = {file: table for file in known if (table := _as_table(file)) is not None}
    pairs = [pair for table in tables.values() for pair in _by_table(table, files)]
    taken = {_key(_name(file)) for pair in pairs for file in pair.recording}
    listed = {*tables, *(file for pair in pairs for file in (*pair.recording, pair.load_log))}
    pairs += _by_name([file for file in known if file not in listed and _key(_name(file)) not in taken])
    used = {*tables, *(file for pair in pairs for file in (*pair.recording, pair.load_log))}
    errors = [f"{table.name}: {error['message']}" for table in tables.values() for error in table.errors]
    return pairs, [file for file in files if file not in used], errors
