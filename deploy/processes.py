"""Real server processes on loopback, which can be killed and started again."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

_given_ports = set()


def free_port():
    """One below the range that clients draw from, so that it is still free when its killed server comes back."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 20_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given_ports:
                _given_ports.add(port)
                return port


def program(name):
    """A server's program, from the conda prefixes that ROCKSENSE_SERVERS lists."""
    prefixes = [each for each in os.environ.get("ROCKSENSE_SERVERS", "").split(os.pathsep) if each]
    found = shutil.which(name, path=os.pathsep.join(str(Path(each, "bin")) for each in prefixes))
    if found is None:
        raise FileNotFoundError(f"{name} is not under ROCKSENSE_SERVERS; deploy/install-servers installs it")
    return Path(found)


def wait_until(condition, what, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


def accepts(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, timeout=5, verify=False).status_code == 200
    return False


class Process:
    """A command and its children. ``ready()`` says when it serves; ``options`` are Popen's."""

    def __init__(self, command, log, ready, **options):
        self.command, self.log, self.ready, self.options = [str(part) for part in command], Path(log), ready, options
        self.popen = None

    def start(self):
        with self.log.open("ab") as log:
            self.popen = psutil.Popen(self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options)
        return self

    def wait(self):
        def up():
            if self.popen.poll() is not None:
                raise RuntimeError(f"{self.command} ended:\n{self.log.read_text(errors='replace')[-3000:]}")
            return self.ready()

        wait_until(up, self.command[0])
        return self

    def family(self):
        with suppress(psutil.NoSuchProcess):
            return [self.popen, *self.popen.children(recursive=True)]
        return []

    def kill(self):
        """As a power cut would: the process and all its children, with no warning."""
        if self.popen is None or self.popen.poll() is not None:
            return
        self.popen.suspend()  # It must start no new child while the others are being listed.
        family = self.family()
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.popen.wait()

        def gone(each):
            with suppress(psutil.NoSuchProcess):
                return each.status() == psutil.STATUS_ZOMBIE
            return True

        wait_until(lambda: all(map(gone, family)), "the children to end")

    def __enter__(self):
        try:
            return self.start().wait()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()
