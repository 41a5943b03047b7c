"""Rows with known grades, to train on, compare on or describe."""

from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.source import Source, SourceLike, as_source
from rocksense.formats.tables import INDICES as INDEX_TABLE
from rocksense.formats.tables import Layout, RowError, TableOptions, read_table
from rocksense.formats.tables.table import left_out_notes
from rocksense.science.liability.standard import GRADES, INDICES, UNKNOWN, Codes, Floats
from rocksense.workflows.liability.model import PUBLISHED_ROWS
from rocksense.workflows.liability.samples import from_table
from rocksense.workflows.liability.settings import Labels
from rocksense.workflows.liability.words import read_grade

MAX_ROWS = 100_000
MIN_ROWS = 5
_LAYOUT = Layout(
    INDEX_TABLE.name,
    tuple(
        replace(column, required=True, filled=True, bounds=False) if column.key in (*INDICES, "grade") else column
        for column in INDEX_TABLE.columns
    ),
)


@dataclass(frozen=True)
class Labelled:
    """``origins`` holds, for each row, the number of its source and its row there."""

    values: Floats
    grades: Codes
    origins: Codes
    sources: list[Source]
    errors: list[RowError]
    notes: list[str]
    simulated: bool

    @property
    def is_published(self) -> bool:
        """Whether these are the paper's 95 rows, from whichever file."""
        published = _read(PUBLISHED_ROWS, Labels(), None)
        return np.array_equal(self.values, published.values) and np.array_equal(self.grades, published.grades)


def _read(table: SourceLike, labels: Labels, options: TableOptions | None) -> Labelled:
    source, options = as_source(table), options or TableOptions()
    if labels.grade_column:
        options = replace(options, column=options.column | {"grade": labels.grade_column})
    try:
        read = read_table(source, _LAYOUT, options)
    except InputError as error:
        raise type(error)(str(error).replace("`--column` grade=HEADER", "`--grade-column`"), code=error.code) from None
    if len(read) > MAX_ROWS:
        raise LimitError(f"{read.name} has {len(read):,} rows. Models learn from up to {MAX_ROWS:,}.")
    texts, header = read.text("grade").fill_null("").to_list(), read.columns["grade"]["header"]
    meanings = {text: read_grade(text, labels.numerals) for text in dict.fromkeys(texts)}
    if labels.numerals and "0" in meanings:
        raise InputError(
            f"{header} has a grade 0, and `--numerals` reads 1 to 3. Write the grades as words.", code="bad_grade"
        )
    grades = np.array([UNKNOWN if meanings[text] is None else meanings[text] for text in texts], np.int64)
    known = grades != UNKNOWN
    errors = [
        RowError(
            row=row, column=header, value=text, message=f"Row {row}, {header}: {text!r} is not strong, weak or none."
        )
        for row, text, good in zip(read.rows.tolist(), texts, known, strict=True)
        if not good
    ]
    errors = sorted(read.errors + errors, key=itemgetter("row"))
    origins = np.array([np.zeros_like(read.rows), read.rows])[:, known]
    notes = read.notes + left_out_notes(read.left_out)
    return Labelled(from_table(read).low[:, known], grades[known], origins, [source], errors, notes, read.simulated)


def _with_published(own: Labelled) -> Labelled:
    """A row that is in both counts once, or its twin would sit in the training folds while it is held out."""
    published = _read(PUBLISHED_ROWS, Labels(), None)
    have = set(map(tuple, own.values.T.tolist()))
    new = np.array([tuple(row) not in have for row in published.values.T.tolist()])
    repeated = [f"{np.count_nonzero(~new)} published rows are in the table already, and count once."]
    return replace(
        own,
        values=np.hstack([own.values, published.values[:, new]]),
        grades=np.append(own.grades, published.grades[new]),
        origins=np.hstack([own.origins, published.origins[:, new] + np.array([[1], [0]])]),
        sources=own.sources + published.sources,
        notes=own.notes + ([] if new.all() else repeated),
    )


def read_labelled(
    table: SourceLike | None, labels: Labels, options: TableOptions | None, *, to_learn: bool
) -> Labelled:
    """A table's good rows, or without a table the published ones. Bad rows are in ``errors``."""
    if table is None:
        return _read(PUBLISHED_ROWS, Labels(), None)
    rows = _read(table, labels, options)
    rows = _with_published(rows) if labels.with_published else rows
    name, present = rows.sources[0].name, np.unique(rows.grades)
    cause = f" {rows.errors[0]['message']}" if rows.errors else ""
    if to_learn and len(present) == 1:
        raise InputError(
            f"{name} has one class only: every row is {GRADES[present[0]]}. A model needs at least two grades.{cause}",
            code="one_class",
        )
    if len(rows.grades) < (least := MIN_ROWS if to_learn else 1):
        raise InputError(
            f"{name} has {len(rows.grades)} usable rows, and this needs {least}.{cause}", code="too_few_rows"
        )
    return rows
