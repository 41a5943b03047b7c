"""``rocksense report``."""

from pathlib import Path
from typing import Annotated

import typer

from rocksense.cli.options import InLanguage
from rocksense.cli.output import say

app = typer.Typer()


@app.command()
def report(
    file: Annotated[Path, typer.Argument(help="A result saved as JSON, or a model file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to save the report, as .html.")],
    language: InLanguage = "en",
) -> None:
    """Make a report of a result or of a model's validation: one HTML file that prints on A4."""
    from rocksense.formats.reports import save_report

    save_report(file, output, language=language)
    say(f"Saved {output}", err=True)
