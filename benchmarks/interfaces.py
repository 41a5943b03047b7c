"""What the CLI and the servers add to the work itself: start-up, jobs, more workers, and long lists."""

import os
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from sqlalchemy import insert

from benchmarks.failure import write_test
from benchmarks.harness import ROCKSENSE, race, report, run
from deploy import local
from rocksense import failure
from rocksense.backend.database import Database
from rocksense.backend.tables.core import FileRow, JobRow, KeyRow, ModelRow, SpecimenRow

QUICK = "--quick" in sys.argv
SECONDS, ENTRIES = (30, 5000) if QUICK else (600, 100_000)
NO_FILE = "0" * 64
LISTS = {
    "files": (FileRow, {"name": "a.wav", "bytes": 1, "part_bytes": 1, "prefix": "none/", "part_hashes": []}),
    "jobs": (JobRow, {"kind": "failure.predict", "queue": "failure", "params": {}, "status": "cancelled"}),
    "models": (ModelRow, {"name": "a", "task": "crack", "recipe": "auto", "simulated": False, "bytes": 1}),
    "specimens": (SpecimenRow, {"name": "a", "recording": {"file_ids": [NO_FILE]}, "load_log": {"file_id": NO_FILE}}),
    "keys": (KeyRow, {"name": "a", "role": "viewer"}),
}


def start_up():
    ours, bare = race(partial(run, [*ROCKSENSE, "--help"]), partial(run, [sys.executable, "-c", "import typer"]))
    detail = f"{ours * 1e3:.0f} ms against {bare * 1e3:.0f} ms"
    report("`rocksense --help`, against starting Python with Typer", ours / bare, "×", at_most=3, detail=detail)


def job_seconds(client, model, recording, repeats=3):
    """The best time from submitting a prediction to having its result, with nothing in the feature cache."""
    client.request("POST", "/v1/models", content=model.content)
    times = []
    for _ in range(repeats + 1):
        file_id = client.upload(recording)
        os.sync()  # Writing the upload back to disk would take its share of the cores.
        start = time.perf_counter()
        job = client.post("/v1/failure/predictions", {"recording": {"file_ids": [file_id]}, "model_id": model.id})
        client.request("GET", f"/v1/jobs/{job['id']}/result", params={"wait": 60})
        times.append(time.perf_counter() - start)
        client.request("DELETE", f"/v1/files/{file_id}")
    return min(times[1:])


def confine(suite, cores):
    """Hold every thread of the suite, its servers included, to these cores."""
    for process in (each for server in suite.processes.values() for each in server.family()):
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            for thread in process.threads():
                os.sched_setaffinity(thread.id, cores)


def workers(suite, seconds):
    """Seconds with two workers. On two cores, one worker leaves the store a core of its own, and two do not.

    So the second figure gives each worker one core to share with the rest of the suite, as when machines are added.
    """
    cores = sorted(os.sched_getaffinity(0))
    one = seconds()
    confine(suite, cores[:1])
    one_confined = seconds()
    suite.start_service("features", replica="features-2").wait()
    confine(suite, cores[:2])
    two_confined = seconds()
    confine(suite, cores)
    two = two_confined if len(cores) == 2 else seconds()
    for work, slow, quick, target in (
        ("two one-core feature workers, against one", one, two, 1.7),
        ("two workers with all else on two cores, against one with all else on one", one_confined, two_confined, None),
    ):
        report(f"Suite: {work}", slow / quick, "×", at_least=target, detail=f"{quick:.2f} s against {slow:.2f} s")
    return two


def lists(name, client, database_url):
    database, ratios = Database(database_url), {}
    for resource, (table, values) in LISTS.items():
        width = 64 if resource in ("files", "models") else 32
        ids = [f"{number:0{width}x}" for number in range(1, ENTRIES + 1)]
        with database.write() as session:
            session.execute(
                insert(table), [{"id": each, **values} | ({"sha256": each} if table is KeyRow else {}) for each in ids]
            )
        page = partial(client.get, f"/v1/{resource}")
        first, last = race(page, partial(page, after=120), repeats=20)
        ratios[resource] = last / first
    detail = ", ".join(f"{resource} {ratio:.2f}" for resource, ratio in ratios.items())
    report(
        f"{name}: a list's last page of {ENTRIES:,}, against its first",
        max(ratios.values()),
        "×",
        at_most=2,
        detail=detail,
    )


def main(folder):
    start_up()
    model, _ = failure.train(failure.write_examples(folder / "examples"), failure.TrainSettings(folds=2))
    model.save(folder / "a.model")
    recording = write_test(folder / "long.wav", SECONDS)
    (command,) = race(
        partial(run, [*ROCKSENSE, "failure", "predict", recording, "--model", folder / "a.model", "--json"]), repeats=2
    )

    def against_the_command(name, seconds):
        detail = f"{seconds:.2f} s against {command:.2f} s"
        report(
            f"{name}: `failure predict` of {SECONDS} s as a job, against the CLI",
            seconds / command,
            "×",
            at_most=1.5,
            detail=detail,
        )

    with local.embedded(folder) as server, server.client() as client:
        against_the_command("Embedded", job_seconds(client, model, recording))
        lists("Embedded", client, f"sqlite:///{folder / 'data' / 'rocksense.sqlite'}")

    with local.Suite(folder, ROCKSENSE_THREADS="1", ROCKSENSE_WORKERS="1") as suite, suite.client() as client:
        suite.start(["gateway", "ingest", "trainer", "failure", "features"])
        against_the_command("Suite", workers(suite, partial(job_seconds, client, model, recording)))
        lists("Suite", client, suite.environment("gateway")["ROCKSENSE_DATABASE_URL"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
