from dataclasses import replace

import numpy as np
import pytest

from rocksense import InputError, crack
from rocksense.formats.model_file import ModelFile
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.simulation.crack_sounds import sound
from rocksense.workflows.inputs import as_recording


def write_clips(path, kind, count, seed=0, quiet=0):
    """Clips of 20 ms end to end, each with `quiet` samples before its sound."""
    random = np.random.default_rng(seed)
    clips = [np.r_[np.zeros(quiet), sound(kind, random)][:3840] + random.normal(0, 0.05, 3840) for _ in range(count)]
    write_wav(path, [0.05 * np.concatenate(clips, dtype=np.float32)], 192_000)
    return as_recording(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("clips")


@pytest.fixture(scope="module")
def rows(folder, resnet):
    files = {kind: write_clips(folder / f"{kind}.wav", kind, 4, quiet=800) for kind in ("tensile", "shear")}
    return [crack.ClipRow(file, kind, start_s=0.02 * index) for kind, file in files.items() for index in range(4)]


@pytest.fixture(scope="module")
def trained(rows):
    return crack.train(rows)


def test_whole_recordings_train_with_their_specimens_held_out(crack_training):
    file, result = crack_training
    assert result["counts"] == {"tensile": 48, "shear": 48}
    assert (result["validation"]["held_out"], result["validation"]["optimistic"]) == ("specimens", False)
    assert [fold["clips"] for fold in result["folds"]] == [32, 16, 16, 16, 16]
    assert result["validation"]["accuracy"] > 0.95
    assert result["simulated"]
    assert file.manifest["simulated"]
    assert len(file.manifest["training_files"]) == 6


def test_one_recording_a_class_is_called_optimistic_and_training_repeats(rows, trained):
    file, result = trained
    assert (result["validation"]["held_out"], result["validation"]["optimistic"]) == ("clips", True)
    assert "optimistic" in result["notes"][-1]
    assert not result["simulated"]
    assert crack.train(rows)[0].content == file.content
    assert file.manifest["validation"]["notes"] == result["notes"]
    scores = crack.evaluate(rows, file)
    assert "optimistic" in scores["notes"][-1]
    assert (scores["optimistic"], scores["seen_in_training"]) == (True, ["tensile.wav", "shear.wav"])


def test_later_events_are_cut_as_the_user_cut_the_training_clips(trained):
    assert crack.load(trained[0]).recipe.lead_samples == pytest.approx(800, abs=20)


def test_a_copy_of_a_recording_is_no_second_specimen(rows, tmp_path):
    copies = [
        crack.ClipRow(write_clips(tmp_path / f"{kind}2.wav", kind, 4, quiet=800), kind) for kind in ("tensile", "shear")
    ]
    result = crack.train(rows + copies)[1]
    assert (result["validation"]["count"], result["validation"]["held_out"]) == (16, "clips")


def test_a_copy_under_another_specimens_name_is_no_second_specimen(tmp_path, resnet):
    clips = [
        crack.ClipRow(write_clips(tmp_path / f"{kind}{copy}.wav", kind, 2, quiet=800), kind, f"{kind}{copy}")
        for kind in ("tensile", "shear")
        for copy in (1, 2)
    ]
    validation = crack.train(clips)[1]["validation"]
    assert (validation["held_out"], validation["optimistic"]) == ("clips", True)


def test_a_name_in_another_letter_case_is_no_second_specimen(tmp_path, resnet):
    clips = [
        crack.ClipRow(write_clips(tmp_path / f"{kind}{seed}.wav", kind, 4, seed, quiet=800), kind, spelled(kind))
        for kind in ("tensile", "shear")
        for seed, spelled in enumerate((str.lower, str.upper))
    ]
    validation = crack.train(clips)[1]["validation"]
    assert (validation["held_out"], validation["optimistic"]) == ("recordings", True)


def test_single_events_are_relabelled_and_excluded(crack_examples, crack_model, rows):
    recording = as_recording(next(iter(crack_examples.training)))
    starts = [event["start_s"] for event in crack.find_events(recording)["events"]]
    clips = [
        crack.ClipRow(recording, "tensile"),
        crack.ClipRow(recording, "shear", start_s=starts[0] + 0.003),
        crack.ClipRow(recording, None, start_s=starts[1]),
        *rows[-2:],
        crack.ClipRow(rows[-1].recording, None, start_s=rows[-1].start_s, corrects=True),
    ]
    assert not crack.evaluate(rows, crack_model)["optimistic"]
    judged = crack.evaluate(clips, crack_model)["clips"]
    assert [clip["start_s"] for clip in judged] == [starts[0], *starts[2:], 0.04]
    assert [clip["true_label"] for clip in judged] == ["shear", *["tensile"] * 14, "shear"]


def test_bad_rows_are_reported_and_the_rest_train(rows, folder):
    (folder / "clips.csv").write_text(
        "Recording;Label;start_s\ntensile.wav;Dry;0\ntensile.wav;dry;0.02\nshear.wav;Burnt;0\nshear.wav;burnt;0.07\n"
        "shear.wav;burnt;9\nlost.wav;dry;0\nshear.wav;burnt;soon\n"
    )
    result = crack.train(folder / "clips.csv")[1]
    assert (result["positive_label"], result["counts"]) == ("Burnt", {"Burnt": 2, "Dry": 2})
    assert [clip["padded"] for clip in result["clips"]] == [False, False, False, True]
    for cause, error in zip(("no sound at 9 s", "lost.wav does not exist", "soon"), result["errors"], strict=True):
        assert cause in error["message"]
    places = [(error["row"], error["column"], error["value"]) for error in result["errors"]]
    assert places == [(6, "start_s", "9.0"), (7, "recording", "lost.wav"), (8, "start_s", "soon")]


def test_bad_rows_of_a_list_are_numbered_from_one(rows, crack_model, tmp_path):
    (tmp_path / "junk.wav").write_bytes(b"\x00\x01 no sound" * 50)
    junk = crack.ClipRow(as_recording(tmp_path / "junk.wav"), "shear")
    errors = crack.evaluate([junk, rows[0], junk], crack_model)["errors"]
    assert [(error["row"], error["value"]) for error in errors] == [(1, "junk.wav"), (3, "junk.wav")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("recording,label\na.wav,x\n", "one class only"),
        ("recording,label\na.wav,x\nb.wav,y\nslow.wav,z\n", "have 3"),
        ("recording,label\na.wav,x\nslow.wav,y\n", "one sample rate"),
        ("recording,label\na.wav,x\na.wav,y\n", "labelled both"),
        ("recording,label,start_s\na.wav,x,0\nb.wav,y,0\n", "two different clips of each class"),
        ("recording,label\na.wav,x\nsilent.wav,y\n", "No events were found in silent.wav"),
        ("recording,label\na.wav,x\nclips.csv,y\n", "clips.csv"),
        ("recording,start_s\na.wav,0\n", "label"),
    ],
)
def test_clips_that_cannot_train_name_the_cause(resnet, tmp_path, table, cause):
    write_clips(tmp_path / "a.wav", "tensile", 1)
    write_clips(tmp_path / "b.wav", "shear", 1)
    write_wav(tmp_path / "slow.wav", [np.zeros(4000, np.int16)], 48_000)
    write_wav(tmp_path / "silent.wav", [np.zeros(40_000, np.int16)], 192_000)
    (tmp_path / "clips.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        crack.train(tmp_path / "clips.csv")


def test_a_label_that_the_model_does_not_know_is_refused(crack_model, rows):
    with pytest.raises(InputError, match="and not 'mixed'"):
        crack.evaluate([crack.ClipRow(rows[0].recording, "mixed")], crack_model)


@pytest.mark.parametrize(
    ("manifest", "arrays"),
    [
        ({"classes": ["one"]}, {}),
        ({"settings": {}}, {}),
        ({"training_files": [3]}, {}),
        ({}, {"weights": np.zeros(3)}),
        ({}, {"log_scale": np.array([np.nan])}),
        ({}, {"log_scale": np.array([400.0])}),
        ({}, {"precision": -np.ones(96)}),
    ],
)
def test_a_damaged_model_is_refused(crack_model, manifest, arrays):
    with pytest.raises(InputError, match="damaged"):
        crack.load(ModelFile.build(crack_model.file.manifest | manifest, crack_model.file.arrays | arrays))


@pytest.mark.parametrize(("recipe", "least"), [("paper", 0.90), ("auto", 0.95)])
def test_real_pencil_breaks(resnet, field_data, recipe, least):
    folder = field_data / "pencil-break"
    model, result = crack.train(
        folder / "clips.csv", crack.TrainSettings(recipe=recipe), crack.ClipSettings(clip_ms=0.1024)
    )
    assert result["validation"]["accuracy"] >= least
    if recipe == "auto":
        totals = crack.predict(folder / "30deg.wav", model)["totals"]
        assert totals["events"] == 82
        assert totals["other_share"] > 0.9


def test_tensile_is_the_positive_label_in_chinese_too(resnet, rows):
    chinese = [replace(row, label={"tensile": "张拉", "shear": "剪切"}[row.label]) for row in rows]
    assert crack.train(chinese)[1]["positive_label"] == "张拉"
