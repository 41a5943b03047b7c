"""These tests kill parts of the shared suite. Whatever happens in one, the next finds every part running."""

import pytest


@pytest.fixture(autouse=True)
def restart_the_dead(suite):
    yield
    for name in suite.compose.keys() & suite.processes.keys():
        if suite.processes[name].popen.poll() is not None:
            suite.processes[name].start().wait()


@pytest.fixture
def client(suite):
    with suite.client() as client:
        yield client
