"""The demo's worked examples. They are loaded through the API, as a user would load them, and only once."""

import csv
import json
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import update

from rocksense.backend import keys
from rocksense.backend.client import Client
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import KeyRow
from rocksense.errors import RocksenseError
from rocksense.formats.resnet_weights import find_weights
from rocksense.workflows.crack import examples as crack_examples
from rocksense.workflows.failure import examples as failure_examples

_KEY_NAME = "demo"
#: Tables 5 and 6 of the bursting-liability paper, Minerals 13:15.
_FIELD_CASES = Path(__file__).with_name("field-cases.csv")
_DANGEROUS = {"dt_ms": 38, "wet": 6.4, "ke": 7.1, "rc_mpa": 21.5}


def _liability(client: Client, folder: Path) -> dict[str, Any]:
    return {"table": {"file_id": client.upload(_FIELD_CASES)}}


def _train(client: Client, task: str, body: dict[str, Any]) -> str:
    model_id: str = client.run(f"/v1/{task}/trainings", {"name": f"Simulated {task} example", **body})["model"]["id"]
    return model_id


def _failure(client: Client, folder: Path) -> dict[str, Any]:
    with failure_examples.write_examples(folder).open(encoding="utf-8") as table:
        specimens = [
            {
                "name": row["specimen"],
                "recording": {"file_ids": [client.upload(folder / row["recording"])]},
                "load_log": {"file_id": client.upload(folder / row["load_log"])},
                "clock_offset_s": float(row["clock_offset_s"]),
            }
            for row in csv.DictReader(table)
        ]
    *training, held_out = (client.post("/v1/specimens", specimen) for specimen in specimens)
    model_id = _train(client, "failure", {"specimen_ids": [specimen["id"] for specimen in training]})
    return {"recording": held_out["recording"], "model_id": model_id}


def _crack(client: Client, folder: Path) -> dict[str, Any]:
    find_weights()
    examples = crack_examples.write_examples(folder)
    clips = [
        {"recording": {"file_ids": [client.upload(path)]}, "label": label, "specimen": path.stem}
        for path, label in examples.training.items()
    ]
    return {
        "recording": {"file_ids": [client.upload(examples.recording)]},
        "model_id": _train(client, "crack", {"clips": clips}),
        "load_log": {"file_id": client.upload(examples.load_log)},
        "story": {"clock_offset_s": examples.clock_offset_s},
    }


#: By the kind of the example's job: its title, its route, and what prepares its request.
_EXAMPLES = {
    "liability.grade": ("bursting liability", "/v1/liability/table-grades", _liability),
    "failure.predict": ("failure probability", "/v1/failure/predictions", _failure),
    "crack.predict": ("crack type", "/v1/crack/predictions", _crack),
}


def _load(client: Client, kind: str) -> str:
    """The id of the example's job, which is the oldest of its kind."""
    if earlier := list(client.items("/v1/jobs", kind=kind, status="succeeded")):
        return str(earlier[-1]["id"])
    _, route, prepare = _EXAMPLES[kind]
    with tempfile.TemporaryDirectory() as scratch:
        job_id: str = client.post(route, prepare(client, Path(scratch)))["id"]
    client.result(job_id)
    return job_id


def _curl(url: str, key: str, body: object = None) -> str:
    command = f'curl -H "Authorization: Bearer {key}" {url}'
    if body is None:
        return command
    # Windows' command prompt knows only double quotes.
    quoted = json.dumps(json.dumps(body)) if os.name == "nt" else f"'{json.dumps(body)}'"
    return f'{command} -H "Content-Type: application/json" -d {quoted}'


def _present(url: str, key: str, say: Callable[[str], None]) -> None:
    outcomes: dict[str, str | RocksenseError] = {}

    def load(kind: str) -> None:
        try:
            with Client(url, key) as client:
                outcomes[kind] = _load(client, kind)
        except RocksenseError as error:
            outcomes[kind] = error

    threads = [threading.Thread(target=load, args=(kind,), daemon=True) for kind in _EXAMPLES]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    lines = ["", f"rocksense is ready: {url}/#/?key={key}", f"The API is described at {url}/docs. Try:"]
    for kind, outcome in sorted(outcomes.items(), reverse=True):
        title = _EXAMPLES[kind][0]
        if isinstance(outcome, RocksenseError):
            lines += ["", f"The {title} example is missing. {outcome}"]
        elif kind == "liability.grade":
            lines += ["", f"  # {title}", "  " + _curl(f"{url}/v1/liability/grades", key, {"rows": [_DANGEROUS]})]
        else:
            lines += ["", f"  # {title}, on simulated data", "  " + _curl(f"{url}/v1/jobs/{outcome}/result", key)]
    say("\n".join([*lines, "", "Ctrl-C stops it."]))


def _demo_key(backend: Backend) -> str:
    """The key for the link. A stored key cannot be shown again, so each start replaces the last start's."""
    if given := backend.settings.admin_key:
        keys.add_key(backend.database, given.get_secret_value(), "admin", "admin")
    with backend.database.write() as session:
        earlier = update(KeyRow).where(KeyRow.name == _KEY_NAME, KeyRow.revoked_at.is_(None))
        session.execute(earlier.values(revoked_at=now()))
    secret = keys.new_secret()
    keys.add_key(backend.database, secret, _KEY_NAME, "admin")
    return secret


def start_demo(backend: Backend, url: str, say: Callable[[str], None]) -> None:
    """Load the examples on the side, while the caller starts to serve ``url``."""
    say(f"Starting rocksense at {url}, and loading the worked examples …")
    threading.Thread(target=_present, args=(url, _demo_key(backend), say), daemon=True).start()
