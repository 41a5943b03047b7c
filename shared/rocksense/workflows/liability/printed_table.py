"""The standard's table of 81 combinations: ours to start from, and a user's copy of the printed one."""

from dataclasses import replace

import numpy as np
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.source import SourceLike
from rocksense.formats.tables import INDICES as INDEX_TABLE
from rocksense.formats.tables import Column, Layout, read_table
from rocksense.science.liability.standard import COMBINATIONS, GRADES, INDICES, UNDECIDED, Standard, weighted_vote
from rocksense.workflows.liability.settings import Numerals
from rocksense.workflows.liability.words import read_grade

VOTES = (*GRADES, "undecided")
RECONSTRUCTION = "The vote and its limits are a reconstruction of GB/T 25217.2-2010; no conformity is claimed."
_OPEN_MARKS = ("", "*", "＊", "-", "–", "—", "?", "undecided")
_LAYOUT = Layout(
    "standard",
    (
        *(Column(key, (key, *INDEX_TABLE[key].names), required=True, filled=True) for key in INDICES),
        replace(INDEX_TABLE["grade"], required=True),
    ),
)


class StandardTable(TypedDict):
    result: str
    rows: list[dict[str, str]]
    notes: list[str]


def standard_table() -> StandardTable:
    """Our vote on each combination of levels: a start for typing in the printed table."""
    rows = [
        {**{key: GRADES[level] for key, level in zip(INDICES, levels, strict=True)}, "grade": VOTES[vote]}
        for levels, vote in zip(COMBINATIONS.T, weighted_vote().vote, strict=True)
    ]
    return StandardTable(result="liability.standard", rows=rows[::-1], notes=[RECONSTRUCTION])


def read_standard(source: SourceLike, numerals: Numerals | None) -> Standard:
    """A table with each index's level and the grade. An empty grade, * or "undecided" leaves a combination open."""
    table = read_table(source, _LAYOUT).require_clean()

    def level(text: str | None, row: int) -> int:
        if (found := read_grade(text or "", numerals)) is None:
            raise InputError(f"{table.name}, row {row}: {text!r} is not strong, weak or none.", code="bad_standard")
        return found

    votes: dict[tuple[int, ...], int] = {}
    for row, grade, *levels in zip(table.rows, *(table.text(key) for key in ("grade", *INDICES)), strict=True):
        combination = tuple(level(text, row) for text in levels)
        if combination in votes:
            raise InputError(f"{table.name}, row {row}: this combination is there twice.", code="bad_standard")
        votes[combination] = UNDECIDED if (grade or "").casefold() in _OPEN_MARKS else level(grade, row)
    if len(votes) != 81:
        raise InputError(
            f"{table.name} has {len(votes)} combinations of levels, and needs all 81.", code="bad_standard"
        )
    vote = np.array([votes[combination] for combination in sorted(votes)], np.int8)
    return Standard(vote, vote == UNDECIDED)
