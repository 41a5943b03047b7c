import pytest

import rocksense
from rocksense.formats.model_file import ModelFile

ROW = {"dt_ms": 240, "wet": 3.1, "ke": 2.4, "rc_mpa": 10.2}


@pytest.fixture(scope="module")
def model():
    return rocksense.liability.train(None, rocksense.liability.TrainSettings(seed=41, repeats=1))[0]


def altered(model, **changes):
    return ModelFile.build({**model.manifest, **changes}, model.arrays).content


def test_a_model_is_imported_listed_downloaded_and_made_the_default(api, model):
    imported = api.request("POST", "/v1/models", params={"name": "ours"}, content=model.content).json()
    path = f"/v1/models/{model.id}"
    assert imported in list(api.items("/v1/models", task="liability"))
    assert api.get(path)["manifest"] == model.manifest
    assert api.request("GET", f"{path}/file").content == model.content

    assert api.request("PUT", f"{path}/default").json()["is_default"]
    try:
        assert api.post("/v1/liability/grades", {"rows": [ROW]})["model"]["id"] == model.id
    finally:
        api.request("DELETE", f"{path}/default")
    assert api.post("/v1/liability/grades", {"rows": [ROW]})["model"]["id"] != model.id


def test_a_model_of_simulated_data_is_never_the_default(api, model):
    imported = api.request("POST", "/v1/models", content=altered(model, simulated=True)).json()
    assert imported["simulated"]
    assert api.http.put(f"/v1/models/{imported['id']}/default").json()["code"] == "simulated_model"


def test_a_file_that_is_no_usable_model_is_refused(api, model):
    newer = model.content.replace(b'format_version\\":1', b'format_version\\":2')
    for content, code in [
        (b"\x80\x04pickle", "not_a_model"),
        (newer, "model_too_new"),
        (altered(model, seed="x"), "not_a_model"),
    ]:
        reply = api.http.post("/v1/models", content=content)
        assert (reply.status_code, reply.json()["code"]) == (422, code)
    assert api.http.post("/v1/models", content=ModelFile.build(model.manifest, {}).content).status_code == 422
