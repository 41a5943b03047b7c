"""Sending files to a server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rocksense.cli.options import AsJson, Key, Url
from rocksense.cli.output import deliver, print_table, showing_progress

app = typer.Typer()


def _show(result: dict[str, Any]) -> None:
    print_table(["File", "Bytes", "Id"], ([file["name"], f"{file['bytes']:,}", file["id"]] for file in result["files"]))


@app.command(rich_help_panel="Servers")
def upload(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings, load logs or tables.")],
    url: Url,
    key: Key,
    as_json: AsJson = False,
) -> None:
    """Send files to a server in checked parts. If it is cut off, the same command resumes."""
    from rocksense.backend.client import Client
    from rocksense.formats.source import LocalFile

    sources, sent = [LocalFile(file) for file in files], []
    with Client(url, key, patience_s=0) as impatient:
        impatient.get("/v1/me")  # A wrong address or key shows at once, before a long file is read.
    with Client(url, key) as client, showing_progress() as runner:
        for source in sources:

            def on_progress(stage: str, done: float, name: str = source.name) -> None:
                runner.progress(f"{name}: {stage.lower()}", done)

            sent.append({"name": source.name, "bytes": source.size, "id": client.upload(source, on_progress)})
    deliver({"files": sent}, _show, as_json=as_json)
