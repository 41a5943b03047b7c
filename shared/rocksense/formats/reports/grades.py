"""Choosing and wording the rows of a liability report."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any

from rocksense.science.liability import standard

Row = Mapping[str, Any]
SYMBOLS = dict(zip(standard.INDICES, ("DT", "WET", "KE", "RC"), strict=True))
#: For each index, the limit between none and weak, then that between weak and strong.
LIMITS = dict(zip(standard.INDICES, standard.LIMITS.tolist(), strict=True))
WEIGHTS = dict(zip(standard.INDICES, (standard.WEIGHT_TENTHS / 10).tolist(), strict=True))
#: What grading puts in a row. All else is the user's own columns.
OWN_FIELDS = {
    *standard.INDICES,
    *("row", "grade", "probabilities", "review", "review_reasons", "vote", "levels", "nearest_limits", "bounds"),
    *("margins_percent", "smallest_change", "possible_grades", "warnings", "specimens", "counts", "ruling"),
    "standard_deviations",
}
_GRAVITY = {"strong": 0, None: 1, "weak": 2, "none": 3}


def users_columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row if name not in OWN_FIELDS))


def needing_a_look(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["review"] or row["warnings"] or row.get("ruling")]


def gravest(rows: Sequence[Row], most: int) -> list[Row]:
    """Up to ``most`` rows in their own order, chosen from strong down to none."""
    places = heapq.nsmallest(most, range(len(rows)), key=lambda place: _GRAVITY[rows[place]["grade"]])
    return [rows[place] for place in sorted(places)]


def index_text(row: Row, key: str) -> str:
    """An index, or the bounds on it. Rounding never puts a value on a limit that it has not reached."""
    if (value := row[key]) is None:
        bounds = [
            each.strip().replace(f" < {key} < ", "–").removeprefix(key).strip()
            for each in (row["bounds"] or "").split(";")
            if key in each
        ]
        return bounds[0] if bounds else "–"
    return repr(value).removesuffix(".0") if float(f"{value:.5g}") in LIMITS[key] else f"{value:.5g}"
