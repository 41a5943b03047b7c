"""These tests use HTTP alone, and each runs against the embedded server and against the suite."""

import pytest


@pytest.fixture(scope="session")
def upload(api):
    """``upload(name, content)`` gives the id of a file of these bytes. ``api.upload(path)`` does it for a path."""
    return lambda name, content: api.request("POST", "/v1/files", params={"name": name}, content=content).json()["id"]


@pytest.fixture(scope="session")
def keys(api):
    """For each role, the headers of a request in that role."""
    made = {role: api.post("/v1/keys", {"name": f"a {role}", "role": role}) for role in ("viewer", "operator", "admin")}
    return {role: {"Authorization": f"Bearer {key['secret']}"} for role, key in made.items()}
