"""Logs as one JSON object a line, each with the id of the request that led to it."""

import logging
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry).decode()


def configure_logs(service: str, level: str) -> None:
    """Send every log to standard error. ``extra={"fields": {...}}`` adds keys to a line."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter(service))
    # Libraries stay at WARNING: below it they print addresses, and those can hold secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("rocksense").setLevel(level)
    logging.captureWarnings(True)
