import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import soundfile
from matplotlib.figure import Figure

from rocksense import InputError, failure, open_recording, read_model
from rocksense.errors import SetupError
from rocksense.formats.figures import figures_of, render
from rocksense.formats.load_log import read_load_log, write_load_log
from rocksense.formats.model_file import ModelFile
from rocksense.formats.recordings.wav import write_wav
from rocksense.formats.source import LocalFile
from rocksense.science.recording import Segment
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.failure import measuring

PAPER = failure.TrainSettings(recipe="paper")
QUICK = replace(PAPER, folds=2)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return failure.write_examples(tmp_path_factory.mktemp("coal"), count=5, duration_s=3)


@pytest.fixture(scope="module")
def wav(table):
    return table.with_name("simulated-5.wav")


@pytest.fixture(scope="module")
def model(table):
    """Trained without the fifth specimen."""
    file, _ = failure.train(failure.read_specimens(table)[:4], failure.TrainSettings(folds=2))
    file.save(table.with_name("auto.model"))
    return table.with_name("auto.model")


def rewritten(wav, path, change, rate=1e6):
    write_wav(path, [change(soundfile.read(wav, dtype="int16", always_2d=True)[0]).astype(np.int16)], rate)
    return path


def test_train_evaluate_and_predict(cli, table, wav, tmp_path):
    saved = tmp_path / "paper.model"
    trained = cli("failure", "train", table, "--recipe", "paper", "--folds", 2, "-o", saved, "--json").json
    assert trained["simulated"]
    assert trained["validation"]["balanced_accuracy"] > 0.75
    assert saved.read_bytes() == failure.train(table, QUICK)[0].content
    scores = cli("failure", "evaluate", table, "--model", saved, "--json").json
    assert scores["verdict"]["text"].startswith("These scores are not held out: 5 of the 5")
    answer = cli("failure", "predict", wav, "--model", saved, "--json").json
    weights = read_model(saved).arrays["classifier.weights"]
    expected = 1 / (1 + np.exp(-(failure.measure(wav).mfcc @ weights[:12] + weights[-1])))
    np.testing.assert_allclose([each["probability"] for each in answer["windows"]], expected, atol=1e-12)
    assert answer["alarms"][0]["time_s"] == pytest.approx(answer["alarms"][0]["start_s"] + 0.2)
    assert render(answer, "probability").startswith(b"\x89PNG")


def test_people_read_the_verdict_first(cli, table, wav, model, tmp_path):
    lines = cli("failure", "train", table, "--recipe", "paper", "--folds", 2, "-o", tmp_path / "m").out.splitlines()
    assert lines[0].startswith("SIMULATED DATA")
    assert "baselines" in lines[1]
    assert "Too few specimens" in cli("failure", "predict", wav, "--model", model).out
    assert "Proposed offset" in cli("failure", "align", table).out


def test_a_new_specimen_is_scored_as_held_out(table, model):
    scores = failure.evaluate(failure.read_specimens(table)[4:], model)
    assert scores["seen_in_training"] == []
    assert scores["pre_peak_balanced_accuracy"] > 0.75


def test_the_analyses_print_export_and_draw(cli, table, tmp_path):
    printed = cli("failure", "analyse", table, "--folds", 2, "-o", tmp_path / "all.json").out
    assert "12 MFCCs and noise" in printed
    result = json.loads((tmp_path / "all.json").read_bytes())
    names = [name for name in figures_of(result) if name[-1] not in "2345"]
    assert len(names) == 14
    for name in names:
        figures_of(result)[name](figure := Figure())
        assert figure.axes[0].has_data(), name


def test_features_save_as_npy_and_csv(cli, wav, tmp_path):
    for name in ("f.npy", "f.csv"):
        assert cli("failure", "features", wav, "--recipe", "paper", "-o", tmp_path / name).code == 0
    array, text = (
        np.load(tmp_path / "f.npy"),
        np.loadtxt(tmp_path / "f.csv", delimiter=",", skiprows=1, usecols=range(3, 15)),
    )
    assert array.shape == (open_recording(wav).samples // 40_000, 12)
    np.testing.assert_allclose(text, array)


def test_threads_chunks_and_cutting_short_change_nothing(wav, model, tmp_path, monkeypatch):
    whole = failure.predict(wav, model)
    short = failure.predict(rewritten(wav, tmp_path / "short.wav", lambda samples: samples[:1_234_567]), model)
    assert short["windows"] == whole["windows"][:30]
    monkeypatch.setattr(measuring, "_SPAN_SAMPLES", 7 * 40_000)
    monkeypatch.setattr(measuring, "_BLOCK_SAMPLES", 3 * 40_000)
    for threads in ("1", "3"):
        monkeypatch.setenv("ROCKSENSE_THREADS", threads)
        assert failure.predict(wav, model) == whole
    monkeypatch.setenv("ROCKSENSE_THREADS", "all")
    with pytest.raises(SetupError, match="ROCKSENSE_THREADS"):
        failure.predict(wav, model)


def test_no_window_crosses_a_gap(wav, model):
    recording = replace(open_recording(wav), segments=(Segment(0, 100_000, 0.0), Segment(100_000, 230_000, 5.0)))
    measure = failure.load(read_model(model)).measure
    (span,) = measure.spans(recording)
    rows = measure.run(recording, span, lambda _: None)
    assert rows["time_s"] == pytest.approx([0, 0.04, 5, 5.04, 5.08])


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        (lambda samples: samples.clip(-3000, 3000) * 10, "other_level"),
        (lambda samples: samples / 5, "other_level"),
        (lambda samples: samples.clip(-20, 20), "clipped"),
        (lambda samples: samples * 0, "silence"),
        (lambda samples: np.hstack([samples, samples * 0]), "dead_channel"),
        (lambda samples: np.diff(samples // 2, axis=0), "unlike_training"),
    ],
)
def test_a_recording_unlike_the_training_data_is_never_safe(wav, model, tmp_path, change, flag):
    assert failure.predict(wav, model)["windows"][5]["state"] == "safe"
    answer = failure.predict(rewritten(wav, tmp_path / "odd.wav", change), model)
    assert flag in answer["flagged"]
    assert "safe" not in {each["state"] for each in answer["windows"]}


def test_what_a_model_cannot_serve_is_named(cli, table, wav, model, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "table.csv").write_text(f"specimen,recording\na,{wav}\n")
    cases = {
        "sample rate of 2,000,000 Hz": [
            "predict",
            rewritten(wav, tmp_path / "fast.wav", np.copy, 2e6),
            "--model",
            model,
        ],
        "shorter than one window": ["predict", rewritten(wav, tmp_path / "b.wav", lambda x: x[:99]), "--model", model],
        "in volts at the sensor": ["predict", wav, "--gain-db", 20, "--model", model],
        "empty": ["predict", tmp_path / "empty.wav", "--model", model],
        "not a rocksense model": ["predict", wav, "--model", wav],
        "load_log": ["train", tmp_path / "table.csv", "-o", tmp_path / "m"],
        "--critical-ratio": ["train", table, "--critical-ratio", 80, "-o", tmp_path / "m"],
    }
    for cause, arguments in cases.items():
        outcome = cli("failure", *arguments)
        assert (outcome.code, cause in outcome.err) == (1, True), outcome.err


def test_offsets_are_proposed_or_asked_for_and_never_assumed(table, tmp_path):
    specimens = []
    for each in failure.read_specimens(table):
        log = read_load_log(each.load_log)
        write_load_log(tmp_path / log.name, log.time_s() + 7, -log.load.values, simulated=True)
        specimens.append(replace(each, load_log=LocalFile(tmp_path / log.name), clock_offset_s=None))
    result = failure.train(specimens, QUICK)[1]
    assert [each["clock_offset_s"] for each in result["clocks"]] == pytest.approx([-7] * 5, abs=0.1)
    assert any("fracture burst" in note for note in result["notes"])
    assert render(failure.align(specimens), "alignment").startswith(b"\x89PNG")

    write_load_log(tmp_path / log.name, log.time_s()[:30] + 7, log.load.values[:30], simulated=True)
    with pytest.raises(InputError, match=r"offset of simulated-5 .*0 if recorder and machine started together"):
        failure.train(specimens, QUICK)
    notes = failure.train(specimens, QUICK, clock=failure.ClockSettings(clock_offset_s=-7))[1]["notes"]
    assert any("simulated-5.csv ends before the peak" in note for note in notes)


def test_one_recording_under_two_names_stays_in_one_fold(table):
    specimens = failure.read_specimens(table)
    folds = failure.train([*specimens, replace(specimens[0], name="again")], PAPER)[1]["validation"]["folds"]
    assert ["simulated-1", "again"] in [fold["specimens"] for fold in folds]


@pytest.mark.parametrize(
    "damage",
    [
        {"bank.first": np.full(40, 10**6)},
        {"classifier.weights": np.zeros(3)},
        {"classifier.calibration": np.array([np.nan, 0])},
        {"classifier.roots": np.array([0]), "classifier.nodes": np.array([[0, 0, 0]]), "classifier.values": np.ones(1)},
        {"familiarity.limits": np.zeros(2, np.int8)},
        {"hop_samples": 0},
        {"window_samples": 10**12},
        {"threshold": "high"},
    ],
)
def test_a_damaged_model_is_refused(model, damage):
    file = read_model(model)
    arrays = {name: damage.get(name, array) for name, array in file.arrays.items()}
    settings = {name: damage.get(name, value) for name, value in file.manifest["settings"].items()}
    with pytest.raises(InputError, match="damaged"):
        failure.load(ModelFile.build({**file.manifest, "settings": settings}, arrays))


def test_predicting_imports_nothing_slow(wav, model):
    script = (
        "import sys, rocksense; rocksense.failure.predict(*sys.argv[1:]);"
        "print({'sklearn', 'librosa', 'matplotlib', 'polars', 'pandas', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, wav, model], text=True).strip() == "set()"


@pytest.fixture(scope="module")
def pla(field_data):
    return field_data / "pla-tensile/specimens.csv"


class Remembering(Runner):
    """Measures each recording once, as a server does."""

    def extract(self, requests):
        return [measured_once(request) for request in requests]


@cache
def measured_once(request):
    return LOCAL.extract([request])[0]


def test_the_default_recipe_on_real_specimens(pla, wav):
    file, result = failure.train(pla, runner=Remembering())
    assert result["validation"]["balanced_accuracy"] >= 0.89
    assert result["validation"]["pre_peak_balanced_accuracy"] >= 0.80
    with pytest.raises(InputError, match="sample rate"):
        failure.predict(wav, file)


def test_the_paper_recipe_on_real_specimens(pla):
    validation = failure.train(pla, PAPER, runner=Remembering())[1]["validation"]
    assert validation["balanced_accuracy"] == pytest.approx(0.6, abs=0.03)


def test_specimens_take_any_header_and_unit(cli, table):
    (own := table.with_name("own.csv")).write_text(
        "Core,Sound,load_log,offset\n" + f"A,simulated-1.wav,{failure.read_specimens(table)[0].load_log.name},1500"
    )
    assert "specimen=HEADER" in cli("failure", "align", own).err
    options = ["--column", "specimen=Core", "--column", "recording=Sound", "--unit", "clock_offset_s=ms"]
    (found,) = cli("failure", "align", own, *options, "--json").json["specimens"]
    assert (found["specimen"], found["given_offset_s"]) == ("A", 1.5)


def test_real_clocks_align_and_every_miss_is_unsure(pla):
    found = failure.align(pla, runner=Remembering())["specimens"]
    sure = [abs(each["clock_offset_s"] - each["given_offset_s"]) for each in found if each["sure"]]
    assert len(sure) >= 14
    assert max(sure) <= 1


def test_a_bad_row_of_specimens_costs_only_itself(table, cli):
    rows = table.read_text().splitlines()
    listed = table.with_name("some-bad.csv")
    listed.write_text("\n".join([*rows[:4], "S4,simulated-4.wav,simulated-4.csv,abc", "S5,lost.wav,simulated-5.csv,0"]))
    outcome = cli("failure", "train", listed, "--recipe", "paper", "-o", listed.with_suffix(".model"), "--json")
    assert (outcome.code, len(outcome.json["clocks"])) == (3, 3)
    assert [error["row"] for error in outcome.json["errors"]] == [5, 6]


def test_an_offset_that_the_fracture_contradicts_is_doubted_and_an_impossible_one_refused(table):
    first, *others = failure.read_specimens(table)[:3]
    notes = failure.train([replace(first, clock_offset_s=-0.8), *others], QUICK)[1]["notes"]
    assert [note.partition(":")[0] for note in notes if "its fracture says" in note] == [first.name]
    with pytest.raises(InputError, match="wholly outside its recording"):
        failure.train([replace(first, clock_offset_s=500), *others], QUICK)
