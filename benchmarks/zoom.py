"""Zooming in a ten-minute 1 MHz recording: from the user's key press to the painted chart, in Chromium."""

import itertools
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import report
from deploy.local import embedded
from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.simulation.coal_test import SAMPLE_RATE_HZ, simulate_coal_test

#: Submits the range that is typed, and gives the milliseconds until the frame with its data has been painted.
ZOOM = """(field) => new Promise((done) => {
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(document.querySelector("[data-drawn]"), { attributeFilter: ["data-drawn"] });
    const start = performance.now();
    field.form.requestSubmit();
})"""


def add_specimen(client, folder, duration_s):
    """The sound is a short simulated test over and over, since simulating it all would take minutes."""
    sound, test = list(simulate_coal_test(10, seed=1).blocks()), simulate_coal_test(duration_s, seed=1)
    blocks = itertools.islice(itertools.cycle(sound), len(test.time_s))
    write_wav(folder / "long.wav", blocks, SAMPLE_RATE_HZ, simulated=True)
    write_load_log(folder / "long.csv", test.time_s, test.load_kn, simulated=True)
    recording, log = (client.upload(folder / name) for name in ("long.wav", "long.csv"))
    (folder / "long.wav").unlink()
    body = {"name": "long", "recording": {"file_ids": [recording]}, "load_log": {"file_id": log}, "clock_offset_s": 0}
    return client.post("/v1/specimens", body)["id"]


def cpu_ms():
    """Of the server and the browser together. Unlike the wait, it says something on a busy machine too."""
    return 1e3 * sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))


def main():
    duration_s, repeats = (60, 1) if "--quick" in sys.argv else (600, 3)
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, embedded(Path(scratch)) as server, sync_playwright() as playwright:
        client = server.client()
        specimen = add_specimen(client, Path(scratch), duration_s)
        start = time.perf_counter()
        hits = client.result(client.get(f"/v1/specimens/{specimen}/overview")["job"]["id"])["hits"]
        report(
            f"Overview and hits of {duration_s} s at 1 MHz, once",
            time.perf_counter() - start,
            "s",
            detail=f"{hits:,} hits",
        )

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768}, locale="en-GB")
        page.goto(f"{server.url}/#/specimens/{specimen}?key={server.key}")
        page.get_by_text("Hits in view").wait_for()
        page.locator("canvas").wait_for()
        # One second is about the widest range that is read from the samples themselves, and so the slowest.
        spans = random.permutation([*np.geomspace(2e-5, 0.95 * duration_s, 20), 1.0] * repeats)
        took, work = [], []
        for span in spans:
            begin = random.uniform(0, duration_s - span)
            page.get_by_label("From (s)").fill(f"{begin:.6f}")
            page.get_by_label("To (s)").fill(f"{begin + span:.6f}")
            before = cpu_ms()
            took.append(page.get_by_label("To (s)").evaluate(ZOOM))
            work.append(cpu_ms() - before)
    detail = f"{len(took)} ranges; median {np.median(took):.0f} ms; the slowest spans {spans[np.argmax(took)]:.2g} s"
    report(f"Slowest zoom in {duration_s} s at 1 MHz", max(took), "ms", at_most=200, detail=detail)
    report("Most CPU time of a zoom", max(work), "ms", detail=f"median {np.median(work):.0f} ms")


if __name__ == "__main__":
    main()
