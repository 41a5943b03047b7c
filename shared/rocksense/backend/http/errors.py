"""The one place where errors become RFC 9457 problems."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rocksense.backend import logs
from rocksense.backend.problems import BusyError, detail_of
from rocksense.errors import (
    ConflictError,
    InputError,
    LimitError,
    NotFoundError,
    RocksenseError,
    SetupError,
    UnavailableError,
)

log = logging.getLogger(__name__)
PROBLEM_TYPE = "application/problem+json"
_STATUSES = {
    LimitError: 413,
    InputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    BusyError: 429,
    SetupError: 501,
    UnavailableError: 503,
}
_CODES = {400: "bad_request", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}
_FAULTS_SHOWN = 5


class Problem(BaseModel):
    """An error, as RFC 9457 has it."""

    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable: programs may rely on it.", examples=["missing_column"])
    detail: str = Field(description="The cause, for people.", examples=["seams.csv has no column for rc_mpa."])
    request_id: str | None


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # A lone surrogate from a client's JSON cannot be written as UTF-8.
    detail = detail.encode(errors="replace").decode()
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, code=code, detail=detail, request_id=logs.request_id.get()
    )
    later = {"Retry-After": "1" if status == 429 else "2"} if status in (429, 503) else {}
    return Response(body.model_dump_json(), status, {**later, **(headers or {})}, PROBLEM_TYPE)


def _invalid(error: RequestValidationError | ValidationError) -> Response:
    faults = error.errors()
    for fault in faults:
        if isinstance(cause := fault.get("ctx", {}).get("error"), RocksenseError):
            return problem_for(cause)
    lines = [f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}" for fault in faults[:_FAULTS_SHOWN]]
    more = f"; and {len(faults) - _FAULTS_SHOWN} more" if len(faults) > _FAULTS_SHOWN else ""
    return problem(422, "invalid_request", f"{'; '.join(lines)}{more}.")


def problem_for(error: Exception) -> Response:
    if isinstance(error, RequestValidationError | ValidationError):
        return _invalid(error)
    if isinstance(error, HTTPException):
        return problem(error.status_code, _CODES.get(error.status_code, "error"), error.detail, error.headers)
    if isinstance(error, ClientDisconnect):
        return problem(400, "bad_request", "The request's body was cut off.")
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return problem(status, error.code, detail_of(error))
    log.error("A request met a fault", exc_info=error)
    return problem(500, "internal_error", "rocksense met a fault. The log has more, under this request's id.")


def handle_errors(app: FastAPI) -> None:
    async def respond(_: Request, error: Exception) -> Response:
        return problem_for(error)

    for kind in (RocksenseError, RequestValidationError, ValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, respond)
