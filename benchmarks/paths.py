"""Every feature through the library, the CLI, REST and the page, beside a peer's script where there is one.

    python -m benchmarks.paths [--quick] [recordings specimens grades curves studies clips cracks]

The library is warm, and the CLI and the peer are whole processes. REST and the page include the upload, and start with
nothing in the server's caches. `--quick` leaves out the large inputs.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.by_page import DRAWN
from benchmarks.cases import SIZES
from benchmarks.harness import ROCKSENSE, run
from deploy import local
from rocksense import crack, failure


def train_models(folder, client):
    models = {
        "failure": failure.train(failure.write_examples(folder / "coal"), failure.TrainSettings(folds=2))[0],
        "crack": crack.train(crack.write_examples(folder / "rock").clips)[0],
    }
    for task, model in models.items():
        model.save(folder / f"{task}.model")
        client.request("POST", "/v1/models", params={"name": task}, content=model.content)
    return {task: folder / f"{task}.model" for task in models}


def forget(client, page):
    """Deleting a file also drops its cached features."""
    page.goto("/#/keys")
    page.reload()
    page.get_by_role("banner").wait_for()
    for job in list(client.items("/v1/jobs")):
        if job["finished_at"] is None:  # The page starts some of its own, such as the paper's analyses.
            client.http.post(f"/v1/jobs/{job['id']}/cancel")
    for kind in ("specimens", "files"):
        for each in list(client.items(f"/v1/{kind}")):
            client.request("DELETE", f"/v1/{kind}/{each['id']}")


def time_case(case, client, page, turns):
    """The best seconds by each interface that the case has. They take turns."""

    def by_rest():
        job = client.post(case.route, case.body(client.upload))
        client.request("GET", f"/v1/jobs/{job['id']}/result", params={"wait": 60})

    def by_page():
        case.page(page)
        page.wait_for_function(DRAWN)

    ways = {
        "library": case.library,
        "CLI": lambda: run([*ROCKSENSE, *case.command], stderr=subprocess.DEVNULL),
        "REST": by_rest,
        "page": case.page and by_page,
        "peer": case.peer and (lambda: run(case.peer)),
    }
    best = {}
    for _ in range(turns):
        for name, way in ways.items():
            if way:
                start = time.perf_counter()
                way()
                best[name] = min(best.get(name, float("inf")), time.perf_counter() - start)
            if way in (by_rest, by_page):
                forget(client, page)
    return [f"{best[name]:.3g}" if name in best else "" for name in ways]


def main(folder, makers, quick):
    with local.embedded(folder) as server, server.client() as client, sync_playwright() as driver:
        models = train_models(folder, client)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(base_url=server.url, locale="en-GB", viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(f"/#/?key={server.key}")
        page.get_by_role("banner").wait_for()
        print("\n| Seconds for | Library | CLI | REST | Page | Peer |\n|---|---|---|---|---|---|", flush=True)
        for make in makers:
            for size in SIZES[make][: 1 if quick else 2]:
                with tempfile.TemporaryDirectory() as inputs:
                    for case in make(Path(inputs), models, size):
                        print("|", " | ".join([case.name, *time_case(case, client, page, 2)]), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [each for each in SIZES if each.__name__ in sys.argv] or SIZES, "--quick" in sys.argv)
