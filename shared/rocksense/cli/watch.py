"""``rocksense failure watch`` and ``rocksense crack watch``."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rocksense.cli.options import AsJson, Export, Key, ModelIn, Url, with_settings
from rocksense.cli.output import deliver, say
from rocksense.errors import InputError, RocksenseError
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.failure.settings import AlarmSettings
from rocksense.workflows.live.settings import FeedSettings, ListenSettings

if TYPE_CHECKING:
    from rocksense.formats.model_file import ModelFile
    from rocksense.workflows.live.results import Watch
    from rocksense.workflows.live.watching import Scoring

Feed = Annotated[
    list[Path], typer.Argument(metavar="RECORDING...", help="A recording, its numbered parts, or - for standard input.")
]


def _on_server(
    stack: ExitStack, task: Literal["failure", "crack"], model: "ModelFile", url: str, key: str, settings: object
) -> "Scoring":
    from rocksense.backend.client import Client
    from rocksense.backend.streams.sender import Sender

    if not key:
        raise InputError("`--url` needs `--key`, or the variable ROCKSENSE_KEY.", code="missing_option")
    with Client(url, key, patience_s=0) as impatient:  # A wrong address or key shows at once.
        try:
            impatient.get(f"/v1/models/{model.id}")
        except RocksenseError as error:
            if error.code != "not_found":
                raise
            impatient.request("POST", "/v1/models", content=model.content)
    say(f"Sending to {url}", err=True)
    return Sender(stack.enter_context(Client(url, key)), task, model.id, vars(settings))


def _watch(
    task: Literal["failure", "crack"],
    recording: list[Path],
    model: Path,
    here: Callable[["ModelFile"], "Scoring"],
    settings: AlarmSettings | ListenSettings,
    feed: FeedSettings,
    options: RecordingOptions,
    server: tuple[str, str],
    as_json: bool,
) -> "Watch":
    from rocksense.cli.watch_views import attending
    from rocksense.formats.model_file import read_model
    from rocksense.workflows.live.watching import FeedLike, watch

    file, piped = read_model(model, task), recording == [Path("-")]
    with ExitStack() as stack:
        scoring = _on_server(stack, task, file, *server, settings) if server[0] else here(file)
        # Unbuffered, a read gives what has come, and holds no lock that would keep the process from ending.
        source: FeedLike = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) if piped else recording  # noqa: SIM115
        console = stack.enter_context(attending(keyboard=not piped, err=as_json))
        return watch(task, source, scoring, feed, options=options, console=console, scored_with=asdict(settings))


@with_settings
def watch_failure(
    recording: Feed,
    model: ModelIn,
    feed: FeedSettings,
    alarms: AlarmSettings,
    options: RecordingOptions,
    url: Url = "",
    key: Key = "",
    output: Export = None,
    as_json: AsJson = False,
) -> None:
    """Score a recording as it is written, here or on a server. Enter acknowledges an alarm, and Ctrl-C ends.

    This is a laboratory method, and no certified safety system.
    """
    from rocksense.cli.watch_views import show_watch

    def here(file: "ModelFile") -> "Scoring":
        from rocksense.workflows.failure.model import load
        from rocksense.workflows.live.failure import FailureMonitor
        from rocksense.workflows.live.watching import LocalScoring

        loaded = load(file)
        return LocalScoring(lambda layout, name: FailureMonitor(loaded, layout, alarms, name))

    result = _watch("failure", recording, model, here, alarms, feed, options, (url, key), as_json)
    deliver(result, show_watch, as_json=as_json, export=output)


@with_settings
def watch_crack(
    recording: Feed,
    model: ModelIn,
    feed: FeedSettings,
    settings: ListenSettings,
    options: RecordingOptions,
    url: Url = "",
    key: Key = "",
    output: Export = None,
    as_json: AsJson = False,
) -> None:
    """Give each crack's type and the running share of shear as a recording is written, here or on a server."""
    from rocksense.cli.watch_views import show_watch

    def here(file: "ModelFile") -> "Scoring":
        from rocksense.workflows.crack.model import load
        from rocksense.workflows.live.crack import CrackMonitor
        from rocksense.workflows.live.watching import LocalScoring

        loaded = load(file)
        return LocalScoring(lambda layout, name: CrackMonitor(loaded, layout, settings, name))

    result = _watch("crack", recording, model, here, settings, feed, options, (url, key), as_json)
    deliver(result, show_watch, as_json=as_json, export=output)
