"""Which encoding a text file has."""

import codecs
import math
from typing import BinaryIO

from rocksense.errors import InputError
from rocksense.formats.source import Source
from rocksense.formats.tables.limits import MAX_LINE

# Among all encodings, a few Chinese words are as likely to pass for Korean. These are the ones that Excel saves.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_BLOCK = 2**16


def _telling_lines(file: BinaryIO) -> bytes:
    """The first block of whole lines that is not plain ASCII, since only such lines tell encodings apart."""
    while block := file.read(_BLOCK):
        if not block.isascii():
            block += file.readline(MAX_LINE)
            # UTF-16 has two bytes to a line end.
            return block[:-1] if len(block) % 2 and block.endswith(b"\n") else block
    return b""


def encoding_of(source: Source, encoding: str | None = None) -> str:
    """Python's name for a text file's encoding: the one given, or charset-normalizer's choice."""
    if encoding is None:
        with source.open() as file:
            sample = _telling_lines(file)
        if not sample:
            return "utf-8"
        from charset_normalizer import from_bytes

        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        if not matches:
            raise not_text(source.name)
        # The library ranks by how much like prose a text reads, which a table of accented names does not.
        encoding = min(matches, key=lambda match: match.encoding != "utf_8").encoding
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        raise InputError(f"`--encoding` {encoding!r} is no text encoding.", code="bad_encoding") from error


def not_text(name: str, encoding: str | None = None) -> InputError:
    return InputError(
        f"{name} is not a table{f' in {encoding}' if encoding else ''}. Tables are CSV, TSV, XLSX, XLS, JSON or "
        "Parquet; if this is text, give its `--encoding`.",
        code="not_a_table",
    )


def as_utf8(source: Source, encoding: str) -> bytes:
    """The whole text, for a parser that takes UTF-8 and checks it."""
    with source.open() as file:
        content = file.read()
    try:
        content = content if encoding == "utf-8" else content.decode(encoding).encode(errors="replace")
    except UnicodeError as error:
        raise not_text(source.name, encoding) from error
    return content.removeprefix(codecs.BOM_UTF8)
