"""What routes are built from: who may call them, what they are handed, and how they answer."""

import hashlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

import orjson
from fastapi import Depends, Header, Request, Response

from rocksense.backend.database import new_id
from rocksense.backend.jobs.run import JobKind, Params
from rocksense.backend.keys import Caller
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Job, Role

MAX_JSON_BYTES = 16 * 2**20
BINARY = "application/octet-stream"


def access(role: Role | None = None, *, max_bytes: int | None = None, binary: bool = False) -> dict[str, Any]:
    """A route's ``openapi_extra``, which the gateway enforces before it reads any body.

    Without a ``role``, GET takes a viewer and all else an operator. A ``binary`` route reads its body as a stream.
    """
    body = {"required": True, "content": {BINARY: {"schema": {"type": "string", "format": "binary"}}}}
    extra = {"x-role": role, "x-max-bytes": max_bytes, "requestBody": body if binary else None}
    return {name: value for name, value in extra.items() if value is not None}


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _new_id(
    request: Request,
    idempotency_key: Annotated[
        str | None,
        Header(alias="Idempotency-Key", max_length=255, description="Any text. A retry with it creates nothing more."),
    ] = None,
) -> str:
    # The id follows from the key, so a retry meets the row that the first try made, whenever that try died.
    if not idempotency_key:
        return new_id()
    origin = "\n".join([request.scope["caller"].key_id, request.url.path, idempotency_key])
    return hashlib.sha256(origin.encode()).hexdigest()[:32]


WithBackend = Annotated[Backend, Depends(_backend)]
WithCaller = Annotated[Caller, Depends(_caller)]
#: The id for whatever this request creates; pass it to ``create_once``.
NewId = Annotated[str, Depends(_new_id)]


@dataclass
class _Submitter:
    backend: WithBackend
    caller: WithCaller
    job_id: NewId
    response: Response

    def __call__(self, kind: JobKind[Params], params: Params) -> Job:
        job = kind.submit(self.backend, params, job_id=self.job_id, key_id=self.caller.key_id)
        self.response.headers["Location"] = f"/v1/jobs/{job.id}"
        return Job.model_validate(job)


#: ``submit(kind, params)`` queues a job and sets the reply's Location. The route's status is 202.
Submit = Annotated[_Submitter, Depends()]


def json_reply(result: Any) -> Response:
    """A workflow's result as it is. Give the route a ``response_model`` for the document; nothing is checked again."""
    return Response(orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


def attachment(name: str) -> dict[str, str]:
    """The header that offers a download under a user's own name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def returns(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """A route's ``responses``, where it answers with a file."""
    return {200: {"content": {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}}}


async def pieces(request: Request, size: int) -> AsyncIterator[bytes]:
    """The body, as it arrives, in pieces of ``size`` bytes and a last shorter one."""
    held: list[bytes] = []
    length = 0
    async for chunk in request.stream():
        rest = chunk
        while length + len(rest) >= size:
            whole, rest = b"".join([*held, rest[: size - length]]), rest[size - length :]
            held, length = [], 0
            yield whole
        held.append(rest)
        length += len(rest)
    if length:
        yield b"".join(held)
