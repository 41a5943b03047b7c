"""Filling a template: the environment, and the words and figures that it is lent."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rocksense import __version__
from rocksense.formats.figures import Language, figures_of, render
from rocksense.formats.reports import grades
from rocksense.formats.reports.chinese import CHINESE, SETTINGS
from rocksense.formats.reports.subjects import Result

_LONGEST_TEXT = 600
_MISSING = "–"


@dataclass(frozen=True)
class _Words:
    language: Language

    def either(self, english: str, chinese: str, *values: object) -> str:
        """A sentence in the report's language, filled as by ``str.format``."""
        return (chinese if self.language == "zh" else english).format(*values)

    def term(self, key: str | None) -> str:
        """A word that results use, such as a grade or a stage. A user's own label stays as it is."""
        if key is None:
            return _MISSING
        return (self.language == "zh" and CHINESE.phrase(key.replace("_", " "))) or key

    def note(self, text: str) -> str | None:
        """A result's own sentences in the report's language; None where the catalogue lacks them."""
        return CHINESE.prose(text) if self.language == "zh" else text

    def listed(self, items: Sequence[object], most: int = 12) -> str:
        items = list(items)
        return self.either(", ", "、").join(map(str, items[:most])) + " …" * (len(items) > most)


def _number(value: float | None, form: str = ",.6g") -> str:
    return _MISSING if value is None else format(value, form).replace("-", "−")


def _percent(share: float | None, decimals: int = 1) -> str:
    return _MISSING if share is None else f"{100 * share:.{decimals}f}\xa0%"


def _chance(probability: float) -> str:
    """In whole percent. No model is certain, so never 0 or 100."""
    return ">99" if probability > 0.99 else "<1" if probability < 0.01 else f"{100 * probability:.0f}"


def _settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None, object]]:
    """The path, Chinese name and value of each setting that has a value."""
    beside_the_point = ("feature_names",) if settings.get("raw_type") else ("feature_names", "raw_")
    for name, value in settings.items():
        if isinstance(value, Mapping) and prefix.count(".") < 3:
            yield from _settings(value, f"{prefix}{name}.")
        elif value not in (None, [], ()) and not name.startswith(beside_the_point):
            yield prefix + name, SETTINGS.get(name), value


def _shortened(value: object) -> object:
    # What the templates made is a subclass of str, and passes whole.
    if type(value) is str:
        text = value.encode(errors="replace").decode()
        return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    return value


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shortened,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    words = _Words(language)
    environment.globals |= {"t": words.either, "zh": language == "zh", "grades": grades, "version": __version__}
    environment.filters |= {"term": words.term, "note": words.note, "listed": words.listed}
    environment.filters |= {"number": _number, "percent": _percent, "chance": _chance, "settings": _settings}
    return environment


def fill(template: str, result: Result, language: Language, policy: str) -> str:
    def image(name: str) -> Markup | None:
        """As an image, an SVG shares no id or style with the page, and a browser runs nothing in it."""
        if name not in figures_of(result):
            return None
        return Markup("data:image/svg+xml;base64," + base64.b64encode(render(result, name, "svg", language)).decode())

    page = _environment(language).get_template(template)
    return page.render(r=result, image=image, policy=policy, today=date.today())
