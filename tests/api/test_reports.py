from pathlib import Path

import pytest

import rocksense
from rocksense import liability
from rocksense.formats.model_file import ModelFile

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture(scope="module")
def job(api):
    made = api.post("/v1/liability/table-grades", {"table": {"file_id": api.upload(INPUTS / "bad-cells.csv")}})
    return f"/v1/jobs/{made['id']}", api.result(made["id"])


def imported(api, model):
    return f"/v1/models/{api.request('POST', '/v1/models', content=model.content).json()['id']}/report"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_viewer_downloads_the_librarys_report_of_a_job(api, keys, job, language):
    path, result = job
    reply = api.http.get(f"{path}/report", params={"language": language}, headers=keys["viewer"])
    assert reply.text == rocksense.report(result, language=language)
    assert reply.headers["content-type"] == "text/html; charset=utf-8"
    assert reply.headers["content-disposition"].startswith("attachment")
    assert reply.headers["content-security-policy"].startswith("default-src 'none'")


def test_a_figure_comes_in_either_language(api, job):
    def figure(language):
        return api.http.get(f"{job[0]}/figures/grades", params={"format": "svg", "language": language})

    assert "单轴抗压强度" in figure("zh").text
    assert "单轴抗压强度" not in figure("en").text
    assert figure("fr").status_code == 422


def test_a_kind_without_a_report_says_so(api):
    job = api.post("/v1/liability/descriptions", {})
    api.result(job["id"])
    reply = api.http.get(f"/v1/jobs/{job['id']}/report")
    assert (reply.status_code, reply.json()["code"]) == (404, "no_report")
    assert "liability.description" in reply.json()["detail"]


def test_an_imported_model_has_a_report_unless_its_validation_is_damaged(api):
    model = liability.train(None, liability.TrainSettings(seed=43, repeats=1))[0]
    reply = api.request("GET", imported(api, model), params={"language": "zh"})
    assert reply.text == rocksense.report(model, language="zh")
    assert "content-security-policy" in reply.headers
    validation = {**model.manifest["validation"], "misses": 7}
    damaged = api.http.get(imported(api, ModelFile.build({**model.manifest, "validation": validation}, model.arrays)))
    assert (damaged.status_code, damaged.json()["code"]) == (422, "not_a_result")
    assert api.http.get(f"/v1/models/{'0' * 64}/report").status_code == 404
