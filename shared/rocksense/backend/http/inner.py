"""The door of a service behind the gateway."""

import hmac
from dataclasses import asdict
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from rocksense.backend import logs
from rocksense.backend.http import health
from rocksense.backend.http.errors import problem
from rocksense.backend.keys import Caller

TOKEN_HEADER, CALLER_HEADER, REQUEST_ID_HEADER = "x-rocksense-token", "x-rocksense-caller", "x-request-id"


def vouch(token: str, caller: Caller) -> dict[str, str]:
    """The headers with which the gateway passes a checked request on."""
    return {
        TOKEN_HEADER: token,
        CALLER_HEADER: urlencode(asdict(caller)),
        REQUEST_ID_HEADER: logs.request_id.get() or "",
    }


class GatewayOnly:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"] not in health.PATHS:
            headers = Headers(scope=scope)
            if hmac.compare_digest(headers.get(TOKEN_HEADER, "").encode(), self._token):
                scope["caller"] = Caller(**dict(parse_qsl(headers[CALLER_HEADER])))  # type: ignore[arg-type]
                logs.request_id.set(headers.get(REQUEST_ID_HEADER))
            else:
                app = problem(403, "gateway_only", "This service answers the gateway alone.")
        await app(scope, receive, send)
