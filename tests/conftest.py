import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, and so do the servers that they start. BLAS threads would only spin on each other's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest_plugins = ["tests.server_fixtures", "tests.crack_fixtures", "tests.live_fixtures"]

settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a fixture which is slow to build go to the same worker: by server, or else by file."""
    for item in items:
        server = getattr(item, "callspec", None) and item.callspec.params.get("server")
        group = server or ("suite" if "suite" in item.fixturenames else None)
        group = group or ("web" if item.path.parent.name == "web" else item.path.stem)
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def field_data():
    """Other people's measurements and format samples, which are not part of the project."""
    if not (folder := os.environ.get("ROCKSENSE_FIELD_DATA")):
        pytest.skip("ROCKSENSE_FIELD_DATA does not name a folder of field data")
    return Path(folder).resolve()


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code in (0, 3), self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process. An error that would be a traceback fails the test."""
    from rocksense.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["rocksense", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
