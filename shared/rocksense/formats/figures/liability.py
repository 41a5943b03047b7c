"""Figures of bursting-liability results."""

from collections.abc import Mapping
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from rocksense.formats.figures import Drawings
from rocksense.formats.figures.liability_curve import draw_curve
from rocksense.science.liability.standard import INDICES, LIMITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Result = Mapping[str, Any]
LABELS = dict(zip(INDICES, ("DT (ms)", "WET", "KE", "RC (MPa)"), strict=True))
_LOOKS = {"strong": ("C1", "^"), "weak": ("C0", "o"), "none": ("C2", "s"), None: ("grey", "x")}
_MOST_POINTS = 5000


def _by_grade(result: Result) -> dict[str | None, list[Result]]:
    groups = {grade: [row for row in result["rows"] if row["grade"] == grade] for grade in _LOOKS}
    return {grade: rows for grade, rows in groups.items() if rows}


def _scatter(axes: "Axes", groups: dict[str | None, list[Result]], first: str, second: str) -> None:
    for grade, rows in groups.items():
        x, y = (np.array([row[key] for row in rows[:_MOST_POINTS]], float) for key in (first, second))
        axes.scatter(x, y, 14, _LOOKS[grade][0], marker=_LOOKS[grade][1], alpha=0.7, label=grade or "no grade")
    axes.set(xlabel=LABELS[first], ylabel=LABELS[second])


def _grades(result: Result, figure: "Figure") -> None:
    groups = _by_grade(result)
    for axes, pair in zip(figure.subplots(1, 2), ((0, 3), (1, 2)), strict=True):
        for across, up in zip(*LIMITS[list(pair)], strict=True):
            axes.plot(across, up, alpha=0)
            axes.axvline(across, color="grey", linestyle=":")
            axes.axhline(up, color="grey", linestyle=":")
        _scatter(axes, groups, *(INDICES[index] for index in pair))
        axes.set(xscale="log", yscale="log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.locator_params(subs=(1, 2, 5))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle("Grades among the standard's limits (dotted)")


def _shares(result: Result, figure: "Figure") -> None:
    axes, shares = figure.subplots(), result["shares"]
    names = [each["grade"] for each in shares]
    bars = axes.bar(names, [each["count"] for each in shares], color=[_LOOKS[name][0] for name in names])
    axes.bar_label(bars, [f"{each['count']} ({each['share']:.1%})" for each in shares])
    axes.set(ylabel="Samples", title="Share of each grade")


def _boxes(result: Result, figure: "Figure") -> None:
    groups = _by_grade(result)
    for axes, key in zip(figure.subplots(1, 4), INDICES, strict=True):
        values = [[row[key] for row in rows] for rows in groups.values()]
        axes.boxplot(values, tick_labels=list(map(str, groups)), widths=0.6, showmeans=True)
        axes.set_ylabel(LABELS[key])
    figure.suptitle("Each index by grade (triangle: mean)")


def _correlations(result: Result, figure: "Figure") -> None:
    groups = _by_grade(result)
    figure.set_figheight(5.5)
    for axes, pair, each in zip(
        figure.subplots(2, 3).flat, combinations(INDICES, 2), result["correlations"], strict=True
    ):
        _scatter(axes, groups, *pair)
        if each["r"] is not None:
            x, y = (np.array([row[key] for row in result["rows"]]) for key in pair)
            ends = np.array([x.min(), x.max()])
            axes.plot(ends, y.mean() + each["r"] * y.std() / x.std() * (ends - x.mean()), "k--", linewidth=1)
            axes.set_title(f"r = {each['r']:.2f}, p = {each['p']:.2g}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _ridges(result: Result, scaled: bool, figure: "Figure") -> None:
    """Gaussian kernel densities with Scott's bandwidth, each drawn to the same height."""
    groups = _by_grade(result)
    for axes, (grade, rows) in zip(figure.subplots(1, len(groups), squeeze=False)[0], groups.items(), strict=True):
        values = np.array([[(row["scaled"] if scaled else row)[key] for row in rows[:_MOST_POINTS]] for key in INDICES])
        reach = 1.0 if scaled else values.max() or 1.0
        grid = np.linspace(-0.1 * reach, 1.15 * reach, 500)
        for height, each in zip(range(3, -1, -1), values, strict=True):
            width = max(each.std() * len(each) ** -0.2, reach / 400)
            density = np.exp(-0.5 * ((grid[:, None] - each) / width) ** 2).sum(axis=1)
            axes.fill_between(grid, height, height + 1.1 * density / density.max(), color=_LOOKS[grade][0], alpha=0.6)
        axes.set_yticks(range(3, -1, -1), [label.split()[0] if scaled else label for label in LABELS.values()])
        axes.set(title=grade, xlabel="Scaled to [0, 1]" if scaled else "In each index's own unit")


def _convergence(searches: Mapping[str, Any], figure: "Figure") -> None:
    axes = figure.subplots()
    for (method, search), marker in zip(searches.items(), "os^vD<>x", strict=False):
        (best,) = axes.plot(100 * np.array(search["curve"]), marker=marker, fillstyle="none", label=method)
        axes.plot(100 * np.array(search["means"]), ":", marker=marker, markersize=3, color=best.get_color())
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Round", ylabel="Accuracy (%)")
    axes.set_title("The search's own score, not held out: best so far (solid) and each round's mean (dotted)")
    axes.legend()


def _confusions(models: Mapping[str, Any], figure: "Figure") -> None:
    columns = min(len(models), 4)
    grid = figure.subplots(-(-len(models) // columns), columns, squeeze=False)
    figure.set_size_inches(max(4, 2.4 * columns), max(3.5, 2.3 * len(grid)))
    for axes in grid.flat[len(models) :]:
        axes.remove()
    for axes, (method, scores) in zip(grid.flat, models.items(), strict=False):
        counts = np.array(scores["confusion"])
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (true, called), count in np.ndenumerate(counts):
            axes.text(called, true, count, ha="center", va="center", color="w" if shares[true, called] > 0.5 else "k")
        axes.set_xticks(range(3), scores["classes"])
        axes.set_yticks(range(3), scores["classes"])
        axes.set(title=method, xlabel="Called", ylabel="True")
    figure.suptitle("Held out, all shuffles pooled")


def _scores(models: Mapping[str, Any], figure: "Figure") -> None:
    axes, each = figure.subplots(), list(models.values())
    series = {
        "accuracy, held out": ("o", [model["accuracy"] for model in each]),
        "macro F1, held out": ("s", [model["macro_f1"] for model in each]),
        "kappa, held out": ("^", [model["kappa"] for model in each]),
        "accuracy, the search's own": ("+", [model["search"] and model["search"]["accuracy"] for model in each]),
        "accuracy, printed in the paper": ("x", [model["paper"] and model["paper"]["accuracy"] for model in each]),
    }
    for offset, (label, (marker, values)) in enumerate(series.items()):
        if any(value is not None for value in values):
            axes.plot(np.array(values, float), np.arange(len(each)) + 0.12 * (offset - 2), marker, label=label)
    axes.set_yticks(range(len(each)), list(models))
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    axes.set_xlabel("Score")
    figure.legend(loc="outside lower center", ncols=3)


def figures(result: Result) -> Drawings:
    kind = result["result"].removeprefix("liability.")
    if kind in ("grades", "groups") and len(result["rows"]):
        return {"grades": partial(_grades, result)}
    if kind == "indices":
        return {"curve": partial(draw_curve, result)}
    if kind == "description":
        return {
            "shares": partial(_shares, result),
            "boxes": partial(_boxes, result),
            "correlations": partial(_correlations, result),
            "ridges": partial(_ridges, result, False),
            "ridges-scaled": partial(_ridges, result, True),
        }
    if kind == "training":
        models = {result["model"]["recipe"]: {**result["validation"], "search": result["search"]}}
    elif kind == "comparison":
        models = {model["method"]: model for model in result["models"]}
    else:
        return {}
    searches = {method: model["search"] for method, model in models.items() if model["search"]}
    drawings = {"confusion": partial(_confusions, models)}
    if kind == "comparison":
        drawings["scores"] = partial(_scores, models)
    if searches:
        drawings["convergence"] = partial(_convergence, searches)
    return drawings
