import pytest
import xlsxwriter

from rocksense.formats.tables import INDICES, TableOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a table."""

    def reading(content, layout=INDICES, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, layout, TableOptions(**options))

    return reading


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """Large texts have a parser of their own. This makes one of 200 characters large."""
    if request.param == "large":
        monkeypatch.setattr("rocksense.formats.tables.text._HEAD_CHARACTERS", 200)


@pytest.fixture
def workbook(tmp_path):
    """An XLSX file with these sheets of rows. ``edit`` may do more to the workbook."""

    def writing(sheets, edit=None):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
            if edit:
                edit(book)
        return path

    return writing
