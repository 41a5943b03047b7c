"""How a result lists a bad row. This is apart from the reader, which is slow to import."""

from typing_extensions import TypedDict


class RowError(TypedDict):
    """A bad cell. ``row`` is counted as a spreadsheet shows it, and ``message`` names row, column and cause."""

    row: int
    column: str
    value: str
    message: str
