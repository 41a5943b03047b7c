"""``rocksense inspect``."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import typer

from rocksense.cli.options import AsJson, Export, RecordingFiles, with_settings
from rocksense.cli.output import deliver, print_table, say, showing_progress
from rocksense.formats.recordings.options import RecordingOptions

if TYPE_CHECKING:
    from rocksense.workflows.recordings import Inspection

app = typer.Typer()

_KINDS = {"continuous": "continuous", "triggered": "one waveform a hit", "hits": "hits without waveforms"}
_CHANNEL_COLUMNS = {
    "name": "Channel",
    "unit": "Unit",
    "hits": "Hits",
    "peak": "Peak",
    "rms": "RMS",
    "clipped_samples": "Clipped samples",
    "silent_share": "Silent share",
}
_STRETCH_COLUMNS = {"channel": "Channel", "start_s": "From (s)", "duration_s": "For (s)"}
_INPUT_COLUMNS = {"name": "Name", "unit": "Unit", "readings": "Readings", "lowest": "Lowest", "highest": "Highest"}


def _list(rows: Sequence[Mapping[str, Any]], columns: Mapping[str, str], title: str | None = None) -> None:
    if keys := [key for key in columns if any(row.get(key) is not None for row in rows)]:
        print_table([columns[key] for key in keys], ([row[key] for key in keys] for row in rows), title=title)


def _show(result: "Inspection") -> None:
    size = f"{result['samples']:,} samples a channel" if result["samples"] else f"{result['hits']:,} hits"
    rate = f" at {result['sample_rate_hz']:,.10g} Hz" if result["sample_rate_hz"] else ""
    say(f"{result['inputs'][0]['name']}: {result['format']}, {_KINDS[result['kind']]}")
    say(f"{size}{rate}, from {result['start_s']:.7g} s to {result['end_s']:.7g} s")
    _list(result["channel_details"], _CHANNEL_COLUMNS)
    _list(result["gaps"], _STRETCH_COLUMNS, "Gaps")
    _list(result["silences"], _STRETCH_COLUMNS, "Silences")
    _list(result["parametrics"], _INPUT_COLUMNS, "Slow channels, such as the load")


@app.command()
@with_settings
def inspect(files: RecordingFiles, options: RecordingOptions, as_json: AsJson = False, export: Export = None) -> None:
    """Show how a recording is understood, and any clipping, silence or gaps in it."""
    from rocksense.workflows import recordings

    with showing_progress() as runner:
        result = recordings.inspect(files, options, runner=runner)
    deliver(result, _show, as_json=as_json, export=export)
