"""Running schemathesis against a server. It loads this file too, as its hooks."""

import os
import subprocess
from pathlib import Path

import schemathesis

from deploy.local import BIN

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "unsupported_method",
    "allow_header_conformance",
    "missing_required_header",
]


def _keep_at_home(value):
    """Some bodies name a database or a webhook. The server must never be sent to an address that a fuzzer made up."""
    if isinstance(value, dict):
        for name, each in value.items():
            if name.endswith("url") and isinstance(each, str):
                value[name] = os.environ["FUZZ_URL"]
            _keep_at_home(each)
    elif isinstance(value, list):
        for each in value:
            _keep_at_home(each)


@schemathesis.hook
def before_call(context, case, kwargs):
    _keep_at_home(case.body)
    if case.query and "wait" in case.query:
        case.query["wait"] = 0
    if (case.path_parameters or {}).get("key_id") == os.environ["FUZZ_KEY_ID"]:
        case.path_parameters["key_id"] = "0" * 32


def fuzz(server, folder):
    """ROCKSENSE_FUZZ_EXAMPLES makes a long run, with every phase."""
    examples = os.environ.get("ROCKSENSE_FUZZ_EXAMPLES")
    size = ["--max-examples", examples] if examples else ["--max-examples", "6", "--phases", "examples,fuzzing"]
    with server.client() as client:
        variables = {"FUZZ_KEY_ID": client.get("/v1/me")["id"], "FUZZ_URL": f"sqlite:///{folder / 'mine.sqlite'}"}
        command = [
            BIN / "schemathesis",
            "run",
            f"{server.url}/openapi.json",
            "--checks",
            ",".join(CHECKS),
            *size,
            "--seed",
            "1",
        ]
        command += [
            "--header",
            f"Authorization: Bearer {server.key}",
            "--suppress-health-check",
            "all",
            "--warnings",
            "off",
        ]
        command += ["--exclude-path-regex", "/streams/.*/events$"]  # These replies never end.
        environment = {
            **os.environ,
            **variables,
            "SCHEMATHESIS_HOOKS": __file__,
            "PYTHONPATH": str(Path(__file__).parents[1]),
        }
        outcome = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        for job in client.items("/v1/jobs"):
            if job["finished_at"] is None:
                client.http.post(f"/v1/jobs/{job['id']}/cancel")
        faults = [job for job in client.items("/v1/jobs", status="failed") if job["error"]["code"] == "internal_error"]
    assert outcome.returncode == 0, outcome.stdout[-8000:] + outcome.stderr[-2000:]
    assert not faults
