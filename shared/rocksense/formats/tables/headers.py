"""Which header names which column, and in what unit."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rocksense.errors import InputError
from rocksense.formats.tables.layouts import Column, Layout
from rocksense.formats.units import factor, is_usual_unit

_LONGEST_HEADER = 120
_MOST_LISTED = 20
# Where a name may end: at a word's end, between Chinese and Latin letters, or inside "LoadKN".
_WORD = re.compile(r"[\u3400-\u9fff]+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]")
_QUALIFIER = re.compile(
    r"^(mean|average|avg|ch ?\d+)[\s_.:]+|[\s_](mean|average|avg|index|value)(?![a-z])|平均值?|均值"
    r"|(?<!\d)[\s_]?\d(?=\s*[(\[（]|$)",
    re.IGNORECASE,
)
_UNIT_MARKS = ("(", "[", "{", "【", "/")


@dataclass(frozen=True)
class Match:
    """The header at ``position``, and the unit that it states. A lower ``rank`` is a better match."""

    position: int
    header: str
    unit: str | None
    rank: tuple[int, int] = (0, 0)


def squash(text: str) -> str:
    """Letters and digits alone, in one case: "W_ET" and "Wet" are the same name."""
    return "".join(each for each in unicodedata.normalize("NFKC", text).casefold() if each.isalnum())


def bare_unit(text: str) -> str | None:
    """A unit without its brackets; None for the marks that say there is none."""
    unit = re.sub(r"^(in|unit:?|单位:?)\s*(?=[^\s/)\]])(?!ch)", "", text.strip(" \t\n_,:;/()[]{}【】*"), flags=re.I)
    return None if unit.casefold() in ("", ".", "-", "–", "—", "1", "none", "dimensionless", "无", "无量纲") else unit


@lru_cache(maxsize=256)
def _ranks(column: Column) -> dict[str, int]:
    ranks = {squash(name): rank for rank, name in enumerate(column.fallbacks, 1)}
    return ranks | dict.fromkeys(map(squash, column.names or (column.key,)), 0)


@lru_cache(maxsize=4096)
def _splits(header: str) -> list[tuple[str, str]]:
    """Each way to cut a header into a squashed name and the rest."""
    text = unicodedata.normalize("NFKC", header).strip()
    name, splits = "", []
    for word in _WORD.finditer(text):
        name += word.group().casefold()
        splits.append((name, text[word.end() :]))
    return splits


def _stated_unit(header: str) -> str | None:
    """The unit in a header whose name is not known: "Strength (psi)", "F/kN" or "peak_mpa"."""
    header = unicodedata.normalize("NFKC", header)[:_LONGEST_HEADER]
    for _, rest in _splits(header):
        if rest[:1] and not rest[0].isalnum() and (unit := bare_unit(rest)) and is_usual_unit(unit):
            return unit
    bracketed = re.search(r"[(\[【]([^()\[\]]*)[)\]】]\s*$", header)
    return bare_unit(bracketed[1]) if bracketed else None


def _read(column: Column, position: int, header: str) -> Match | None:
    """The best reading of a header as this column: its name, perhaps a second one such as its symbol, and a unit."""
    if len(header) > _LONGEST_HEADER:
        return None
    ranks, readings = _ranks(column), []
    for name, rest in _splits(header):
        if name not in ranks:
            continue
        for tail in [rest, *(after for second, after in _splits(rest) if second in ranks)]:
            unit = bare_unit(tail)
            if unit is None or (column.units and is_usual_unit(unit)):
                readings.append(Match(position, header, unit, (0, ranks[name])))
            elif tail.lstrip(" )]\n").startswith(_UNIT_MARKS) and not re.search(r"[,;|\t]", unit):
                readings.append(Match(position, header, unit, (1, ranks[name])))
    return min(readings, key=lambda match: (match.rank, len(match.unit or "")), default=None)


def _read_loosely(column: Column, position: int, header: str) -> Match | None:
    """As ``_read``, or failing that without a word such as "mean", which makes a poorer match."""
    match = _read(column, position, header)
    if match or column.kind == "text" or len(header) > _LONGEST_HEADER:
        return match
    plain = _QUALIFIER.sub("", header)
    match = _read(column, position, plain) if plain != header else None
    return match and replace(match, header=header, rank=(match.rank[0], match.rank[1] + len(column.fallbacks) + 1))


def find_header(headers: Sequence[str], wanted: str) -> int | None:
    """The position of the header that a user means: as written, in any case, or without its unit."""
    if wanted in headers:
        return headers.index(wanted)
    name = squash(wanted)
    whole = [position for position, header in enumerate(headers) if name and squash(header) == name]
    column = Column(wanted, units=("any",))
    found = whole or [position for position, header in enumerate(headers) if _read(column, position, header)]
    return found[0] if len(found) == 1 else None


def candidates(headers: Sequence[str], layout: Layout, mapping: Mapping[str, str]) -> dict[str, list[Match]]:
    """For each column that is there, the headers that name it best. Several mean a tie."""
    found = {}
    for key, wanted in mapping.items():
        if (position := find_header(headers, wanted)) is not None:
            found[key] = [Match(position, headers[position], _stated_unit(headers[position]))]
    taken = {matches[0].position for matches in found.values()}
    for column in layout.columns:
        if column.key in mapping:
            continue
        free = ((position, header) for position, header in enumerate(headers) if header and position not in taken)
        if matches := [match for position, header in free if (match := _read_loosely(column, position, header))]:
            best = min(match.rank for match in matches)
            found[column.key] = [match for match in matches if match.rank == best]
            taken.add(found[column.key][0].position)
    return {column.key: found[column.key] for column in layout.columns if column.key in found}


def by_key(given: Mapping[str, str], layout: Layout, option: str) -> dict[str, str]:
    """A user's NAME=VALUE pairs under the layout's keys; "RC" serves as well as "rc_mpa"."""
    pairs = {}
    for name, value in given.items():
        keys = [column.key for column in layout.columns if column.key == name] or [*candidates([name], layout, {})]
        if not keys:
            known = ", ".join(column.key for column in layout.columns)
            raise InputError(f"`--{option}` names {name!r}, which is none of: {known}.", code="unknown_column")
        pairs[keys[0]] = value
    return pairs


def match_headers(
    headers: Sequence[str], layout: Layout, mapping: Mapping[str, str] | None = None, name: str = "The table"
) -> dict[str, Match]:
    """The layout's columns among ``headers``, by key. ``mapping`` gives the header of any key outright."""
    mapping = by_key(mapping or {}, layout, "column")
    found = candidates(headers, layout, mapping)
    missing = [
        column.key
        for column in layout.columns
        if column.key not in found and (column.required or column.key in mapping)
    ]
    if missing:
        listed = [header[:40] for header in headers if header]
        have = ", ".join(listed[:_MOST_LISTED]) + (", …" if len(listed) > _MOST_LISTED else "")
        wanted = ", ".join(f"{key} ({mapping[key]!r})" if key in mapping else key for key in missing)
        raise InputError(
            f"{name} has no column for {wanted}. Its headers are: {have or 'none'}. "
            f"Name the right one with {layout.option('column', missing[0])}.",
            code="missing_column",
        )
    for key, (first, *others) in found.items():
        # "Load (kN)" beside "Load (lbf)" is one quantity written twice.
        twice = first.unit and all(each.unit and factor(each.unit, first.unit) not in (None, 1) for each in others)
        if others and not twice and not layout[key].names_row:
            raise InputError(
                f"{name} has more than one column for {key}: {first.header!r} and {others[0].header!r}. "
                f"Choose with {layout.option('column', key)}.",
                code="ambiguous_column",
            )
    return {key: matches[0] for key, matches in found.items()}
