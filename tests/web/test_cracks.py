import csv
import io
import re

import pytest
from playwright.sync_api import expect

MARKUP = "<b onclick=alert(1)>wet"
FORMULA = "=1+1"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drop_recordings(page, crack_examples, kind, zone):
    paths = [path for path, label in crack_examples.training.items() if label == kind]
    page.get_by_label(zone, exact=True).set_input_files(paths)
    expect(page.get_by_label(f"Specimen of {paths[-1].name}")).to_be_visible()


def job_in_view(page, web_api):
    return web_api.get(f"/v1/jobs/{re.search('results/([0-9a-f]+)', page.url)[1]}")


def heading_of(event):
    return f"Event at {event['time_s']:.4f} s"


@pytest.fixture(scope="module")
def judged(web_api, crack_model_id, crack_examples):
    """The address of a test's result, and that result."""
    body = {
        "recording": {"file_ids": [web_api.upload(crack_examples.recording)]},
        "load_log": {"file_id": web_api.upload(crack_examples.load_log)},
        "model_id": crack_model_id,
    }
    job_id = web_api.post("/v1/crack/predictions", body)["id"]
    return f"/cracks/results/{job_id}", web_api.result(job_id)


@pytest.fixture
def stored_labels(web_api):
    """Gives the labels by their start, and afterwards leaves none for other tests."""
    yield lambda: {round(each["start_s"], 5): each["label"] for each in web_api.items("/v1/crack/labels")}
    for each in list(web_api.items("/v1/crack/labels")):
        web_api.request("DELETE", f"/v1/crack/labels/{each['id']}")


def test_dropped_recordings_end_in_a_report(page, visit, web_api, resnet, crack_examples, download, look):
    visit("/start")
    page.get_by_label("A recording of a test").set_input_files([crack_examples.load_log, crack_examples.recording])
    expect(page.get_by_role("heading", name="How the load log was read")).to_be_visible()
    look("cracks-test")

    page.get_by_role("tab", name="Train on recordings").click()
    drop_recordings(page, crack_examples, "tensile", "Recordings of tensile")
    expect(page.get_by_role("button", name="Train and validate")).to_be_disabled()
    drop_recordings(page, crack_examples, "shear", "Recordings of shear")
    look("cracks-training")
    press(page, "Train and validate")
    expect(page.get_by_role("img", name="Spectrogram", exact=True)).to_be_visible(timeout=120_000)
    training = web_api.result(job_in_view(page, web_api)["id"])
    verdict = f"Right for {training['validation']['accuracy']:.1%} of held-out clips"
    expect(page.get_by_role("heading", name=verdict)).to_be_visible()
    look("cracks-validation")
    assert verdict.replace("%", " %") in download("Report", "English").decode().replace("\xa0", " ")

    page.get_by_role("link", name="Judge a test with this model").click()
    press(page, "Judge the cracks")
    expect(page.get_by_role("img", name="Spectrogram", exact=True)).to_be_visible(timeout=120_000)
    result = web_api.result(job_in_view(page, web_api)["id"])
    assert result["model"]["id"] == training["model"]["id"]
    expect(page.get_by_text(f"{result['takeover_s']:.2f} s", exact=True)).to_be_visible()
    shares = list(csv.DictReader(io.StringIO(download("Export: Shares by stage", "CSV").decode("utf-8-sig"))))
    assert [int(row["shear"]) for row in shares] == [each["other"] for each in (*result["stages"], result["totals"])]
    assert len(shares) == 6
    assert {row["SIMULATED"] for row in shares} == {"true"}
    look("cracks-result")
    report = download("Report", "中文").decode()
    assert "试验裂纹类型识别报告" in report
    assert "compression-load.csv" in report


def test_events_are_heard_and_relabelled_by_keyboard(page, visit, web_api, judged, stored_labels):
    address, result = judged
    first, second, third, fourth = (result["events"][index] for index in result["least_sure"][:4])
    visit(address)
    page.get_by_role("heading", name="Event at").click()
    for event, key in ((first, "2"), (second, "x"), (third, "1")):
        expect(page.get_by_role("heading", name=heading_of(event))).to_be_visible()
        page.keyboard.press(key)
    expect(page.get_by_text("Relabelled or excluded here: 3.")).to_be_visible()
    expect(page.get_by_role("heading", name=heading_of(fourth))).to_be_visible()
    page.wait_for_function("() => document.querySelector('audio')?.played.length > 0")
    assert page.evaluate("document.querySelector('audio').duration") == pytest.approx(8 * 0.02, abs=0.005)

    page.keyboard.press("ArrowLeft")
    expect(page.get_by_text("Relabelled: tensile")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("Relabelled or excluded here: 2.")).to_be_visible()
    assert stored_labels() == {round(first["start_s"], 5): "shear", round(second["start_s"], 5): None}
    page.reload()
    expect(page.get_by_role("heading", name=heading_of(third))).to_be_visible()

    press(page, "Train again with these labels")
    expect(page.get_by_role("heading", name="Right for")).to_be_visible(timeout=120_000)
    clips = web_api.result(job_in_view(page, web_api)["id"])["clips"]
    assert [clip["true_label"] for clip in clips if clip["recording"] == "compression.wav"] == ["shear"]


def test_a_click_on_the_chart_opens_that_event(page, visit, judged):
    address, result = judged
    visit(address)
    event, chart = result["events"][0], page.get_by_role("img", name="Events through the test")
    expect(chart.locator("canvas").first).to_be_visible()
    box, end_s = chart.bounding_box(), -(-result["load_curve"]["time_s"][-1] // 1)
    top, bottom = 0.6 * box["height"], box["height"] - 80
    x, y = 76 + (box["width"] - 136) * event["time_s"] / end_s, bottom - (bottom - top) * event["probability"]
    chart.click(position={"x": x, "y": y})
    expect(page.get_by_role("heading", name=heading_of(event))).to_be_visible()
    assert page.url.endswith("event=1")


def test_stages_are_overridden_and_fitted_again(page, visit, judged):
    address, result = judged
    visit(address)
    for stage, end_s in (("Compaction", "12"), ("Elastic", "9"), ("Elastic-plastic", "15.5")):
        page.get_by_label(f"{stage} ends (s)", exact=True).fill(end_s)
    expect(page.get_by_role("button", name="Apply")).to_be_disabled()
    page.get_by_label("Compaction ends (s)").fill("4")
    page.get_by_label("Loaded area").fill("2500")
    press(page, "Apply")
    expect(page.get_by_text("set by hand")).to_be_visible()
    elastic = page.get_by_role("row", name="B Elastic").get_by_role("cell")
    expect(elastic.nth(1)).to_have_text("4.00")
    expect(elastic.nth(2)).to_have_text("9.00")
    press(page, "Fit the stages again")
    expect(elastic.nth(2)).to_have_text(f"{result['stages'][1]['end_s']:.2f}")


def test_a_viewer_looks_and_listens_and_changes_nothing(page, visit, judged, stored_labels):
    address, result = judged
    visit(address, role="viewer")
    expect(page.get_by_role("img", name="Spectrogram", exact=True)).to_be_visible()
    page.get_by_role("heading", name="Event at").click()
    for key in ("1", "x", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name=heading_of(result["events"][result["least_sure"][1]]))).to_be_visible()
    page.wait_for_function("() => document.querySelector('audio')?.played.length > 0")
    expect(page.get_by_role("button", name=re.compile("Exclude|Apply"))).to_have_count(0)
    assert stored_labels() == {}
    page.get_by_role("link", name="Cracks", exact=True).click()
    expect(page.get_by_text("This key can only look")).to_be_visible()


def test_any_two_labels_stay_text_and_an_older_model_can_still_be_used(
    page, visit, crack_model_id, crack_examples, download
):
    visit("/cracks/training")
    for place, (kind, label) in enumerate((("tensile", MARKUP), ("shear", FORMULA))):
        page.get_by_label("Every event in these is called").nth(place).fill(label)
        drop_recordings(page, crack_examples, kind, f"Recordings of {label}")
    press(page, "Train and validate")
    expect(page.get_by_role("columnheader", name=f"Called {MARKUP}")).to_be_visible(timeout=120_000)
    rows = csv.DictReader(io.StringIO(download("Export: Confusion matrix", "CSV").decode("utf-8-sig")))
    assert {row["True class"] for row in rows} == {MARKUP, f"'{FORMULA}"}
    assert MARKUP not in download("Report", "English").decode()

    visit(f"/models/{crack_model_id}")
    page.get_by_role("link", name="Use it").click()
    expect(page.get_by_role("combobox", name="Model", exact=True)).to_have_value(crack_model_id)


def test_a_table_of_clips_waits_for_its_files(page, visit, web_api, crack_model_id, crack_examples, look):
    *most, last = crack_examples.training
    visit("/cracks/clips")
    zone = page.get_by_label("A table of clips, with its recordings")
    zone.set_input_files([*most, crack_examples.clips])
    expect(page.get_by_text(f"Drop them too: {last.name}")).to_be_visible()
    expect(page.get_by_role("button", name="Train and validate")).to_be_disabled()
    look("cracks-clips")
    zone.set_input_files(last)
    page.get_by_role("combobox", name="Model", exact=True).select_option(crack_model_id)
    press(page, "Score this model")
    expect(page.get_by_text("The model was trained on some of these recordings.")).to_be_visible(timeout=120_000)
    rows = job_in_view(page, web_api)["params"]["clips"]
    assert [(row["specimen"], row["label"]) for row in rows] == [
        (path.stem, label) for path, label in crack_examples.training.items()
    ]


def test_no_model_is_trained_on_part_of_a_table(page, visit, crack_examples):
    def shorten(route):
        preview = route.fetch().json()
        route.fulfill(json={**preview, "rows": preview["rows"][:4]})

    page.route("**/v1/tables/preview", shorten)
    visit("/cracks/clips")
    page.get_by_label("A table of clips, with").set_input_files([*crack_examples.training, crack_examples.clips])
    expect(page.get_by_text("only 4 of the table's 6 rows")).to_be_visible()
    expect(page.get_by_role("button", name="Train and validate")).to_be_disabled()
