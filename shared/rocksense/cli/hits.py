"""``rocksense hits``."""

from typing import TYPE_CHECKING

import typer

from rocksense.cli.options import AsJson, Export, Figures, RecordingFiles, with_settings
from rocksense.cli.output import deliver, print_table, say, showing_progress
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.hits.settings import HitSettings

if TYPE_CHECKING:
    from rocksense.workflows.hits import HitList

app = typer.Typer()


def _scaled(value: float | None, factor: float = 1.0) -> float | None:
    return None if value is None else round(value * factor, 1)


def _show(result: "HitList") -> None:
    if result["hits"]:
        print_table(
            ["Time, s", "Channel", "dB", "Counts", "Rise, µs", "Duration, µs", "Peak, kHz", "RA, ms/V", "AF, kHz"],
            (
                [
                    f"{hit['time_s']:.6f}",
                    hit["channel"],
                    _scaled(hit["amplitude_db"]),
                    hit["counts"],
                    _scaled(hit["rise_time_s"], 1e6),
                    _scaled(hit["duration_s"], 1e6),
                    _scaled(hit["peak_frequency_hz"], 1e-3),
                    hit["ra_ms_per_v"],
                    _scaled(hit["af_khz"]),
                ]
                for hit in result["hits"]
            ),
        )
    b_value = "" if result["b_value"] is None else f", with a b-value of {result['b_value']:.2f}"
    say(f"{len(result['hits']):,} hits at {result['settings']['threshold_db']:g} dB{b_value}.")


@app.command()
@with_settings
def hits(
    recording: RecordingFiles,
    settings: HitSettings,
    options: RecordingOptions,
    export: Export = None,
    figures: Figures = None,
    as_json: AsJson = False,
) -> None:
    """List a recording's hits with their classic features, running totals and b-value."""
    from rocksense.workflows.hits import find_hits

    with showing_progress() as runner:
        result = find_hits(recording, settings, options=options, runner=runner)
    deliver(result, _show, as_json=as_json, export=export, figures=figures)
