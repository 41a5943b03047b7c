"""How commands show results and progress. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

if TYPE_CHECKING:
    from rocksense.formats.figures import Language
    from rocksense.workflows.extraction import Runner

Result = TypeVar("Result", bound=Mapping[str, Any])
SOME_ROWS_FAILED = 3
MAX_PRINTED_ROWS = 200


def _printable(text: str) -> str:
    # A name in a user's file must not steer the terminal.
    return "".join(each if each.isprintable() or each in "\n\u3000\xa0" else " " for each in text)


def say(text: str, *, err: bool = False) -> None:
    typer.echo(_printable(text), err=err)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e5 else f"{value:.5g}"
    return "–" if value is None else _printable(str(value))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None) -> None:
    """Print the first rows, and say where the rest are. Cells are plain text, never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    remaining = iter(rows)
    columns = [Column(_printable(header), overflow="fold") for header in headers]
    table = Table(*columns, title=title and _printable(title), title_justify="left", box=box.SIMPLE_HEAD)
    for row in islice(remaining, MAX_PRINTED_ROWS):
        table.add_row(*map(_cell, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)
    if more := sum(1 for _ in remaining):
        say(f"… and {more:,} more rows. `--output` or `--json` gives them all.")


def is_report(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".html"


def deliver(
    result: Result,
    show: Callable[[Result], None],
    *,
    as_json: bool,
    export: Path | None = None,
    figures: Path | None = None,
    language: "Language" = "en",
) -> None:
    """Save and print a result, with its ``notes``; exit with 3 if it holds ``errors``."""
    if export is not None:
        if is_report(export):
            from rocksense.formats.reports import save_report

            save_report(result, export, language=language)
        else:
            from rocksense.formats.exports import save_result

            save_result(result, export)
        say(f"Saved {export}", err=True)
    if figures is not None:
        from rocksense.formats.figures import figures_of, render

        figures.mkdir(parents=True, exist_ok=True)
        names = list(figures_of(result))
        for name in names:
            (figures / f"{name}.png").write_bytes(render(result, name, "png", language))
        say(f"Saved {len(names)} figures in {figures}", err=True)
    if as_json:
        import orjson

        typer.echo(orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY))
    else:
        if result.get("simulated"):
            say("SIMULATED DATA: this shows how rocksense works, and says nothing of real rock.")
        show(result)
        for note in result.get("notes", ()):
            say(f"Note: {note}")
        for error in islice(result.get("errors", ()), MAX_PRINTED_ROWS):
            say(f"Error: {error['message']}", err=True)
    if result.get("errors"):
        raise typer.Exit(SOME_ROWS_FAILED)


@contextmanager
def showing_progress() -> Iterator["Runner"]:
    """A runner that draws a bar a stage, where standard error is a terminal."""
    from rocksense.workflows.extraction import LOCAL, Runner

    if not sys.stderr.isatty():
        yield LOCAL
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TaskID

    bars = Progress(console=Console(stderr=True), transient=True)
    stages: dict[str, TaskID] = {}

    class Drawing(Runner):
        def progress(self, stage: str, done: float) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(escape(_printable(stage)), total=1.0)
            bars.update(stages[stage], completed=done)

    with bars:
        yield Drawing()
