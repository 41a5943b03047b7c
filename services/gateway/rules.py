"""For each route: which service owns it, who may call it, and how large its body may be."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fastapi.routing import APIRoute

from rocksense.backend.http.routing import MAX_JSON_BYTES
from rocksense.backend.schemas import Role
from rocksense.backend.service import Service


@dataclass(frozen=True)
class Rule:
    service: str
    method: str
    path: str
    pattern: re.Pattern[str]
    role: Role
    max_bytes: int


def _rules(service: Service) -> Iterator[Rule]:
    for route in (route for router in service.routers for route in router.routes if isinstance(route, APIRoute)):
        extra = route.openapi_extra or {}
        for method in route.methods or ():
            role = extra.get("x-role", "viewer" if method == "GET" else "operator")
            limit = extra.get("x-max-bytes", MAX_JSON_BYTES)
            yield Rule(service.name, method, route.path_format, route.path_regex, role, limit)


def rules_of(services: Sequence[Service]) -> list[Rule]:
    return [rule for service in services for rule in _rules(service)]
