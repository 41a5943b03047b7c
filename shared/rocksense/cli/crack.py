"""``rocksense crack``: was that crack tensile or shear?"""

import os
from pathlib import Path
from typing import Annotated

import typer

from rocksense.cli import crack_output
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
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.tables.options import LoadLogOptions, TableOptions
from rocksense.science.crack.settings import ClipSettings, EventSettings, StorySettings, TrainSettings

app = typer.Typer()

ClipsTable = Annotated[
    Path, typer.Argument(metavar="CLIPS", help="A table: recording, label, and optionally specimen and start_s.")
]
Weights = Annotated[
    Path | None, typer.Option("--weights", help="The folder of ResNet-18's model.safetensors, in place of the Hub's.")
]


def _use(weights: Path | None) -> None:
    if weights is not None:
        from rocksense.formats.resnet_weights import VARIABLE

        os.environ[VARIABLE] = str(weights)


@app.command()
@with_settings
def train(
    clips: ClipsTable,
    output: ModelOut,
    settings: TrainSettings,
    clip: ClipSettings,
    events: EventSettings,
    table: TableOptions,
    options: RecordingOptions,
    weights: Weights = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Train a model on labelled recordings or clips, and validate it in five folds."""
    from rocksense.workflows import crack

    _use(weights)
    with showing_progress() as runner:
        model, result = crack.train(clips, settings, clip, events, table=table, options=options, runner=runner)
    model.save(output)
    say(f"Saved {output}", err=True)
    deliver(result, crack_output.show_training, as_json=as_json, figures=figures)


@app.command()
@with_settings
def evaluate(
    clips: ClipsTable,
    model: ModelIn,
    events: EventSettings,
    table: TableOptions,
    options: RecordingOptions,
    weights: Weights = None,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    as_json: AsJson = False,
) -> None:
    """Score a model on labelled recordings or clips."""
    from rocksense.workflows import crack

    _use(weights)
    with showing_progress() as runner:
        result = crack.evaluate(clips, model, events, table=table, options=options, runner=runner)
    deliver(result, crack_output.show_scores, as_json=as_json, export=export, language=language)


@app.command()
@with_settings
def predict(
    recording: RecordingFiles,
    model: ModelIn,
    events: EventSettings,
    story: StorySettings,
    options: RecordingOptions,
    load_options: LoadLogOptions,
    load_log: Annotated[Path | None, typer.Option(help="The test machine's log, for the four stages.")] = None,
    weights: Weights = None,
    export: ExportOrReport = None,
    language: InLanguage = "en",
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Give the type of each crack in a recording, their shares by stage, and when shear takes over."""
    from rocksense.workflows import crack

    _use(weights)
    with showing_progress() as runner:
        result = crack.predict(
            recording,
            model,
            events,
            story,
            load_log=load_log,
            load_options=load_options,
            options=options,
            runner=runner,
        )
    deliver(result, crack_output.show_prediction, as_json=as_json, export=export, figures=figures, language=language)


@app.command("events")
@with_settings
def find_events(
    recording: RecordingFiles,
    clip: ClipSettings,
    events: EventSettings,
    options: RecordingOptions,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """List a recording's events, to check the filters or to label them. Needs no model."""
    from rocksense.workflows import crack

    with showing_progress() as runner:
        result = crack.find_events(recording, clip, events, options=options, runner=runner)
    deliver(result, crack_output.show_events, as_json=as_json, export=export, figures=figures)


@app.command("stages")
@with_settings
def find_stages(
    load_log: Annotated[Path, typer.Argument(help="The test machine's log.")],
    options: LoadLogOptions,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Find the four stages of a load curve, without any sound."""
    from rocksense.workflows.crack import find_stages

    deliver(find_stages(load_log, options), crack_output.show_stages, as_json=as_json, export=export, figures=figures)


@app.command("clip")
@with_settings
def view_clip(
    recording: RecordingFiles,
    start_s: Annotated[float, typer.Option(help="The clip's first sample: an event's start_s.")],
    clip: ClipSettings,
    options: RecordingOptions,
    model: Annotated[Path | None, typer.Option(help="Cut and filter the clip as this model does.")] = None,
    sound: Annotated[Path | None, typer.Option(help="Save the clip as this WAV file.")] = None,
    slowed_by: Annotated[int, typer.Option(help="Make the saved sound this many times slower and lower.")] = 1,
    normalise: Annotated[bool, typer.Option("--normalise", help="Make the saved sound loud enough to hear.")] = False,
    layers: Annotated[bool, typer.Option(help="Show ResNet's conv1, res2a and pool5.")] = True,
    weights: Weights = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """Show one clip: its sound, its spectrogram, and what ResNet's layers make of it."""
    from rocksense.workflows import crack

    _use(weights)
    layers = layers and (as_json or figures is not None)
    result = crack.view_clip(recording, start_s, clip, model=model, layers=layers, options=options)
    if sound is not None:
        crack.write_clip(
            sound, recording, start_s, clip, model=model, slowed_by=slowed_by, normalise=normalise, options=options
        )
        say(f"Saved {sound}", err=True)
    deliver(result, crack_output.show_clip, as_json=as_json, figures=figures)


@app.command("weights")
def fetch_weights() -> None:
    """Download ResNet's weights if they are not here, check them, and say where they are."""
    from rocksense.formats.resnet_weights import find_weights, kept_steps, read_weights

    path = find_weights()
    read_weights(path)
    kept_steps()
    say(str(path))


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same files.")] = 0,
) -> None:
    """Write simulated Brazilian, shear and compression tests to try the other commands on."""
    from rocksense.workflows import crack

    examples = crack.write_examples(folder, seed)
    model = folder / "crack.model"
    say(f"Wrote simulated tests to {folder}. Try:")
    say(f"  rocksense crack train {examples.clips} -o {model}")
    say(f"  rocksense crack predict {examples.recording} --model {model} --load-log {examples.load_log}")
