"""Tables that list other files."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from rocksense.errors import InputError
from rocksense.formats.source import SourceLike
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.options import ListOptions, TableOptions
from rocksense.formats.tables.reader import read_table
from rocksense.formats.tables.table import Table


def listed_path(table: Path, cell: str) -> Path:
    """The file that a cell names, from the table's folder. A table made on Windows may be used anywhere."""
    return table.parent / PureWindowsPath(cell).as_posix()


def _respelled(message: str) -> str:
    return message.replace("`--sheet`", "`--table-sheet`").replace("`--decimal`", "`--table-decimal`")


def read_list(source: SourceLike, layout: Layout, options: ListOptions | None, encoding: str | None) -> Table:
    """Read a table that lists load logs. Its messages name its own options, not those of the logs."""
    options = options or ListOptions()
    of_table = TableOptions(
        encoding=encoding,
        sheet=options.table_sheet,
        decimal=options.table_decimal,
        column=options.column,
        unit=options.unit,
    )
    try:
        table = read_table(source, layout, of_table)
    except InputError as error:
        raise type(error)(_respelled(str(error)), code=error.code) from error
    return replace(table, errors=[error | {"message": _respelled(error["message"])} for error in table.errors])
