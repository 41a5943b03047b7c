"""A test curve, with the areas and points that gave its indices."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _title(result: Mapping[str, Any], key: str, name: str, unit: str = "") -> str:
    return f"{name} not given" if result[key] is None else f"{name} {result[key]:.4g}{unit}"


def _draw(axes: "Axes", plot: Mapping[str, Any], across: str, part: slice) -> np.ndarray:
    x, load, units = np.array(plot[across]), np.array(plot["load"]), plot["units"]
    axes.plot(x[part], load[part], "k", linewidth=0.8)
    for name, marker, label in (
        ("peak", "v", "peak"),
        ("end", "s", "complete failure"),
        ("unloading", "o", "unloading"),
    ):
        if (mark := plot["marks"].get(name)) in range(len(x))[part]:
            axes.plot(x[mark], load[mark], marker, color="C1", markeredgecolor="k", label=label)
    axes.set_xlabel(f"{across.capitalize()} ({units[across] or 'as logged'})")
    axes.set_ylabel("Stress (MPa)" if units["load"] == "MPa" else f"Load ({units['load'] or 'as logged'})")
    axes.ticklabel_format(useOffset=False)
    axes.locator_params(axis="x", nbins=5)
    return x


def draw_curve(result: Mapping[str, Any], figure: "Figure") -> None:
    plot = result["plot"]
    load, marks, envelope = np.array(plot["load"]), plot["marks"], np.array(plot["envelope"])
    panels = iter(figure.subplots(1, 2 + (result["wet"] is not None)))
    figure.set_figwidth(10)

    def shade(axes: "Axes", x: np.ndarray, y: np.ndarray, colour: str, hatch: str, label: str) -> None:
        axes.fill(x, y, facecolor=(colour, 0.25), edgecolor=colour, linewidth=0, hatch=hatch, label=label)

    def under(axes: "Axes", x: np.ndarray, samples: np.ndarray, *look: str) -> None:
        shade(axes, x[[samples[0], *samples, samples[-1]]], np.pad(load[samples], 1), *look)

    axes = next(panels)
    x = _draw(axes, plot, "displacement" if plot["displacement"] else "time", slice(marks["last"] + 1))
    if result["ke"] is not None:
        under(axes, x, envelope[envelope <= marks["peak"]], "C0", "//", "work before the peak")
        under(axes, x, np.arange(marks["peak"], marks["end"] + 1), "C3", "..", "work after it")
    axes.set_title(f"{_title(result, 'rc_mpa', 'RC', ' MPa')}, {_title(result, 'ke', 'KE')}")
    if result["wet"] is not None:
        axes, unloading = next(panels), np.arange(marks["unloading"], marks["unloaded"] + 1)
        _draw(axes, plot, "displacement", slice(marks["unloaded"] + 1))
        loop = np.append(envelope[envelope < marks["unloading"]], unloading)
        shade(axes, x[loop], load[loop], "C4", "xx", "lost")
        under(axes, x, unloading, "C2", "\\\\", "recovered")
        axes.set_title(_title(result, "wet", "WET"))
    axes, time = next(panels), np.array(plot["time"])
    first, last = time[marks.get("peak", 0)], time[marks.get("end", marks["last"])]
    start, stop = np.searchsorted(time, [first - (last - first) / 2, last + (last - first) / 2])
    _draw(axes, plot, "time", slice(max(start - 1, 0), stop + 1))
    if result["dt_ms"] is not None:
        axes.axvspan(first, last, color="grey", alpha=0.2, label="DT")
    axes.set_title(_title(result, "dt_ms", "DT", " ms"))
    entries = {
        label: handle for each in figure.axes for handle, label in zip(*each.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=8)
