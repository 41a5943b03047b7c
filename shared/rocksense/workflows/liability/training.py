"""Train one liability model, or compare them all, by nested validation."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from rocksense.errors import LimitError
from rocksense.formats.model_file import FORMAT_VERSION, Manifest, ModelFile, ModelSummary
from rocksense.formats.source import SourceLike
from rocksense.formats.tables import RowError, TableOptions
from rocksense.science.liability import standard as std
from rocksense.science.liability.methods import METHODS, Method, Tuning
from rocksense.science.liability.validation import (
    GradeScores,
    SearchReport,
    Trained,
    fit,
    held_out_grades,
    score_grades,
)
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.inputs import InputSummary, fingerprint, summarise
from rocksense.workflows.liability.labelled import Labelled, read_labelled
from rocksense.workflows.liability.model import model_arrays
from rocksense.workflows.liability.settings import CompareSettings, TrainSettings

MAX_SVM_ROWS = 5000
#: Table 4 of the paper: accuracy, its F1 and kappa.
PAPER_SCORES = {
    "linear-svm": (0.916, 0.804, 0.843),
    "quadratic-svm": (0.979, 0.960, 0.962),
    "cubic-svm": (0.979, 0.960, 0.962),
    "fine-gaussian-svm": (0.884, 0.817, 0.786),
    "medium-gaussian-svm": (0.958, 0.920, 0.923),
    "coarse-gaussian-svm": (0.874, 0.774, 0.765),
    "apso-svm": (0.937, 0.878, 0.884),
    "gwo-svm": (0.989, 0.993, 0.980),
}
SHARED_LIMITS = (
    "The monotone model and the vote take their limits from the standard, which also guided the 95 published labels. "
    "On such labels a score shows agreement with that way of grading, not that bursts are foreseen."
)
SEARCH_FLATTERS = (
    "A search's own score is the best of many tries on the same folds. The held-out score is the one to trust."
)


class Miss(TypedDict):
    """A row that was graded wrongly when held out: in how many shuffles, and in how many of those without a flag."""

    file: str
    row: int
    grade: str
    missed: int
    unflagged: int


class Validation(GradeScores):
    misses: list[Miss]


class PaperScores(TypedDict):
    """As printed in the paper, from one 5-fold split that also chose the settings."""

    accuracy: float
    paper_f1: float
    kappa: float


class Training(TypedDict):
    """``chosen`` and ``search`` are from tuning on all rows, for the saved model; ``validation`` tunes in each fold."""

    result: Literal["liability.training"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    model: ModelSummary
    chosen: dict[str, Any]
    search: SearchReport | None
    validation: Validation
    errors: list[RowError]
    notes: list[str]


class Contender(Validation):
    """The scores are held out. ``paper`` is given where the rows are the paper's."""

    method: str
    chosen: dict[str, Any]
    search: SearchReport | None
    paper: PaperScores | None


class Comparison(TypedDict):
    result: Literal["liability.comparison"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    models: list[Contender]
    errors: list[RowError]
    notes: list[str]


def _validation(rows: Labelled, predicted: std.Codes) -> Validation:
    wrong = predicted != rows.grades
    flags = std.weighted_vote().review[std.cell_number(std.levels(rows.values), 3), predicted]
    missed, unflagged = wrong.sum(axis=0), (wrong & (flags == 0)).sum(axis=0)
    misses = [
        Miss(
            file=rows.sources[rows.origins[0, position]].name,
            row=int(rows.origins[1, position]),
            grade=std.GRADES[rows.grades[position]],
            missed=int(missed[position]),
            unflagged=int(unflagged[position]),
        )
        for position in np.argsort(-missed, kind="stable")[: min(np.count_nonzero(missed), 100)]
    ]
    return Validation(**score_grades(rows.grades, predicted), misses=misses)


def _assess(
    rows: Labelled, method: Method, tuning: Tuning, runner: Runner, share: tuple[int, int] = (0, 1)
) -> tuple[Trained, Validation]:
    """Train on all rows, and validate. ``share`` is this method's place among how many, for the progress shown."""

    def progress(done: float = 0.0) -> None:
        runner.progress("Validating", (share[0] + done) / share[1])

    trained = fit(rows.values, rows.grades, method, tuning, progress)
    return trained, _validation(rows, held_out_grades(rows.values, rows.grades, method, tuning, progress))


def _notes(rows: Labelled, methods: Sequence[Method], tuning: Tuning) -> list[str]:
    """Also refuses, before any work, more rows than the SVMs take."""
    if len(rows.grades) > MAX_SVM_ROWS and set(methods) != {"monotone"}:
        raise LimitError(f"The SVMs train on up to {MAX_SVM_ROWS:,} rows, and here are {len(rows.grades):,}.")
    notes = [
        f"Scores are held out: {tuning.repeats} shuffle{'s' * (tuning.repeats != 1)} of {tuning.folds} folds, with all "
        "tuning inside the folds."
    ]
    notes += [SHARED_LIMITS] * ("monotone" in methods)
    notes += [SEARCH_FLATTERS] * (tuning.grid_search or bool({"apso-svm", "gwo-svm"} & set(methods)))
    for grade, count in zip(std.GRADES, np.bincount(rows.grades, minlength=3).tolist(), strict=True):
        if count == 0:
            notes.append(f"No row is graded {grade}: an SVM will never give that grade, and no score here tests it.")
        elif count < 10:
            notes.append(f"The recall of {grade} rests on only {count} of the rows.")
    if twins := len(rows.grades) - np.unique(rows.values, axis=1).shape[1]:
        notes.append(f"{twins:,} rows repeat another row's indices, which flatters held-out scores.")
    return notes + rows.notes


def train(
    table: SourceLike | None,
    settings: TrainSettings | None = None,
    *,
    options: TableOptions | None = None,
    runner: Runner = LOCAL,
) -> tuple[ModelFile, Training]:
    """Train on a table with a ``grade`` or ``published_grade`` column; with None, on the 95 published rows."""
    settings = settings or TrainSettings()
    rows = read_labelled(table, settings, options, to_learn=True)
    notes = _notes(rows, [settings.method], settings)
    trained, validation = _assess(rows, settings.method, settings, runner)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        task="liability",
        recipe=settings.method,
        settings={**vars(settings), "chosen": trained.chosen},
        sample_rate_hz=None,
        classes=list(std.GRADES[::-1]),
        training_files=fingerprint(rows.sources),
        seed=settings.seed,
        validation={**validation, "notes": notes},
        simulated=rows.simulated,
    )
    file = ModelFile.build(manifest, model_arrays(trained.model))
    return file, Training(
        result="liability.training",
        simulated=rows.simulated,
        inputs=summarise(rows.sources),
        settings=dict(vars(settings)),
        model=file.summary(),
        chosen=trained.chosen,
        search=trained.search,
        validation=validation,
        errors=rows.errors,
        notes=notes,
    )


def compare(
    table: SourceLike | None = None,
    settings: CompareSettings | None = None,
    *,
    options: TableOptions | None = None,
    runner: Runner = LOCAL,
) -> Comparison:
    """Score the default model, the paper's eight SVMs and the vote on the same folds. By default, on the 95 rows."""
    settings = settings or CompareSettings()
    rows = read_labelled(table, settings, options, to_learn=True)
    methods = [method for method in METHODS if method in (settings.method or METHODS)]
    notes, printed = _notes(rows, methods, settings), PAPER_SCORES if rows.is_published else {}
    models = []
    for place, method in enumerate(methods):
        trained, validation = _assess(rows, method, settings, runner, (place, len(methods)))
        theirs = printed.get(method)
        paper = theirs and PaperScores(accuracy=theirs[0], paper_f1=theirs[1], kappa=theirs[2])
        models.append(Contender(method=method, **validation, chosen=trained.chosen, search=trained.search, paper=paper))
    votes = _validation(rows, np.tile(std.forced_vote(rows.values), (settings.repeats, 1)))
    models.append(Contender(method="vote", **votes, chosen={}, search=None, paper=None))
    return Comparison(
        result="liability.comparison",
        simulated=rows.simulated,
        inputs=summarise(rows.sources),
        settings={**vars(settings), "method": methods},
        models=models,
        errors=rows.errors,
        notes=[
            *notes,
            "monotone is the default model. The vote learns nothing, and takes the more dangerous of a tie.",
        ],
    )
