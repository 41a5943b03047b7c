"""A batch with no server, as cron runs it."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rocksense.errors import InputError
from rocksense.formats.exports import format_of
from rocksense.formats.source import replacing
from rocksense.science.liability.standard import Standard
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.liability.batches.export import export_results
from rocksense.workflows.liability.batches.ledger import Batch, open_state
from rocksense.workflows.liability.batches.running import run_batch
from rocksense.workflows.liability.batches.source import MineSource
from rocksense.workflows.liability.model import AnyModel
from rocksense.workflows.liability.rulings import Ruling


def grade_database(
    source: MineSource,
    *,
    state: str | os.PathLike[str] | None = None,
    export: str | os.PathLike[str] | None = None,
    only_changed: bool = False,
    model: AnyModel = None,
    standard: Standard | None = None,
    rulings: Sequence[Ruling] = (),
    runner: Runner = LOCAL,
) -> Batch:
    """Run or resume a batch that is kept in the file ``state``, and save each key's newest result to ``export``."""
    if state is None and (only_changed or not (export or source.table.results_table)):
        wanted = "to compare rows with" if only_changed else "or `--output` or `--results-table`, to keep the results"
        raise InputError(f"Give `--state` FILE, {wanted}.", code="bad_setting")
    export_format = "" if export is None else format_of(export)
    with TemporaryDirectory() as scratch, open_state(state or Path(scratch, "state.sqlite")) as ledger:
        batch = run_batch(source, ledger, only_changed=only_changed, model=model, standard=standard, runner=runner)
        if export is not None:
            with replacing(export) as path, path.open("wb") as file:
                file.writelines(export_results(ledger, rulings, export_format, source_id=batch["source_id"]))
    return batch
