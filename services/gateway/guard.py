"""The one door. It settles route, key, role, rate and size before a byte of the body is read."""

import logging
import re
import time
from collections.abc import Mapping, Sequence

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rocksense.backend import logs
from rocksense.backend.database import new_id
from rocksense.backend.http import health
from rocksense.backend.http.errors import problem, problem_for
from rocksense.backend.http.inner import REQUEST_ID_HEADER
from rocksense.errors import RocksenseError
from rocksense.services.gateway.callers import Callers
from rocksense.services.gateway.metrics import Metrics
from rocksense.services.gateway.rules import Rule

log = logging.getLogger(__name__)
STATIC_PATH = "/static"
_OPEN_PATHS = ("/", "/docs", "/openapi.json", *health.PATHS)
_REQUEST_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")


def _too_large(rule: Rule) -> HTTPException:
    return HTTPException(413, f"This request's body may have at most {rule.max_bytes:,} bytes.")


def _limited(receive: Receive, rule: Rule) -> Receive:
    """For a body that does not state its length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > rule.max_bytes:
            raise _too_large(rule)
        return message

    return counting


class Guard:
    """``elsewhere`` holds the services that run in other processes; ``app`` answers for the rest."""

    def __init__(
        self, app: ASGIApp, rules: Sequence[Rule], callers: Callers, metrics: Metrics, elsewhere: Mapping[str, ASGIApp]
    ) -> None:
        self._app, self._rules, self._callers, self._metrics, self._elsewhere = app, rules, callers, metrics, elsewhere
        self._on_fixed_path = {rule.path: self._on_path(rule.path) for rule in rules if not rule.pattern.groups}

    def _on_path(self, path: str) -> list[Rule]:
        # On the way to a service, ".." would be resolved, and the request would reach a route with another rule.
        if {".", ".."} & set(path.split("/")):
            return []
        return [rule for rule in self._rules if rule.pattern.fullmatch(path)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, started, status = Headers(scope=scope), time.perf_counter(), 500
        offered = headers.get(REQUEST_ID_HEADER, "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else new_id()
        logs.request_id.set(request_id)

        async def stamping(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                stamps = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *stamps]
            await send(message)

        method, path = scope["method"], scope["path"]
        on_path = self._on_fixed_path.get(path) or self._on_path(path)
        rule = next((each for each in on_path if each.method == method), None)
        if rule is None:
            await self._unruled(path, on_path)(scope, receive, stamping)
            return
        try:
            app = await self._admit(scope, headers, rule)
            await app(scope, _limited(receive, rule), stamping)
        finally:
            seconds = time.perf_counter() - started
            self._metrics.observe(rule, status, seconds)
            if log.isEnabledFor(logging.INFO):
                key_id = scope["caller"].key_id if "caller" in scope else None
                fields = {"status": status, "seconds": round(seconds, 4), "key_id": key_id}
                log.info("%s %s", method, path, extra={"fields": fields})

    def _unruled(self, path: str, on_path: Sequence[Rule]) -> ASGIApp:
        if path in _OPEN_PATHS or path.startswith(f"{STATIC_PATH}/"):
            return self._app
        if allowed := ", ".join(sorted({rule.method for rule in on_path})):
            return problem(405, "method_not_allowed", f"This path takes {allowed}.", {"Allow": allowed})
        return problem(404, "not_found", "There is no such path. /docs lists them all.")

    async def _admit(self, scope: Scope, headers: Headers, rule: Rule) -> ASGIApp:
        """Whoever should answer: the route's service, or a refusal."""
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        try:
            caller = await self._callers.identify(secret.strip()) if scheme.lower() == "bearer" else None
            if caller is None:
                detail = "This key is unknown or revoked." if secret else "Send a key as `Authorization: Bearer KEY`."
                return problem(401, "bad_key" if secret else "no_key", detail, {"WWW-Authenticate": "Bearer"})
            scope["caller"] = caller
            self._callers.spend(caller)
        except RocksenseError as error:
            return problem_for(error)
        if not caller.may(rule.role):
            return problem(403, "role_too_low", f"This takes the {rule.role} role, and this key has {caller.role}.")
        if int(headers.get("content-length", 0)) > rule.max_bytes:
            return problem_for(_too_large(rule))
        return self._elsewhere.get(rule.service, self._app)
