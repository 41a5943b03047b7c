"""Real servers for the tests. Those from conda-forge are skipped where they are missing, except in CI."""

import functools
import json
import os
import re
import uuid
from contextlib import contextmanager

import jsonschema_rs
import pytest
import sqlalchemy

from deploy import local, servers
from deploy.processes import free_port, program


def need(*names):
    try:
        return [program(name) for name in names]
    except FileNotFoundError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def embedded_server(tmp_path_factory):
    with local.embedded(tmp_path_factory.mktemp("embedded")) as server:
        yield server


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    need("postgres", "rabbitmq-server", "minio")
    with local.Suite(tmp_path_factory.mktemp("suite"), ROCKSENSE_LEASE_S="6") as running:
        yield running.start()


@pytest.fixture(scope="session", params=["embedded", "suite"])
def server(request):
    """Each of the two servers in turn. Tests share them, so a test assumes nothing about what is there already."""
    return request.getfixturevalue({"embedded": "embedded_server", "suite": "suite"}[request.param])


def _conforming_to(document):
    patterns = {re.sub(r"\{\w+\}", "[^/]+", path): methods for path, methods in document["paths"].items()}

    @functools.cache
    def validator(pattern, method, status, media_type):
        replies = patterns[pattern][method]["responses"]
        schema = replies.get(str(status), replies.get(f"{status // 100}XX"))["content"][media_type]["schema"]
        return jsonschema_rs.Draft202012Validator({**schema, "components": document["components"]})

    def check(reply):
        method, media_type = reply.request.method.lower(), reply.headers.get("content-type", "")
        if reply.status_code == 204 or not media_type.endswith("json"):
            return
        for pattern, methods in patterns.items():
            if method in methods and re.fullmatch(pattern, reply.url.path):
                validator(pattern, method, reply.status_code, media_type).validate(json.loads(reply.read()))
                return

    return check


@pytest.fixture(scope="session")
def api(server):
    """A rocksense.Client with an admin's key, which checks every JSON reply against the OpenAPI document.

    ``api.http`` is the plain httpx client beneath it.
    """
    with server.client() as client:
        client.http.event_hooks["response"] = [_conforming_to(client.get("/openapi.json"))]
        yield client


@contextmanager
def _admin(url):
    engine = sqlalchemy.create_engine(url, isolation_level="AUTOCOMMIT")
    yield engine
    engine.dispose()


def _new_database(engine):
    name = f"mine_{uuid.uuid4().hex[:12]}"
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    return engine.url.set(database=name).render_as_string(hide_password=False)


@pytest.fixture(scope="session")
def postgres_server():
    need("postgres")
    port, password = free_port(), uuid.uuid4().hex
    with (
        servers.postgres(port, {"POSTGRES_USER": "mine", "POSTGRES_PASSWORD": password}),
        _admin(f"postgresql+psycopg2://mine:{password}@127.0.0.1:{port}/mine") as engine,
    ):
        yield engine


@pytest.fixture(scope="session")
def mysql_server():
    need("mysqld")
    port = free_port()
    with servers.mysql(port), _admin(f"mysql+pymysql://root@127.0.0.1:{port}/") as engine:
        yield engine


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database, on a server that is not the suite's."""
    return _new_database(postgres_server)


@pytest.fixture
def mysql_url(mysql_server):
    return _new_database(mysql_server)
