from pathlib import Path

import pytest

from rocksense.errors import InputError
from rocksense.workflows.liability import GradeSettings, grade, grade_rows
from rocksense.workflows.tables import preview

INPUTS = Path(__file__).parents[1] / "inputs"


def test_a_preview_shows_how_the_file_was_understood():
    result = preview(INPUTS / "semicolons-seconds-kpa.csv")
    assert (result["layout"], result["row_count"], result["preamble"]) == ("indices", 5, ["Bursting liability, 2026"])
    assert result["origin"].items() >= {"separator": ";", "decimal": "comma", "header_row": 3}.items()
    assert result["columns"][0] == {"key": "dt_ms", "header": "DT [s]", "written_unit": "s", "unit": "ms"}
    assert result["rows"][0]["values"].items() >= {"dt_ms": 38, "rc_mpa": 21.5, "sample": "B-01"}.items()


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("specimen,recording,load_log\n1,/no/such.wav,../../secret.csv\n", "specimens"),
        ("recording,label,specimen\nno.wav,shear,1\n", "clips"),
        ("specimen,curve,diameter_mm,height_mm\n1,no.tdms,50,100\n", "curves"),
        ("Time;Load\n1;2\n2;3\n", "load-log"),
    ],
)
def test_the_layout_is_told_from_the_headers_and_no_named_file_is_opened(tmp_path, text, layout):
    (path := tmp_path / "table.csv").write_text(text)
    result = preview(path)
    assert (result["layout"], result["errors"]) == (layout, [])


@pytest.mark.parametrize(("text", "words"), [("a,b\n1,2\n", "--layout"), ("file,DT,WET,KE\na,1,2,3\n", "rc_mpa")])
def test_an_unknown_table_is_refused(tmp_path, text, words):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        preview(path)


def test_a_bound_is_shown_as_it_was_meant(tmp_path):
    (path := tmp_path / "table.csv").write_text("dt_ms,wet,ke,rc_mpa\n>=500,≤2,≥0,<7\n", encoding="utf-8")
    assert [*preview(path)["rows"][0]["values"].values()] == ["≥500", "≤2", "≥0", "<7"]


def test_a_bound_that_includes_a_limit_leaves_that_level_open():
    rows = [{"dt_ms": dt_ms, "wet": wet, "ke": 1, "rc_mpa": 3} for dt_ms, wet in ((">500", "<2"), ("≥500", "≤2"))]
    past, on = (row["levels"] for row in grade_rows(rows)["rows"])
    assert (past["dt_ms"], past["wet"], on["dt_ms"], on["wet"]) == ("none", "none", None, None)


def test_a_group_keeps_a_bound_that_includes_a_limit(tmp_path):
    rows = "a,>500,<2,1,3\nb,≥500,≤2,1,3\n"
    (path := tmp_path / "table.csv").write_text("seam,dt_ms,wet,ke,rc_mpa\n" + rows, encoding="utf-8")
    by = GradeSettings(by="seam")
    found = [(row["bounds"], row["levels"]["dt_ms"], row["levels"]["wet"]) for row in grade(path, by)["rows"]]
    assert found == [("dt_ms > 500; wet < 2", "none", "none"), ("dt_ms ≥ 500; wet ≤ 2", None, None)]


def test_the_command(cli, tmp_path):
    outcome = cli("preview", INPUTS / "bad-cells.csv", "--json", "-o", tmp_path / "preview.xlsx")
    assert (outcome.code, [row["values"]["dt_ms"] for row in outcome.json["rows"]]) == (3, [240, ">500", 38])
    assert (tmp_path / "preview.xlsx").exists()
    assert "平均值" in cli("preview", INPUTS / "office-sheet.xlsx").out

    (path := tmp_path / "log.csv").write_text("a,b\n1,2000\n2,3000\n")
    outcome = cli("preview", path, "--load-column", "b", "--unit", "load=N", "--json")
    assert outcome.json["rows"][1] == {"row": 3, "values": {"load": 3}, "other": {"a": "2"}}
