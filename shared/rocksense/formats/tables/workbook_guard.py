"""What an XLSX file would cost to read, found before calamine reads it.

calamine fills the whole rectangle that a sheet's cells span, and copies a shared text into each cell that uses it.
Where that memory cannot be had, the process ends with no exception to catch.
"""

import re
import zipfile
from typing import BinaryIO
from xml.parsers import expat

from rocksense.errors import InputError, LimitError
from rocksense.formats.tables.limits import (
    MAX_BYTES,
    MAX_OBJECT_CELLS,
    cells_allowed,
    check_bytes,
    check_shape,
    check_unpacked,
)

_MOST_PARTS = 10_000
_BYTES_A_CELL = 8
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})([1-9]\d{0,6})"')
_REFERENCE = re.compile(r"([A-Za-z]{1,7})(\d{1,10})", re.ASCII)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _unpack(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    # zipfile stops at the stated size and calamine does not, so ask for one byte more.
    stated = part.file_size
    part.file_size += 1
    with archive.open(part) as file:
        content = file.read(stated + 1)
    if len(content) != stated:
        raise zipfile.BadZipFile("a part is not of its stated size")
    return content


def _plain_area(xml: bytes) -> int | None:
    """A bound on a sheet's area, where one quick search shows that every cell lies near the range that it claims."""
    claim = _DIMENSION.search(xml, 0, 4096)
    if claim is None or re.search(rb":c[\s>/]", xml):
        return None
    letters, digits = claim[1].decode(), claim[2].decode()
    column = f"[A-{letters[0]}]" + "[A-Z]" * (len(letters) - 1) + "|[A-Z]" * (len(letters) > 1)
    row = rf"\d{{0,{len(digits) - 1}}}+|[1-{digits[0]}]\d{{{len(digits) - 1}}}"
    if re.search(rf'<c(?! r="(?:{column})(?:{row})"(?: [st]="\w++")*+/?>)[\s>/]'.encode(), xml):
        return None
    return _column_number(letters[0].ljust(len(letters), "Z")) * (int(digits[0]) + 1) * int(10 ** (len(digits) - 1))


class _Walk:
    """The exact extent of the cells that hold something, and the bytes of shared text that they use."""

    def __init__(self, name: str, cells: int, shared: list[int]) -> None:
        self.name, self.cells, self.shared = name, cells, shared
        self.row = self.column = self.rows = self.columns = self.text_bytes = 0
        self.is_shared = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "c":
            self.is_shared = attributes.get("t") == "s"
            if "r" not in attributes:
                self.column += 1
            elif reference := _REFERENCE.fullmatch(attributes["r"]):
                self.column, self.row = _column_number(reference[1]), int(reference[2])
            else:
                raise ValueError("a cell has no valid address")
        elif tag in ("v", "is", "f") and (self.row > self.rows or self.column > self.columns):
            self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)
            check_shape(self.name, self.rows, self.columns, self.cells)

    def text(self, text: str) -> None:
        if self.is_shared and text.isdecimal() and int(text) < len(self.shared):
            self.text_bytes += self.shared[int(text)]
            check_bytes(self.name, self.text_bytes, "unpacks to over")

    def through(self, xml: bytes) -> int:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self.start, self.text
        parser.Parse(xml, True)
        return self.rows * self.columns


def check_workbook(name: str, file: BinaryIO) -> None:
    """Refuse a workbook past the limits. A damaged one raises zipfile's or expat's own error."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        names = [part.filename.lower() for part in parts]
        if not any(each.endswith("workbook.xml") for each in names) or any(
            each.endswith(("content.xml", "workbook.bin")) for each in names
        ):
            raise InputError(f"{name} is an archive but no XLSX workbook. Save it as XLSX or CSV.", code="not_a_table")
        size = sum(part.file_size for part in parts)
        check_unpacked(name, size, sum(part.compress_size for part in parts))
        if len(parts) > _MOST_PARTS:
            raise LimitError(f"{name} has {len(parts):,} parts, and a workbook may have {_MOST_PARTS:,}.")
        shared: list[int] = []
        cells = cells_allowed(size // _BYTES_A_CELL, MAX_OBJECT_CELLS)
        for lowered, part in sorted(zip(names, parts, strict=True), key=lambda pair: "sharedstrings" not in pair[0]):
            xml = _unpack(archive, part)
            if b"<!ENTITY" in xml:
                raise ValueError("it declares XML entities")
            if "sharedstrings" in lowered:
                shared += map(len, re.split(rb"</(?:\w+:)?si\s*>", xml))
                stated = re.search(rb"uniqueCount\s*=\s*[\"'](\d{1,20})", xml)
                if stated and int(stated[1]) > cells:
                    raise LimitError(f"{name} claims {int(stated[1]):,} texts, more than it can hold.")
            if b"sheetData" in xml:
                area = _plain_area(xml)
                if area is None or area > cells or area * max(shared, default=0) > 4 * MAX_BYTES:
                    area = _Walk(name, cells, shared).through(xml)
                cells = max(0, cells - area)
