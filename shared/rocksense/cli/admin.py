"""Commands for whoever looks after a server. They reach its database directly, and need no key."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rocksense.cli.output import say
from rocksense.cli.servers import suite_settings
from rocksense.errors import InputError

if TYPE_CHECKING:
    from rocksense.backend.runtime import Backend

app = typer.Typer()
Which = Annotated[
    Path | None,
    typer.Option("--data-dir", help="An embedded server's folder. Without it, the suite that ROCKSENSE_* names."),
]


def _open(data_dir: Path | None, command: str) -> "Backend":
    from rocksense.backend.runtime import open_folder, open_suite
    from rocksense.backend.settings import Settings

    return open_suite(suite_settings(command)) if data_dir is None else open_folder(data_dir, Settings())


@app.command(rich_help_panel="Servers")
def secrets(file: Annotated[Path, typer.Argument(help="For Kubernetes, k8s/secrets.env.")] = Path(".env")) -> None:
    """Generate the suite's passwords and its first admin key."""
    from rocksense.backend.secrets import write_secrets

    write_secrets(file)
    say(f"Wrote {file}. Your first key is its ROCKSENSE_ADMIN_KEY.")


@app.command(rich_help_panel="Servers")
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")], data_dir: Which = None) -> None:
    """Copy a server's database and files, while it runs."""
    from contextlib import nullcontext

    from rocksense.backend.backup import back_up, reading_folder

    with nullcontext(_open(None, "backup")) if data_dir is None else reading_folder(data_dir) as source:
        copied = back_up(source, folder)
    say(f"Saved {copied.rows:,} rows and {copied.objects:,} objects in {folder}.")


@app.command(rich_help_panel="Servers")
def restore(
    folder: Annotated[Path, typer.Argument(help="A backup, or an embedded server's data folder.")],
    data_dir: Which = None,
) -> None:
    """Fill an empty server from a backup."""
    from rocksense.backend import backup

    copied = backup.restore(folder, _open(data_dir, "restore"))
    say(f"Restored {copied.rows:,} rows and {copied.objects:,} objects.")


@app.command(rich_help_panel="Servers")
def admin_key(data_dir: Which = None) -> None:
    """Make a new admin key, for when the first is lost."""
    from rocksense.backend import keys
    from rocksense.backend.runtime import DATABASE_FILE

    if data_dir is not None and not (data_dir / DATABASE_FILE).is_file():
        raise InputError(f"{data_dir} is no server's data folder.", code="no_such_folder")
    secret = keys.new_secret()
    keys.add_key(_open(data_dir, "admin-key").database, secret, "admin", "admin")
    say(secret)
