import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.simulation.coal_test import SAMPLE_RATE_HZ, simulate_coal_test

LATE_S = 0.8
NAME = "=1+1 <img src=x onerror=alert(1)>"


def drop(page, files):
    page.get_by_label("Recordings and load logs").set_input_files(files)
    expect(page.get_by_role("table", name="Pairs")).to_be_visible()


def stored(web_api, name):
    return next(each for each in web_api.items("/v1/specimens") if each["name"] == name)


def drawn_span(page, most_s):
    """Wait until no more than this is drawn, and give the range."""
    ready = """(most) => {
        const [start, end] = document.querySelector("[data-drawn]")?.dataset.drawn.split(" ") ?? [];
        return end - start <= most && [+start, +end];
    }"""
    return page.wait_for_function(ready, arg=most_s).json_value()


def drag(page, start, stop, height):
    """Places are shares of the timeline's width and height."""
    box = page.get_by_test_id("timeline").bounding_box()
    y = box["y"] + height * box["height"]
    page.mouse.move(box["x"] + start * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + stop * box["width"], y, steps=3)
    page.mouse.up()


def exported(download):
    return list(csv.reader(io.StringIO(download("Export: Waveform, hits and load", "CSV").decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    """A test whose machine started after its recorder: its files, and its samples."""
    folder, test = tmp_path_factory.mktemp("late"), simulate_coal_test(4, seed=11)
    samples, kept = np.concatenate(list(test.blocks())), test.time_s >= LATE_S
    write_wav(folder / "late-7_AE.wav", [samples], SAMPLE_RATE_HZ, simulated=True)
    write_load_log(folder / "Late 7 load.csv", test.time_s[kept] - LATE_S, test.load_kn[kept], simulated=True)
    return sorted(folder.iterdir()), samples


def test_dropped_files_become_a_specimen_that_zooms_to_samples_and_is_dragged_into_place(
    page, visit, web_api, late, download, look
):
    files, samples = late
    visit("/specimens")
    drop(page, files[1])
    expect(page.get_by_label("Specimen, row 1")).to_have_value("late-7")
    page.get_by_label("Specimen, row 1").fill(NAME)
    drop(page, files[0])
    expect(page.get_by_label("Load log, row 1").locator("option:checked")).to_have_text("Late 7 load.csv")
    expect(page.get_by_label("Specimen, row 1")).to_have_value(NAME)
    page.get_by_role("button", name="Save 1 specimen").click()
    page.get_by_role("link", name=NAME).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(page.get_by_role("figure")).to_contain_text("SIMULATED")
    expect(page.get_by_text("The fracture suggests")).to_be_visible()
    expect(page.get_by_text("Hits in view")).to_be_visible()
    look("specimen")

    offset = page.get_by_label("Clock offset (s)")
    drag(page, 0.3, 0.4, height=0.8)
    assert float(offset.input_value()) == pytest.approx(0.4, abs=0.02)
    page.get_by_role("button", name="Use the proposal").click()
    page.get_by_role("button", name="Save the offset").click()
    expect(page.get_by_text("Not saved")).to_be_hidden()
    assert stored(web_api, NAME)["clock_offset_s"] == pytest.approx(LATE_S, abs=0.15)

    drag(page, 0.5, 0.75, height=0.2)
    assert drawn_span(page, 1.1) == pytest.approx([2, 3], abs=0.1)
    page.get_by_label("From (s)").fill("1.5")
    page.get_by_label("To (s)").fill("1.50004")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every sample is shown")).to_be_visible()
    values = [float(row[2]) for row in exported(download) if row[0] == "Waveform"]
    assert values[:40] == (samples[1_500_000:1_500_040] / 32768).tolist()
    expect(page).to_have_url(re.compile(r"from=1\.5&to=1\.50004"))
    look("specimen-samples")

    visit(f"/specimens/{stored(web_api, NAME)['id']}?from=1&to=1.25", role="viewer")
    page.reload()
    assert drawn_span(page, 0.25) == [1, 1.25]
    expect(page.get_by_role("button", name=re.compile("Save|Delete|Propose"))).to_have_count(0)


def test_proposed_offsets_are_saved_only_where_there_is_none(page, visit, web_api, late):
    log, recording = (web_api.upload(file) for file in late[0])
    files = {"recording": {"file_ids": [recording]}, "load_log": {"file_id": log}}
    ids = [
        web_api.post("/v1/specimens", {"name": name, "clock_offset_s": offset_s, **files})["id"]
        for name, offset_s in (("unset", None), ("given", 5))
    ]
    visit(f"/specimens/results/{web_api.post('/v1/failure/alignments', {'specimen_ids': ids})['id']}")
    page.get_by_role("button", name="Save the sure ones (1)").click()
    expect(page.get_by_role("button", name="Save the sure ones (0)")).to_be_disabled()
    assert [stored(web_api, name)["clock_offset_s"] for name in ("unset", "given")] == pytest.approx(
        [LATE_S, 5], abs=0.15
    )


def test_a_recording_that_lacks_its_rate_says_so_and_is_mended_in_place(
    page, visit, web_api, late, tmp_path, tolerated
):
    tolerated.append("422")
    np.save(tmp_path / "bare.npy", late[1][:50_000])
    body = {"recording": {"file_ids": [web_api.upload(tmp_path / "bare.npy")]}, "clock_offset_s": 0}
    specimen = web_api.post(
        "/v1/specimens", {"name": "bare", "load_log": {"file_id": web_api.upload(late[0][0])}, **body}
    )
    visit(f"/specimens/{specimen['id']}")
    expect(page.get_by_role("alert").first).to_contain_text("rate")
    page.get_by_label("Sample rate (Hz)").fill("100000")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("100 kHz · 0.5 s")).to_be_visible()
    drawn_span(page, 10)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Specimens")
    expect(page.get_by_role("link", name="bare")).to_have_count(0)
    assert specimen["id"] not in [each["id"] for each in web_api.items("/v1/specimens")]


def test_a_labs_folder_is_paired_by_its_table_and_a_hit_opens_on_a_click(
    page, visit, web_api, field_data, download, look
):
    folder = field_data / "pla-tensile"
    visit("/specimens")
    drop(page, [*folder.glob("P0_[25].*")])
    page.get_by_label("End, row 2").fill("400")
    drop(page, folder / "specimens.csv")
    expect(page.get_by_text("19 found: 19 by the table")).to_be_visible()
    look("pairing")
    page.get_by_role("button", name="Save 2 specimens").click()
    expect(page.get_by_role("link", name="P0_5")).to_be_visible()
    assert (stored(web_api, "P0_5")["clock_offset_s"], stored(web_api, "P0_5")["end_s"]) == (0.11, 400)
    page.get_by_role("link", name="P0_2").click()
    assert (stored(web_api, "P0_2")["clock_offset_s"], stored(web_api, "P0_2")["end_s"]) == (13.76, 361.79)
    expect(page.get_by_text("Hits in view")).to_be_visible()
    start, end = drawn_span(page, 1000)
    look("specimen-triggered")
    loudest = max((row for row in exported(download) if row[0] == "Hits"), key=lambda row: float(row[4]))
    place = (float(loudest[1]) - start) / (end - start)
    drag(page, place, place, height=0.8)
    start, end = drawn_span(page, 0.003)
    assert start < float(loudest[1]) < end
    look("specimen-hit")
