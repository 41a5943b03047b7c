"""Figures of a list of hits."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rocksense.formats.figures import Drawings
from rocksense.science.recording import Floats

Result = Mapping[str, Any]
_DOTS: dict[str, Any] = {"marker": ".", "linestyle": "", "markersize": 3, "alpha": 0.6, "rasterized": True}


def _column(result: Result, key: str) -> Floats:
    return np.array([hit[key] for hit in result["hits"]], np.float64)


def _amplitude_label(result: Result) -> str:
    return "Amplitude, dB re 1 µV" if result["calibrated"] else "Amplitude, dB (uncalibrated)"


def _amplitudes(result: Result, figure: Figure) -> None:
    course, spread = figure.subplots(1, 2, width_ratios=[3, 1], sharey=True)
    amplitude_db = _column(result, "amplitude_db")
    course.plot(_column(result, "time_s"), amplitude_db, **_DOTS)
    course.set(xlabel="Time, s", ylabel=_amplitude_label(result))
    ordered = np.sort(amplitude_db[np.isfinite(amplitude_db)])
    spread.plot(np.arange(ordered.size, 0, -1), ordered)
    spread.set(xlabel="Hits this loud or louder", xscale="log" if ordered.size else "linear")
    spread.xaxis.set_major_formatter("{x:g}")
    spread.tick_params(which="minor", labelbottom=False)


def _cumulative(result: Result, figure: Figure) -> None:
    time_s, panels = _column(result, "time_s"), figure.subplots(3, sharex=True)
    for axes, (key, label) in zip(
        panels, {"hits": "Hits", "counts": "Counts", "energy_v2s": "Energy, V²s"}.items(), strict=True
    ):
        axes.step(time_s, _column(result, f"cumulative_{key}"), where="post")
        axes.set(ylabel=label)
    panels[0].set(title="Running totals")
    panels[-1].set(xlabel="Time, s")


def _ra_af(result: Result, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot(_column(result, "ra_ms_per_v"), _column(result, "af_khz"), **_DOTS)
    axes.set(xlabel="RA, ms/V", ylabel="AF, kHz")


def _frequencies(result: Result, figure: Figure) -> None:
    panels = figure.subplots(2, sharex=True, sharey=True)
    for axes, name in zip(panels, ("peak", "centroid"), strict=True):
        axes.plot(_column(result, "time_s"), _column(result, f"{name}_frequency_hz") / 1e3, **_DOTS)
        axes.set(ylabel=f"{name.title()} frequency, kHz")
    panels[-1].set(xlabel="Time, s")


def _b_value(result: Result, figure: Figure) -> None:
    axes, points = figure.subplots(), result["b_values"]
    axes.plot([each["time_s"] for each in points], [each["b_value"] for each in points], marker=".", markersize=3)
    axes.set(xlabel="Time, s", ylabel=f"b-value of the last {result['settings']['b_value_hits']} hits")


def figures(result: Result) -> Drawings:
    if not result["hits"]:
        return {}
    drawings = {"amplitudes": _amplitudes, "cumulative": _cumulative, "ra-af": _ra_af}
    if any(hit["peak_frequency_hz"] for hit in result["hits"]):
        drawings["frequencies"] = _frequencies
    if result["b_values"]:
        drawings["b-value"] = _b_value
    return {name: partial(draw, result) for name, draw in drawings.items()}
