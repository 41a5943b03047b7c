"""A million rows from a real Postgres, with the server killed midway: ``python -m benchmarks.liability_batch``.

It needs ``ROCKSENSE_SERVERS``, and about 1.5 GB of scratch space. ``--quick`` takes 100,000 rows.
"""

import sys
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa

from benchmarks.harness import report
from deploy import local, servers
from deploy.processes import free_port

ROWS = 100_000 if "--quick" in sys.argv else 1_000_000
FILL = """
CREATE TABLE samples AS SELECT n AS id, 10 + random() * 700 AS dt_ms, 0.5 + random() * 7 AS wet,
    0.5 + random() * 7 AS ke, 2 + random() * 20 AS rc_mpa FROM generate_series(1, :rows) AS n;
ALTER TABLE samples ADD PRIMARY KEY (id)
"""


def follow(api, job_id, process, until):
    """The server's resident megabytes as the job goes on, until it has come so far or ended."""
    megabytes = []
    while not (job := api.get(f"/v1/jobs/{job_id}"))["finished_at"] and job["progress"] < until:
        if job["progress"]:
            megabytes.append(process.popen.memory_info().rss / 1e6)
        time.sleep(0.2)
    return megabytes


def main(folder):
    port, password = free_port(), uuid.uuid4().hex
    url = f"postgresql+psycopg2://mine:{password}@127.0.0.1:{port}/mine"
    with (
        servers.postgres(port, {"POSTGRES_USER": "mine", "POSTGRES_PASSWORD": password}),
        local.embedded(folder) as server,
        server.client() as api,
    ):
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            connection.execute(sa.text(FILL), {"rows": ROWS})
        body = {"name": "Lab", "url": url, "settings": {"table": "samples", "key_column": "id"}}
        path = f"/v1/liability/sources/{api.post('/v1/liability/sources', body)['id']}"
        start, process = time.perf_counter(), server.processes["embedded"]
        idle = process.popen.memory_info().rss / 1e6
        job_id = api.post(f"{path}/batches")["id"]
        before = follow(api, job_id, process, 0.5)
        process.kill()
        process.start().wait()
        after = follow(api, job_id, process, np.inf)
        seconds, attempts = time.perf_counter() - start, api.get(f"/v1/jobs/{job_id}")["attempts"]
        report(f"A batch of {ROWS:,} rows from Postgres, killed halfway", seconds, "s", detail=f"{attempts} attempts")
        detail = f"{idle:.0f} MB idle, {before[0]:.0f} MB at the first rows, {max(before + after):.0f} MB at most"
        report("Its memory above the idle server's", max(before + after) - idle, "MB", at_most=100, detail=detail)

        start = time.perf_counter()
        with (
            api.http.stream("GET", f"{path}/export", params={"batch_id": job_id}) as reply,
            (folder / "out.csv").open("wb") as file,
        ):
            file.writelines(reply.raise_for_status().iter_bytes())
        report("Its export as CSV", time.perf_counter() - start, "s")
        results = np.bincount(pl.read_csv(folder / "out.csv", columns=["key"])["key"].to_numpy(), minlength=ROWS + 1)
        report("Rows without exactly one result", np.count_nonzero(results[1:] != 1), "rows", at_most=0)

        start = time.perf_counter()
        counts = api.run(f"{path}/batches", {"only_changed": True})["counts"]
        detail = "{unchanged:,} unchanged, {stored} stored".format(**counts)
        report("A second batch, of changed rows only", time.perf_counter() - start, "s", detail=detail)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
