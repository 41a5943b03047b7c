import base64
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocksense
from rocksense import InputError, crack, failure, liability
from rocksense.errors import NotFoundError
from rocksense.formats.figures.catalogue import Catalogue
from rocksense.formats.model_file import ModelFile
from rocksense.formats.reports import grades
from rocksense.formats.reports.chinese import CHINESE
from rocksense.science.failure import verdict
from rocksense.science.liability.standard import WARNINGS
from rocksense.workflows.liability.rows import GradedRow
from tests.liability_curves import known_curve

INPUTS = Path(__file__).parents[1] / "inputs"
HOSTILE = '<script>alert("x")</script> =SUM(A1) {0} {{7*7}} $\\frac$ &amp;'
WEAK = {"dt_ms": 240, "wet": 3.1, "ke": 2.4, "rc_mpa": 10.2}
STRONG = {"dt_ms": 38, "wet": 6.4, "ke": 7.1, "rc_mpa": 21.5}
TIED = {"dt_ms": 44, "wet": 5.7, "ke": 4.15, "rc_mpa": 7.8}
#: Units and symbols, which Chinese writes in Latin letters too.
SYMBOLS = {"MPa", "kPa", "psi", "kHz", "WET", "MFCC", "SVM", "APSO", "GWO", "Kappa", "Brier", "Wilson", "SHA", "JSON"}


class Page(HTMLParser):
    """A report as a browser takes it. ``prose`` leaves out code, and what is marked as English."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.prose, self.conclusion, self._open = set(), [], "", "", "", []
        self.html = html
        self.feed(html)
        sources = [value.removeprefix("data:image/svg+xml;base64,") for name, value in self.attributes if name == "src"]
        self.figures = [ElementTree.fromstring(base64.b64decode(each, validate=True)) for each in sources]
        self.labels = ["".join(each.itertext()) for svg in self.figures for each in svg.iterfind(".//{*}text")]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if tag not in ("meta", "img", "br"):
            self._open.append("code" if tag == "span" and ("lang", "en") in attributes else tag)

    def handle_endtag(self, tag):
        assert self._open.pop() in (tag, "code")

    def handle_data(self, data):
        if "style" not in self._open:
            data = re.sub(r"\s+", " ", data)
            self.text += f"{data} "
            self.prose += f"{data} " * (not {"code", "dd"} & set(self._open))
            self.conclusion += data * ("section" in self._open)


def page(subject, language="en"):
    return Page(rocksense.report(subject, language=language))


@pytest.fixture
def undrawn(monkeypatch):
    """Figures take most of a report's time, so tests of its words go without."""
    monkeypatch.setattr("rocksense.formats.reports.page.render", lambda *_: b"<svg/>")


@pytest.fixture(scope="module")
def liability_results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curves")
    time, load, travel = known_curve()
    header = "Time (s),Load (kN),Displacement (mm)"
    np.savetxt(folder / "a.csv", np.column_stack([time, load, travel]), delimiter=",", header=header, comments="")
    (folder / "list.csv").write_text("curve,seam\na.csv,3\n")
    quick = {"repeats": 1, "iterations": 2, "population": 3}
    model, training = liability.train(None, liability.TrainSettings(method="gwo-svm", **quick))
    return [
        liability.grade(INPUTS / "office-sheet.xlsx"),
        liability.grade(INPUTS / "office-sheet.xlsx", liability.GradeSettings(by="seam")),
        liability.grade_rows([TIED, {**WEAK, "dt_ms": None, "rc_mpa": 120}]),
        liability.group_indices(folder / "list.csv", "seam", liability.Shape(diameter_mm=50, height_mm=100)),
        liability.compare(None, liability.CompareSettings(method=("linear-svm", "apso-svm"), **quick)),
        training,
        model,
    ]


@pytest.fixture(scope="module")
def specimens(tmp_path_factory):
    return failure.write_examples(tmp_path_factory.mktemp("failure"), count=3, duration_s=2)


@pytest.fixture(scope="module")
def failure_results(specimens):
    settings = failure.TrainSettings(recipe="paper", folds=2)
    model, training = failure.train(specimens, settings)
    prediction = failure.predict(min(specimens.parent.glob("*.wav")), model)
    return [prediction, failure.evaluate(specimens, model), failure.analyse(specimens, settings), training, model]


@pytest.fixture(scope="module")
def crack_results(crack_prediction, crack_training, crack_examples):
    model, training = crack_training
    events = [{**each, "ra_ms_per_v": 3.0, "af_khz": 90.0} for each in crack_prediction["events"]]
    as_hits = {"events": events, "ra_af": {"tensile": len(events), "shear": 0, "unmeasured": 0, "agreement": 0.4}}
    unaligned = {"stages": [], "load_curve": {**crack_prediction["load_curve"], "aligned": False}}
    evaluation = crack.evaluate(crack_examples.clips, model)
    return [crack_prediction, crack_prediction | as_hits | unaligned, evaluation, training, model]


@pytest.fixture(params=["liability", "failure", "crack"])
def subjects(request):
    return request.getfixturevalue(f"{request.param}_results")


def facts(subject):
    if isinstance(subject, ModelFile):
        return subject.manifest["training_files"], subject.id, subject.manifest["simulated"]
    return subject["inputs"], subject.get("model", {}).get("id", ""), subject["simulated"]


def test_every_report_stands_alone_and_names_its_inputs_model_settings_and_limits(subjects, undrawn):
    for subject in subjects:
        made, (files, model_id, simulated) = page(subject), facts(subject)
        assert made.text.index("Conclusion") < made.text.index("Limits") < made.text.index("Settings")
        assert all(name in made.text for name in [model_id, *(each["name"] for each in files)])
        assert not made.tags & {"script", "link", "a", "iframe", "object"}
        assert not re.search(r"https?:|url\(|@import", made.html)
        assert ("SIMULATED DATA" in made.html) == ('@top-center { content: "SIMULATED' in made.html) == simulated
        assert not re.search(r"\b(nan|None|Undefined)\b(?!:| was set)", made.text)


def test_the_chinese_report_and_its_figures_are_chinese(subjects):
    for subject in subjects:
        made = page(subject, "zh")
        words = " ".join([made.prose, *made.labels])
        for file in facts(subject)[0]:
            words = words.replace(file["name"], "").replace(Path(file["name"]).stem + " ", " ")
        words = re.sub(r"--[a-z-]+|rocksense|simulated-\d|\bseam\b", "", words)
        assert set(re.findall("[A-Za-z]{3,}", words)) <= SYMBOLS
        assert "英文原文" not in made.conclusion


def test_a_liability_report_opens_with_the_gravest_grade(liability_results, undrawn):
    samples, seams = (page(each).conclusion for each in liability_results[:2])
    assert "Strong bursting liability in 2 of 5 samples" in samples
    assert "3号煤 / B-01; 3号煤 / B-02" in samples
    assert "in 1 of 3 groups" in seams
    chinese = page(liability.grade(INPUTS / "one-index-per-specimen.csv", liability.GradeSettings(by="seam")), "zh")
    assert "A：弱冲击倾向性" in chinese.conclusion
    assert all(name in chinese.text for name in ("动态破坏时间", "弹性能量指数", "冲击能量指数", "单轴抗压强度"))


def test_bad_rows_bounds_reviews_and_rulings_are_reported(tmp_path):
    made = page(liability.grade(INPUTS / "bad-cells.csv"))
    assert "Faults in the input: 2" in made.conclusion
    assert all(text in made.text for text in ("'3..1' is not a number", "> 500", "=SUM(A1:A9)"))
    (table := tmp_path / "t.csv").write_text("sample,dt_ms,wet,ke,rc_mpa\nB,44,5.7,4.15,7.8\n")
    ruling = liability.rule(table, "B", grade="strong", reason=HOSTILE, ruled_by="engineer")
    made = page(liability.grade(table, rulings=[ruling]))
    assert "review: 1. An engineer has ruled: strong." in made.conclusion
    assert "vote is tied" in made.text
    assert HOSTILE in made.text


def test_rounding_never_puts_an_index_on_a_limit():
    assert grades.index_text({"wet": 4.9999999}, "wet") == "4.9999999"
    assert grades.index_text({"wet": 5.0}, "wet") == "5"
    assert grades.index_text({"wet": 10 / 3}, "wet") == "3.3333"


def test_only_the_users_own_columns_name_a_row():
    assert GradedRow.__required_keys__ | GradedRow.__optional_keys__ == grades.OWN_FIELDS


def test_a_failure_report_gives_the_alarm_and_never_calls_a_flagged_recording_safe(failure_results, undrawn):
    prediction = failure_results[0]
    assert f"first raised at {prediction['alarms'][0]['time_s']:.2f} s" in page(prediction).conclusion
    assert prediction["verdict"] in page(prediction).conclusion
    flagged = prediction | {"alarms": [], "state": "unknown", "flagged": {"clipped": 1}}
    assert "the recording cannot be called safe" in page(flagged).conclusion


def test_a_models_report_opens_with_its_verdict(failure_results, undrawn):
    _, evaluation, _, training, model = failure_results
    assert "Too little data" in page(model).conclusion
    assert page(model).conclusion == page(training).conclusion
    assert "not held out" in page(evaluation).conclusion


def test_a_crack_report_gives_shares_and_admits_a_flattering_score(crack_results, undrawn):
    prediction, _, evaluation, training, _ = crack_results
    assert f"{100 * prediction['totals']['other_share']:.0f} % shear" in page(prediction).conclusion
    assert f"From {prediction['takeover_s']:.2f} s on, shear" in page(prediction).conclusion
    assert "that score is optimistic" in page(evaluation).conclusion
    assert f"trained on {evaluation['seen_in_training'][0]}" in page(evaluation | {"notes": []}).conclusion
    assert "of held-out clips" in page(training).conclusion


def test_a_test_without_events_has_a_report(crack_prediction):
    totals = {name: None if "share" in name else 0 for name in crack_prediction["totals"]}
    quiet = crack_prediction | {"events": [], "stages": [], "totals": totals, "takeover_s": None}
    assert "No events were found" in page(quiet).conclusion


@pytest.mark.parametrize("groups", [3, 8])
@pytest.mark.parametrize("margins", [None, [0.1, 0.1, 0.1], [0.1, -0.1, 0.1], [-0.1, -0.1, -0.1]])
def test_every_verdict_has_its_chinese(margins, groups):
    early = margins and {"model": 0.7 + np.array(margins), "elapsed_time": np.full(3, 0.7)}
    assert not re.search("[a-z]", CHINESE.prose(verdict._judge(early or {}, groups)["text"]))


def test_warnings_have_their_chinese_and_an_unknown_note_is_marked_as_english():
    assert all(map(CHINESE.prose, WARNINGS))
    note = "No row is graded none. Mind the gap."
    assert (
        f'［英文原文］</small> <span lang="en">{note}'
        in page(liability.grade_rows([WEAK]) | {"notes": [note]}, "zh").html
    )


def test_a_catalogue_fills_its_slots_and_leaves_names_alone():
    catalogue = Catalogue({"shear": "剪切", "# of {}": "{1}中的 {0}", "It is #.": "为 {}。"})
    assert catalogue.label("1,200 of Shear\nB-01 {0}") == "剪切中的 1,200\nB-01 {0}"
    assert catalogue.label("It is -0.5. It\nis 2.") == "为 -0.5。\n为 2。"
    assert catalogue.prose("It is 3. It is late.") is None


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_name_of_html_or_a_formula_stays_text_in_page_and_figure(failure_results, language):
    table = page(liability.grade_rows([{HOSTILE: HOSTILE, **STRONG}]), language)
    figure = page(failure_results[0] | {"inputs": [{"name": f"{HOSTILE}\x00", "bytes": 1}]}, language)
    assert HOSTILE in table.conclusion
    assert any(HOSTILE in label for label in figure.labels)
    assert "script" not in table.tags | figure.tags
    assert figure.figures[0].find(".//{*}script") is None


@given(st.text(st.characters(), max_size=40))
def test_no_name_changes_the_pages_structure(name):
    def made(text):
        # With no row to draw, an example takes a millisecond.
        left_out = [{"row": 1, "reason": text, "text": text}]
        result = liability.grade_rows([{**WEAK, "ke": -1}]) | {"inputs": [{"name": f"a{text}", "bytes": 1}]}
        return page(result | {"left_out": left_out, "settings": {"by": text}}, "zh")

    assert made(name).attributes == made("plain").attributes
    assert made(name).html.encode()


def test_thousands_of_rows_make_a_small_report_that_keeps_the_gravest_and_says_what_it_left_out(failure_results):
    made = page(liability.grade_rows([{"sample": "usual", **WEAK}] * 20_000 + [{"sample": "the last", **STRONG}]))
    assert "Of 20,001 rows, the 200 gravest are listed" in made.text
    assert "the last" in made.conclusion
    random, prediction = np.random.default_rng(0), failure_results[0]
    windows = [
        {**prediction["windows"][0], "time_s": 0.04 * at, "probability": chance}
        for at, chance in enumerate(random.random(20_000).tolist())
    ]
    long = page(prediction | {"windows": windows, "alarms": prediction["alarms"][:1] * 2000})
    assert "The first 40 of 2,000" in long.text
    assert max(len(made.html), len(long.html)) < 500_000


def test_a_png_in_chinese_is_refused_where_it_would_be_boxes(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.get_font_names", lambda: ["DejaVu Sans"])
    result = liability.grade_rows([WEAK])
    with pytest.raises(InputError, match="Chinese font"):
        rocksense.render(result, "grades", "png", "zh")
    assert "动态破坏时间" in rocksense.render(result, "grades", "svg", "zh").decode()


def test_what_has_no_report_is_refused_by_its_cause(liability_results):
    model = liability_results[-1]
    with pytest.raises(NotFoundError, match=r"liability\.description result has no report"):
        rocksense.report(liability.describe())
    with pytest.raises(InputError, match="en or zh"):
        rocksense.report(model, language="fr")
    validation = model.manifest["validation"]
    for changed in ({}, {**validation, "accuracy": "x"}, {**validation, "confusion": [[0] * 99] * 99}):
        with pytest.raises(InputError, match=r"damaged|no usable validation"):
            rocksense.report(ModelFile.build({**model.manifest, "validation": changed}, model.arrays))


def test_the_commands_give_the_librarys_report(cli, tmp_path, monkeypatch, liability_results):
    table, direct, later = INPUTS / "office-sheet.xlsx", tmp_path / "direct.HTML", tmp_path / "later.html"
    assert cli("liability", "grade", table, "-o", direct, "--language", "zh").code == 0
    assert direct.read_text("utf-8") == rocksense.report(liability.grade(table), language="zh")
    # PowerShell saves what it is handed as UTF-16.
    (saved := tmp_path / "grades.json").write_text(cli("liability", "grade", table, "--json").out, "utf-16")
    monkeypatch.setenv("ROCKSENSE_LANGUAGE", "zh")
    assert cli("report", saved, "-o", later).code == 0
    assert later.read_bytes() == direct.read_bytes()
    liability_results[-1].save(model := tmp_path / "ours")
    assert cli("report", model, "-o", later, "--language", "en").code == 0
    assert "Validation of a bursting-liability model" in later.read_text("utf-8")


def test_the_failure_and_crack_commands_save_reports(
    cli, tmp_path, specimens, failure_results, crack_training, crack_examples, undrawn
):
    failure_results[-1].save(tmp_path / "failure")
    crack_training[0].save(tmp_path / "crack")
    for task, command, source, title in [
        ("failure", "predict", min(specimens.parent.glob("*.wav")), "声发射破坏概率报告"),
        ("failure", "evaluate", specimens, "破坏概率模型验证报告"),
        ("crack", "predict", next(iter(crack_examples.training)), "裂纹类型识别报告"),
        ("crack", "evaluate", crack_examples.clips, "裂纹类型模型验证报告"),
    ]:
        assert (
            cli(task, command, source, "--model", tmp_path / task, "-o", tmp_path / "r.html", "--language", "zh").code
            == 0
        )
        assert title in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("dt_ms,wet\n1,2\n", "r.html", "neither a model file nor a result"),
        ("[" * 100_000, "r.html", "neither a model file nor a result"),
        ("{}", "r.html", "not a rocksense result"),
        (json.dumps({"result": "failure.prediction"}), "r.html", "damaged"),
        ("{}", "r.pdf", "end the name in .html"),
    ],
    ids=["table", "nested", "other JSON", "damaged", "suffix"],
)
def test_a_refused_report_spoils_no_file(cli, tmp_path, content, name, cause):
    (tmp_path / "given").write_text(content)
    (tmp_path / name).write_text("earlier")
    outcome = cli("report", tmp_path / "given", "-o", tmp_path / name)
    assert (outcome.code, cause in outcome.err) == (1, True)
    assert (tmp_path / name).read_text() == "earlier"
