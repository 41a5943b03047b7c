"""`rocksense serve` as a real process."""

import re
import subprocess

import httpx

from deploy import local
from deploy.processes import wait_until
from tests.fuzzing import fuzz


def test_the_first_key_is_printed_once_and_a_lost_one_can_be_replaced(tmp_path, cli):
    with local.embedded(tmp_path, ROCKSENSE_ADMIN_KEY="") as server:
        process = server.processes["embedded"]
        process.popen.terminate()
        assert process.popen.wait(30) == 0
        process.start().wait()
        (key,) = re.findall(r"rs_[\w-]+", process.log.read_text())
        assert server.client(key).get("/v1/me")["role"] == "admin"
        assert (
            server.client(cli("admin-key", "--data-dir", tmp_path / "data").out.strip()).get("/v1/me")["role"]
            == "admin"
        )

        second = [local.BIN / "rocksense", "serve", "--data-dir", tmp_path / "data", "--port", "0"]
        assert "Another rocksense server" in subprocess.run(second, capture_output=True, text=True, check=False).stderr


def test_a_server_killed_during_a_job_finishes_it_after_a_restart(tmp_path):
    request = ("/v1/liability/comparisons", {"settings": {"repeats": 1}})
    with local.embedded(tmp_path) as server, server.client() as client:
        path = f"/v1/jobs/{client.post(*request)['id']}"
        wait_until(lambda: client.get(path)["status"] == "running", "the job to start")
        server.processes["embedded"].kill()
        server.processes["embedded"].start().wait()
        assert client.result(path.rpartition("/")[2]) == client.run(*request)
        assert client.get(path)["attempts"] == 2


def test_a_key_over_its_rate_is_told_when_to_come_back_and_slows_no_other(tmp_path):
    with local.embedded(tmp_path, ROCKSENSE_REQUESTS_PER_S="1") as server, server.client() as client:
        other = client.post("/v1/keys", {"name": "other", "role": "viewer"})["secret"]
        refused = wait_until(lambda: (reply := client.http.get("/v1/me")).status_code == 429 and reply, "a refusal")
        assert refused.headers["retry-after"] == "1"
        assert httpx.get(f"{server.url}/v1/me", headers={"Authorization": f"Bearer {other}"}).status_code == 200


def test_schemathesis_finds_no_fault(tmp_path):
    with local.embedded(tmp_path) as server:
        fuzz(server, tmp_path)
