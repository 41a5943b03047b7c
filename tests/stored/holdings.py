"""What a user would miss if stored data did not open whole."""

import hashlib

import rocksense

KEY = "the-key-of-the-stored-fixtures"
_LISTS = (
    "keys",
    "files",
    "specimens",
    "models",
    "jobs",
    "crack/labels",
    "liability/rulings",
    "failure/streams",
    "failure/alarms",
)
_CONTENTS = {"files": "content", "models": "file", "jobs": "result"}


def holdings(client):
    held = {name: {each["id"]: each for each in client.items(f"/v1/{name}")} for name in _LISTS}
    paths = [f"/v1/{name}/{each}/{last}" for name, last in _CONTENTS.items() for each in held[name]]
    return held | {"hashes": {path: hashlib.sha256(client.request("GET", path).content).hexdigest() for path in paths}}


def answers(model):
    """A model's probabilities on the input that lies beside it."""
    task = rocksense.read_model(model).manifest["task"]
    if task == "liability":
        rows = rocksense.liability.grade(model.with_name("liability.csv"), model=model)["rows"]
        return [share for row in rows for share in row["probabilities"].values()]
    result = getattr(rocksense, task).predict(model.with_name(f"{task}.wav"), model)
    return [each["probability"] for each in result["windows" if task == "failure" else "events"]]


def mine_holdings(client):
    (source,), (webhook,) = client.items("/v1/liability/sources"), client.items("/v1/webhooks")
    lists = [f"liability/sources/{source['id']}/{name}" for name in ("batches", "results")]
    lists.append(f"webhooks/{webhook['id']}/deliveries")
    return {"source": source, "webhook": webhook} | {name: list(client.items(f"/v1/{name}")) for name in lists}


def state_holdings(path, batch_id):
    with rocksense.liability.open_state(path) as ledger:
        return [row for page in ledger.pages(batch_id=batch_id) for row in page]
