import re

import pytest
from playwright.sync_api import expect

from rocksense import failure
from rocksense.workflows.liability.model import DEFAULT_MODEL


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Two model files from the library, their results, and the folder of their specimens."""
    table = failure.write_examples(folder := tmp_path_factory.mktemp("models"), seed=31, count=3, duration_s=2)
    results = {}
    for name, weight in (("even", 1), ("wary", 6)):
        model, results[name] = failure.train(table, failure.TrainSettings(recipe="paper", hazard_weight=weight))
        (folder / f"{name}.model").write_bytes(model.content)
    return folder, results


def test_models_are_imported_judged_compared_and_downloaded(page, visit, web_api, trained, look):
    folder, results = trained
    visit("/models", role="admin")
    page.get_by_label("Import a model").set_input_files(sorted(folder.glob("*.model")))
    expect(page.get_by_role("row", name=re.compile("^wary"))).to_contain_text("SIMULATED")
    page.get_by_role("link", name="even", exact=True).click()
    verdict = page.get_by_role("note", name="Verdict")
    expect(verdict).to_contain_text("Too little data")
    expect(verdict).to_contain_text(f"{results['even']['validation']['pre_peak_balanced_accuracy']:.1%}")
    expect(page.get_by_role("button", name="Make default")).to_have_count(0)
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download").click()
    assert saving.value.path().read_bytes() == (folder / "even.model").read_bytes()

    body = {
        "name": "heard",
        "recording": {"file_ids": [web_api.upload(folder / "simulated-1.wav")]},
        "clock_offset_s": 0,
    }
    web_api.post("/v1/specimens", body | {"load_log": {"file_id": web_api.upload(folder / "simulated-1.csv")}})
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Second model").select_option(results["wary"]["model"]["id"])
    cells = page.get_by_role("row", name="Brier score").get_by_role("cell")
    expect(cells).to_have_count(3)
    briers = [each["validation"]["brier_score"] for each in results.values()]
    assert [float(text) for text in cells.all_inner_texts()[1:]] == pytest.approx(briers, rel=5e-4)
    page.get_by_label("Use heard").check()
    page.get_by_role("button", name="Score both").click()
    expect(page.get_by_text("These scores are not held out")).to_have_count(2)
    look("comparison")

    visit(f"/models/{results['even']['model']['id']}", language="zh")
    expect(page.get_by_role("note", name="结论")).to_contain_text("数据太少")
    assert not re.search("[a-z]", page.get_by_role("note", name="结论").inner_text())


def test_only_an_admin_chooses_the_default_and_a_stray_file_is_refused(page, visit, web_api, tmp_path, tolerated, look):
    tolerated.append("422")
    model = web_api.request("POST", "/v1/models", params={"name": "seam 3"}, content=DEFAULT_MODEL.read_bytes()).json()
    visit(f"/models/{model['id']}")
    expect(page.get_by_role("table", name="Confusion")).to_contain_text("Called strong")
    expect(page.get_by_role("button", name="Make default")).to_have_count(0)
    look("model")
    page.get_by_role("link", name="Use it").click()
    with page.expect_request("**/v1/liability/grades") as asked:
        page.get_by_role("button", name="Fill in an example").click()
    assert asked.value.post_data_json["model_id"] == model["id"]

    visit("/models", role="admin")
    row = page.get_by_role("row", name=re.compile(f"^{re.escape(model['name'])}"))
    row.get_by_role("button", name="Make default").click()
    expect(row.get_by_text("Default", exact=True)).to_be_visible()
    assert web_api.get(f"/v1/models/{model['id']}")["is_default"]
    look("models")
    row.get_by_role("button", name="Clear default").click()
    expect(row.get_by_role("button", name="Make default")).to_be_visible()

    (tmp_path / "notes.model").write_text("not a model")
    page.get_by_label("Import a model").set_input_files(tmp_path / "notes.model")
    expect(page.get_by_role("alert")).to_contain_text("model")
