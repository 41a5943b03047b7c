"""The web page in Chromium: the first load's size, the time to a grade, and scrolling 100,000 rows."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.harness import report
from deploy import local

LOADED_BYTES = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
    .filter((entry) => !/\\/(v1|healthz)/.test(entry.name)).reduce((sum, entry) => sum + entry.transferSize, 0)"""
SCROLL = """async (table, step) => {
    const frame = () => new Promise(requestAnimationFrame);
    const gaps = [];
    let blank = 0;
    table.scrollTop = 0;
    for (let last = await frame(); gaps.length < 200; ) {
        table.scrollTop += step;
        const now = await frame();
        gaps.push(now - last);
        last = now;
        const middle = table.getBoundingClientRect().top + table.clientHeight / 2;
        const rows = table.querySelectorAll("[role=rowgroup] > *");
        blank += rows[rows.length - 1].getBoundingClientRect().bottom < middle;
    }
    return [gaps, blank];
}"""


def write_table(path, rows):
    random = np.random.default_rng(rows)
    medians = {"dt_ms": 150, "wet": 4, "ke": 3, "rc_mpa": 11}
    indices = {key: (median * random.lognormal(0, 0.6, rows)).round(2) for key, median in medians.items()}
    pl.DataFrame({"sample": [f"S-{number}" for number in range(rows)], **indices}).write_csv(path)
    return path


def seconds_to_grades(page, table):
    """From the drop, through the preview and its button, to the first graded rows on the screen."""
    page.goto("/#/liability")
    drop = page.get_by_label("A table of indices")
    drop.wait_for(state="attached")
    start = time.perf_counter()
    drop.set_input_files(table)
    page.locator("button", has_text="Grade the table").click()
    page.wait_for_function("() => document.querySelector('[aria-label=\"Graded samples\"] [role=cell]')")
    return time.perf_counter() - start


def seconds_to_typed_grade(page, strength):
    page.goto("/#/liability")
    for label, value in {"DT (ms)": "208", "WET": "7.3", "KE": "1.6", "RC (MPa)": "1"}.items():
        page.get_by_label(f"{label}, row 1").fill(value)
    start = time.perf_counter()
    page.get_by_label("RC (MPa), row 1").fill(strength)
    page.wait_for_function(
        "text => [...document.querySelectorAll('td')].some((td) => td.innerText == text)", arg=strength
    )
    return time.perf_counter() - start


def measure(page, key, folder, rows):
    page.goto(f"/#/?key={key}")
    page.get_by_text("No results yet").wait_for()
    report("Page: first load, compressed", page.evaluate(LOADED_BYTES) / 1e3, "kB", at_most=500)

    typed = min(seconds_to_typed_grade(page, f"13.{digit}") for digit in range(1, 4))
    report("Page: last typed index to its grade", 1e3 * typed, "ms", detail="waits 120 ms for the next key")
    small = min(seconds_to_grades(page, write_table(folder / f"{count}.csv", count)) for count in (98, 99, 100))
    report("Page: dropped table of 100 rows to its grades", small, "s")
    page.locator("canvas").first.wait_for()
    report("Page: all loaded by then, with charts", page.evaluate(LOADED_BYTES) / 1e3, "kB")
    large = seconds_to_grades(page, write_table(folder / "large.csv", rows))
    report(f"Page: dropped table of {rows:,} rows to its grades", large, "s")

    table = page.get_by_role("table", name="Graded samples")
    page.wait_for_timeout(3000)
    for manner, step in (("by the wheel", 100), ("by the bar, end to end", 32 * rows // 210)):
        gaps, blank = table.evaluate(SCROLL, step)
        detail = f"95 % of frames within {np.percentile(gaps, 95):.0f} ms; {blank} of {len(gaps)} blank"
        report(f"Page: scrolling {rows:,} rows {manner}", 1e3 / np.mean(gaps), "frames/s", at_least=50, detail=detail)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10,000 rows")
    rows = 10_000 if parser.parse_args().quick else 100_000
    with tempfile.TemporaryDirectory() as scratch, local.embedded(Path(scratch)) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(base_url=server.url, locale="en-GB", viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        measure(page, server.key, Path(scratch), rows)


if __name__ == "__main__":
    main()
