"""Putting services' routes into an application, and serving it."""

import gc
import socket
from collections.abc import Sequence

import uvicorn
from fastapi import FastAPI

from rocksense.backend.http import health
from rocksense.backend.http.errors import handle_errors
from rocksense.backend.runtime import Backend
from rocksense.backend.service import Service
from rocksense.errors import SetupError


def mount_services(app: FastAPI, backend: Backend, services: Sequence[Service]) -> None:
    app.state.backend = backend
    handle_errors(app)
    for router in (*(router for service in services for router in service.routers), health.router):
        app.include_router(router)


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything else starts, so that a clash changes nothing."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error.strerror}. Try another `--port`.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: FastAPI) -> uvicorn.Server:
    gc.freeze()  # What is loaded by now lasts. Searching it for cycles again would hold up a request now and then.
    # Idle connections outlast the clients' own limit, so that none is closed just as it is used again.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", timeout_keep_alive=75, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
