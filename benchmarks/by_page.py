"""Each feature as a user does it on the page, from dropping the files to pressing the last button."""

DRAWN = """() => location.hash.includes("/results/") && document.querySelector(".mantine-Accordion-root")
    && !document.querySelector(".mantine-Loader-root")"""


def _drop(page, address, label, files):
    page.goto(f"/#{address}")
    page.get_by_label(label).set_input_files(files)


def _press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def hits(page, recording, threshold_db):
    _drop(page, "/failure/hits", "Or a recording, with its load log", recording)
    page.get_by_label("Threshold (dB re 1 µV)").fill(str(threshold_db))
    _press(page, "List the hits")


def failure_predict(page, recording, model_id):
    _drop(page, f"/failure?model={model_id}", "Or a recording, with its load log", recording)
    _press(page, "Estimate the probability")


def failure_train(page, recordings):
    _drop(page, "/specimens", "Recordings and load logs", [*recordings, *(r.with_suffix(".csv") for r in recordings)])
    for row in range(len(recordings)):
        page.get_by_label(f"Clock offset, row {row + 1}", exact=True).fill("0")
    _press(page, f"Save {len(recordings)} specimens")
    page.get_by_label("Clock offset, row 1", exact=True).wait_for(state="detached")
    page.get_by_role("link", name="Train a model").click()
    for recording in recordings:
        page.get_by_label(f"Use {recording.stem}", exact=True).check()
    _press(page, f"Train on {len(recordings)} specimens")


def grade(page, table):
    _drop(page, "/liability", "A table of indices", table)
    _press(page, "Grade the table")


def indices(page, curve, diameter_mm):
    _drop(page, "/liability/curves", "Curves of load and displacement", curve)
    page.get_by_label("Diameter (mm)").fill(str(diameter_mm))
    _press(page, "Compute the indices")


def study(page, table, repeats, button):
    page.goto("/#/liability/comparison")
    page.get_by_role("main").get_by_role("radiogroup").first.locator("label").last.click()
    page.get_by_label("Shuffles", exact=True).fill(str(repeats))
    page.locator("input[type=file]").set_input_files(table)
    _press(page, button)


def crack_clips(page, files, model_id=None):
    _drop(page, "/cracks/clips", "A table of clips, with its recordings", files)
    if model_id:
        page.get_by_role("combobox", name="Model", exact=True).select_option(model_id)
    _press(page, "Score this model" if model_id else "Train and validate")


def crack_predict(page, recording, model_id):
    _drop(page, "/cracks", "The test's recording", recording)
    page.get_by_role("combobox", name="Model", exact=True).select_option(model_id)
    _press(page, "Judge the cracks")
