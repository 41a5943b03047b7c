import pytest

from rocksense import open_recording
from rocksense.formats.resnet_weights import VARIABLE


@pytest.fixture
def model(crack_model, tmp_path):
    crack_model.file.save(tmp_path / "crack.model")
    return tmp_path / "crack.model"


def test_train_evaluate_and_predict(cli, resnet, crack_examples, tmp_path):
    tensile, *_, shear = crack_examples.training
    clips, model = tmp_path / "clips.csv", tmp_path / "new.model"
    clips.write_text(f"recording,label\n{tensile},tensile\n{shear},shear\n")
    trained = cli("crack", "train", clips, "-o", model, "--notch-hz", 350)
    assert (trained.code, "Mean" in trained.out, "optimistic" in trained.out) == (0, True, True)
    assert cli("crack", "evaluate", clips, "--model", model, "--json").json["balanced_accuracy"] == 1
    predicted = cli("crack", "predict", shear, "--model", model, "--json", "-o", tmp_path / "events.csv").json
    assert [event["label"] for event in predicted["events"]] == ["shear"] * 16
    assert predicted["settings"]["notch_hz"] == [350]
    assert len((tmp_path / "events.csv").read_text(encoding="utf-8").splitlines()) == 17


def test_the_story_is_printed_for_people(cli, model, crack_examples):
    shown = cli(
        "crack", "predict", crack_examples.recording, "--model", model, "--load-log", crack_examples.load_log
    ).out
    for words in ("SIMULATED DATA", "elastic-plastic", "unfamiliar", "shear events take over at"):
        assert words in shown


def test_an_event_can_be_found_and_saved_without_a_model(cli, crack_examples, tmp_path):
    recording = next(iter(crack_examples.training))
    start_s = cli("crack", "events", recording, "--json").json["events"][0]["start_s"]
    cli(
        "crack",
        "clip",
        recording,
        "--start-s",
        start_s,
        "--sound",
        tmp_path / "clip.wav",
        "--slowed-by",
        8,
        "--normalise",
    )
    clip = open_recording(tmp_path / "clip.wav")
    assert (clip.samples, clip.sample_rate_hz, clip.simulated) == (3840, 24_000, True)
    assert abs(clip.values(0, 3840)).max() == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", [], "empty"),
        (b"\x00\x01 no sound" * 50, [], "bad.wav"),
        (None, ["--stage-ends-s", 1], "--stage-ends-s"),
        (None, ["--margin-db", "nan"], "--margin-db"),
        (None, ["--weights", "nowhere"], "model.safetensors"),
    ],
)
def test_bad_input_gets_a_short_error(cli, model, crack_examples, tmp_path, monkeypatch, content, options, cause):
    monkeypatch.setenv(VARIABLE, "")  # So that what --weights sets is undone.
    recording = next(iter(crack_examples.training))
    if content is not None:
        (recording := tmp_path / "bad.wav").write_bytes(content)
    outcome = cli("crack", "predict", recording, "--model", model, *options)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert cause in outcome.err


def test_simulating_overwrites_nothing(cli, tmp_path):
    (tmp_path / "clips.csv").write_text("mine")
    assert "exists already" in cli("crack", "simulate", tmp_path).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
