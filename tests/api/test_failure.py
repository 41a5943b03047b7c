import numpy as np
import pytest

from rocksense import RocksenseError, failure
from rocksense.formats.recordings.wav import write_wav
from rocksense.workflows.hits import HitSettings, find_hits


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return failure.write_examples(tmp_path_factory.mktemp("coal"), seed=5, count=3, duration_s=2)


@pytest.fixture(scope="module")
def specimens(api, table):
    bodies = (
        {
            "name": each.name,
            "recording": {"file_ids": [api.upload(each.recording.sources[0])]},
            "load_log": {"file_id": api.upload(each.load_log)},
            "clock_offset_s": 0,
        }
        for each in failure.read_specimens(table)
    )
    return [api.post("/v1/specimens", body) for body in bodies]


@pytest.fixture(scope="module")
def training(api, specimens):
    body = {"specimen_ids": [each["id"] for each in specimens], "settings": {"folds": 2}}
    return api.run("/v1/failure/trainings", body)


def test_the_server_gives_the_librarys_numbers_and_either_model_serves_both(api, table, specimens, training):
    model, local = failure.train(table, failure.TrainSettings(folds=2))
    assert training["validation"] == local["validation"]
    assert training["model"]["id"] == model.id
    chosen = {"model_id": model.id}
    served = api.run("/v1/failure/predictions", {"recording": specimens[0]["recording"], **chosen})
    expected = failure.predict(table.with_name("simulated-1.wav"), model)
    assert (served["windows"], served["alarms"]) == (expected["windows"], expected["alarms"])
    scores = api.run("/v1/failure/evaluations", {"specimen_ids": [each["id"] for each in specimens], **chosen})
    assert scores["contenders"] == failure.evaluate(table, model)["contenders"]
    assert len(scores["seen_in_training"]) == 3


def test_features_hits_alignment_and_analyses(api, table, specimens):
    wav, recording = table.with_name("simulated-1.wav"), {"recording": specimens[0]["recording"]}
    assert api.run("/v1/failure/features", recording)["windows"] == failure.features(wav)["windows"]
    hits = api.run("/v1/hits", {**recording, "settings": {"threshold_db": 76}})["hits"]
    assert hits == find_hits(wav, HitSettings(threshold_db=76))["hits"] != []
    chosen = {"specimen_ids": [each["id"] for each in specimens]}
    assert api.run("/v1/failure/alignments", chosen)["specimens"] == failure.align(table)["specimens"]
    assert len(api.run("/v1/failure/analyses", {**chosen, "settings": {"folds": 2}})["combinations"]) == 23


def test_bad_input_names_its_cause(api, upload, specimens, training, tmp_path):
    write_wav(tmp_path / "slow.wav", [np.arange(20_000, dtype=np.int16)], 192_000)
    early = [{key: each[key] for key in ("name", "recording", "load_log")} | {"end_s": 0.3} for each in specimens]
    no_load = early[0] | {"load_log": {"file_id": upload("log.csv", b"Time (s),Remark\n0,a\n1,b\n")}}

    def predicting(file_id):
        return "predictions", {"recording": {"file_ids": [file_id]}, "model_id": training["model"]["id"]}

    cases = {
        "sample rate of 192,000 Hz": predicting(api.upload(tmp_path / "slow.wav")),
        "letter.pdf": predicting(upload("letter.pdf", b"%PDF-1.7\n\x00\x01\x02 no recording")),
        "one class only": ("trainings", {"specimens": early, "clock": {"clock_offset_s": 0}}),
        "load": ("trainings", {"specimens": [no_load, *early[1:]]}),
        "specimens": ("trainings", {}),
        "critical_ratio": ("trainings", {"specimens": early, "settings": {"critical_ratio": 80}}),
    }
    for cause, (path, body) in cases.items():
        with pytest.raises(RocksenseError, match=cause):
            api.run(f"/v1/failure/{path}", body)
