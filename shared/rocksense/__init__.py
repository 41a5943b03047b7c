"""Failure probability, bursting liability and crack type for rock-mechanics labs and coal mines.

Public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Client": "backend.client",
    "InputError": "errors",
    "RocksenseError": "errors",
    "ProbitGPClassifier": "science.crack.gaussian_process",
    "RecordingOptions": "formats.recordings.options",
    "TableOptions": "formats.tables.options",
    "open_recording": "formats.recordings",
    "read_model": "formats.model_file",
    "figures_of": "formats.figures",
    "render": "formats.figures",
    "report": "formats.reports",
    "save_report": "formats.reports",
    "save_result": "formats.exports",
    "crack": "workflows",
    "failure": "workflows",
    "hits": "workflows",
    "liability": "workflows",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rocksense' has no attribute {name!r}")
    home = f"rocksense.{_HOMES[name]}"
    return import_module(f"{home}.{name}") if _HOMES[name] == "workflows" else getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
