"""The one OpenAPI document of all the services."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.openapi.utils import get_openapi

from rocksense.backend.http.errors import PROBLEM_TYPE, Problem
from rocksense.backend.service import Service
from rocksense.services.gateway.rules import Rule

DESCRIPTION = """
Upload files, then name them by id. Quick answers come at once. Long work is a job: the reply is 202 with a
`Location`, and `GET {Location}/result?wait=60` gives the result.

Send a key as `Authorization: Bearer KEY`; each operation's `x-role` is the least role that it takes.
Errors are RFC 9457 problems with a stable `code`.
"""
_SHAPES = "/shapes"


def _shapes(services: Sequence[Service]) -> APIRouter:
    """A route that is never served. It brings the schemas that no route declares: problems and jobs' results."""
    results = {kind.result_type: None for service in services for kind in service.jobs if kind.result_type is not bytes}
    router = APIRouter()
    router.add_api_route(
        _SHAPES, lambda: None, response_model=reduce(or_, results), responses={400: {"model": Problem}}
    )
    return router


def build_document(app: FastAPI, services: Sequence[Service], rules: Sequence[Rule]) -> dict[str, Any]:
    routes = [*app.routes, *_shapes(services).routes]
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=DESCRIPTION,
        routes=routes,
        separate_input_output_schemas=False,
    )
    paths, components = document["paths"], document["components"]
    shapes = paths.pop(_SHAPES)["get"]["responses"]
    paths["/v1/jobs/{job_id}/result"]["get"]["responses"]["200"]["content"] |= shapes["200"]["content"]
    failure = {"description": "A problem", "content": {PROBLEM_TYPE: shapes["400"]["content"]["application/json"]}}
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        operation["responses"].pop("422", None)
        operation["responses"] |= {"4XX": failure, "5XX": failure}
    for rule in rules:
        paths[rule.path][rule.method.lower()] |= {"x-role": rule.role, "security": [{"key": []}]}
    for unused in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][unused]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document
