"""Engineers' rulings. One stands beside the model's grade, and only while the row's indices stay the same."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from rocksense.errors import InputError
from rocksense.formats.source import SourceLike, as_source
from rocksense.science.liability.standard import GRADES, INDICES
from rocksense.workflows.liability.rows import GradedRow, Verdict
from rocksense.workflows.liability.settings import Grade

MAX_KEY_LENGTH = 255
MAX_REASON_LENGTH = 4000


class Ruling(Verdict):
    """A verdict on the row named ``key``, with the indices that it was given for and what the model said of them."""

    key: str
    dt_ms: float | None
    wet: float | None
    ke: float | None
    rc_mpa: float | None
    bounds: str | None
    model_id: str
    model_grade: Grade | None
    review_reasons: list[str]


def new_ruling(row: GradedRow, model_id: str, *, key: str, grade: Grade, reason: str, ruled_by: str) -> Ruling:
    if grade not in GRADES:
        raise InputError("`--grade` is strong, weak or none.", code="bad_ruling")
    for option, text, longest in (("key", key, MAX_KEY_LENGTH), ("reason", reason, MAX_REASON_LENGTH)):
        if not 0 < len(text.strip()) <= longest or "\0" in text:
            raise InputError(f"A ruling needs a {option}, of up to {longest:,} characters of text.", code="bad_ruling")
    return Ruling(
        key=key.strip(),
        grade=grade,
        reason=reason.strip(),
        ruled_by=ruled_by,
        ruled_at=datetime.now(UTC).isoformat(timespec="seconds"),
        dt_ms=row["dt_ms"],
        wet=row["wet"],
        ke=row["ke"],
        rc_mpa=row["rc_mpa"],
        bounds=row["bounds"],
        model_id=model_id,
        model_grade=row["grade"],
        review_reasons=row["review_reasons"],
    )


def _subject(key: str | None, row: Mapping[str, Any]) -> tuple[Any, ...]:
    return key, *(row[name] for name in (*INDICES, "bounds"))


def verdicts(
    rulings: Iterable[Ruling], keys: Sequence[str | None], rows: Sequence[Mapping[str, Any]]
) -> list[Verdict | None]:
    """For each row, the last ruling on its key and its present indices."""
    latest = {
        _subject(each["key"], each): Verdict(
            grade=each["grade"], reason=each["reason"], ruled_by=each["ruled_by"], ruled_at=each["ruled_at"]
        )
        for each in rulings
    }
    return [latest.get(_subject(key, row)) for key, row in zip(keys, rows, strict=True)]


def read_rulings(source: SourceLike) -> list[Ruling]:
    """A file of rulings: one JSON object a line, oldest first."""
    source = as_source(source)
    with source.open() as file:
        try:
            rulings: list[Ruling] = [orjson.loads(line) for line in file if line.strip()]
            if not all(
                Ruling.__required_keys__ <= each.keys() and hash(_subject(each["key"], each)) for each in rulings
            ):
                raise ValueError("A field is missing.")
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{source.name} is not a file of rulings.", code="bad_ruling") from error
    return rulings


def append_ruling(ruling: Ruling, path: str | os.PathLike[str]) -> None:
    """Earlier rulings stay in the file, as a record. A file of another kind is refused."""
    if Path(path).exists():
        read_rulings(path)
    with Path(path).open("ab") as file:
        file.write(b"\n" * bool(file.tell()) + orjson.dumps(ruling))
