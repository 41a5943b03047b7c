"""Small files that ask for much memory. Each must be refused by a check, before a library sees it."""

import gzip
import io
import json
import re
import struct
import zipfile
from pathlib import Path
from random import Random

import polars as pl
import pytest

from rocksense.errors import InputError, LimitError
from rocksense.formats.tables import INDICES, limits, read_table

ROWS = [["dt_ms", "wet", "ke", "rc_mpa"], [38, 6.4, 7.1, 21.5]]
HEADER = "dt_ms,wet,ke,rc_mpa"
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def edited(workbook):
    """A good workbook's bytes, with text replaced in some of its parts."""

    def editing(changes):
        content = io.BytesIO()
        with (
            zipfile.ZipFile(workbook({"data": ROWS})) as old,
            zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name).decode().replace(*changes.get(name, ("", ""))))
        return content.getvalue()

    return editing


def with_rows(xml):
    return {SHEET: ("</sheetData>", f"{xml}</sheetData>")}


@pytest.mark.parametrize(
    "xml",
    [
        '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        '<row r="3"><c r="ALL1000000"><v>1</v></c></row>',
        "<row r='3'><c t='n' r = 'all1000000'><v>1</v></c></row>",
        '<row r="3"><x:c xmlns:x="x" r="ALL1000000"><x:v>1</x:v></x:c></row>',
        '<row r="1000000">' + "<c><v>1</v></c>" * 1000 + "</row>",
    ],
    ids=range(5),
)
def test_a_far_cell_is_refused(read, edited, xml):
    with pytest.raises(LimitError):
        read(edited(with_rows(xml)))


def test_far_formatting_and_a_false_dimension_cost_nothing(read, edited):
    assert len(read(edited(with_rows('<row r="1048576"><c r="XFD1048576" s="0"/></row>')))) == 1
    assert len(read(edited({SHEET: ("A1:D2", "A1:XFD1048576")}))) == 1


def test_one_long_text_in_many_cells_is_refused(read, edited):
    cells = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>0</v></c></row>' for row in range(3, 3000))
    with pytest.raises(LimitError, match="unpacks"):
        read(edited(with_rows(cells) | {"xl/sharedStrings.xml": ("dt_ms", "x" * 2_000_000)}))


def test_a_false_count_of_texts_is_refused(read, edited):
    with pytest.raises(LimitError, match="claims"):
        read(edited({"xl/sharedStrings.xml": ('uniqueCount="4"', 'uniqueCount="40000000000"')}))


@pytest.mark.parametrize(("size", "error"), [(4_000_000_000, LimitError), (100_000_000, LimitError), (100, InputError)])
def test_the_unpacked_size_is_checked_whatever_the_archive_states(read, edited, size, error):
    content = bytearray(edited({}))
    struct.pack_into("<I", content, content.rindex(SHEET.encode()) - 22, size)
    with pytest.raises(error, match=r"unpacks|damaged"):
        read(bytes(content))


def test_entities_are_never_expanded(read, edited):
    with pytest.raises(InputError, match="entities"):
        read(edited({SHEET: ("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet')}))


def test_overlapping_merges_are_refused(read, edited):
    merges = '<mergeCell ref="A1:A1048576"/>' * 1000
    with pytest.raises(InputError, match="overlap"):
        read(edited({SHEET: ("</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>")}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wide.csv", HEADER + ",x" * 3000 + "\n1,2,3,4\n"),
        ("hollow.csv", HEADER + ",x" * 200 + "\n1,2,3,4" + "\n" * 100_000),
        ("line.csv", HEADER + "\n1,2,3,4\n" + "1," * 600_000),
        ("keys.json", json.dumps([{f"k{row % 1900}": 1} for row in range(20_000)])),
    ],
    ids=lambda value: value[:10],
)
def test_text_past_the_limits(read, name, content):
    with pytest.raises(LimitError):
        read(content, name=name)


def test_parquet_is_measured_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    pl.DataFrame({key: [1.0] * 1001 for key in ROWS[0]}).write_parquet(path := tmp_path / "[many].parquet")
    with pytest.raises(LimitError, match="1,001 rows"):
        read_table(path, INDICES)


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_parquet_that_repeats_a_long_text(tmp_path, kind):
    frame = pl.DataFrame({key: [1.0] * 1000 for key in ROWS[0]}).with_columns(note=pl.lit("x" * 600_000).cast(kind))
    frame.write_parquet(path := tmp_path / "long.parquet", statistics=False)
    with pytest.raises(LimitError, match="unpacks"):
        read_table(path, INDICES)


@pytest.mark.parametrize("honest", [True, False])
def test_a_parquet_page_is_measured_before_it_is_unpacked(read, monkeypatch, honest):
    frame = pl.DataFrame({key: [1.0] for key in ROWS[0]} | {"note": ["x" * 2**20]})
    frame.write_parquet(content := io.BytesIO(), statistics=False)
    content = content.getvalue()
    if not honest:  # Each size of 1 MiB in the footer becomes 0, in as many bytes.
        footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
        claims, count = re.subn(rb"\x16[\x80-\xff]{2}\x80\x01", b"\x16\x80\x80\x80\x00", content[footer:])
        content = content[:footer] + claims
        assert count
    monkeypatch.setattr(limits, "_ANY_PACKING_BYTES", 2**19)
    monkeypatch.delattr(pl, "scan_parquet")
    with pytest.raises(LimitError, match="unpacks to 1 MiB"):
        read(content)


def test_a_parquet_page_with_a_false_count_does_not_end_the_process(read):
    pl.DataFrame({key: [1.0, 2.0, None] for key in ROWS[0]}).write_parquet(content := io.BytesIO())
    with pytest.raises(InputError, match="impossible size"):
        read(content.getvalue().replace(b"\x2c\x15\x06", b"\x2c\x15\x7f", 1))


def test_a_damaged_parquet_file_gives_a_table_or_a_refusal(read):
    pl.DataFrame({key: [1.0, 2.0] for key in ROWS[0]}).write_parquet(content := io.BytesIO())
    random, refused = Random(4), 0
    for _ in range(40):
        damaged = bytearray(content.getvalue())
        damaged[random.randrange(4, len(damaged))] = random.choice([0, 127, 255])
        try:
            assert len(read(bytes(damaged))) <= 2
        except InputError:
            refused += 1
    assert refused


def test_parquet_lists_are_not_read(tmp_path):
    pl.DataFrame({key: [3.0] for key in ROWS[0]} | {"curve": [[1, 2]]}).write_parquet(path := tmp_path / "a.parquet")
    assert read_table(path, INDICES).notes == ["Column 'curve' holds lists or bytes, and was not read."]


@pytest.mark.parametrize("name", ["office-sheet.xls", "office-sheet.xlsx"])
def test_a_damaged_workbook_gives_a_table_or_a_refusal(read, name):
    content, random = (Path(__file__).parents[2] / "inputs" / name).read_bytes(), Random(4)
    refused = 0
    for _ in range(60):
        damaged = bytearray(content)
        for at in random.sample(range(4, len(content)), 8):
            damaged[at] = random.choice([0, 127, 255])
        try:
            assert len(read(bytes(damaged))) <= 7
        except InputError:
            refused += 1
    assert refused


def test_a_file_past_the_size_limit_is_not_opened(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(LimitError, match="MiB"):
        read(HEADER)


def test_compressed_text_is_not_unpacked(read):
    with pytest.raises(InputError):
        read(gzip.compress((HEADER + "\n1,2,3,4" * 100_000).encode(), mtime=0))


def test_a_store_that_does_not_answer_is_not_the_workbooks_fault(tmp_path, monkeypatch):
    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr("rocksense.formats.tables.workbook_guard.check_workbook", unreachable)
    (path := tmp_path / "t.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(ConnectionError):
        read_table(path, INDICES)
