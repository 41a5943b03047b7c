"""The two servers as real processes on loopback. `python -m deploy.local` runs the suite until Ctrl-C.

The suite's commands and variables are read from docker-compose.yml; only host names and ports are replaced.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from deploy import servers
from deploy.extras import environment_with
from deploy.processes import Process, answers, free_port
from rocksense.backend.client import Client
from rocksense.backend.keys import new_secret
from rocksense.backend.names import SERVICE_NAMES
from rocksense.backend.secrets import generate_secrets

COMPOSE_FILE = Path(__file__).parents[1] / "docker-compose.yml"
BIN = Path(sys.executable).parent
INFRASTRUCTURE = {"postgres": servers.postgres, "rabbitmq": servers.rabbitmq, "minio": servers.minio}


def inherited():
    """This process's variables, less any that would configure a server."""
    kept = ("ROCKSENSE_RESNET_WEIGHTS",)
    return {name: value for name, value in os.environ.items() if name in kept or not name.startswith("ROCKSENSE_")}


@dataclass
class Server:
    url: str
    key: str
    processes: dict = field(default_factory=dict)

    def client(self, key=None, **options):
        return Client(self.url, key or self.key, **options)


@contextmanager
def embedded(folder, *, command="serve", **variables):
    """`rocksense serve` on ``folder``/data. Keywords are further variables."""
    port = free_port()
    server = Server(f"http://127.0.0.1:{port}", new_secret())
    arguments = [BIN / "rocksense", command, "--data-dir", folder / "data", "--port", port]
    environment = {**inherited(), "ROCKSENSE_ADMIN_KEY": server.key, **variables}
    with Process(arguments, folder / "server.log", lambda: answers(f"{server.url}/readyz"), env=environment) as process:
        server.processes["embedded"] = process
        yield server


class Suite(Server):
    """Postgres, RabbitMQ, MinIO and the seven services. Keywords are further variables for the services."""

    def __init__(self, folder, **variables):
        self.folder, self.variables, self.secrets = folder, variables, generate_secrets()
        self.compose = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
        self.ports = {name: free_port() for name in self.compose}
        self._stack = ExitStack()
        super().__init__(f"http://127.0.0.1:{self.ports['gateway']}", self.secrets["ROCKSENSE_ADMIN_KEY"])

    def environment(self, name):
        def local(value):
            value = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda match: self.secrets[match[1]], value)
            return re.sub(r"(?<=[/@])([a-z]+):\d+\b(?!\w*@)", lambda match: f"127.0.0.1:{self.ports[match[1]]}", value)

        given = {variable: local(value) for variable, value in self.compose[name]["environment"].items()}
        if name in INFRASTRUCTURE:
            return given
        place = {"ROCKSENSE_HOST": "127.0.0.1", "ROCKSENSE_CACHE_DIR": str(self.folder / f"{name}-cache")}
        return {**inherited(), **given, **place, **self.variables}

    def run(self, *arguments):
        """A command, as `docker compose run migrate rocksense ...` would run it."""
        command = [BIN / "rocksense", *(arguments or self.compose["migrate"]["command"][1:])]
        return subprocess.run(command, env=self.environment("migrate"), capture_output=True, text=True, check=False)

    def start_infrastructure(self, names=tuple(INFRASTRUCTURE)):
        for name in names:
            server = INFRASTRUCTURE[name](self.ports[name], self.environment(name))
            self.processes[name] = self._stack.enter_context(server)

    def start_service(self, name, *, replica=None, **variables):
        """Start a service without waiting for it. A ``replica`` has its own name and port."""
        label, port = (replica, free_port()) if replica else (name, self.ports[name])
        self.ports[label] = port
        executable, *arguments = self.compose[name]["command"]
        bin_folder = environment_with(self.compose[name]["build"]["args"]["EXTRA"], self.folder / f"{name}-venv")
        process = Process(
            [bin_folder / executable, *arguments],
            self.folder / f"{label}.log",
            lambda: answers(f"http://127.0.0.1:{port}/readyz"),
            env={**self.environment(name), "ROCKSENSE_PORT": str(port), **variables},
            cwd=self.folder,
        )
        self._stack.callback(process.kill)
        self.processes[label] = process.start()
        return process

    def start(self, services=SERVICE_NAMES):
        """Each service runs in an environment that holds its own extra and nothing more."""
        self.start_infrastructure()
        migration = self.run()
        if migration.returncode:
            raise RuntimeError(migration.stderr)
        for process in [self.start_service(name) for name in services]:
            process.wait()
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()


if __name__ == "__main__":
    with servers.scratch() as logs, Suite(logs) as suite:
        suite.start()
        print(f"The suite is at {suite.url}, with the key {suite.key}. Logs are in {logs}.", flush=True)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        signal.sigwait({signal.SIGINT, signal.SIGTERM})
