"""Keys and roles, on every route that the OpenAPI document lists."""

import re
import socket

import httpx
import pytest

ROLES = ["viewer", "operator", "admin"]
OPEN = {"/healthz", "/readyz"}


@pytest.fixture(scope="module")
def operations(api):
    paths = api.get("/openapi.json")["paths"]
    return [
        (method.upper(), re.sub(r"\{\w+\}", "0", path), operation)
        for path, methods in paths.items()
        if path not in OPEN
        for method, operation in methods.items()
    ]


def test_every_route_refuses_no_key_and_a_revoked_key(api, server, operations):
    key = api.post("/v1/keys", {"name": "leaver", "role": "admin"})
    with httpx.Client(base_url=server.url) as http:
        revoked = {"Authorization": f"Bearer {key['secret']}"}
        assert http.get("/v1/me", headers=revoked).json()["name"] == "leaver"
        assert api.request("DELETE", f"/v1/keys/{key['id']}").json()["revoked_at"]
        for method, path, _ in operations:
            for headers, code in (({}, "no_key"), (revoked, "bad_key")):
                reply = http.request(method, path, headers=headers)
                assert (reply.status_code, reply.json()["code"]) == (401, code), (method, path)
                assert reply.headers["content-type"] == "application/problem+json"


@pytest.mark.parametrize("role", ROLES)
def test_every_route_holds_each_role_to_its_rank(api, keys, operations, role):
    for method, path, operation in operations:
        status = api.http.request(method, path, headers=keys[role]).status_code
        assert status not in (401, 405) and status < 500, (method, path)
        assert (status == 403) == (ROLES.index(role) < ROLES.index(operation["x-role"])), (method, path)


def test_a_viewer_can_change_nothing(operations):
    """The only routes other than GET that a viewer has are these, which answer at once and store nothing."""
    open_to_viewers = {path for method, path, each in operations if method != "GET" and each["x-role"] == "viewer"}
    assert open_to_viewers <= {
        "/v1/tables/preview",
        "/v1/crack/clips/view",
        "/v1/crack/clips/figures/0",
        "/v1/crack/clips/sound",
    }


def test_keys_are_for_admins_and_their_secrets_are_shown_once(api, operations):
    assert {each["x-role"] for _, path, each in operations if path.startswith("/v1/keys")} == {"admin"}
    made = api.request("POST", "/v1/keys", json={"name": "once", "role": "viewer"}, idempotency_key="once").json()
    again = api.http.post("/v1/keys", json={"name": "once", "role": "viewer"}, headers={"Idempotency-Key": "once"})
    assert again.status_code == 409
    assert made["secret"] not in again.text + api.http.get("/v1/keys").text


def send_head(server, *headers):
    """The reply to a request whose body never comes."""
    url = httpx.URL(server.url)
    with socket.create_connection((url.host, url.port), timeout=20) as connection:
        connection.sendall("\r\n".join([*headers, "Host: test", "", ""]).encode())
        return connection.recv(4096).decode()


def test_the_key_and_the_size_are_checked_before_any_body_is_read(server):
    upload = ("POST /v1/files?name=a.wav HTTP/1.1", "Content-Length: 536870912")
    assert send_head(server, *upload).startswith("HTTP/1.1 401")
    too_large = ("POST /v1/specimens HTTP/1.1", "Content-Length: 536870912", f"Authorization: Bearer {server.key}")
    assert send_head(server, *too_large).startswith("HTTP/1.1 413")


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(api):
    reply = api.http.post(
        "/v1/specimens", content=(b" " * 2**20 for _ in range(17)), headers={"Content-Type": "application/json"}
    )
    assert (reply.status_code, reply.json()["code"]) == (413, "too_large")


def test_dot_segments_reach_no_route(server):
    assert send_head(server, "GET /v1/files/../content HTTP/1.1").startswith("HTTP/1.1 404")


def test_replies_carry_the_request_id(api):
    reply = api.http.get(f"/v1/jobs/{'0' * 32}", headers={"X-Request-Id": "trace-me"})
    assert reply.headers["x-request-id"] == reply.json()["request_id"] == "trace-me"
    assert api.http.get("/v1/me", headers={"X-Request-Id": "not an id"}).headers["x-request-id"] != "not an id"
