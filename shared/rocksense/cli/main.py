"""The ``rocksense`` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from rocksense import __version__
from rocksense.cli import admin, crack, failure, hits, liability, recordings, report, servers, tables, upload, watch
from rocksense.cli.output import say
from rocksense.cli.output_paths import check_outputs
from rocksense.errors import RocksenseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (recordings, tables, hits, report, servers, upload, admin):
    app.add_typer(commands.app)
failure.app.command("watch")(watch.watch_failure)
crack.app.command("watch")(watch.watch_crack)
app.add_typer(failure.app, name="failure", help="How near is this specimen to failure?", no_args_is_help=True)
app.add_typer(liability.app, name="liability", help="How liable is this coal to burst?", no_args_is_help=True)
app.add_typer(crack.app, name="crack", help="Was that crack tensile or shear?", no_args_is_help=True)
check_outputs(app)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"rocksense {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Failure probability, bursting liability and crack type, for rock-mechanics labs and coal mines."""
    # Imports make a great many objects and next to no garbage. A server's garbage holds buffers, and must go soon.
    if context.invoked_subcommand not in ("serve", "demo", "service", "worker"):
        gc.set_threshold(50_000)


def main() -> None:
    atexit.register(gc.freeze)  # The search for cycles at exit frees nothing that the exit does not.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe may have no letter for a sample's name.
    try:
        app(prog_name="rocksense")
    except (RocksenseError, OSError) as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
