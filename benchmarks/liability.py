"""Bursting liability beside its peers: ``python -m benchmarks.liability [--quick] [files] [http] [tuning] [curves]``.

The peers need pandas and mealpy. mealpy pins an older NumPy than it needs: ``pip install --no-deps mealpy``.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import orjson
import polars as pl

from benchmarks.harness import ROCKSENSE, peak_megabytes, race, report, run, seconds_of
from deploy import local
from deploy.processes import Process, answers, free_port
from rocksense import liability
from rocksense.formats.load_log import write_load_log
from tests.liability_curves import known_curve, with_noise

QUICK = "--quick" in sys.argv
PEER = [sys.executable, Path(__file__).with_name("liability_peers.py")]


def samples(count):
    """Log-normal about the standard's limits, with the digits that a lab reports."""
    values = np.exp(np.random.default_rng(count).normal(np.log([160, 3.2, 2.7, 10]), 0.7, (count, 4))).round(2)
    return pl.DataFrame(values, ["dt_ms", "wet", "ke", "rc_mpa"])


def versus(work, ours, theirs, target, repeats):
    mine, peer = race(ours, theirs, repeats=repeats)
    report(work, peer / mine, "×", at_least=target, detail=f"{mine * 1e3:,.2f} ms against {peer * 1e3:,.2f} ms")


def files(folder):
    table, large = folder / "table.csv", 200_000 if QUICK else 1_000_000
    ours = [*ROCKSENSE, "liability", "grade", table]
    samples(100).with_row_index("sample").write_csv(table)
    versus(
        "`liability grade`, 100 rows, whole process, against pandas and SVC",
        partial(run, ours),
        partial(run, [*PEER, table]),
        2,
        5,
    )
    samples(large).with_row_index("sample").write_csv(table)
    ours += ["-o", folder / "ours.csv"]
    peer = partial(run, [*PEER, table, folder / "theirs.csv"])
    versus(f"`liability grade`, {large:,} rows, CSV to CSV, against pandas and SVC", partial(run, ours), peer, 3, 2)
    report("Its peak memory", peak_megabytes(ours), "MB")


def http(folder):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "uvicorn", "--factory", "benchmarks.liability_peers:app", "--port", port]
    with (
        Process([*command, "--no-access-log"], folder / "peer.log", lambda: answers(f"{url}/docs")),
        local.embedded(folder) as server,
        server.client() as api,
        httpx.Client(base_url=url) as peer,
    ):

        def post(client, body):
            client.post(
                "/v1/liability/grades", content=body, headers={"Content-Type": "application/json"}
            ).raise_for_status()

        for count, target in ((1, 1), (1000, 2)):
            body = orjson.dumps({"rows": samples(count).to_dicts()})
            work = f"`POST /v1/liability/grades`, rows: {count:,}, against bare FastAPI with a calibrated SVC"
            versus(work, partial(post, api.http, body), partial(post, peer, body), target, 100 if QUICK else 300)


def tuning(_):
    from mealpy import GWO, FloatVar
    from sklearn.model_selection import PredefinedSplit, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import SVC

    from rocksense.science.liability.folds import deal_folds
    from rocksense.science.liability.svm_fit import SWARM_BOX, fit_svm
    from rocksense.workflows.liability.labelled import read_labelled

    rows = read_labelled(None, liability.Labels(), None, to_learn=True)

    def score(seed, point):
        model = make_pipeline(MinMaxScaler(), SVC(C=10 ** point[0], gamma=10 ** point[1]))
        return cross_val_score(
            model, rows.values.T, rows.grades, cv=PredefinedSplit(deal_folds(rows.grades, 5, seed))
        ).mean()

    def ours(seed):
        search = fit_svm(rows.values, rows.grades, "gwo-svm", liability.Tuning(seed=seed)).search
        return search.best, search.evaluations

    def theirs(seed):
        tried = []
        problem = {
            "obj_func": lambda point: tried.append(point) or score(seed, point),
            "bounds": FloatVar(lb=SWARM_BOX[0], ub=SWARM_BOX[1]),
            "minmax": "max",
            "log_to": None,
        }
        return GWO.OriginalGWO(epoch=20, pop_size=10).solve(problem, seed=seed).solution, len(tried)

    ours(0)
    seconds, scores, evaluations = np.zeros((3, 2))
    for seed in (seeds := range(1 if QUICK else 8)):
        for side, search in enumerate((ours, theirs)):
            start = time.perf_counter()
            best, evaluations[side] = search(seed)
            seconds[side] += (time.perf_counter() - start) / len(seeds)
            scores[side] += 100 * score(seed, best) / len(seeds)
    detail = "{:.3f} s against {:.2f} s, for {:.0f} and {:.0f} evaluations".format(*seconds, *evaluations)
    report(
        "GWO tuning on the 95 rows, against mealpy with `cross_val_score`",
        seconds[1] / seconds[0],
        "×",
        at_least=4,
        detail=detail,
    )
    detail = "{:.2f} % against {:.2f} %, both scored by scikit-learn".format(*scores)
    report(
        f"Its score less mealpy's, mean of {len(seeds)} seeds",
        round(scores[0] - scores[1], 6),
        "points",
        at_least=0,
        detail=detail,
    )
    seconds = seconds_of([*ROCKSENSE, "liability", "compare"])
    report("`liability compare` on the 95 rows, whole process", seconds, "s", at_most=60)


def curves(folder):
    time_s, load, travel = known_curve(wet=3, rate_hz=20_000 if QUICK else 150_000)
    write_load_log(folder / "curve.csv", time_s, *with_noise(load, travel, 0), simulated=True)
    (seconds,) = race(
        partial(run, [*ROCKSENSE, "liability", "indices", folder / "curve.csv", "--diameter-mm", 50]), repeats=2
    )
    report(f"`liability indices`, a curve of {len(load):,} rows, whole process", seconds, "s")


if __name__ == "__main__":
    parts = [files, http, tuning, curves]
    for part in [each for each in parts if each.__name__ in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
