"""The largest tables that are read. Anything past these is refused before memory is spent on it."""

from rocksense.errors import LimitError

#: Of a file, and of a workbook or a Parquet file once unpacked.
MAX_BYTES = 512 * 2**20
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
#: A workbook's or a JSON file's cells pass through Python objects, which are larger.
MAX_OBJECT_CELLS = 20_000_000
MAX_LINE = 2**20
#: The header is looked for in this many rows.
MAX_PREAMBLE = 1_000
_CELLS_OF_ANY_FILE = 2_000_000
# Real sheets pack to about a tenth of their size.
_MOST_PACKING, _ANY_PACKING_BYTES = 200, 2**25


def cells_allowed(size: int, most: int) -> int:
    """Empty cells cost memory but no bytes, so a small file may not span a huge area."""
    return min(most, max(_CELLS_OF_ANY_FILE, size))


def check_bytes(name: str, size: int, verb: str = "holds") -> None:
    if size > MAX_BYTES:
        raise LimitError(f"{name} {verb} {size / 2**20:,.0f} MiB, and a table may have {MAX_BYTES // 2**20} MiB.")


def check_unpacked(name: str, size: int, packed: int) -> None:
    check_bytes(name, size, "unpacks to")
    if size > max(_ANY_PACKING_BYTES, _MOST_PACKING * packed):
        raise LimitError(f"{name} unpacks to {size / 2**20:,.0f} MiB, over {_MOST_PACKING} times its size.")


def check_shape(name: str, rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise LimitError(f"{name} has {columns:,} columns or more, and a table may have {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS:
        raise LimitError(f"{name} has {rows:,} rows or more, and a table may have {MAX_ROWS:,}. Split it.")
    if rows * columns > cells:
        raise LimitError(
            f"{name} spans at least {rows:,} rows by {columns:,} columns, and a file of its kind and size may span "
            f"{cells:,} cells. Delete stray cells far from the table, or split it."
        )
