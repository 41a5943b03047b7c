"""Grade a table, or rows in memory."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, cast

import numpy as np
import polars as pl
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.model_file import ModelSummary
from rocksense.formats.source import SourceLike, as_source
from rocksense.formats.tables import INDICES as INDEX_TABLE
from rocksense.formats.tables import LeftOut, RowError, Table, TableOptions, read_table
from rocksense.formats.tables.headers import find_header
from rocksense.science.liability import grading
from rocksense.science.liability.standard import GRADES, INDICES, OUTSIDE_RANGE, Standard, weighted_vote
from rocksense.workflows.inputs import InputSummary, summarise
from rocksense.workflows.liability.columns import Choices, Coded, Columns, Spread, pick, to_dicts, to_frame, to_json
from rocksense.workflows.liability.model import AnyModel, LiabilityModel, as_model
from rocksense.workflows.liability.printed_table import RECONSTRUCTION, read_standard
from rocksense.workflows.liability.rows import GradedRow, free_name, graded_columns
from rocksense.workflows.liability.rulings import Ruling, new_ruling, verdicts
from rocksense.workflows.liability.samples import Samples, by_group, from_records, from_table, plain_samples
from rocksense.workflows.liability.settings import Grade, GradeSettings

_DEFAULTS = GradeSettings()
Rulings = Iterable[Ruling] | None


class GradeCounts(TypedDict):
    strong: int
    weak: int
    none: int
    no_grade: int
    review: int


class Grades(TypedDict):
    result: Literal["liability.grades"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    model: ModelSummary
    counts: GradeCounts
    rows: list[GradedRow]
    errors: list[RowError]
    left_out: list[LeftOut]
    notes: list[str]


def _notes(graded: grading.Graded, standard: Standard) -> list[str]:
    notes = [RECONSTRUCTION] if standard is weighted_vote() else ["The vote is read from the table that was given."]
    if outside := np.count_nonzero(graded.review & OUTSIDE_RANGE):
        notes.append(
            f"Rows too far from this SVM's training rows for a grade: {outside:,}. The default model grades any."
        )
    if odd := np.count_nonzero(graded.warnings):
        notes.append(f"Rows whose values suggest a wrong unit or swapped columns: {odd:,}. See their warnings.")
    return notes


def grade_samples(
    samples: Samples,
    model: LiabilityModel,
    standard: Standard | None = None,
    settings: GradeSettings = _DEFAULTS,
) -> tuple[Grades, Columns]:
    """A result that lacks only its rows, and those rows as columns."""
    standard = standard or weighted_vote()
    graded = grading.grade(model.grader, samples.low, samples.high, standard)
    no_grade, none, weak, strong = np.bincount(graded.grade + 1, minlength=len(GRADES) + 1).tolist()
    review = int(np.count_nonzero(graded.review))
    result = Grades(
        result="liability.grades",
        simulated=model.file.manifest["simulated"],
        inputs=[],
        settings=dict(vars(settings)),
        model=model.file.summary(),
        counts=GradeCounts(strong=strong, weak=weak, none=none, no_grade=no_grade, review=review),
        rows=[],
        errors=samples.errors,
        left_out=[],
        notes=_notes(graded, standard) + samples.notes,
    )
    return result, graded_columns(samples, graded)


def as_rows(columns: Columns) -> list[GradedRow]:
    return cast(list[GradedRow], to_dicts(columns, len(columns["row"])))


def _keys(table: Table, samples: Samples, settings: GradeSettings) -> list[str | None]:
    """What rulings call each row: its group, its cell in the key column or its sample's name, or else its number."""
    if settings.by:
        return list(cast(pl.Series, samples.carried[table.text(settings.by).name]))
    if settings.key_column or "sample" in table:
        return table.text(settings.key_column or "sample").to_list()
    return [str(row) for row in table.rows]


def _add_rulings(columns: Columns, keys: Sequence[str | None], rulings: Iterable[Ruling]) -> None:
    rulings = list(rulings)
    ruled = {each["key"] for each in rulings}
    places = np.flatnonzero([key in ruled for key in keys])
    subjects = to_dicts({name: pick(columns[name], places) for name in (*INDICES, "bounds")}, len(places))
    codes = np.full(len(keys), -1)
    codes[places] = np.arange(len(places))
    columns["ruling"] = Coded(
        codes, Choices([*verdicts(rulings, [keys[each] for each in places.tolist()], subjects), None])
    )


def _grade_table(
    table: SourceLike,
    settings: GradeSettings | None,
    model: AnyModel,
    options: TableOptions | None,
    standard: SourceLike | None,
    rulings: Rulings,
) -> tuple[Grades, Columns, list[str | None]]:
    settings, sources = settings or _DEFAULTS, [as_source(each) for each in (table, standard) if each is not None]
    usable, vote = as_model(model), None if standard is None else read_standard(standard, settings.numerals)
    read = read_table(sources[0], INDEX_TABLE, options)
    samples = by_group(from_table(read), read.text(settings.by)) if settings.by else from_table(read)
    result, columns = grade_samples(samples, usable, vote, settings)
    result["simulated"] |= read.simulated
    result["inputs"], result["left_out"] = summarise(sources), read.left_out
    result["notes"] += read.notes
    if result["counts"]["no_grade"] and not settings.by and (samples.low != samples.high).any():
        result["notes"].append("Where each specimen gives only some indices, `--by` grades each group's means.")
    keys = [] if rulings is None else _keys(read, samples, settings)
    if rulings is not None:
        _add_rulings(columns, keys, rulings)
    return result, columns, keys


def grade(
    table: SourceLike,
    settings: GradeSettings | None = None,
    *,
    model: AnyModel = None,
    options: TableOptions | None = None,
    standard: SourceLike | None = None,
    rulings: Rulings = None,
) -> Grades:
    """Grade each row of a table, or each group's means, with the default model unless ``model`` names another.

    ``standard`` is a table of the 81 combinations to use in place of our vote. A bad row goes to ``errors``.
    """
    result, columns, _ = _grade_table(table, settings, model, options, standard, rulings)
    result["rows"] = as_rows(columns)
    return result


def grade_columnar(
    table: SourceLike,
    settings: GradeSettings | None = None,
    *,
    model: AnyModel = None,
    options: TableOptions | None = None,
    standard: SourceLike | None = None,
    rulings: Rulings = None,
    as_json: bool = False,
) -> dict[str, Any]:
    """As ``grade``, for large tables: ``rows`` is a polars data frame, or with ``as_json`` fragments for orjson."""
    result, columns, _ = _grade_table(table, settings, model, options, standard, rulings)
    return {**result, "rows": to_json(columns, len(columns["row"])) if as_json else to_frame(columns)}


def _texts_of(rows: Sequence[Mapping[str, Any]], samples: Samples, wanted: str) -> pl.Series:
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if (place := find_header(names, wanted)) is None:
        raise InputError(f"No row has {wanted!r}.", code="missing_column")
    name = names[place]
    cells = (rows[number - 1].get(name) for number in samples.rows.tolist())
    return pl.Series(name, [None if cell is None else str(cell).strip() or None for cell in cells], pl.String)


def _passed_through(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """The rows' other keys: as columns where all rows have the same, which is the usual and the quick case."""
    names = rows[0] if rows else {}
    if sum(map(len, rows)) == len(set().union(*rows)) * len(rows):
        return {free_name(name, names): [row[name] for row in rows] for name in names if name not in INDICES}
    return {"": Spread([{free_name(name, row): row[name] for name in row if name not in INDICES} for row in rows])}


def grade_rows(
    rows: Sequence[Mapping[str, Any]],
    settings: GradeSettings | None = None,
    *,
    model: AnyModel = None,
    standard: SourceLike | None = None,
    rulings: Rulings = None,
    as_json: bool = False,
) -> Grades:
    """Grade mappings with the keys dt_ms, wet, ke and rc_mpa: numbers, None, or bounds such as ">500".

    Other keys pass through. ``rulings`` are shown where the settings name a key column or groups. With
    ``as_json``, the result's rows are fragments that only orjson can read.
    """
    settings, plain = settings or _DEFAULTS, plain_samples(rows)
    samples = plain or from_records(rows)
    if settings.by:
        samples = by_group(samples, _texts_of(rows, samples, settings.by))
    vote = None if standard is None else read_standard(standard, settings.numerals)
    result, columns = grade_samples(samples, as_model(model), vote, settings)
    if rulings is not None and (name := settings.by or settings.key_column):
        _add_rulings(columns, _texts_of(rows, samples, name).to_list(), rulings)
    # Plain numbers under four keys, the usual request, leave nothing to pass through.
    if not (settings.by or (plain and max(map(len, rows)) == len(INDICES))):
        columns |= _passed_through(rows if plain else [rows[number - 1] for number in samples.rows.tolist()])
    result["rows"] = cast(Any, to_json(columns, len(samples.rows))) if as_json else as_rows(columns)
    return result


def rule(
    table: SourceLike,
    key: str,
    settings: GradeSettings | None = None,
    *,
    grade: Grade,
    reason: str,
    ruled_by: str,
    model: AnyModel = None,
    options: TableOptions | None = None,
    standard: SourceLike | None = None,
) -> Ruling:
    """A ruling on the one row, or group, of a table that ``key`` names. ``append_ruling`` keeps it."""
    result, columns, keys = _grade_table(table, settings, model, options, standard, ())
    if keys.count(key) != 1:
        raise InputError(
            f"{keys.count(key)} graded rows are named {key!r}, and a ruling is on one. `--key-column` sets the column.",
            code="bad_ruling",
        )
    row = as_rows(columns)[keys.index(key)]
    return new_ruling(row, result["model"]["id"], key=key, grade=grade, reason=reason, ruled_by=ruled_by)
