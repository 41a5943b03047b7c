import csv
import datetime
import io
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rocksense.errors import InputError
from rocksense.formats.tables import INDICES, TableOptions, read_frame, read_table

KEYS = ["dt_ms", "wet", "ke", "rc_mpa"]
hundredths = st.integers(1, 99_999).map(lambda number: number / 100)
remarks = st.text("ab 07煤层é,;\"'=-", max_size=8).map(str.strip)
records = st.lists(
    st.fixed_dictionaries({**dict.fromkeys(KEYS, hundredths), "remark": remarks}), min_size=1, max_size=6
)
orders = st.permutations([*KEYS, "remark"])


def as_records(table):
    columns = {key: table.numbers[key].tolist() for key in KEYS} | {"remark": table.text("remark").fill_null("")}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@given(
    rows=records,
    order=orders,
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    titles=st.integers(0, 3),
)
def test_text(read, rows, order, separator, mark, encoding, line_end, titles):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([["Coal, 2026; dry"]] * titles + [[key.upper() for key in order]])
    writer.writerows(
        [row[key] if key == "remark" else str(row[key]).replace(".", mark) for key in order] for row in rows
    )
    table = read(text.getvalue().encode(encoding))
    assert as_records(table) == rows
    assert table.rows.tolist() == list(range(titles + 2, titles + 2 + len(rows)))


@settings(max_examples=15)
@given(rows=records, order=orders)
def test_typed_formats(read, workbook, rows, order):
    frame, parquet = pl.DataFrame(rows).select(order), io.BytesIO()
    frame.write_parquet(parquet)
    shapes = [rows, {"rows": rows}, frame.to_dict(as_series=False), {"columns": order, "data": frame.rows()}]
    cells = [[f" {cell}" if isinstance(cell, str) else cell for cell in row] for row in frame.rows()]
    tables = [
        read_frame(frame, INDICES),
        read(parquet.getvalue(), name="t.parquet"),
        read(frame.write_ndjson(), name="t.jsonl"),
        read_table(workbook({"data": [order, *cells]}), INDICES),
        *(read(json.dumps(shape), name="t.json") for shape in shapes),
    ]
    assert [as_records(table) for table in tables] == [rows] * len(tables)


odd_cells = st.sampled_from(["", " ", "5", "-1", "2.5", ">7", "n/a", "nan", "x", "Mean", '"', "* note", "a,b", "3 ms"])
odd_rows = st.lists(st.lists(odd_cells, max_size=6), max_size=5)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


@given(rows=odd_rows)
@example(rows=[["", "x", "x"]])
@example(rows=[["", "", ""], ["", "", "5"]])
def test_no_row_is_dropped_unlisted_and_a_large_file_is_read_as_a_small_one(read, monkeypatch, rows):
    text = as_csv([["sample", *KEYS], *[["a", 38, 6.4, 7.1, 21.5]] * 4, *rows])
    small = read(text)
    with monkeypatch.context() as patch:
        patch.setattr("rocksense.formats.tables.text._HEAD_CHARACTERS", 80)
        large = read(text)
    filled = [number for number, row in enumerate(rows, 6) if "".join(row).replace("nan", "x").strip()]
    accounted = [*small.rows, *{each["row"] for each in small.errors}, *(each["row"] for each in small.left_out)]
    assert sorted(accounted) == [2, 3, 4, 5, *filled]
    np.testing.assert_equal(large.numbers, small.numbers)
    assert (large.rows.tolist(), large.text("sample").to_list()) == (
        small.rows.tolist(),
        small.text("sample").to_list(),
    )
    assert [each["row"] for each in large.errors] == [each["row"] for each in small.errors]


def test_every_row_of_a_frame_is_a_record():
    frame = pl.DataFrame(
        {"id": ["Mean", None], "T": [0.05, None], "wet": [1.3, None], "ke": ["2", None], "rc": [7, None]}
    )
    options = TableOptions(column={"dt_ms": "T"}, unit={"dt_ms": "s", "rc_mpa": "MPa"})
    table = read_frame(frame.cast({"wet": pl.Float32}), INDICES, options)
    assert (table.rows.tolist(), [table.numbers[key][0] for key in KEYS]) == ([1, 2], [50, 1.3, 2, 7])


@pytest.mark.parametrize("cell", [True, datetime.datetime(2026, 3, 1), datetime.timedelta(1)])
@pytest.mark.parametrize("place", [0, 1])
def test_a_typed_cell_that_is_no_number(workbook, cell, place):
    rows = [[38, 1, 7, 21]]
    rows.insert(place, [38, cell, 7, 21])
    table = read_table(workbook({"data": [KEYS, *rows]}), INDICES)
    assert ([each["row"] for each in table.errors], len(table)) == ([place + 2], 1)


def test_json_as_python_writes_it(read):
    table = read(json.dumps([{"dt_ms": float("nan"), "wet": 1, "ke": "<2", "rc_mpa": 3}]), name="t.json")
    assert np.isnan(table.numbers["dt_ms"][0])
    assert table.bounds["ke"].tolist() == [-1]


@pytest.mark.parametrize("text", ["5", "[1, 2]", '{"a": [1], "b": []}', "[" * 5000, '[{"\\ud800": NaN}]', "[]", "{}"])
def test_json_that_is_no_table(read, text):
    with pytest.raises(InputError):
        read(text, name="t.json")
