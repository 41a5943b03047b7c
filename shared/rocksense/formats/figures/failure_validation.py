"""Figures of how far a failure model can be trusted."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Result = Mapping[str, Any]
MAX_PANELS = 40


def column(rows: Sequence[Result], key: str) -> Any:
    return np.array([row[key] for row in rows], np.float64)


def panels(figure: Figure, count: int, across: int = 4, **shared: Any) -> Iterator[Axes]:
    """A grid of axes, on a figure made tall enough for it."""
    across = min(across, count)
    down = -(-count // across)
    figure.set_size_inches(max(8, 2.6 * across), max(3.6, 1.9 * down + 0.7))
    grid = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in grid[count:]:
        spare.remove()
    return iter(grid[:count])


def verdict(scores: Result, figure: Figure) -> None:
    contenders, axes = scores["contenders"], figure.subplots()
    place = np.arange(len(contenders))
    for prefix, label, marker, shift in (("pre_peak_", "Before the peak", "o", -0.12), ("", "All windows", "s", 0.12)):
        value, low, high = (column(contenders, prefix + key) for key in ("balanced_accuracy", "low", "high"))
        (dots,) = axes.plot(value, place + shift, marker, label=label)
        axes.hlines(place + shift, low, high, color=dots.get_color())
    axes.set_yticks(place, [each["name"].replace("_", " ").capitalize() for each in contenders])
    axes.set(xlabel="Balanced accuracy, with the 95 % interval over specimens", xlim=(None, 1.01))
    axes.set_title(textwrap.fill(scores["verdict"]["text"], 100), loc="left", fontsize=9)
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2)


def confusion(scores: Result, figure: Figure) -> None:
    parts = [*((f"Fold {each['fold']}", each) for each in scores.get("folds", ())), ("All", scores)]
    for axes, (title, part) in zip(panels(figure, len(parts), 3), parts, strict=True):
        counts = np.array(part["confusion"])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, place), count in np.ndenumerate(counts):
            colour = "white" if shares[row, place] > 0.6 else "black"
            axes.text(place, row, f"{count:,}\n{shares[row, place]:.0%}", ha="center", va="center", color=colour)
        axes.set_xticks([0, 1], part["classes"])
        axes.set_yticks([0, 1], part["classes"], rotation=90, va="center")
        axes.set_title(f"{title}: accuracy {part['accuracy']:.1%}", fontsize=9)
    figure.supxlabel("Predicted")
    figure.supylabel("By the load")


def calibration(scores: Result, figure: Figure) -> None:
    bins, axes = scores["calibration"], figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect")
    axes.plot(
        column(bins, "mean_probability"),
        column(bins, "hazardous_share"),
        "o-",
        label="Held-out windows before the peak",
    )
    axes.set(xlabel="Probability given", ylabel="Share that was hazardous")
    axes.legend()


def recall_costs(scores: Result, figure: Figure) -> None:
    costs = scores["recall_costs"]
    labels = {
        "specimens_warned": "Specimens warned before the peak",
        "false_alarms_per_minute": "False alarms a minute",
        "false_alarm_share": "Share of safe loading under alarm",
    }
    for axes, (key, label) in zip(panels(figure, 3), labels.items(), strict=True):
        axes.plot(column(costs, "hazard_recall"), column(costs, key), "o-", clip_on=False)
        axes.set(ylabel=label, ylim=(0, None))
    figure.supxlabel("Hazard recall before the peak", fontsize=9)


def courses(result: Result, figure: Figure) -> None:
    shown = result["courses"][:MAX_PANELS]
    for axes, course in zip(panels(figure, len(shown), sharey=True), shown, strict=True):
        axes.axvspan(course["critical_s"], course["peak_s"], color="0.9", label="Critical load to peak")
        axes.plot(course["time_s"], course["probability"], linewidth=0.8, label="Probability")
        axes.plot(course["time_s"], course["stress_state"], "--", label="Stress state")
        axes.set(title=course["specimen"], ylim=(-0.03, 1.03))
    figure.supxlabel("Time, s", fontsize=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3)
