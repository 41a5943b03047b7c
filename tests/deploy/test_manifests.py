"""docker-compose.yml and k8s/, put before the programs that will read them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from Crypto.PublicKey import RSA

from deploy.extras import distributions_of
from deploy.local import COMPOSE_FILE
from deploy.processes import Process, accepts, free_port
from rocksense.backend.names import SERVICE_NAMES
from tests.server_fixtures import need

ROOT = COMPOSE_FILE.parent
COMPOSE = yaml.safe_load(COMPOSE_FILE.read_text())["services"]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)


def test_compose_accepts_the_file_only_with_generated_secrets(cli, tmp_path):
    (compose,) = need("docker-compose")
    env_file = tmp_path / ".env"
    config = [compose, "--file", COMPOSE_FILE, "--env-file", env_file, "config", "--format", "json"]
    env_file.touch()
    assert "run rocksense secrets" in run(*config, env={}).stderr

    env_file.unlink()
    assert cli("secrets", env_file).code == 0
    accepted = run(*config, env={})
    assert accepted.returncode == 0, accepted.stderr
    services = json.loads(accepted.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    for name in SERVICE_NAMES:
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
        assert (ROOT / services[name]["build"]["dockerfile"]).is_file()


def test_secrets_are_never_replaced(cli, tmp_path):
    cli("secrets", tmp_path / ".env")
    first = (tmp_path / ".env").read_text()
    assert "exists already" in cli("secrets", tmp_path / ".env").err
    assert (tmp_path / ".env").read_text() == first


@pytest.mark.parametrize("name", SERVICE_NAMES)
def test_only_the_images_that_run_resnet_hold_torch(name):
    runs_resnet = name in ("features", "crack")
    assert ("torch" in distributions_of(COMPOSE[name]["build"]["args"]["EXTRA"])) == runs_resnet
    assert (COMPOSE[name]["build"].get("target") == "resnet") == runs_resnet


@pytest.fixture
def kubectl(tmp_path):
    etcd, apiserver, client = need("etcd", "kube-apiserver", "kubectl")
    store_port, peer_port, port = free_port(), free_port(), free_port()
    store, key = f"http://127.0.0.1:{store_port}", tmp_path / "accounts.key"
    key.write_bytes(RSA.generate(2048).export_key())
    (tmp_path / "tokens.csv").write_text("token,admin,admin,system:masters\n")
    etcd_command = [
        etcd,
        f"--data-dir={tmp_path / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls=http://127.0.0.1:{peer_port}",
    ]
    api_command = [
        apiserver,
        f"--etcd-servers={store}",
        f"--cert-dir={tmp_path}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-account-issuer=rocksense",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        f"--token-auth-file={tmp_path / 'tokens.csv'}",
    ]
    login = [f"--server=https://127.0.0.1:{port}", "--token=token", f"--certificate-authority={tmp_path}/apiserver.crt"]

    def call(*arguments):
        return run(client, *login, *arguments, env={"HOME": str(tmp_path)})

    with (
        Process(etcd_command, tmp_path / "etcd.log", lambda: accepts(store_port)),
        Process(
            api_command, tmp_path / "api.log", lambda: accepts(port) and call("get", "--raw=/readyz").stdout == "ok"
        ),
    ):
        yield call


def test_a_real_api_server_accepts_the_manifests(kubectl, cli, tmp_path):
    folder = Path(shutil.copytree(ROOT / "k8s", tmp_path / "k8s", ignore=shutil.ignore_patterns("secrets.env")))
    cli("secrets", folder / "secrets.env")
    assert kubectl("apply", "--filename", folder / "namespace.yaml").returncode == 0

    # Pods that the namespace's security level would refuse come back as warnings.
    applied = kubectl("apply", "--kustomize", folder, "--dry-run=server", "--warnings-as-errors", "--output=json")
    assert applied.returncode == 0, applied.stderr

    objects = json.loads(applied.stdout)["items"]
    (secret,) = (each for each in objects if each["kind"] == "Secret")
    pods = {
        each["metadata"]["name"]: each["spec"]["template"]["spec"]
        for each in objects
        if "template" in each.get("spec", {})
    }
    assert pods.keys() == COMPOSE.keys()
    for name, pod in pods.items():
        (container,) = pod["containers"]
        assert container["resources"]["limits"]
        assert name == "migrate" or container["readinessProbe"]
        # The dry run does not notice a missing secret.
        for reference in (each["valueFrom"]["secretKeyRef"] for each in container["env"] if "valueFrom" in each):
            assert reference["name"] == secret["metadata"]["name"]
            assert reference["key"] in secret["data"]
        if name in (*SERVICE_NAMES, "migrate"):
            assert (container["image"], container["command"]) == (COMPOSE[name]["image"], COMPOSE[name]["command"])
            order = [each["name"] for each in container["env"]]
            assert order.index("POSTGRES_PASSWORD") < order.index("ROCKSENSE_DATABASE_URL")
