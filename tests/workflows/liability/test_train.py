import csv
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from rocksense import InputError, liability
from rocksense.formats.figures import figures_of, render
from rocksense.formats.model_file import ModelFile, read_model
from rocksense.workflows.liability.model import PUBLISHED_ROWS, load
from rocksense.workflows.liability.words import read_grade

REFERENCE = Path(__file__).parents[2] / "reference"
TEXT = PUBLISHED_ROWS.read_text()
QUICK = ("--repeats", 1, "--iterations", 3)


@pytest.fixture(scope="module")
def retrained():
    return liability.train(PUBLISHED_ROWS)


@pytest.fixture(scope="module")
def svm():
    return liability.train(PUBLISHED_ROWS, liability.TrainSettings(method="gwo-svm", repeats=1))[0]


def test_retraining_gives_the_shipped_model(retrained):
    new, shipped = retrained[0], liability.default_model().file
    assert new.arrays.keys() == shipped.arrays.keys()
    assert all(np.allclose(new.arrays[name], array, atol=2e-3) for name, array in shipped.arrays.items())
    assert new.manifest["settings"] == shipped.manifest["settings"]
    for part in ("confusion", "misses", "notes"):
        assert new.manifest["validation"][part] == shipped.manifest["validation"][part]


def test_the_default_models_nested_score(retrained):
    result = retrained[1]
    scores = result["validation"]
    assert scores["count"] == 950
    assert scores["accuracy"] >= 0.97
    assert scores["macro_f1"] >= 0.97
    assert sum(miss["unflagged"] > 0 for miss in scores["misses"]) <= 1
    assert any("also guided" in note for note in result["notes"])


def test_the_fine_and_coarse_presets_come_within_two_points_of_the_paper():
    settings = liability.CompareSettings(method=("fine-gaussian-svm", "coarse-gaussian-svm"))
    fine, coarse, vote = liability.compare(None, settings)["models"]
    assert (fine["paper"]["accuracy"], coarse["paper"]["accuracy"]) == (0.884, 0.874)
    assert [fine["accuracy"], coarse["accuracy"]] == pytest.approx([0.884, 0.874], abs=0.02)
    assert vote["accuracy"] == pytest.approx(94 / 95)


def test_compare_on_a_users_table_with_the_published_rows(cli, tmp_path):
    cases = REFERENCE / "liability-field-cases.csv"
    options = ("--with-published", "--grid-search", "--folds", 2, "--figures", tmp_path, "--json")
    models = cli("liability", "compare", cases, *QUICK, *options).json["models"]
    assert len({each["method"] for each in models}) == 10
    assert {(each["count"], each["paper"]) for each in models} == {(99, None)}
    assert sum(each["search"] is not None for each in models) == 8
    assert {path.stem for path in tmp_path.iterdir()} == {"confusion", "scores", "convergence"}
    printed = cli("liability", "compare", PUBLISHED_ROWS, "--with-published", "--method", "gwo-svm", *QUICK).out
    assert all(text in printed for text in ("search's own score", "printed in the paper", "98.9 %", "count once"))


def test_an_svm_gives_no_grade_well_outside_its_training_rows(svm):
    far = [(5, 30, 60, 90), (5, 19, 120, 37), (">500", 3, 2, 10), (240, 3.1, 2.4, 10.2)]
    rows = liability.grade_rows(
        [dict(zip(("dt_ms", "wet", "ke", "rc_mpa"), each, strict=True)) for each in far], model=svm
    )["rows"]
    assert [row["grade"] for row in rows] == [None, None, None, "weak"]
    assert [row["probabilities"] for row in rows[:3]] == [None] * 3
    assert (rows[0]["review_reasons"], rows[0]["vote"]) == (["outside_training_range"], "strong")
    for row in liability.grade(PUBLISHED_ROWS, model=svm)["rows"]:
        assert row["probabilities"][row["grade"]] > 0.5
    assert liability.grade_rows([{"dt_ms": -1, "wet": 1, "ke": 1, "rc_mpa": 1}], model=svm)["rows"] == []


def test_numerals_are_never_guessed(cli, tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "m.model"
    table.write_text(
        TEXT.replace("published_grade", "verdict").replace("strong", "Ⅲ").replace("weak", "II").replace("none", "1"),
        "utf-8",
    )
    train = ("liability", "train", table, "-o", out, *QUICK)
    assert "`--grade-column`" in cli(*train).err
    assert "`--numerals`" in cli(*train, "--grade-column", "verdict").err
    assert not out.exists()
    assert (
        cli(*train, "--grade-column", "verdict", "--numerals", "I=none", "--json").json["validation"]["accuracy"] > 0.95
    )
    assert np.array_equal(read_model(out).arrays["weights"], liability.default_model().grader.weights)


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("Strong", 2),
        ("强冲击倾向性", 2),
        ("无冲击", 0),
        ("weak (III)", 1),
        ("Ⅲ类", 0),
        ("1.0", 2),
        ("not strong", None),
        ("4", None),
    ],
)
def test_grades_as_people_write_them(text, grade):
    assert read_grade(text, "I=strong") == grade


def test_bad_rows_are_listed_and_the_rest_trained_on(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        TEXT + "96,-1,2,3,4,weak\n97,>500,2,3,4,none\n98,9,2,3,4,medium\n99,9,,3,4,weak\n"
    )
    outcome = cli("liability", "train", table, "--method", "gwo-svm", "-o", tmp_path / "m", *QUICK, "--json")
    assert outcome.code == 3
    assert [error["row"] for error in outcome.json["errors"]] == [97, 98, 99, 100]
    assert outcome.json["validation"]["count"] == 95


@pytest.mark.parametrize("method", ["monotone", "gwo-svm", "cubic-svm"])
def test_two_grades_serve_even_with_one_row_of_the_second(cli, tmp_path, method):
    table, train = (
        tmp_path / "t.csv",
        ("liability", "train", tmp_path / "t.csv", "--method", method, "-o", tmp_path / "m", *QUICK),
    )
    table.write_text("\n".join(TEXT.splitlines()[:45]))
    assert "one class only: every row is strong" in cli(*train).err
    table.write_text("\n".join(TEXT.splitlines()[:46]))
    assert "No row is graded none" in cli(*train).out
    assert liability.grade(table, model=tmp_path / "m")["counts"]["strong"] >= 43


@pytest.mark.parametrize(
    "spoil", [lambda a: -a - 1, lambda a: a * np.nan, lambda a: a.ravel()[:0], lambda a: a[None, None], None]
)
def test_a_damaged_model_is_refused(svm, spoil):
    for file, names in ((liability.default_model().file, ["knots", "weights"]), (svm, ["kernel", "scale"])):
        for name in names:
            arrays = {key: array for key, array in file.arrays.items() if key != name}
            with pytest.raises(InputError, match="damaged"):
                load(ModelFile.build(file.manifest, arrays | ({name: spoil(file.arrays[name])} if spoil else {})))


def misprints(name, ours):
    """The cells that differ from ours by more than half a unit of their last printed digit."""
    with (REFERENCE / name).open() as file:
        return [
            (number, key, cell, round(mine[key], 5))
            for number, (printed, mine) in enumerate(zip(csv.DictReader(file), ours, strict=True), 1)
            for key, cell in printed.items()
            if isinstance(mine.get(key), float)
            and abs(mine[key] - float(cell)) > 0.500001 * 10 ** Decimal(cell).as_tuple().exponent
        ]


def test_tables_2_and_3_of_the_paper():
    described = liability.describe()
    assert misprints("liability-table-2.csv", described["statistics"]) == []
    assert misprints("liability-table-3.csv", [row["scaled"] for row in described["rows"]]) == []
    assert [each["count"] for each in described["shares"]] == [44, 45, 6]
    dt_wet = described["correlations"][0]
    assert dt_wet["r"] == pytest.approx(
        np.corrcoef([[row["dt_ms"], row["wet"]] for row in described["rows"]], rowvar=False)[0, 1]
    )
    assert dt_wet["p"] < 0.01


def test_a_descriptions_figures(cli):
    described = cli("liability", "describe", REFERENCE / "liability-field-cases.csv", "--json").json
    assert list(figures_of(described)) == ["shares", "boxes", "correlations", "ridges", "ridges-scaled"]
    assert all(b"</svg>" in render(described, name, "svg") for name in figures_of(described))
    assert "lower_quartile" in cli("liability", "describe").out
