"""Delimited text: the ways to split it, and its cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import BinaryIO

import polars as pl

from rocksense.errors import InputError, LimitError
from rocksense.formats.source import Source
from rocksense.formats.tables.alignment import OUT_OF_LINE, fault_of, usual_length
from rocksense.formats.tables.encoding import as_utf8, encoding_of, not_text
from rocksense.formats.tables.grid import FAULT, HEAD_ROWS, Grid, Region
from rocksense.formats.tables.limits import MAX_CELLS, MAX_LINE, MAX_ROWS, cells_allowed, check_shape

SPACES = " "
_SEPARATORS = ("\t", ";", ",", "|", "，", SPACES)
_BLOCK = 2**16
_HEAD_CHARACTERS = 2**18
_BATCH_CELLS = 2**18
_SAMPLE_ROWS = 50
# polars would unpack these without limit.
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"x\x01", b"x\x5e", b"x\x9c", b"x\xda")


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Each record's cells. Between SPACES, a header's words stay together where wider gaps part the columns."""
    if separator != SPACES:
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return map(_split_at_spaces, lines)


def _split_at_spaces(line: str) -> list[str]:
    line = line.strip().removeprefix("#").lstrip()
    if line[-1:].isdigit() or line[:1] in "([":
        return line.split()
    return re.split(r"\s{2,}|\t", line) if "  " in line else re.split(r"\s(?![(\[])", line)


def _has_quote(opener: Callable[[], BinaryIO]) -> bool:
    """Several times quicker than searching the cells for line ends."""
    with opener() as file:
        return any(b'"' in block for block in iter(partial(file.read, _BLOCK), b""))


@dataclass(frozen=True)
class _Text:
    source: Source
    encoding: str
    separator: str
    #: The first lines, which are all of them in a small file.
    opening: list[str]
    small: bool
    head: list[list[str]]

    def body(self, region: Region) -> pl.DataFrame:
        cells = cells_allowed(self.source.size, MAX_CELLS)
        check_shape(self.source.name, 0, region.width)
        most = min(MAX_ROWS, cells // region.width)
        usual = usual_length(self.head[region.start :][:_SAMPLE_ROWS], region) if self.separator == "," else None
        frame = None if self.small else self._regular(region, most + 1, usual or region.width)
        if frame is None:
            frame = self._careful(region, most + 1, usual)
        check_shape(self.source.name, len(frame), region.width, cells)
        return frame

    def _opener(self) -> Callable[[], BinaryIO]:
        if self.encoding in ("utf-8", "utf-8-sig"):
            return self.source.open
        content = as_utf8(self.source, self.encoding)
        return lambda: io.BytesIO(content)

    def _regular(self, region: Region, most: int, length: int) -> pl.DataFrame | None:
        """polars' reading of a file whose rows have ``length`` cells, any past the header empty; None for any other."""
        if self.separator == SPACES or not self.separator.isascii() or not region.width <= length <= region.width + 1:
            return None
        records = csv.reader(self.opening, delimiter=self.separator, skipinitialspace=True)
        list(islice(records, region.start))
        skipped = self.opening[: records.line_num]
        if any(line.endswith("\r") for line in skipped) or self.opening[0].encode().startswith(_COMPRESSED):
            return None
        opener = self._opener()
        for numeric in [frozenset[int]()] if region.decimal_comma else [region.numeric, frozenset()]:
            with suppress(pl.exceptions.PolarsError), opener() as file:
                frame = pl.read_csv(
                    file,
                    has_header=False,
                    separator=self.separator,
                    skip_lines=len(skipped),
                    schema={str(at): pl.Float64 if at in numeric else pl.String for at in range(length)},
                    n_rows=most,
                )
                break
        else:
            return None
        if length > region.width and frame.drop_in_place(str(region.width)).count():
            return None
        with opener() as file:
            file.seek(-1, io.SEEK_END)
            ends_in_comma = file.read() == b","
        texts = [name for name, kind in frame.schema.items() if kind == pl.String]
        if texts and _has_quote(opener):
            broken = frame.select(pl.arg_where(pl.any_horizontal(pl.col(texts).str.contains("\n", literal=True))))
            for at, row in zip(broken.to_series(), frame[broken.to_series(), texts].iter_rows(), strict=True):
                self._check_quotes(filter(None, row), region.start + at + 1, region)
        if not ends_in_comma and not (region.least and frame[str(region.least - 1)].has_nulls()):
            return frame
        # polars pads a short row in silence, and drops a file's last comma. Only the lines show either.
        with opener() as file:
            lines = pl.read_lines(file, n_rows=len(skipped) + most).to_series().slice(len(skipped))
        if len(lines) != len(frame):
            return None
        counts = lines.str.replace_all('"[^"]*"', "").str.count_matches(self.separator, literal=True) + 1
        if counts[-1] > length:
            return None
        fault = pl.format(OUT_OF_LINE, counts, pl.lit(region.width))
        return frame.with_columns(pl.when(counts < region.least).then(fault).alias(FAULT))

    def _lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.source.open(), self.encoding, newline="") as file:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise LimitError(f"{self.source.name} has a line of over {MAX_LINE:,} characters.")
                yield line

    def _careful(self, region: Region, most: int, usual: int | None) -> pl.DataFrame:
        """Python's reading, which forgives stray quotes and shows each row's length."""
        lines = self.opening if self.small else self._lines()
        records = islice(split_lines(lines, self.separator), region.start, region.start + most)
        schema = dict.fromkeys([*map(str, range(region.width)), FAULT], pl.String)
        fitted = (self._fit(row, number, region, usual) for number, row in enumerate(records, region.start + 1))
        batches = [pl.DataFrame(schema=schema)]
        try:
            while batch := list(islice(fitted, _BATCH_CELLS // region.width)):
                batches.append(pl.DataFrame(dict(zip(schema, zip(*batch, strict=True), strict=True)), schema=schema))
        except UnicodeError as error:
            raise not_text(self.source.name, self.encoding) from error
        except csv.Error as error:
            raise InputError(
                f"{self.source.name} has a quote that is never closed, or a cell of over "
                f"{csv.field_size_limit():,} characters.",
                code="bad_table",
            ) from error
        return pl.concat(batches)

    def _check_quotes(self, row: Iterable[str], number: int, region: Region) -> None:
        """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
        further = (line for cell in row for line in cell.splitlines()[1:])
        if any(line.count(self.separator) >= max(1, region.width - 1) for line in further):
            raise InputError(
                f"{self.source.name}: row {number} opens a quote that swallows the rows after it.", code="bad_table"
            )

    def _fit(self, row: list[str], number: int, region: Region, usual: int | None) -> list[str | None]:
        """A row of the header's width, and then its fault."""
        if "\n" in (joined := "".join(row)) or "\r" in joined:
            self._check_quotes(row, number, region)
        if len(row) == region.width <= (usual or region.width):
            return [*row, None]
        # Between spaces an empty cell leaves no trace, so any short row has lost its alignment.
        fault = fault_of(row, region, least=region.width if self.separator == SPACES else region.least, usual=usual)
        return [*row[: region.width], *[None] * (region.width - len(row)), fault]


def text_grids(source: Source, encoding: str | None = None) -> list[Grid]:
    """The text split by each separator that it may use. The right one is the one that gives a header."""
    encoding = encoding_of(source, encoding)
    try:
        with io.TextIOWrapper(source.open(), encoding, newline="") as file:
            opening = file.read(_HEAD_CHARACTERS)
    except UnicodeError as error:
        raise not_text(source.name, encoding) from error
    if opening.count("\0") > 2 + len(opening) / 10 or re.search("[\ud800-\udfff]", opening):
        raise not_text(source.name)
    lines = list(io.StringIO(opening.removeprefix("\ufeff"), newline=""))
    grids = []
    for separator in _SEPARATORS:
        if separator == ";" or separator in opening:
            head: list[list[str]] = []
            with suppress(csv.Error):
                head.extend([cell.strip() for cell in row] for row in islice(split_lines(lines, separator), HEAD_ROWS))
            body = _Text(source, encoding, separator, lines, len(opening) < _HEAD_CHARACTERS, head).body
            grids.append(Grid(format="text", head=head, body=body, encoding=encoding, separator=separator))
    return grids
