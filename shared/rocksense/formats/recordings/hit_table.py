"""A table of hits as text: AEwin's export, or any table whose headers give the units."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.recordings import hit_lists, labels
from rocksense.formats.recordings.channels import VOLTS, VOLTS_IN, calibrate
from rocksense.formats.recordings.limits import MAX_CHANNELS, MAX_HITS, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.formats.tables.grid import Grid
from rocksense.formats.tables.headers import squash
from rocksense.formats.tables.text import SPACES
from rocksense.science.recording import Channel, Floats, HitRecording, Parametric

_AEWIN_TIME = r"s+mmmuuun|hhmmssmmmuuun"
_NAMES = {
    "time_s": rf"{_AEWIN_TIME}|t|time|(arrival|hit)time|时间|到达时间",
    "days": r"d{2,3}",
    "message": r"id",
    "numbers": r"ch|chan|channel|sensor|通道号?",
    "amplitude_db": r"a|amp|(peak)?amplitude|幅度|幅值|振幅",
    "threshold_db": r"thr|threshold|门槛|门限",
    "counts": r"coun|cnts|counts?|(振铃)?计数",
    "rise_time_s": r"r|rise|riset|risetime|上升时间",
    "duration_s": r"d|dur|duration|持续时间",
    "energy_v2s": r"absenergy|absoluteenergy|绝对能量|e|eny|energy|能量",
}
#: AEwin's headers have no units, and its columns always these.
_AEWIN_UNITS = {"time_s": "s", "rise_time_s": "us", "duration_s": "us"}
#: An attojoule is across Mistras's 10 kΩ; "eu" is Vallen's unit.
_ENERGY_V2S = {"aj": 1e-14, "eu": 1e-14, "v2s": 1.0}
_AEWIN_HIT, _AEWIN_TIMED = 1, (2, 3)
_CLOCK = r"^(\d+):(\d\d):(\d\d(?:\.\d*)?)$"


@dataclass(frozen=True)
class Header:
    """The headers of a table of hits, the position of each known column, and the first line under them."""

    cells: list[str]
    columns: dict[str, int]
    start: int
    separator: str
    encoding: str

    @property
    def aewin(self) -> bool:
        return re.fullmatch(_AEWIN_TIME, squash(self.cells[self.columns["time_s"]])) is not None


def _columns(cells: Sequence[str]) -> dict[str, int]:
    names = [squash(labels.split_unit(cell)[0]) for cell in cells[:MAX_CHANNELS]]
    found = {}
    for key, pattern in _NAMES.items():
        if matches := [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]:
            found[key] = max(matches, key=lambda at: len(names[at]))  # ABS-ENERGY before ENERGY.
    return found


def find(grids: Sequence[Grid]) -> Header | None:
    """A row that names a time, an amplitude, and something else that only hits have."""
    for grid in grids:
        for index, row in enumerate(grid.head):
            if sum(cell[:1].isalpha() for cell in row) == 0:
                continue
            cells = row
            if grid.separator == SPACES and any("mmmuuun" in cell for cell in row):
                cells = re.findall(r"SIG STRENGTH|\S+", " ".join(row))
            columns = _columns(cells)
            telling = [key for key in ("counts", "rise_time_s", "duration_s", "numbers") if key in columns]
            spelt_out = any(len(cells[columns[key]]) > 1 for key in telling)
            if spelt_out and {"time_s", "amplitude_db"} <= columns.keys():
                below = [cell.strip("()[]") for row in grid.head[index + 1 :][:1] for cell in row]
                if has_units := len(below) == len(cells) and any(map(labels.is_unit, below)):
                    cells = [f"{cell} ({unit})" if unit else cell for cell, unit in zip(cells, below, strict=True)]
                return Header(cells, columns, index + 1 + has_units, grid.separator or ",", grid.encoding or "utf-8")
    return None


def single_spaced(block: bytes) -> bytes:
    """Columns aligned with blanks, parted by one space each."""
    letters = np.frombuffer(b"\n" + (block.replace(b"\t", b" ") if b"\t" in block else block), np.uint8)
    return bytes(letters[1:][(letters[1:] != ord(" ")) | (letters[:-1] > ord(" "))].data)


def _parse(block: bytes, header: Header, wanted: Sequence[int]) -> pl.DataFrame:
    """A row a line: the wanted cells as numbers, whether it is blank, and whether it fails to fit the header."""
    width, spaced = len(header.cells), header.separator == SPACES
    block = single_spaced(block) if spaced else block.replace(b'"', b"").replace(header.separator.encode(), b"\x1f")
    # A full first row tells polars the width, and keeps it from unpacking what looks compressed.
    separator = SPACES if spaced else "\x1f"
    content = separator.join("0" * (width + 1)).encode() + b"\n" + block

    def cells_as(kind: type[pl.DataType]) -> pl.DataFrame:
        schema = {str(at): kind if at in wanted else pl.String for at in range(width + 1)}
        layout: dict[str, Any] = {"has_header": False, "quote_char": None, "truncate_ragged_lines": True}
        return pl.read_csv(content, separator=separator, schema=schema, encoding="utf8-lossy", **layout)[1:]

    numbers, faults = {str(at): pl.col(str(at)) for at in wanted}, [pl.col(str(width)).is_not_null()]
    try:
        cells = cells_as(pl.Float64)
    except pl.exceptions.PolarsError:
        cells = cells_as(pl.String)
        for at, cell in numbers.items():
            text = cell.str.strip_chars().str.replace(",", ".", literal=True)
            numbers[at] = text.cast(pl.Float64, strict=False)
            if int(at) == header.columns["time_s"]:
                parts = (text.str.extract(_CLOCK, group).cast(pl.Float64, strict=False) for group in (1, 2, 3))
                numbers[at] = numbers[at].fill_null(3600 * next(parts) + 60 * next(parts) + next(parts))
            if int(at) in header.columns.values():
                faults.append((numbers[at].is_null() & (text != "")).fill_null(False))
    if spaced:  # An empty cell leaves no trace between blanks, so a short row has lost its alignment.
        faults.append(pl.col(str(width - 1)).is_null())
    return cells.select(**numbers, blank=pl.all_horizontal(pl.all().is_null()), bad=pl.any_horizontal(faults))


def _in_si(key: str, values: Floats, header: Header, file: str) -> Floats:
    cell = header.cells[header.columns[key]]
    unit = labels.split_unit(cell)[1] or (_AEWIN_UNITS.get(key) if header.aewin else None)
    if key == "energy_v2s":  # Mistras's plain "energy" is a count with no physical unit.
        return values * _ENERGY_V2S.get(squash(unit or ("aj" if squash(cell) == "absenergy" else "")), np.nan)
    if key.endswith("_db") and (header.aewin or squash(unit or "") in ("db", "dbae")):
        return values
    if key.endswith("_db") and (volts := VOLTS_IN.get((unit or "").casefold())):
        return 20 * np.log10(values * volts * 1e6)
    if key.endswith("_s") and (seconds := labels.seconds_in(unit)):
        return values * seconds
    if key.endswith(("_db", "_s")):
        example = "dB" if key.endswith("_db") else "s" if key == "time_s" else "µs"
        raise InputError(
            f"{file} gives no known unit for {cell!r}. Write it in the header, as in "
            f"'{labels.split_unit(cell)[0]} ({example})'.",
            code="missing_unit",
        )
    return values


def read(source: Source, options: RecordingOptions, header: Header, blocks: Iterable[bytes]) -> HitRecording:
    name, frames = source.name, []
    at_most(MAX_CHANNELS, len(header.cells), "columns", name)
    named = {at: labels.split_unit(cell) for at, cell in enumerate(header.cells)}
    slow = {at: label for at, label in named.items() if labels.is_slow(*label)}
    wanted = [*header.columns.values(), *slow]
    for block in blocks:
        frames.append(_parse(block, header, wanted))
        at_most(MAX_HITS, sum(map(len, frames)), "lines", name)
    table = pl.concat(frames or [_parse(b"", header, wanted)])
    values = {key: table[str(at)].to_numpy() for key, at in header.columns.items()}
    message = values.pop("message", None)
    is_hit = ~table["blank"].to_numpy()
    is_timed = np.zeros_like(is_hit)
    if header.aewin and message is not None:  # Its other lines are messages, such as the start of the test.
        is_hit, is_timed = message == _AEWIN_HIT, np.isin(message, _AEWIN_TIMED)
    days = values.pop("days", 0.0)
    with np.errstate(all="ignore"):
        values = {key: _in_si(key, column, header, name) for key, column in values.items()}
        time_s, numbers = values.pop("time_s") + 86_400 * days, values.pop("numbers", np.ones(len(table)))
    left_out = np.flatnonzero(is_hit & (table["bad"].to_numpy() | ~np.isfinite(time_s) | ~np.isfinite(numbers)))
    is_hit[left_out], notes = False, []
    if len(left_out):
        lines = ", ".join(str(header.start + 1 + index) for index in left_out[:20]) + ", …" * (len(left_out) > 20)
        notes.append(f"{len(left_out):,} lines of {name} are not whole hits, and were left out: {lines}.")
        if not is_hit.any():
            raise InputError(f"No line of {name} fits its header. {notes[0]}", code="bad_cell")
    chosen, parametrics = hit_lists.choose_numbers(numbers[is_hit], options, name), dict[str, Parametric]()
    for at, (label, unit) in slow.items():
        rows = is_hit | (is_timed & (at < header.columns.get("numbers", 0)))
        parametrics |= hit_lists.parametric(label, time_s[rows], table[str(at)].to_numpy()[rows], unit)
    features = {key: column[is_hit] for key, column in values.items()}
    return HitRecording(
        name=name,
        format="hit table",
        channels=tuple(calibrate(Channel(str(number), VOLTS), options, name) for number in chosen),
        hits=hit_lists.gather(time_s[is_hit], numbers[is_hit], chosen, name, **features),
        parametrics=parametrics,
        notes=tuple(notes),
    )
