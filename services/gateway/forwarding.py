"""Passing a checked request to the service that owns it, with both bodies streamed."""

import logging

import httpx
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from rocksense.backend.http.errors import problem, problem_for
from rocksense.backend.http.inner import vouch

log = logging.getLogger(__name__)
_PASSED_IN = ("accept", "content-length", "content-type", "idempotency-key", "last-event-id")
_HELD_BACK = ("connection", "date", "keep-alive", "server", "transfer-encoding")


class Forwarder:
    def __init__(self, service: str, url: str, token: str) -> None:
        self._service, self._url, self._token = service, httpx.URL(url), token
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(300, connect=3), limits=httpx.Limits(max_connections=None), trust_env=False
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        headers = [(name, value) for name, value in request.headers.raw if name.decode() in _PASSED_IN]
        headers += [(name.encode(), value.encode()) for name, value in vouch(self._token, scope["caller"]).items()]
        has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
        target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        outgoing = self._client.build_request(
            request.method,
            self._url,
            headers=headers,
            content=request.stream() if has_body else None,
            extensions={"target": target},
        )
        try:
            answer = await self._client.send(outgoing, stream=True)
        except (HTTPException, ClientDisconnect) as error:
            await problem_for(error)(scope, receive, send)
            return
        except httpx.TransportError as error:
            log.warning("The %s service does not answer: %r", self._service, error)
            await problem(503, "unavailable", f"The {self._service} service does not answer.")(scope, receive, send)
            return
        try:
            passed_out = {name: value for name, value in answer.headers.items() if name not in _HELD_BACK}
            await StreamingResponse(answer.aiter_raw(), answer.status_code, passed_out)(scope, receive, send)
        finally:
            await answer.aclose()
