import hashlib
import json
import random
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from deploy.chaos import disturb
from deploy.local import BIN
from deploy.processes import wait_until
from rocksense import RocksenseError, failure
from rocksense.backend.storing import PART_BYTES

LONG = ("/v1/liability/comparisons", {"settings": {"repeats": 50}})


def test_no_job_is_lost_or_doubled_when_each_part_is_killed(suite, embedded_server, tmp_path):
    assert sum(disturb(suite, embedded_server, tmp_path, 18).values()) > 0


@contextmanager
def trainer_with(suite, **variables):
    suite.processes["trainer"].kill()
    replica = suite.start_service("trainer", replica="trainer-replica", **variables).wait()
    yield replica
    replica.kill()


def submit_long_job(suite, client):
    """The usual trainer takes the request, and is then replaced."""
    suite.processes["trainer"].popen.children()[0].suspend()
    return f"/v1/jobs/{client.post(*LONG)['id']}"


def test_a_job_that_always_kills_its_worker_fails_with_a_reason(suite, client):
    path = submit_long_job(suite, client)
    with trainer_with(suite, ROCKSENSE_MAX_ATTEMPTS="2", ROCKSENSE_LEASE_S="3") as trainer:
        for attempt in (1, 2):
            wait_until(lambda attempt=attempt: client.get(path)["attempts"] == attempt, "the job to be taken")
            for child in trainer.popen.children()[0].children():
                child.kill()
        with pytest.raises(RocksenseError, match="worker died or stopped answering 2 times"):
            client.result(path.rpartition("/")[2])
        assert trainer.popen.poll() is None


def test_a_worker_that_is_told_to_stop_hands_its_job_back(suite, client):
    path, trainer = f"/v1/jobs/{client.post(*LONG)['id']}", suite.processes["trainer"]
    wait_until(lambda: client.get(path)["status"] == "running", "the job to be taken")
    trainer.popen.terminate()
    assert trainer.popen.wait(60) == 0
    assert (client.get(path)["status"], client.get(path)["attempts"]) == ("queued", 0)
    client.post(f"{path}/cancel")


@pytest.mark.parametrize("victim", ["client", "ingest"])
def test_an_upload_that_is_cut_off_resumes_to_the_right_hash(suite, client, tmp_path, victim):
    content = random.Random(victim).randbytes(PART_BYTES) * 12
    (tmp_path / "long.bin").write_bytes(content)
    command = [BIN / "rocksense", "upload", tmp_path / "long.bin", "--url", suite.url, "--key", suite.key, "--json"]
    log = suite.processes["gateway"].log

    def parts_stored():
        return sum("/parts/" in line and '"status":204' in line for line in log.read_text().splitlines())

    before, uploader = parts_stored(), subprocess.Popen(command, stdout=subprocess.PIPE)
    wait_until(lambda: parts_stored() >= before + 4, "some parts")
    if victim == "client":
        uploader.kill()
        uploader.communicate()
    else:
        suite.processes["ingest"].kill()
    assert parts_stored() < before + 12
    if victim == "client":
        uploader = subprocess.Popen(command, stdout=subprocess.PIPE)
    else:
        down = client.http.get("/v1/files")
        assert (down.status_code, down.headers["retry-after"], down.json()["code"]) == (503, "2", "unavailable")
        suite.processes["ingest"].start()

    (file,) = json.loads(uploader.communicate(timeout=120)[0])["files"]
    assert file["id"] == hashlib.sha256(content).hexdigest()
    assert client.request("GET", f"/v1/files/{file['id']}/content").content == content
    assert parts_stored() - before < 12 + 4, "it began again instead of resuming"
    client.request("DELETE", f"/v1/files/{file['id']}")


def test_inner_services_refuse_all_but_the_gateway(suite):
    for name in ("ingest", "features", "trainer", "failure", "liability", "crack"):
        for headers in ({"Authorization": f"Bearer {suite.key}"}, {"X-Rocksense-Token": "guess"}):
            reply = httpx.get(f"http://127.0.0.1:{suite.ports[name]}/v1/files", headers=headers)
            assert (reply.status_code, reply.json()["code"]) == (403, "gateway_only")


def test_one_request_id_reaches_the_workers_logs(suite, client, tmp_path):
    failure.write_examples(tmp_path, seed=77, count=1, duration_s=2)
    body = {"recording": {"file_ids": [client.upload(tmp_path / "simulated-1.wav")]}}
    client.result(
        client.request("POST", "/v1/failure/features", json=body, headers={"X-Request-Id": "follow-me"}).json()["id"]
    )
    for name in ("gateway", "failure", "features"):
        log = suite.processes[name].log
        lines = wait_until(lambda log=log: [line for line in log.read_text().splitlines() if "follow-me" in line], name)
        assert (json.loads(lines[0])["service"], json.loads(lines[0])["request_id"]) == (name, "follow-me")


def test_no_log_holds_a_secret(suite):
    for name in suite.compose.keys() - {"migrate"}:
        assert not [secret for secret in suite.secrets.values() if secret in suite.processes[name].log.read_text()], (
            name
        )
