"""What the tests of live monitoring share: small simulated models, a sender, a watcher and a webhook's receiver.

Tests import this before pytest can rewrite its assertions: PYTEST_DONT_REWRITE.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from rocksense import failure, open_recording
from rocksense.formats.recordings.stream_file import Layout, header, pack_hit
from rocksense.science.recording import Channel

RATE_HZ, WINDOW = 1_000_000, 40_000
HITS = Layout(
    kind="triggered",
    sample_rate_hz=RATE_HZ,
    sample_type="int16",
    channels=(Channel("1", "V", 1e-5), Channel("2", "V", 1e-5)),
    simulated=True,
)


def samples_of(path):
    recording = open_recording(path)
    return recording.read(0, recording.samples)


def hits_of(samples):
    """A hit every 20 ms, on two channels in turn: rows of time, channel and counts."""
    starts = range(1000, len(samples) - 5000, 20_000)
    return [(at / RATE_HZ, turn % 2, samples[at : at + 2048 + 512 * (turn % 3), 0]) for turn, at in enumerate(starts)]


def packed(hits):
    return b"".join(pack_hit(*hit, pretrigger=10) for hit in hits)


@dataclass(frozen=True)
class Rig:
    """``models`` has paths by recipe, and "hits". ``samples`` are those of ``recording``, which none was trained on."""

    folder: Path
    models: dict
    recording: Path
    samples: np.ndarray


@pytest.fixture(scope="session")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    rows = failure.write_examples(folder, count=4, duration_s=2.5).read_text().splitlines()[:-1]
    (folder / "sound.csv").write_text("\n".join(rows))
    (folder / "hits.csv").write_text("\n".join(rows).replace(".wav", ".rsstream"))
    for wav in folder.glob("*.wav"):
        wav.with_suffix(".rsstream").write_bytes(header(HITS, []) + packed(hits_of(samples_of(wav))))
    models = {}
    for name, table, recipe in (("auto", "sound", "auto"), ("paper", "sound", "paper"), ("hits", "hits", "auto")):
        models[name] = folder / f"{name}.model"
        failure.train(folder / f"{table}.csv", failure.TrainSettings(recipe=recipe, folds=2))[0].save(models[name])
    return Rig(folder, models, folder / "simulated-4.wav", samples_of(folder / "simulated-4.wav"))


def gathered(answers):
    """Windows, alarms and events, as a prediction has them."""
    alarms = []
    for answer in answers:
        if answer["continued"]:
            alarms[-1] = answer["continued"]
        alarms += [{name: value for name, value in alarm.items() if name != "id"} for alarm in answer["alarms"]]
    return {"alarms": alarms} | {
        name: [x for answer in answers for x in answer[name]] for name in ("windows", "events")
    }


def assert_same_events(live, batch):
    """ResNet's last bits depend on how many clips it is given at once."""
    assert len(live) == len(batch) > 0
    for one, other in zip(live, batch, strict=True):
        assert one == pytest.approx({name: other[name] for name in one}, abs=1e-4)


def blocks_of(samples, length):
    return [samples[start : start + length].tobytes() for start in range(0, len(samples), length)]


class OpenStream:
    def __init__(self, client, model, task="failure", **body):
        content = model if isinstance(model, bytes) else model.read_bytes()
        self.client, self.model_id = client, client.request("POST", "/v1/models", content=content).json()["id"]
        body = {"model_id": self.model_id, "sample_rate_hz": RATE_HZ, "channels": 1, "simulated": True, **body}
        self.id = client.post(f"/v1/{task}/streams", body)["id"]
        self.path = f"/v1/{task}/streams/{self.id}"

    def send(self, number, content, client=None, **params):
        reply = (client or self.client).request("PUT", f"{self.path}/blocks/{number}", content=content, params=params)
        return reply.json()

    def send_all(self, blocks, first=0):
        return [self.send(number, block) for number, block in enumerate(blocks, first)]

    def get(self):
        return self.client.get(self.path)

    def alarms(self, **filters):
        return list(self.client.items("/v1/failure/alarms", stream_id=self.id, **filters))[::-1]

    def save(self):
        """Close it, and give its file's id."""
        return self.client.result(self.client.post(f"{self.path}/close")["stream"]["job_id"])["file_id"]


@contextmanager
def watching(client, path, **options):
    """The events as they come: each one's data, with its ``id`` if it has one."""

    def events(lines):
        fields = {}
        for line in lines:
            if line:
                fields.update([line.split(": ", 1)])
            elif "data" in fields:
                data = json.loads(fields["data"])
                assert data["type"] == fields["event"]
                yield {**data, "id": fields.get("id")}
                fields = {}

    with client.http.stream("GET", f"{path}/events", **options) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield events(reply.iter_lines())


@contextmanager
def receiver(answer=lambda count: 204):
    """A webhook's receiver on loopback. ``answer`` gives the status of its nth request, or None to keep silent."""
    requests, done = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, self.headers, self.rfile.read(int(self.headers.get("content-length", 0)))))
            if (status := answer(len(requests))) is None:
                done.wait()
                return
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hook", requests
        finally:
            done.set()
            server.shutdown()


@contextmanager
def webhook(client, answer=lambda count: 204, **body):
    """A webhook that lives no longer than its receiver."""
    with receiver(answer) as (url, requests):
        made = client.post("/v1/webhooks", {"name": "control room", "url": url, **body})
        try:
            yield made, requests
        finally:
            client.request("DELETE", f"/v1/webhooks/{made['id']}")
