"""``rocksense liability``: grades, models, indices from curves and batches."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rocksense.cli import liability_views as views
from rocksense.cli.options import AsJson, Export, ExportOrReport, Figures, InLanguage, ModelOut, with_settings
from rocksense.cli.output import deliver, is_report, say, showing_progress
from rocksense.formats.tables.options import ListOptions, LoadLogOptions, TableOptions
from rocksense.workflows import liability
from rocksense.workflows.liability.settings import (
    CompareSettings,
    Grade,
    GradeSettings,
    Labels,
    Numerals,
    Shape,
    SourceTable,
    TrainSettings,
)

app = typer.Typer()

Table = Annotated[Path, typer.Argument(help="A table with DT, WET, KE and RC.")]
GradedTable = Annotated[
    Path | None, typer.Argument(help="A table with the four indices and a grade. Without one, the 95 published rows.")
]
Model = Annotated[Path | None, typer.Option("--model", help="A model file made by `train`, in place of the default.")]
Rulings = Annotated[Path | None, typer.Option(help="Show the rulings in this file beside the grades.")]
Standard = Annotated[Path | None, typer.Option(help="The standard's 81 combinations, in place of our vote.")]


@app.command()
@with_settings
def grade(
    table: Table,
    settings: GradeSettings,
    options: TableOptions,
    model: Model = None,
    standard: Standard = None,
    rulings: Rulings = None,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Grade each sample strong, weak or none, with its reasons."""
    grading: Callable[..., Any] = liability.grade_columnar
    # For a few rows that are only printed, a data frame costs more to set up than it saves.
    few = not (export or as_json) and table.is_file() and table.stat().st_size < 50_000
    if few or figures or is_report(export) or (export and (as_json or export.suffix.lower() == ".json")):
        grading = liability.grade
    elif as_json:
        grading = partial(liability.grade_columnar, as_json=True)
    kept = rulings and liability.read_rulings(rulings)
    result = grading(table, settings, model=model, options=options, standard=standard, rulings=kept)
    deliver(
        result,
        views.counts if export else views.grades,
        as_json=as_json,
        export=export,
        figures=figures,
        language=language,
    )


@app.command()
@with_settings
def rule(
    table: Table,
    key: Annotated[str, typer.Argument(help="The row's sample name, its cell in --key-column, or its --by group.")],
    grade: Annotated[Grade, typer.Option(help="The engineer's grade.")],
    reason: Annotated[str, typer.Option(help="Why.")],
    rulings: Annotated[Path, typer.Option(help="The file of rulings to add to.")],
    settings: GradeSettings,
    options: TableOptions,
    engineer: Annotated[str | None, typer.Option(help="Who rules. Your login name, if not given.")] = None,
    model: Model = None,
    standard: Standard = None,
    as_json: AsJson = False,
) -> None:
    """Record an engineer's ruling on a flagged row, beside the model's grade."""
    from getpass import getuser

    ruling = liability.rule(
        table,
        key,
        settings,
        grade=grade,
        reason=reason,
        ruled_by=engineer or getuser(),
        model=model,
        options=options,
        standard=standard,
    )
    liability.append_ruling(ruling, rulings)
    deliver(ruling, views.ruling, as_json=as_json)


@app.command()
def standard(export: Export = None, as_json: AsJson = False) -> None:
    """Show our vote on the 81 combinations of levels. Correct a saved copy to the printed table for --standard."""
    deliver(liability.standard_table(), views.standard, as_json=as_json, export=export)


@app.command()
@with_settings
def train(
    table: Annotated[Path, typer.Argument(help="A table with the four indices and a grade or published_grade column.")],
    output: ModelOut,
    settings: TrainSettings,
    options: TableOptions,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Train the monotone model or one of the paper's SVMs, and validate it on held-out rows."""
    with showing_progress() as runner:
        file, result = liability.train(table, settings, options=options, runner=runner)
    file.save(output)
    say(f"Saved {output}", err=True)
    deliver(result, views.training, as_json=as_json, figures=figures)


@app.command()
@with_settings
def compare(
    settings: CompareSettings,
    options: TableOptions,
    table: GradedTable = None,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Score the default model, the paper's eight SVMs and the vote on the same held-out folds."""
    with showing_progress() as runner:
        result = liability.compare(table, settings, options=options, runner=runner)
    deliver(result, views.comparison, as_json=as_json, export=export, figures=figures, language=language)


@app.command()
@with_settings
def describe(
    settings: Labels,
    options: TableOptions,
    table: GradedTable = None,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Describe a graded data set: statistics by grade, class shares and correlations."""
    result = liability.describe(table, settings, options=options)
    deliver(result, views.description, as_json=as_json, export=export, figures=figures)


@app.command()
@with_settings
def indices(
    curve: Annotated[
        Path, typer.Argument(help="A test's load, displacement and time; or a table that lists such files.")
    ],
    shape: Shape,
    options: LoadLogOptions,
    table_options: ListOptions,
    by: Annotated[
        str | None, typer.Option(help="CURVE lists curves: grade the means of each group in this column.")
    ] = None,
    listed: Annotated[bool, typer.Option("--list", help="CURVE lists curves: grade them as one group.")] = False,
    model: Model = None,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Compute RC, KE, WET and DT from a test machine's curve, or roll a list of curves up into graded groups."""
    if by or listed:
        with showing_progress() as runner:
            groups = liability.group_indices(
                curve, by, shape, model=model, options=options, table_options=table_options, runner=runner
            )
        deliver(groups, views.groups, as_json=as_json, export=export, figures=figures, language=language)
    else:
        result = liability.indices(curve, shape, options=options)
        deliver(result, views.indices, as_json=as_json, export=export, figures=figures, language=language)


@app.command()
@with_settings
def batch(
    url: Annotated[str, typer.Option(envvar="ROCKSENSE_SOURCE_URL", help="The database, as a SQLAlchemy URL.")],
    source: SourceTable,
    state: Annotated[
        Path | None, typer.Option(help="A file that keeps the results, to resume from and to compare with.")
    ] = None,
    only_changed: Annotated[bool, typer.Option("--only-changed", help="Take only new and changed rows.")] = False,
    results_url: Annotated[
        str | None, typer.Option(envvar="ROCKSENSE_RESULTS_URL", help="Where --results-table is, if not at --url.")
    ] = None,
    model: Model = None,
    standard: Standard = None,
    numerals: Annotated[Numerals | None, typer.Option(help="Which way the numerals in --standard run.")] = None,
    rulings: Rulings = None,
    export: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save every key's newest result as .csv, .xlsx or .json.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Grade a table in a mine's database. Run it again to resume, or from cron with --only-changed."""
    with showing_progress() as runner:
        result = liability.grade_database(
            liability.MineSource(url, source, results_url),
            state=state,
            export=export,
            only_changed=only_changed,
            model=model,
            standard=liability.read_standard(standard, numerals) if standard else None,
            rulings=liability.read_rulings(rulings) if rulings else (),
            runner=runner,
        )
    deliver(result, views.batch, as_json=as_json)
