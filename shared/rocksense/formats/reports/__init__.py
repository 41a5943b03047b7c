"""Reports: one self-contained HTML page from a result's JSON alone, or from a model's manifest."""

from typing import Any

from rocksense.errors import NotFoundError
from rocksense.formats.figures import Language

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
HEADERS = {"Content-Security-Policy": POLICY}


def report(subject: Any, *, language: Language = "en") -> str:
    raise NotFoundError("This kind of result has no report.", code="no_report")
