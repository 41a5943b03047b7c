"""Whether a row of delimited text has its cells under the right headers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import multimode

from rocksense.formats.tables.grid import Region

OUT_OF_LINE = "it has {} cells, and the header has {}"
_WHOLE = re.compile(r"[<>≤≥=\s]*[-+−]?\d+")
_POINTED = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")


def usual_length(rows: Sequence[Sequence[str]], region: Region) -> int:
    """How many cells a comma-separated row has when no decimal comma has cut one of its numbers in two.

    That need not be the header's count: some programs end each row with a comma, and some leave out empty last cells.
    Rows show it if they have decimal points, or end in a number column, which nobody leaves empty throughout.
    """
    ends_in_number = region.width - 1 in region.numeric
    lengths = [
        len(row)
        for row in rows
        if len(row) >= max(1, region.least) and (ends_in_number or any(map(_POINTED.fullmatch, row)))
    ]
    return min(multimode(lengths)) if len(lengths) > 1 else region.width


def fault_of(row: Sequence[str], region: Region, *, least: int, usual: int | None) -> str | None:
    """``usual`` is given only where commas part the cells."""
    if len(row) < least or "".join(row[region.width :]).strip():
        return OUT_OF_LINE.format(len(row), region.width)
    # Cells that were pushed to the right may only have filled an empty last column.
    if usual and region.numeric and len(row) > usual and (len(row) > region.width or row[usual][:1].isdecimal()):
        for before, after in pairwise(row[: min(usual, max(region.numeric) + 1) + 1]):
            if _WHOLE.fullmatch(before) and after[:1].isdecimal():
                return (
                    f"it has {len(row)} cells where {usual} are expected, so a comma may have cut a number in two. "
                    "Write decimals with a point, or put such a number in quotes"
                )
    return None
