"""``rocksense failure``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rocksense.cli import failure_views as views
from rocksense.cli.options import (
    AsJson,
    Export,
    ExportOrReport,
    Figures,
    InLanguage,
    ModelIn,
    ModelOut,
    RecordingFiles,
    with_settings,
)
from rocksense.cli.output import deliver, say, showing_progress
from rocksense.errors import InputError
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.tables.options import ListOptions, LoadLogOptions
from rocksense.science.failure.settings import AlarmSettings, ClockSettings, FeatureSettings, TrainSettings

app = typer.Typer()
Specimens = Annotated[
    Path, typer.Argument(help="A table: specimen, recording, load_log, and optionally clock_offset_s and end_s.")
]


@app.command()
@with_settings
def features(
    recording: RecordingFiles,
    settings: FeatureSettings,
    options: RecordingOptions,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save as .npy, .csv, .xlsx or .json.")] = None,
    recipe: Annotated[Literal["paper", "auto"], typer.Option(help="Both start from the same MFCCs.")] = "paper",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Extract the twelve MFCCs of each window or hit."""
    import numpy as np

    from rocksense.formats.source import replacing
    from rocksense.workflows.failure.mfccs import describe, measure
    from rocksense.workflows.inputs import as_recording

    if output is not None and output.suffix.lower() not in (".npy", ".csv", ".xlsx", ".json"):
        raise InputError(
            f"Cannot save as {output.name}: end the name in .npy, .csv, .xlsx or .json.", code="bad_format"
        )
    source = as_recording(recording, options)
    with showing_progress() as runner:
        windows = measure(source, settings, runner=runner)
    export = output
    if output is not None and output.suffix.lower() == ".npy":
        with replacing(output) as scratch, scratch.open("wb") as file:
            np.save(file, windows.mfcc)
        say(f"Saved {output}", err=True)
        export = None
    result = describe(source, settings, windows, rows=bool(as_json or export or figures or not output))
    show = (lambda _: say(f"{len(windows):,} windows of 12 MFCCs.")) if output else views.show_features
    deliver(result, show, as_json=as_json, export=export, figures=figures)


@app.command()
@with_settings
def train(
    specimens: Specimens,
    output: ModelOut,
    settings: TrainSettings,
    mfccs: FeatureSettings,
    clock: ClockSettings,
    table: ListOptions,
    options: RecordingOptions,
    load_options: LoadLogOptions,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, validate it on held-out specimens, and say whether to trust it."""
    from rocksense.formats.source import replacing
    from rocksense.workflows import failure

    with replacing(output) as scratch, showing_progress() as runner:  # A wrong path is refused before the work.
        model, result = failure.train(
            specimens, settings, mfccs, clock, table=table, options=options, load_options=load_options, runner=runner
        )
        scratch.write_bytes(model.content)
    say(f"Saved {output}", err=True)
    deliver(result, views.show_training, as_json=as_json, figures=figures)


@app.command()
@with_settings
def evaluate(
    specimens: Specimens,
    model: ModelIn,
    clock: ClockSettings,
    table: ListOptions,
    options: RecordingOptions,
    load_options: LoadLogOptions,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on other specimens, beside its baselines."""
    from rocksense.workflows import failure

    with showing_progress() as runner:
        result = failure.evaluate(
            specimens, model, clock, table=table, options=options, load_options=load_options, runner=runner
        )
    deliver(result, views.show_assessment, as_json=as_json, export=export, figures=figures, language=language)


@app.command()
@with_settings
def predict(
    recording: RecordingFiles,
    model: ModelIn,
    alarms: AlarmSettings,
    options: RecordingOptions,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Give the failure probability of each window or hit, and the alarms."""
    from rocksense.workflows import failure

    with showing_progress() as runner:
        result = failure.predict(recording, model, alarms, options=options, runner=runner)
    deliver(result, views.show_prediction, as_json=as_json, export=export, figures=figures, language=language)


@app.command()
@with_settings
def analyse(
    specimens: Specimens,
    settings: TrainSettings,
    mfccs: FeatureSettings,
    clock: ClockSettings,
    table: ListOptions,
    options: RecordingOptions,
    load_options: LoadLogOptions,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Repeat every analysis of the paper on your specimens, with the paper recipe."""
    from rocksense.workflows import failure

    with showing_progress() as runner:
        result = failure.analyse(
            specimens, settings, mfccs, clock, table=table, options=options, load_options=load_options, runner=runner
        )
    deliver(result, views.show_analysis, as_json=as_json, export=export, figures=figures, language=language)


@app.command()
@with_settings
def align(
    specimens: Specimens,
    mfccs: FeatureSettings,
    table: ListOptions,
    options: RecordingOptions,
    load_options: LoadLogOptions,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Propose each specimen's clock offset, from the fracture burst and the load drop."""
    from rocksense.workflows import failure

    with showing_progress() as runner:
        result = failure.align(specimens, mfccs, table=table, options=options, load_options=load_options, runner=runner)
    deliver(result, views.show_alignment, as_json=as_json, export=export, figures=figures)


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(help="Where to write the files.")],
    count: Annotated[int, typer.Option(help="Specimens.")] = 6,
    duration_s: Annotated[float, typer.Option(help="About how long a test lasts. A second takes 2 MB.")] = 6.0,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Write simulated coal tests to try the commands on: 1 MHz sound, 25 Hz load logs and their table."""
    from rocksense.workflows import failure

    table = failure.write_examples(folder, seed, count=count, duration_s=duration_s)
    result = {"result": "failure.simulation", "simulated": True, "specimens": str(table)}
    deliver(result, lambda _: say(f"Next: rocksense failure train {table} -o failure.model"), as_json=as_json)
