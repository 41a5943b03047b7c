"""Putting English text that is already written into another language."""

import re
from collections.abc import Mapping

_SLOTS = {"#": r"([-+−]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?%?)", "{}": "(.+?)"}
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
_LONGEST = 300  # Patterns backtrack, and no fixed sentence is longer.


class Catalogue:
    """English phrases and their translations.

    In a phrase, ``#`` stands for a number, and ``{}`` for any text, which is translated in turn if it is known. The
    translation takes them as ``str.format`` does. Case does not count, and the first phrase that fits is used.
    """

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._fixed: dict[str, str] = {}
        self._patterns: list[tuple[re.Pattern[str], str]] = []
        for phrase, translation in phrases.items():
            parts = re.split(r"(#|\{\})", phrase)
            if len(parts) == 1:
                self._fixed[phrase.casefold()] = translation
            else:
                pattern = "".join(_SLOTS.get(part) or re.escape(part) for part in parts)
                self._patterns.append((re.compile(pattern, re.IGNORECASE), translation))

    def phrase(self, text: str) -> str | None:
        if len(text := text.strip()) > _LONGEST:
            return None
        if fixed := self._fixed.get(text.casefold()):
            return fixed
        for pattern, translation in self._patterns:
            if found := pattern.fullmatch(text):
                return translation.format(*(self.phrase(part) or part for part in found.groups()))
        return None

    def prose(self, text: str, between: str = "") -> str | None:
        """Whole sentences, however they are wrapped; None unless every one is known."""
        sentences = [self.phrase(each) or "" for each in _SENTENCE_END.split(" ".join(text.split()))]
        return between.join(sentences) if all(each.endswith(("。", "？")) for each in sentences) else None

    def label(self, text: str) -> str:
        """A figure's text. What is not known, such as a specimen's name, stays as it is."""
        whole = self.prose(text, "\n") or self._fixed.get(" ".join(text.split()).casefold())
        return whole or "\n".join(self.phrase(line) or line for line in text.split("\n"))
