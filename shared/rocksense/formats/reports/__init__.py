"""Reports: one self-contained HTML page, made from a result's JSON alone or from a model's manifest."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rocksense.errors import InputError
from rocksense.formats.figures import Language, check_language
from rocksense.formats.model_file import ModelLike
from rocksense.formats.reports.subjects import as_result, template_for
from rocksense.formats.source import replacing

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
#: For a reply that holds a report. The page repeats the policy, so that a saved copy keeps it.
HEADERS = {"Content-Security-Policy": _POLICY}
Subject = Mapping[str, Any] | ModelLike


def report(subject: Subject, *, language: Language = "en") -> str:
    """The page for a result, a model, or the file of either, in English ("en") or Chinese ("zh")."""
    from jinja2 import UndefinedError

    from rocksense.formats.reports.page import fill

    check_language(language)
    result = as_result(subject)
    template = template_for(result)
    try:
        return fill(template, result, language, _POLICY)
    except (UndefinedError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        # A saved result and an imported model's validation come from outside, and may hold anything.
        raise InputError(
            f"No report can be made of this {result['result']} result: it is damaged, or from another version of "
            f"rocksense ({type(error).__name__}: {error}).",
            code="not_a_result",
        ) from error


def save_report(subject: Subject, path: str | os.PathLike[str], *, language: Language = "en") -> None:
    """Write a report. A failure leaves an earlier file as it was."""
    if Path(path).suffix.lower() != ".html":
        raise InputError(f"Cannot save a report as {Path(path).name}: end the name in .html.", code="bad_format")
    with replacing(path) as scratch:
        scratch.write_bytes(report(subject, language=language).encode())
