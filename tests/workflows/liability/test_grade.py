import csv
import json
import subprocess
import sys
from pathlib import Path

import orjson
import pytest
from python_calamine import CalamineWorkbook

from rocksense import InputError, liability, save_result
from rocksense.workflows.liability.model import PUBLISHED_ROWS
from rocksense.workflows.liability.rows import GradedRow

INPUTS = Path(__file__).parents[2] / "inputs"
FIELD_CASES = INPUTS.with_name("reference") / "liability-field-cases.csv"
INDICES = ("dt_ms", "wet", "ke", "rc_mpa")
WEAK = {"dt_ms": 240, "wet": 3.1, "ke": 2.4, "rc_mpa": 10.2}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["clean.csv", "gb18030.csv", "semicolons-seconds-kpa.csv", "office-sheet.xlsx"])
def test_office_files_give_the_clean_files_result(cli, name):
    outcome = cli("liability", "grade", INPUTS / name, "--json")
    rows = outcome.json["rows"]
    assert outcome.code == 0
    assert [row["grade"] for row in rows] == ["strong", "strong", "weak", "weak", "none"]
    for row, clean in zip(rows, read_csv(INPUTS / "clean.csv"), strict=True):
        assert [row[key] for key in INDICES] == [float(clean[key]) for key in INDICES]
        assert {clean["seam"], clean["sample"]} <= {cell for cell in row.values() if isinstance(cell, str)}
    assert bool(outcome.json["left_out"]) == name.endswith(".xlsx")
    seams = cli("liability", "grade", INPUTS / name, "--by", "seam", "--json").json["rows"]
    assert [(row["specimens"], row["grade"]) for row in seams] == [(2, "strong"), (2, "weak"), (1, "none")]


def test_one_index_a_specimen_is_graded_by_seam(cli):
    table = INPUTS / "one-index-per-specimen.csv"
    (seam,) = cli("liability", "grade", table, "--by", "seam", "--json").json["rows"]
    assert [seam[key] for key in ("seam", *INDICES, "grade")] == ["A", 230, 3.2, 2.4, 10, "weak"]
    assert seam["counts"] == dict.fromkeys(INDICES, 2)
    assert seam["standard_deviations"]["dt_ms"] == pytest.approx(800**0.5)
    assert "230 ±28 n=2" in cli("liability", "grade", table, "--by", "seam").out
    alone = cli("liability", "grade", table, "--json").json
    assert {row["grade"] for row in alone["rows"]} == {None}
    assert any("--by" in note for note in alone["notes"])


def test_bad_cells_cost_only_their_rows(cli):
    outcome = cli("liability", "grade", INPUTS / "bad-cells.csv", "--json")
    rows, errors = outcome.json["rows"], outcome.json["errors"]
    assert outcome.code == 3
    assert [(row["sample"], row["grade"]) for row in rows] == [("1", "weak"), ("4", "none"), ("=SUM(A1:A9)", "strong")]
    assert (rows[1]["dt_ms"], rows[1]["bounds"], rows[1]["levels"]["dt_ms"]) == (None, "dt_ms > 500", "none")
    assert [(error["column"], error["value"]) for error in errors] == [("dt_ms", "-5"), ("wet", "3..1")]
    printed = cli("liability", "grade", INPUTS / "bad-cells.csv")
    assert "> 500 N" in printed.out
    assert "is negative" in printed.err


def test_a_csv_file_lists_the_bad_rows_after_the_good_ones(cli, tmp_path):
    result = liability.grade_columnar(INPUTS / "bad-cells.csv")
    cli("liability", "grade", INPUTS / "bad-cells.csv", "-o", tmp_path / "all.csv")
    save_result(result | {"errors": []}, tmp_path / "good.csv")
    *good, first, second = read_csv(tmp_path / "all.csv")
    assert [list(row.values()) for row in good] == [[*row.values(), ""] for row in read_csv(tmp_path / "good.csv")]
    for row, error in zip((first, second), result["errors"], strict=True):
        filled = {key: cell for key, cell in row.items() if cell}
        assert filled == {"row": str(error["row"]), "review": "true", "error": error["message"]}


def test_a_name_stays_text_in_every_export(cli, tmp_path):
    for suffix in ("csv", "xlsx", "json"):
        assert cli("liability", "grade", INPUTS / "bad-cells.csv", "-o", tmp_path / f"out.{suffix}").code == 3
    assert [row["sample"] for row in read_csv(tmp_path / "out.csv") if row["grade"] == "strong"] == ["'=SUM(A1:A9)"]
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert "=SUM(A1:A9)" in sheet[-1]  # A formula would be read as its value.
    assert json.loads((tmp_path / "out.json").read_bytes()) == liability.grade(INPUTS / "bad-cells.csv")


@pytest.mark.parametrize("table", [PUBLISHED_ROWS, INPUTS / "bad-cells.csv", INPUTS / "one-index-per-specimen.csv"])
def test_the_three_forms_of_the_rows_agree(cli, tmp_path, table):
    result = liability.grade(table)
    assert cli("liability", "grade", table, "--json", "-o", tmp_path / "dicts.csv").json == result
    assert cli("liability", "grade", table, "--json").json == result
    assert result["rows"][0].keys() >= GradedRow.__required_keys__
    cli("liability", "grade", table, "-o", tmp_path / "frame.csv")
    for ours, theirs in zip(read_csv(tmp_path / "frame.csv"), read_csv(tmp_path / "dicts.csv"), strict=True):
        assert list(ours.items()) == list(theirs.items())


def test_a_csv_file_lists_the_rows_that_were_left_out(cli, tmp_path):
    cli("liability", "grade", INPUTS / "office-sheet.xlsx", "-o", tmp_path / "out.csv")
    rows, left_out = read_csv(tmp_path / "out.csv"), liability.grade(INPUTS / "office-sheet.xlsx")["left_out"]
    assert [int(row["row"]) for row in rows[5:]] == [each["row"] for each in left_out]
    assert "平均值" in rows[5]["left_out"]
    assert {row["left_out"] for row in rows[:5]} == {rows[5]["grade"]} == {""}


def test_a_long_table_is_printed_as_a_short_one(cli, tmp_path):
    header, *lines = (INPUTS / "bad-cells.csv").read_text().splitlines(keepends=True)
    (table := tmp_path / "long.csv").write_text(header + "".join(lines * 800))
    short, long = (cli("liability", "grade", each).out.splitlines() for each in (INPUTS / "bad-cells.csv", table))
    assert [line.split() for line in long[4:7]] == [line.split() for line in short[4:7]]
    assert "2,200 more rows" in "".join(long)


def test_letter_case_makes_no_other_group_or_column():
    rows = [{**WEAK, "Seam": name} for name in ("No 3a", "B", "NO  3A", "no 3a")]
    result = liability.grade_rows(rows, liability.GradeSettings(by="seam"))
    assert [(row["Seam"], row["specimens"]) for row in result["rows"]] == [("No 3a", 3), ("B", 1)]
    assert "'NO  3A', 'no 3a'" in result["notes"][-1]


def test_the_field_cases():
    first, second, third, wanfeng = liability.grade(FIELD_CASES)["rows"]
    assert (first["grade"], first["review"]) == ("weak", False)
    assert second["review_reasons"] == third["review_reasons"] == ["vote_tied"]
    assert (wanfeng["grade"], wanfeng["review"]) == ("none", False)
    printed = [["weak", "strong", "weak", "weak"], *[["weak", "strong", "weak", "strong"]] * 2, ["weak", *["none"] * 3]]
    assert [list(row["levels"].values()) for row in (first, second, third, wanfeng)] == printed
    assert first["smallest_change"] == {"index": "rc_mpa", "when": ">=", "limit": 14, "percent": 5.8, "grade": "strong"}
    assert (first["nearest_limits"]["rc_mpa"], first["margins_percent"]["rc_mpa"]) == (14, -5.5)


def test_rows_in_memory_behave_as_a_files():
    cells = [-5, "abc", ">500", None, "240", True, "mean", float("inf"), [1]]
    rows = [{**WEAK, "dt_ms": cell, "grade": "theirs", "tags": [number]} for number, cell in enumerate(cells)]
    result = liability.grade_rows([*rows, dict.fromkeys(INDICES)])
    assert [error["row"] for error in result["errors"]] == [1, 2, 6, 7, 8, 9]
    assert [(row["row"], row["grade"]) for row in result["rows"]] == [(3, "weak"), (4, "weak"), (5, "weak"), (10, None)]
    assert [(row["tags"], row["input_grade"]) for row in result["rows"][:3]] == [([n], "theirs") for n in (2, 3, 4)]
    for cell in (-1, True, False, float("inf"), 10**400):
        assert liability.grade_rows([{**WEAK, "ke": cell}])["rows"] == []


def test_a_bound_keeps_its_side_of_the_limit_in_a_groups_mean():
    rows = [{"seam": "A", "dt_ms": ">500", "wet": wet, "ke": "<1.5", "rc_mpa": None} for wet in (4.9, 5.1)]
    result = liability.grade_rows([*rows, {**WEAK, "seam": " "}], liability.GradeSettings(by="seam"))
    (seam,) = result["rows"]
    assert seam["levels"] == {"dt_ms": "none", "wet": "strong", "ke": "none", "rc_mpa": None}
    assert (seam["grade"], seam["review"], seam["bounds"]) == (None, True, "dt_ms > 500; ke < 1.5")
    assert "in no group" in result["errors"][0]["message"]
    assert liability.grade_rows([{**WEAK, "seam": None}], liability.GradeSettings(by="seam"))["rows"] == []


def test_a_printed_table_replaces_the_vote(cli, tmp_path):
    printed = tmp_path / "printed.csv"
    cli("liability", "standard", "-o", printed)
    ours = liability.grade(PUBLISHED_ROWS)["rows"]
    assert [row["vote"] for row in liability.grade(PUBLISHED_ROWS, standard=printed)["rows"]] == [
        row["vote"] for row in ours
    ]
    text = printed.read_text("utf-8-sig").replace("weak,strong,weak,strong,undecided", "weak,strong,weak,strong,weak")
    printed.write_text(
        text.replace("strong", "III").replace("weak", "II").replace("none", "I").replace("undecided", "*")
    )
    assert "--numerals" in cli("liability", "grade", FIELD_CASES, "--standard", printed).err
    row = cli("liability", "grade", FIELD_CASES, "--standard", printed, "--numerals", "I=none", "--json").json["rows"][
        1
    ]
    assert (row["vote"], row["review_reasons"]) == ("weak", ["vote_differs"])
    printed.write_text("\n".join(text.splitlines()[:-1]))
    with pytest.raises(InputError, match="80 combinations"):
        liability.grade(FIELD_CASES, standard=printed)


def test_a_ruling_stands_beside_the_grade_until_the_indices_change(cli, tmp_path):
    kept, key = tmp_path / "rulings.jsonl", "Xiaozhuang seam 4 sample 2"
    for grade in ("none", "weak"):
        ruling = ("--grade", grade, "--reason", "No bursts nearby", "--engineer", "shift A", "--rulings", kept)
        assert cli("liability", "rule", FIELD_CASES, key, *ruling).code == 0
    assert [each["model_grade"] for each in liability.read_rulings(kept)] == ["strong", "strong"]
    rows = cli("liability", "grade", FIELD_CASES, "--rulings", kept, "--json").json["rows"]
    assert [row["ruling"] and row["ruling"]["grade"] for row in rows] == [None, "weak", None, None]
    assert rows[1]["grade"] == "strong"
    assert "weak: No bursts nearby" in cli("liability", "grade", FIELD_CASES, "--rulings", kept).out
    (changed := tmp_path / "changed.csv").write_text(FIELD_CASES.read_text().replace("172.8", "17"))
    assert not any(row["ruling"] for row in liability.grade(changed, rulings=liability.read_rulings(kept))["rows"])
    assert "0 graded rows" in cli("liability", "rule", FIELD_CASES, "nobody", *ruling).err
    assert "not a file of rulings" in cli("liability", "rule", FIELD_CASES, key, *ruling[:-1], changed).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("dt_ms,wet,ke\n1,2,3\n", "rc_mpa"), ("dt_ms,wet,ke,rc_mpa\n-4,2,3,4\n", "negative")],
)
def test_bad_input_names_its_cause(cli, tmp_path, content, cause):
    (table := tmp_path / "t.csv").write_text(content)
    outcome = cli("liability", "grade", table)
    assert outcome.code != 0
    assert cause in outcome.err


def test_a_users_column_keeps_its_text_under_one_of_our_names(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("counts,grade,dt_ms,wet,ke,rc_mpa\nmany,II,240,3.1,2.4,10.2\n")
    assert "many" in cli("liability", "grade", table, "-o", tmp_path / "once.csv", "--json").out
    assert "many" in cli("liability", "grade", table, "--by", "counts").out
    (again,) = cli("liability", "grade", tmp_path / "once.csv", "--json").json["rows"]
    assert (again["input_counts"], again["input_grade"], again["grade"]) == ("many", "II", "weak")


def test_json_in_blocks_is_the_same_as_dicts():
    rows = [
        {**WEAK, "dt_ms": None if n % 7 == 0 else n, "ke": None if n % 14 == 0 else 9, "名": n} for n in range(4001)
    ]
    assert json.loads(orjson.dumps(liability.grade_rows(rows, as_json=True))) == liability.grade_rows(rows)


def test_json_of_rows_with_unlike_keys_and_far_off_values_is_the_same_as_dicts():
    rows = [{**WEAK, "wet": 0, "id": "a\n"}, {**WEAK, "dt_ms": 1e9, "row": [1]}, WEAK]
    result = liability.grade_rows(rows)
    assert json.loads(orjson.dumps(liability.grade_rows(rows, as_json=True))) == result
    assert [(row.get("id"), row.get("input_row")) for row in result["rows"]] == [
        ("a\n", None),
        (None, [1]),
        (None, None),
    ]


def test_the_input_is_never_overwritten(cli, tmp_path):
    (table := tmp_path / "t.csv").write_bytes(content := (INPUTS / "bad-cells.csv").read_bytes())
    assert "overwrite" in cli("liability", "grade", table, "-o", table).err
    assert table.read_bytes() == content


def test_grading_imports_nothing_slow():
    script = "import sys, rocksense as r; r.liability.grade(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, FIELD_CASES], text=True).split()
    assert "polars" in modules
    assert not {"sklearn", "scipy", "numba", "pandas", "pydantic", "pint", "matplotlib", "sqlalchemy"} & set(modules)
