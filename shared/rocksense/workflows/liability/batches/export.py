"""A batch's results as a file. CSV and JSON are made a page at a time, so that memory stays flat."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
import polars as pl

from rocksense.errors import LimitError
from rocksense.formats.exports import export_result
from rocksense.science.liability.standard import GRADES, INDICES
from rocksense.workflows.liability.batches.ledger import BatchRow
from rocksense.workflows.liability.rulings import Ruling, verdicts

MAX_WORKBOOK_ROWS = 200_000
_TEXTS = pl.List(pl.String)
# Stated outright, so that a page on which a field is always null has the same columns as the others.
_SCHEMA: dict[str, Any] = {
    "key": pl.String,
    **dict.fromkeys(INDICES, pl.Float64),
    "grade": pl.String,
    "probabilities": pl.Struct(dict.fromkeys(GRADES[::-1], pl.Float64)),
    "review": pl.Boolean,
    "review_reasons": _TEXTS,
    "vote": pl.String,
    "levels": pl.Struct(dict.fromkeys(INDICES, pl.String)),
    "nearest_limits": pl.Struct(dict.fromkeys(INDICES, pl.Float64)),
    "margins_percent": pl.Struct(dict.fromkeys(INDICES, pl.Float64)),
    "smallest_change": pl.Struct(
        {"index": pl.String, "when": pl.String, "limit": pl.Float64, "percent": pl.Float64, "grade": pl.String}
    ),
    "possible_grades": _TEXTS,
    "bounds": pl.String,
    "warnings": _TEXTS,
    "error": pl.String,
    "ruling": pl.Struct(dict.fromkeys(("grade", "reason", "ruled_by", "ruled_at"), pl.String)),
    "batch_id": pl.String,
    "model_id": pl.String,
}


def with_rulings(rows: list[BatchRow], rulings: Iterable[Ruling]) -> list[BatchRow]:
    for row, verdict in zip(rows, verdicts(rulings, [row["key"] for row in rows], rows), strict=True):
        row["ruling"] = verdict
    return rows


def _frame(rows: Sequence[BatchRow]) -> pl.DataFrame:
    return pl.read_json(io.BytesIO(orjson.dumps(rows)), schema=_SCHEMA)


def _file(frame: pl.DataFrame, export_format: str) -> bytes:
    return export_result({"result": "liability.batch_results", "rows": frame}, export_format)


def export_pages(pages: Iterable[list[BatchRow]], export_format: str) -> Iterator[bytes]:
    """The pieces of one csv, json or xlsx file. Any refusal comes before the first piece."""
    if export_format == "json":
        yield b'{"rows":['
        for number, rows in enumerate(pages):
            yield b"," * bool(number) + orjson.dumps(rows)[1:-1]
        yield b"]}"
    elif export_format == "csv":
        remaining = iter(pages)
        yield _file(_frame(next(remaining, [])), "csv")
        for rows in remaining:
            yield _file(_frame(rows), "csv").partition(b"\n")[2]
    else:
        frames = [_frame([])]
        for rows in pages:
            frames.append(_frame(rows))
            if sum(map(len, frames)) > MAX_WORKBOOK_ROWS:
                raise LimitError(f"A workbook of results holds up to {MAX_WORKBOOK_ROWS:,} rows. Export as CSV.")
        yield _file(pl.concat(frames), "xlsx")
