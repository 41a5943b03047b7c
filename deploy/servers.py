"""Postgres, RabbitMQ, MinIO and MySQL from conda-forge, each in a scratch folder on a loopback port."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from deploy.processes import Process, accepts, answers, free_port, program

# Postgres and MySQL refuse to run as root.
_UNPRIVILEGED = {"user": "nobody"} if os.name == "posix" and os.geteuid() == 0 else {}


@contextmanager
def scratch():
    folder = Path(tempfile.mkdtemp(prefix="rocksense-"))
    if _UNPRIVILEGED:
        shutil.chown(folder, _UNPRIVILEGED["user"])
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _prepare(command, folder, **options):
    subprocess.run(
        [str(part) for part in command], check=True, capture_output=True, cwd=folder, **_UNPRIVILEGED, **options
    )


@contextmanager
def postgres(port, environment):
    """Takes the official image's variables. The database is named after the user."""
    user = environment["POSTGRES_USER"]
    with scratch() as folder:
        data, password = folder / "data", folder / "password"
        password.write_text(environment["POSTGRES_PASSWORD"])
        login = ["--username", user, "--pwfile", password, "--auth", "scram-sha-256"]
        _prepare([program("initdb"), data, *login, "--encoding", "UTF8", "--locale", "C", "--no-sync"], folder)
        _prepare(
            [program("postgres"), "--single", "-D", data, "postgres"],
            folder,
            input=f"CREATE DATABASE {user}\n".encode(),
        )
        command = [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", folder, "-N", 300]
        check = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port), "-U", user]
        with _Postgres(
            command, folder / "log", lambda: subprocess.call(check) == 0, cwd=folder, **_UNPRIVILEGED
        ) as server:
            yield server


class _Postgres(Process):
    def kill(self):
        super().kill()
        # Where nothing reaps orphans, the dead server's id stays in use and its lock files would block a restart.
        for lock in [*self.log.parent.glob(".s.PGSQL.*.lock"), self.log.parent / "data" / "postmaster.pid"]:
            lock.unlink(missing_ok=True)


@contextmanager
def mysql(port):
    """Its user is root, with no password."""
    with scratch() as folder:
        common = [program("mysqld"), "--no-defaults", f"--datadir={folder / 'data'}"]
        _prepare([*common, "--initialize-insecure"], folder)
        network = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder / 'socket'}", "--mysqlx=OFF"]
        with Process([*common, *network], folder / "log", lambda: accepts(port), cwd=folder, **_UNPRIVILEGED) as server:
            yield server


@contextmanager
def rabbitmq(port, environment):
    """Takes the official image's variables."""
    server, epmd_port = program("rabbitmq-server"), free_port()
    with scratch() as folder:
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{port}\ndistribution.listener.interface = 127.0.0.1\n"
            # As in 4.3, which conda-forge lacks.
            "deprecated_features.permit.global_qos = false\n"
            "deprecated_features.permit.transient_nonexcl_queues = false\n"
        )
        (folder / "plugins").write_text("[].")
        variables = {
            **environment,
            "PATH": f"{server.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_NODENAME": f"rocksense{port}@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
        }
        epmd = [program("epmd"), "-address", "127.0.0.1", "-port", epmd_port]
        with (
            Process(epmd, folder / "epmd.log", lambda: accepts(epmd_port)),
            Process([server], folder / "log", lambda: accepts(port), env=variables, cwd=folder) as broker,
        ):
            yield broker


@contextmanager
def minio(port, environment):
    with scratch() as folder:
        command = [program("minio"), "server", folder / "data", "--address", f"127.0.0.1:{port}"]
        health = f"http://127.0.0.1:{port}/minio/health/cluster"
        with Process(
            command, folder / "log", lambda: answers(health), env={**environment, "HOME": str(folder)}
        ) as server:
            yield server
