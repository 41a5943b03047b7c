import io

import pytest
import soundfile

from rocksense import RocksenseError, crack
from rocksense.formats.model_file import ModelFile


@pytest.fixture(scope="module")
def clips(api, resnet, crack_examples):
    return [
        {"recording": {"file_ids": [api.upload(path)]}, "label": label, "specimen": path.stem}
        for path, label in crack_examples.training.items()
    ]


@pytest.fixture(scope="module")
def training(api, clips):
    return api.run("/v1/crack/trainings", {"clips": clips, "name": "simulated granite"})


@pytest.fixture(scope="module")
def job(api, crack_examples, crack_model):
    """A prediction with the model that the library trained."""
    model = api.request("POST", "/v1/models", params={"name": "desk"}, content=crack_model.file.content).json()
    body = {
        "recording": {"file_ids": [api.upload(crack_examples.recording)]},
        "load_log": {"file_id": api.upload(crack_examples.load_log)},
        "model_id": model["id"],
    }
    return api.post("/v1/crack/predictions", body)


def probabilities(rows):
    return [row["probability"] for row in rows]


def test_training_and_scoring_give_the_librarys_numbers(api, clips, training, crack_training, crack_examples):
    assert training["validation"] == crack_training[1]["validation"]
    assert probabilities(training["clips"]) == pytest.approx(probabilities(crack_training[1]["clips"]), abs=1e-3)
    model_id = training["model"]["id"]
    served = api.run("/v1/crack/evaluations", {"clips": clips[:1], "model_id": model_id})
    downloaded = ModelFile.parse(api.request("GET", f"/v1/models/{model_id}/file").content, "downloaded")
    local = crack.predict(next(iter(crack_examples.training)), downloaded)
    assert probabilities(served["clips"]) == pytest.approx(probabilities(local["events"]), abs=1e-4)


def test_prediction_gives_the_librarys_story_and_figures(api, job, crack_prediction):
    result = api.result(job["id"])
    assert probabilities(result["events"]) == pytest.approx(probabilities(crack_prediction["events"]), abs=1e-4)
    assert (result["stages"], result["takeover_s"]) == (crack_prediction["stages"], crack_prediction["takeover_s"])
    assert api.request("GET", f"/v1/jobs/{job['id']}/figures/probability").content.startswith(b"\x89PNG")


def test_a_curve_alone_gives_the_stages_of_the_prediction(api, job):
    prediction = api.result(job["id"])
    stages = api.post("/v1/crack/stages", {"load_log": job["params"]["load_log"]})
    ends = [stage["end_s"] + prediction["load_curve"]["clock_offset_s"] for stage in api.result(stages["id"])["stages"]]
    assert ends == pytest.approx([stage["end_s"] for stage in prediction["stages"][:4]], abs=0.03)
    assert api.request("GET", f"/v1/jobs/{stages['id']}/figures/stages").content.startswith(b"\x89PNG")


def test_the_next_training_uses_relabelled_and_excluded_events(api, clips, training):
    recording = clips[0]["recording"]
    first, second, *_ = api.run("/v1/crack/events", {"recording": recording})["events"]
    labels = [
        api.request(
            "PUT", "/v1/crack/labels", json={"recording": recording, "start_s": event["start_s"], "label": label}
        ).json()
        for event, label in ((first, "mixed"), (first, "shear"), (second, None))
    ]
    try:
        listed = api.items("/v1/crack/labels", file_id=recording["file_ids"][0])
        assert [each["label"] for each in listed] == [None, "shear"]
        assert api.run("/v1/crack/trainings", {"clips": clips})["counts"] == {"tensile": 46, "shear": 49}
    finally:
        for label in labels[1:]:
            api.request("DELETE", f"/v1/crack/labels/{label['id']}")
    assert api.run("/v1/crack/trainings", {"clips": clips})["model"] == training["model"]


def test_the_least_sure_list_shrinks_as_events_are_labelled(api, job):
    result, path = api.result(job["id"]), f"/v1/crack/predictions/{job['id']}/least-sure"
    ranked = list(api.items(path, limit=30))
    assert ranked[:20] == [result["events"][index] for index in result["least_sure"]]
    assert len(ranked) == len(result["events"])
    body = {"recording": job["params"]["recording"], "start_s": ranked[0]["time_s"], "label": None}
    label = api.request("PUT", "/v1/crack/labels", json=body).json()
    assert api.get(path, limit=2)["items"] == ranked[1:3]
    api.request("DELETE", f"/v1/crack/labels/{label['id']}")


def test_one_clip_is_heard_seen_and_judged_at_once(api, job):
    event, model_id = api.result(job["id"])["events"][5], job["params"]["model_id"]
    body = {
        "recording": job["params"]["recording"],
        "model_id": model_id,
        "start_s": event["start_s"],
        "channel": event["channel"],
    }
    assert api.post("/v1/crack/clips/verdict", body)["probability"] == pytest.approx(event["probability"], abs=1e-4)
    samples, rate = soundfile.read(io.BytesIO(api.request("POST", "/v1/crack/clips/sound", json=body).content))
    assert (len(samples), rate) == (3840, 192_000)
    verdict = api.post(
        "/v1/crack/verdicts", {"samples": samples.tolist(), "sample_rate_hz": rate, "model_id": model_id}
    )
    assert verdict["probability"] == pytest.approx(event["probability"], abs=0.02)
    assert len(api.post("/v1/crack/clips/view?layers=true", body)["layers"]["pool5"]) == 512
    assert api.request("POST", "/v1/crack/clips/figures/spectrogram", json=body).content.startswith(b"\x89PNG")


def test_bad_requests_name_the_cause(api, upload, clips, job):
    recording, model_id = clips[0]["recording"], job["params"]["model_id"]
    junk = {"file_ids": [upload("junk.wav", b"\x00\x01 no sound" * 50)]}
    for path, body, cause in [
        ("trainings", {"clips": clips[:2]}, "one class only"),
        ("trainings", {"clips": clips, "clip": {"clip_ms": 0.01}}, "clip_ms"),
        ("predictions", {"recording": junk, "model_id": model_id}, "junk.wav"),
        ("verdicts", {"samples": [0, 1], "sample_rate_hz": 48_000, "model_id": model_id}, "48,000 Hz"),
        ("verdicts", {"samples": [0, 0], "sample_rate_hz": 192_000, "model_id": model_id}, "silent"),
        ("clips/view", {"recording": recording, "start_s": 99}, "no sound at 99 s"),
        ("clips/view", {"recording": recording, "start_s": 1, "channel": "9"}, "no channel '9'"),
    ]:
        with pytest.raises(RocksenseError, match=cause):
            api.run(f"/v1/crack/{path}", body)
