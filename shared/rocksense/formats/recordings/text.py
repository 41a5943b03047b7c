"""Samples as columns of text, under any preamble; or a table of hits, which is passed on."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from rocksense.errors import InputError, LimitError
from rocksense.formats.recordings import hit_table, labels, traces
from rocksense.formats.recordings.detection import FORMATS
from rocksense.formats.recordings.limits import MAX_CHANNELS, MAX_UNPACKED_BYTES, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.formats.tables.grid import Grid
from rocksense.formats.tables.limits import MAX_LINE
from rocksense.formats.tables.text import SPACES, text_grids
from rocksense.science.recording import Floats, Recording

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
_BLOCK_BYTES = 2**23
_LONGEST_FOOTER = 20


@dataclass(frozen=True)
class _Shape:
    """Where the numbers are: from row ``start`` of a grid, at positions ``used`` among ``width`` cells."""

    grid: Grid
    separator: str
    start: int
    used: tuple[int, ...]
    width: int
    rows: int
    decimal_comma: bool

    def numbers(self, line: str) -> list[float] | None:
        """One line, read slowly and forgivingly. A blank line has no numbers, and None marks a bad one."""
        cells = [
            cell.strip().strip('"')
            for cell in (line.split() if self.separator == SPACES else line.split(self.separator))
        ]
        filled = _filled(cells)
        if filled is None or filled not in ((), self.used) or ("." if self.decimal_comma else ",") in "".join(cells):
            return None
        return [float(cells[position].replace(",", ".")) for position in filled]


def _filled(cells: Sequence[str]) -> tuple[int, ...] | None:
    """The positions of a row's numbers; None if it holds anything else."""
    positions = tuple(position for position, cell in enumerate(cells) if cell)
    return positions if all(len(cells[at]) < 100 and _NUMBER.fullmatch(cells[at]) for at in positions) else None


def _shape_of(grid: Grid) -> _Shape | None:
    filled = [_filled(row) for row in grid.head]
    for used, rows in Counter(filter(None, filled)).most_common(1):
        start = filled.index(used)
        comma = any("," in cell for row, each in zip(grid.head, filled, strict=True) if each == used for cell in row)
        # A row with a measured value in it is a bad row of samples, and no header.
        while start and _is_spoilt(grid.head[start - 1], used):
            start -= 1
        return _Shape(grid, grid.separator or ",", start, used, len(grid.head[filled.index(used)]), rows, comma)
    return None


def _is_spoilt(row: Sequence[str], used: tuple[int, ...]) -> bool:
    if _filled(row):
        return len(row) > 1 or not row[0].isdecimal()
    return 0 < len(row) <= used[-1] + 1 and _NUMBER.fullmatch(row[0][:100]) is not None


def _choose(shapes: list[_Shape], file: str) -> _Shape:
    """The way of splitting that finds most numbers. "0,012" alone on a line may be one number or two."""
    best = max(shapes, key=lambda shape: (shape.rows * len(shape.used), shape.separator != SPACES))
    alone = next((each for each in shapes if each.decimal_comma and each.used == (0,) and each.rows >= best.rows), None)
    if alone is None or best.separator != "," or sum(map(bool, _header(best)[-1:] and _header(best)[-1])) == 2:
        return best
    if any(re.match(r"-0,|-?\d+,0\d|.*[eE]", row[0]) for row in alone.grid.head[alone.start :] if row):
        return alone
    raise InputError(
        f"The lines of {file} may be one number with a decimal comma, or two whole numbers. Put a header above them, "
        "or save them with decimal points.",
        code="ambiguous_numbers",
    )


def _header(shape: _Shape) -> list[list[str]]:
    """The last two rows of text before the numbers, while they have a cell for every column."""
    rows: list[list[str]] = []
    for row in reversed([row for row in shape.grid.head[: shape.start] if any(row)][-2:]):
        names = [cell.lstrip("#% ") for cell in row]
        if len(names) <= shape.used[-1] or any(re.search("[:=：]", name) for name in names) or _is_fact(row):
            break
        if sum(map(bool, names)) > len(shape.used) + (shape.used[0] > 0) + (names[-1] == "Comment"):
            break
        rows.insert(0, [names[position] for position in shape.used])
    return rows


def _pair(row: Sequence[str], separator: str) -> tuple[str, str]:
    """A line of the preamble as a name and a value."""
    cells = [cell for cell in row if cell]
    if separator != SPACES and len(cells) > 1 and not re.search("[:=：].", cells[0]):
        return cells[0].strip("#%: "), cells[1]
    line = separator.join(cells)[:300].lstrip("#%/;* ")
    found = re.fullmatch(r"(.*?)\s*[:=：]\s*(.*)", line) or re.fullmatch(r"(\D*?)[\s,]+(\d.*)", line)
    return (found[1], found[2]) if found else (line, "")


def _is_fact(row: Sequence[str]) -> bool:
    facts = labels.read_facts([_pair(row, "\t")])
    return bool(facts.rates_hz) or facts.gain_db is not None


def _labels(shape: _Shape) -> list[str] | None:
    """Each column's name, with the unit from a row beneath it."""
    rows = _header(shape)
    if len(rows) == 2 and all(labels.is_unit(cell.strip("()[]")) or not cell for cell in rows[1]):
        return [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in zip(*rows, strict=True)]
    return rows[-1] if rows else None


def _blocks(source: Source, encoding: str, skip: int) -> Iterator[bytes]:
    """Whole lines, as ASCII or something that includes it, with ordinary line ends."""
    with source.open() as binary:
        plain = not encoding.startswith(("utf-16", "utf-32")) and b"\n" in binary.read(MAX_LINE)
        binary.seek(0)
        text = io.TextIOWrapper(binary, encoding, errors="replace")

        def take(size: int) -> bytes:
            if plain:
                block, rest = binary.read(size), binary.readline(MAX_LINE)
            else:
                block, rest = text.read(size).encode(), text.readline(MAX_LINE).encode()
            if len(rest) >= MAX_LINE:
                raise LimitError(f"{source.name} has a line of over {MAX_LINE:,} characters. Give a sample a line.")
            return (block + rest).removeprefix(b"\xef\xbb\xbf")

        for _ in range(skip):
            take(0)
        while block := take(_BLOCK_BYTES):
            yield block


def _frame(table: Floats, shape: _Shape) -> pl.DataFrame:
    return pl.DataFrame({str(position): table[:, index] for index, position in enumerate(shape.used)})


def _quickly(block: bytes, shape: _Shape) -> pl.DataFrame | None:
    """A block of regular rows, by polars; None for any other."""
    if shape.separator == SPACES:
        block = hit_table.single_spaced(block).replace(b" \r", b"\r").replace(b" \n", b"\n")
    # polars unpacks what looks compressed.
    if not shape.separator.isascii() or block[:1] not in b'0123456789+-., ;\t\r\n"':
        return None
    schema = {str(position): pl.Float64 for position in range(shape.width)}
    try:
        frame = pl.read_csv(
            block, has_header=False, separator=shape.separator, decimal_comma=shape.decimal_comma, schema=schema
        )
    except pl.exceptions.PolarsError:
        return None
    missing = frame.null_count().row(0)
    regular = all(count == (0 if at in shape.used else len(frame)) for at, count in enumerate(missing))
    return frame[:, list(shape.used)] if regular else None


def _table(source: Source, shape: _Shape) -> tuple[pl.DataFrame, list[str]]:
    parts, strays, line_number, size = [], list[tuple[int, str]](), shape.start, 0
    for block in _blocks(source, shape.grid.encoding or "utf-8", shape.start):
        if strays or (part := _quickly(block, shape)) is None:
            rows = []
            for number, line in enumerate(block.decode(errors="replace").split("\n"), line_number + 1):
                if (numbers := shape.numbers(line)) is None:
                    strays.append((number, line.strip()[:60]))
                if strays and (numbers or len(strays) > _LONGEST_FOOTER):
                    raise InputError(
                        f"{source.name}, line {strays[0][0]:,}: {strays[0][1]!r} is not a row of {len(shape.used)} "
                        "numbers. No sample can be skipped, as all later ones would shift.",
                        code="bad_cell",
                    )
                rows += [numbers] if numbers else []
            part = _frame(np.array(rows, np.float64).reshape(-1, len(shape.used)), shape)
            line_number += block.count(b"\n")
        else:
            line_number += len(part)
        parts.append(part)
        at_most(MAX_UNPACKED_BYTES, size := size + 8 * part.height * part.width, "bytes of samples", source.name)
    notes = [
        f"{source.name} was read up to line {number - 1:,}. The rest, from {line!r}, is a footer or was cut short."
        for number, line in strays[:1]
    ]
    return pl.concat([_frame(np.empty((0, len(shape.used))), shape), *parts]), notes


def _span(column: pl.Series, start: int, stop: int) -> Floats:
    return column.slice(start, stop - start).to_numpy()[:, None]


def read(source: Source, options: RecordingOptions) -> Recording:
    name = source.name
    at_most(MAX_UNPACKED_BYTES, source.size, "bytes of text", name)
    not_one = InputError(
        f"{name} is not a recording: it has no columns of samples or hits. Recordings are {FORMATS}.",
        code="not_a_recording",
    )
    try:
        grids = text_grids(source, options.encoding)
    except InputError as error:
        raise (not_one if error.code == "not_a_table" and not options.encoding else error) from error
    if hits := hit_table.find(grids):
        return hit_table.read(source, options, hits, _blocks(source, hits.encoding, hits.start))
    if not (shapes := [shape for grid in grids if (shape := _shape_of(grid)) and shape.rows > 1]):
        raise not_one
    shape = _choose(shapes, name)
    at_most(MAX_CHANNELS + 1, shape.width, "columns", name)
    table, notes = _table(source, shape)
    if len(table) < 2:
        raise not_one
    found = traces.of_columns([partial(_span, column) for column in table], len(table), _labels(shape))
    preamble = (_pair(row, shape.separator) for row in shape.grid.head[: shape.start])
    return traces.assemble(found, labels.read_facts(preamble), options, name=name, format="text", notes=notes)
