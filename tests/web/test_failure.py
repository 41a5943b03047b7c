import re

from playwright.sync_api import expect

from rocksense import failure


def stat(page, label):
    return page.get_by_text(label, exact=True).first.locator("xpath=following-sibling::div")


def test_from_dropped_files_to_a_downloaded_report(page, visit, web_api, download, look, tmp_path):
    failure.write_examples(tmp_path, seed=21, count=6, duration_s=3)
    *series, log, recording = sorted(tmp_path.glob("simulated-[0-9].*"))
    visit("/specimens")
    page.get_by_label("Recordings and load logs").set_input_files(series)
    for row in range(1, 6):
        page.get_by_label(f"Specimen, row {row}").fill(f"coal {row}")
        page.get_by_label(f"Clock offset, row {row}").fill("0")
    page.get_by_role("button", name="Save 5 specimens").click()
    expect(page.get_by_role("row", name=re.compile("coal 5.*SIMULATED"))).to_be_visible()
    look("specimens")

    page.get_by_role("link", name="Train a model").click()
    for row in (3, 1, 5, 2, 4):
        page.get_by_label(f"Use coal {row}").check()
    page.get_by_label("Name of the model").fill("<b>coal</b>")
    look("training-form")
    page.get_by_role("button", name="Train on 5 specimens").click()
    expect(page.get_by_role("note", name="Verdict")).to_contain_text("balanced accuracy is", timeout=120_000)
    expect(page.get_by_role("img", name="Combinations of MFCCs")).to_be_visible(timeout=120_000)
    sent = web_api.get(f"/v1/jobs/{page.url.rsplit('/', 1)[1]}")["params"]["specimens"]
    assert [each["name"] for each in sent] == [f"coal {row}" for row in range(1, 6)]
    look("training")
    assert "Validation of a failure model" in download("Report", "English").decode()

    page.get_by_role("link", name="Start").click()
    page.get_by_label("A recording, with its load log").set_input_files([recording, log])
    expect(page.get_by_role("button", name="Choose another")).to_be_visible()
    model = next(each for each in web_api.items("/v1/models") if each["name"] == "<b>coal</b>")
    expect(page.get_by_label("Model", exact=True)).not_to_have_value(model["id"])
    page.get_by_label("Model", exact=True).select_option(label="<b>coal</b> · SIMULATED")
    expect(page.get_by_role("note", name="Verdict")).to_be_visible()
    look("failure-form")
    page.get_by_role("button", name="Estimate the probability").click()
    expect(page.get_by_text("An alarm was first raised at")).to_be_visible()
    expect(page.get_by_role("img", name="Probability over stress")).to_be_visible()
    look("failure")

    specimen = next(web_api.items("/v1/specimens"))
    scores = web_api.run("/v1/failure/evaluations", {"specimen_ids": [specimen["id"]], "model_id": model["id"]})
    (outcome,) = scores["specimens"]
    expect(stat(page, "Lead time")).to_have_text(f"{outcome['lead_time_s']:.2f} s")
    expect(stat(page, "False alarms")).to_have_text(str(outcome["false_alarms"]))
    report = download("Report", "中文").decode()
    assert all(each in report for each in ("首次报警", "模拟数据", recording.name))


def test_classic_hits_of_a_lone_recording(page, visit, web_api, download, look, tmp_path):
    failure.write_examples(tmp_path, seed=22, count=1, duration_s=8)
    visit("/failure/hits")
    page.get_by_label("Or a recording, with its load log").set_input_files(tmp_path / "simulated-1.wav")
    page.get_by_label("Threshold (dB re 1 µV)").fill("72")
    page.get_by_role("button", name="List the hits").click()
    expect(page.get_by_role("img", name="Running totals")).to_be_visible()
    hits = web_api.result(page.url.rsplit("/", 1)[1])["hits"]
    rows = download("Export: Hits", "CSV").decode("utf-8-sig").splitlines()
    assert [float(row.split(",")[0]) for row in rows[1:]] == [hit["time_s"] for hit in hits] != []
    look("hits")
