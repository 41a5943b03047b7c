"""A batch's results as a file. CSV and JSON are made a page at a time, so that memory stays flat."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
import polars as pl

from rocksense.errors import LimitError
from rocksense.formats.exports import export_result
from rocksense.science.liability.standard import GRADES, INDICES
from rocksense.workflows.liability.batches.ledger import Ledger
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


def with_rulings(rows: Sequence[str], rulings: Sequence[Ruling]) -> list[str]:
    """Rows of JSON, each with its ``ruling``. Only those whose key has been ruled on are parsed whole."""
    texts = ["null"] * len(rows)
    if rulings:
        keys = _frame(rows, {"key": pl.String})["key"]
        places = keys.is_in([each["key"] for each in rulings]).arg_true().to_list()
        found = verdicts(rulings, [keys[place] for place in places], [orjson.loads(rows[place]) for place in places])
        for place, verdict in zip(places, found, strict=True):
            texts[place] = orjson.dumps(verdict).decode()
    return [f'{row[:-1]},"ruling":{text}}}' for row, text in zip(rows, texts, strict=True)]


def _frame(rows: Sequence[str], schema: dict[str, Any] = _SCHEMA) -> pl.DataFrame:
    return pl.Series(values=rows, dtype=pl.String).str.json_decode(pl.Struct(schema)).struct.unnest()


def _file(frame: pl.DataFrame, export_format: str) -> bytes:
    return export_result({"result": "liability.batch_results", "rows": frame}, export_format)


def export_results(ledger: Ledger, rulings: Sequence[Ruling], export_format: str, **chosen: Any) -> Iterator[bytes]:
    """The pieces of a csv, json or xlsx file of what ``Ledger.page`` chooses. Any refusal comes before the first."""
    pages = (with_rulings(rows, rulings) for rows in ledger.json_pages(**chosen))
    if export_format == "json":
        yield b'{"rows":['
        for number, rows in enumerate(pages):
            yield b"," * bool(number) + ",".join(rows).encode()
        yield b"]}"
    elif export_format == "csv":
        yield _file(_frame(next(pages, [])), "csv")
        for rows in pages:
            yield _file(_frame(rows), "csv").partition(b"\n")[2]
    else:
        frames = [_frame([])]
        for rows in pages:
            frames.append(_frame(rows))
            if sum(map(len, frames)) > MAX_WORKBOOK_ROWS:
                raise LimitError(f"A workbook of results holds up to {MAX_WORKBOOK_ROWS:,} rows. Export as CSV.")
        yield _file(pl.concat(frames), "xlsx")
