"""The public application. It is the same in both servers, but for where the other services' routes run."""

from collections.abc import Mapping, Sequence
from functools import cache

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from rocksense import __version__
from rocksense.backend.http.app import mount_services
from rocksense.backend.runtime import Backend
from rocksense.backend.service import Service
from rocksense.services.gateway.callers import Callers
from rocksense.services.gateway.document import build_document
from rocksense.services.gateway.guard import STATIC_PATH, Guard
from rocksense.services.gateway.metrics import Metrics
from rocksense.services.gateway.page import mount_page
from rocksense.services.gateway.rules import rules_of


def build_gateway(backend: Backend, services: Sequence[Service], elsewhere: Mapping[str, ASGIApp]) -> FastAPI:
    app = FastAPIOffline(
        title="rocksense",
        version=__version__,
        redoc_url=None,
        static_url=f"{STATIC_PATH}/docs",
        generate_unique_id_function=lambda route: route.name,
    )
    mount_services(app, backend, services)
    mount_page(app)
    rules = rules_of(services)
    app.state.callers = Callers(backend)
    app.state.metrics = Metrics(backend.database, [queue for service in services for queue in service.queues])
    app.add_middleware(Guard, rules, app.state.callers, app.state.metrics, elsewhere)
    app.openapi = cache(lambda: build_document(app, services, rules))  # type: ignore[method-assign]
    return app
