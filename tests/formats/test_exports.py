import csv
import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from rocksense.errors import InputError
from rocksense.formats.exports import export_result, save_result, workbook

ROWS = [
    {"sample": "3号煤", "offset_s": -1.5, "probabilities": {"weak": 0.25}, "review": True, "reasons": ["a", "b"]},
    {"sample": "007", "offset_s": None, "probabilities": None, "review": False, "reasons": []},
]
RESULT = {
    "result": "test",
    "simulated": False,
    "inputs": [{"name": "a.csv", "bytes": 1}],
    "validation": {"accuracy": 0.5, "confusion": [[1, 2], [3, 4]]},
    "curve": {"time_s": list(range(20)), "load_kn": np.arange(20) / 2},
    "rows": ROWS,
    "errors": [{"message": "Row 3 is bad."}],
    "notes": ["Dry."],
}


def csv_rows(result, delimiter=","):
    content = export_result(result, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def sheets(result):
    content = export_result(result, "xlsx")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(
            b"<f>" in archive.read(name) or b"<hyperlink" in archive.read(name) for name in archive.namelist()
        )
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_csv_holds_the_main_list():
    assert csv_rows(RESULT) == [
        ["sample", "offset_s", "probabilities.weak", "review", "reasons"],
        ["3号煤", "-1.5", "0.25", "true", "a; b"],
        ["007", "", "", "false", ""],
    ]


def test_csv_lists_each_bad_row_once():
    errors = [{"row": 2, "message": "=Bad."}, {"row": 2, "message": "Worse."}]
    assert csv_rows({"rows": [{"row": 3, "error": "mine"}], "errors": errors, "simulated": True}) == [
        ["row", "error", "simulated", "error_"],
        ["3", "mine", "true", ""],
        ["2", "", "true", "'=Bad. Worse."],
    ]
    assert csv_rows({"rows": [], "errors": errors[1:]}) == [["row", "error"], ["2", "Worse."]]


def test_an_object_that_is_always_null_keeps_its_columns():
    assert csv_rows({"rows": [{"row": 1, "probabilities": None}]}) == [
        ["row", "probabilities.strong", "probabilities.weak", "probabilities.none"],
        ["1", "", "", ""],
    ]


def test_csv_of_scores_is_one_row():
    assert csv_rows({"accuracy": 0.5, "recall": {"safe": 1.0}, "specimens": ROWS}) == [
        ["accuracy", "recall.safe"],
        ["0.5", "1.0"],
    ]


def test_a_workbook_holds_everything():
    book = sheets(RESULT)
    assert list(book) == ["rows", "summary", "validation.confusion", "curve", "inputs", "errors"]
    assert book["rows"][1:] == [["3号煤", -1.5, 0.25, True, "a; b"], ["007", "", "", False, ""]]
    assert dict(book["summary"][1:]) == {
        "result": "test",
        "simulated": False,
        "validation.accuracy": 0.5,
        "notes.1": "Dry.",
    }
    assert (book["validation.confusion"][1:], book["curve"][-1]) == ([[1, 2], [3, 4]], [19, 9.5])


def test_simulated_data_says_so():
    result = RESULT | {"simulated": True}
    assert [row[-1] for row in csv_rows(result)] == ["simulated", "true", "true"]
    assert [row[-1] for row in sheets(result)["rows"]] == ["simulated", True, True]


def test_a_frame_is_exported_as_its_rows_are():
    rows = [*ROWS, ROWS[0] | {"sample": "=1+1"}]
    frame = pl.DataFrame(rows).cast({"sample": pl.Enum([row["sample"] for row in rows])})
    of_frame, of_rows = RESULT | {"rows": frame}, RESULT | {"rows": rows}
    assert (csv_rows(of_frame), sheets(of_frame)) == (csv_rows(of_rows), sheets(of_rows))
    assert json.loads(export_result(of_frame, "json")) == json.loads(export_result(of_rows, "json"))


@given(st.text('=+-@1a煤 ;,"\t\n', min_size=1, max_size=6))
@example("=SUM(A1:A9)")
@example("{=1+1}")
@example("https://example.org")
@example("<r></r></is></c><c><f>1+1</f></c><c><is><r></r>")
def test_text_is_never_a_formula(text):
    result = {"rows": [{text: text, "n": -1}], "notes": [text]}
    for delimiter in ",;":
        for cell in (cell for row in csv_rows(result, delimiter) for cell in row):
            assert not cell.startswith(("=", "+", "-", "@")) or cell.split(",")[0].lstrip("+-").replace("1", "") == ""
    assert csv_rows(result)[1][0].replace("'", "") == text
    book = sheets(result)
    assert (book["rows"], book["summary"][1][1]) == ([[text, "n"], [text, -1]], text)


def test_nothing_is_lost_past_excels_limits(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    book = sheets({"rows": [{"n": n, "text": "x" * 40_000} for n in range(5)]})
    rows = [row for name in ("rows", "rows 2", "rows 3") for row in book[name][1:]]
    assert [(n, len(first + rest)) for n, first, rest in rows] == [(n, 40_000) for n in range(5)]


def test_odd_results():
    result = {"rows": [{"a": 1, "b": float("nan"), "c": 2**70}, {"a": "x", "b": 2}], "a/b": {"x" * 40: [{"k": 1}]}}
    assert csv_rows({"rows": result["rows"][1:]}) == [["a", "b"], ["x", "2"]]
    assert sheets(result)["rows"][1:] == [["1", "", str(2**70)], ["x", 2, ""]]
    assert csv_rows({"events": [], "simulated": False}) == []


def test_a_failed_export_spoils_no_earlier_file(tmp_path):
    save_result(RESULT, path := tmp_path / "RESULT.JSON")
    with pytest.raises(TypeError):
        save_result({"rows": object()}, path)
    assert (json.loads(path.read_bytes())["rows"], list(tmp_path.iterdir())) == (ROWS, [path])
    with pytest.raises(InputError, match=r"\.csv, \.xlsx or \.json"):
        save_result(RESULT, tmp_path / "result.xls")
