"""``rocksense liability``: grade, train, compare and describe."""

from pathlib import Path
from typing import Annotated

import typer

from rocksense.cli import liability_views as views
from rocksense.cli.options import AsJson, Export, Figures, ModelOut, with_settings
from rocksense.cli.output import deliver, say, showing_progress
from rocksense.formats.tables.options import TableOptions
from rocksense.workflows import liability
from rocksense.workflows.liability.settings import CompareSettings, Grade, GradeSettings, Labels, TrainSettings

app = typer.Typer()

Table = Annotated[Path, typer.Argument(help="A table with DT, WET, KE and RC.")]
GradedTable = Annotated[
    Path | None, typer.Argument(help="A table with the four indices and a grade. Without one, the 95 published rows.")
]
Model = Annotated[Path | None, typer.Option("--model", help="A model file made by `train`, in place of the default.")]
Standard = Annotated[Path | None, typer.Option(help="The standard's 81 combinations, in place of our vote.")]


@app.command()
@with_settings
def grade(
    table: Table,
    settings: GradeSettings,
    options: TableOptions,
    model: Model = None,
    standard: Standard = None,
    rulings: Annotated[Path | None, typer.Option(help="Show the rulings in this file beside the grades.")] = None,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Grade each sample strong, weak or none, with its reasons."""
    as_dicts = as_json or figures is not None or (export is not None and export.suffix.lower() == ".json")
    result = (liability.grade if as_dicts else liability.grade_columnar)(
        table,
        settings,
        model=model,
        options=options,
        standard=standard,
        rulings=rulings and liability.read_rulings(rulings),
    )
    deliver(result, views.counts if export else views.grades, as_json=as_json, export=export, figures=figures)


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
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Score the default model, the paper's eight SVMs and the vote on the same held-out folds."""
    with showing_progress() as runner:
        result = liability.compare(table, settings, options=options, runner=runner)
    deliver(result, views.comparison, as_json=as_json, export=export, figures=figures)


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
