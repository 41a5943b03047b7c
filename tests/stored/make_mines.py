"""`python -m tests.stored.make_mines` adds what a mine stores besides: sources, batches, webhooks and a state file."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import rocksense
from deploy import local
from deploy.processes import wait_until
from rocksense import liability
from tests.live_fixtures import receiver
from tests.stored.holdings import KEY, mine_holdings, state_holdings

URL, TABLE = "sqlite:///mine.sqlite", {"table": "samples", "key_column": "id"}


def fill(client):
    source = client.post("/v1/liability/sources", {"name": "五号煤层", "url": URL, "settings": TABLE})
    client.run(f"/v1/liability/sources/{source['id']}/batches", {})
    with receiver(lambda count: 204) as (url, _):
        path = f"/v1/webhooks/{client.post('/v1/webhooks', {'name': 'control room', 'url': url})['id']}"
        client.post(f"{path}/test")
        wait_until(lambda: list(client.items(f"{path}/deliveries", status="delivered")), "the message")


if __name__ == "__main__":
    folder = Path(__file__).resolve().parent / rocksense.__version__ / "mines"
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        with closing(sqlite3.connect("mine.sqlite")) as mine, mine:
            mine.execute("create table samples (id text primary key, dt_ms, wet, ke, rc_mpa)")
            rows = [("M-1", 38, 6.4, 7.1, 21.5), ("M-2", 172.8, 14.9, 1.56, 18.1), ("M-3", "lost?", 1, 1, 4)]
            mine.executemany("insert into samples values (?, ?, ?, ?, ?)", rows)
        batch = liability.grade_database(liability.MineSource(URL, liability.SourceTable(**TABLE)), state="lab.state")
        shutil.copy("lab.state", folder)
        with local.embedded(Path(scratch), ROCKSENSE_ADMIN_KEY=KEY) as server, server.client(KEY) as client:
            fill(client)
            expected = {
                "batch_id": batch["id"],
                "server": mine_holdings(client),
                "state": state_holdings("lab.state", batch["id"]),
            }
            server.processes["embedded"].popen.terminate()
            server.processes["embedded"].popen.wait()
        shutil.copytree("data", folder / "data", ignore=shutil.ignore_patterns("server.lock", "cache"))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False), encoding="utf-8")
