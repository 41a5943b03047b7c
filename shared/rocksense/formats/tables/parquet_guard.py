"""What a Parquet file's pages unpack to, found before polars reads them.

polars sets aside what each page's header asks for, and ends the process where that cannot be had. It shows neither
those headers nor the footer. Both are in Thrift's compact form, with the field numbers of the format's parquet.thrift.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from rocksense.errors import LimitError
from rocksense.formats.tables.limits import check_unpacked

_MOST_FOOTER_BYTES = 2**24
_MOST_PAGES = 200_000
_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _SET, _STRUCT = 1, 2, 3, 7, 8, 9, 10, 12
# Fields of the footer and its parts, of a column's facts, and of a page's header.
_SCHEMA, _ROWS, _ROW_GROUPS, _CHILDREN, _COLUMNS, _COLUMN_FACTS = 2, 3, 4, 5, 1, 3
_PATH, _CHUNK_VALUES, _CHUNK_BYTES, _DATA_AT, _DICTIONARY_AT = 3, 5, 7, 9, 11
_UNPACKED, _PACKED, _DICTIONARY_PAGE, _DATA_PAGES, _VALUES = 2, 3, 7, (5, 8), 1


class _Thrift:
    """Structures as dicts by field number. Only whole numbers, lists and structures are kept."""

    def __init__(self, content: bytes) -> None:
        self.content, self.position = content, 0

    def byte(self) -> int:
        self.position += 1
        return self.content[self.position - 1]

    def unsigned(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            number |= ((byte := self.byte()) & 127) << shift
            if byte < 128:
                return number
        raise ValueError("a number has no end")

    def value(self, kind: int) -> Any:
        if _BYTE < kind < _DOUBLE:
            return (number := self.unsigned()) >> 1 ^ -(number & 1)
        if kind == _STRUCT:
            fields, number = {}, 0
            while head := self.byte():
                number = number + (head >> 4) if head >> 4 else self.value(_BYTE + 1)
                fields[number] = None if head & 15 in (_TRUE, _FALSE) else self.value(head & 15)
            return fields
        if kind in (_LIST, _SET):
            count, kind = divmod(self.byte(), 16)
            count = self.unsigned() if count == 15 else count
            return [self.value(kind) for _ in range(count)]
        size = self.unsigned() if kind == _BINARY else {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}[kind]
        self.position += size - 1
        self.byte()  # Fails past the end, as a list that claims billions of items must.
        return None


def _page_header(file: BinaryIO, position: int) -> tuple[dict[int, Any], int]:
    """With its length, which is short unless it quotes a page's least and greatest texts."""
    for size in (2**8, 2**14, _MOST_FOOTER_BYTES):
        file.seek(position)
        with suppress(IndexError):
            thrift = _Thrift(file.read(size))
            return thrift.value(_STRUCT), thrift.position
    raise ValueError("a page's header has no end")


def _footer(name: str, file: BinaryIO, size: int) -> dict[int, Any]:
    file.seek(size - 8)
    length = int.from_bytes(file.read(4), "little")
    if file.read(4) != b"PAR1" or length > size - 12:
        raise ValueError("it does not end as one does")
    if length > _MOST_FOOTER_BYTES:
        raise LimitError(f"{name} has a footer of {length:,} bytes. Save it with fewer row groups.")
    file.seek(size - 8 - length)
    footer: dict[int, Any] = _Thrift(file.read(length)).value(_STRUCT)
    return footer


def _pages(file: BinaryIO, chunk: dict[int, Any], rows: int) -> Iterator[tuple[int, int]]:
    """The packed and unpacked bytes of each page of one column in a group of ``rows``."""
    position = chunk.get(_DICTIONARY_AT) or chunk[_DATA_AT]
    end, values = position + chunk[_CHUNK_BYTES], 0
    while position < end:
        page, header_bytes = _page_header(file, position)
        counts = [page[kind][_VALUES] for kind in _DATA_PAGES if kind in page]
        distinct = page.get(_DICTIONARY_PAGE, {}).get(_VALUES, 0)
        values += max(counts, default=0)
        if min(page[_UNPACKED], page[_PACKED], distinct, *counts) < 0 or distinct > 8 * page[_UNPACKED]:
            raise ValueError("a page has an impossible size")
        # Only a nested column, which is not read, has more values than rows.
        if len(chunk[_PATH]) == 1 and not 0 <= max(values, chunk[_CHUNK_VALUES]) <= rows:
            raise ValueError("a column has more values than rows")
        position += header_bytes + page[_PACKED]
        yield header_bytes + page[_PACKED], page[_UNPACKED]


def check_parquet(name: str, file: BinaryIO, size: int) -> None:
    """Refuse a file past the limits. A damaged one raises whatever its first fault does."""
    footer = _footer(name, file, size)
    groups, schema = footer[_ROW_GROUPS], footer[_SCHEMA]
    rows = [group[_ROWS] for group in groups]
    if min(rows, default=0) < 0 or sum(rows) != footer[_ROWS]:
        raise ValueError("its counts of rows disagree")
    if not all(0 <= each.get(_CHILDREN, 0) < len(schema) for each in schema):
        raise ValueError("it has fewer columns than it claims")
    chunks = ((column[_COLUMN_FACTS], group[_ROWS]) for group in groups for column in group[_COLUMNS])
    packed = unpacked = 0
    for count, page in enumerate((page for chunk in chunks for page in _pages(file, *chunk)), 1):
        if (packed := packed + page[0]) > size:
            raise ValueError("its pages overlap")
        check_unpacked(name, unpacked := unpacked + page[1], size)
        if count > _MOST_PAGES:
            raise LimitError(f"{name} has over {_MOST_PAGES:,} pages. Save it with larger ones.")
