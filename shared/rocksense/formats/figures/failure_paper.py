"""The paper's figures, on the user's own specimens."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocksense.formats.figures.failure_validation import MAX_PANELS, Result, column, panels

_SCORES = {
    "accuracy": ("Accuracy", "o", ""),
    "safe_recall": ("Safe recall", "s", "//"),
    "hazard_recall": ("Hazard recall", "^", ".."),
}


def _title(order: int, correlation: float | None) -> str:
    return f"MFCC-{order + 1}" + ("" if correlation is None else f", r = {correlation:.2f}")


def mfccs_in_time(course: Result, figure: Figure) -> None:
    for order, axes in enumerate(panels(figure, len(course["mfcc"]), sharex=True)):
        (line,) = axes.plot(course["time_s"], course["mfcc"][order], linewidth=0.8)
        axes.set_title(_title(order, course["correlations"][order]), fontsize=9)
        load = axes.twinx()
        (stress,) = load.plot(course["time_s"], course["stress_state"], "--", color="C1")
        load.set(ylim=(0, 1.03), yticks=[0, 0.5, 1] if order % 4 == 3 else [])
    figure.supxlabel(f"Time, s ({course['specimen']})", fontsize=9)
    figure.legend([line, stress], ["MFCC", "Stress state (right)"], loc="outside upper right", ncols=2)


def mfccs_by_stress(result: Result, figure: Figure) -> None:
    for order, axes in enumerate(panels(figure, len(result["coefficients"]), sharex=True)):
        for course in result["courses"]:
            early = np.array(course["time_s"]) < course["peak_s"]
            stress, values = np.array(course["stress_state"])[early], np.array(course["mfcc"][order])[early]
            axes.plot(stress, values, ".", color="C0", markersize=2, alpha=0.4, rasterized=True)
        axes.set_title(_title(order, result["coefficients"][order]["correlation"]), fontsize=9)
    figure.supxlabel("Stress state (load over peak load), before the peak", fontsize=9)


def coefficients(result: Result, figure: Figure) -> None:
    rows = result["coefficients"]
    labels = {"coefficient": "Coefficient", "importance": "Importance (eq. 13)", "importance_eq14": "Eq. 14 as printed"}
    for axes, (key, label) in zip(figure.subplots(1, 3, sharey=True), labels.items(), strict=True):
        axes.barh([f"MFCC-{row['mfcc']}" for row in rows], column(rows, key))
        axes.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))


def stress_bands(result: Result, figure: Figure) -> None:
    bands, axes = result["stress_bands"], figure.subplots()
    states = column(bands, "stress_state")
    keys = {"whislo": "p05", "q1": "p25", "med": "median", "q3": "p75", "whishi": "p95"}
    boxes = [{name: band[key] for name, key in keys.items()} for band in bands]
    axes.bxp(boxes, states, widths=0.05, showfliers=False, manage_ticks=False, medianprops={"color": "black"})
    axes.plot(states, column(bands, "mean"), "o", color="C0", label="Mean (boxes: quartiles, and 5 to 95 %)")
    if line := result["band_line"]:
        fit = "" if line["correlation"] is None else f", r = {line['correlation']:.3f}"
        axes.plot(
            states, line["slope"] * states + line["intercept"], "--", color="C1", label=f"Line through means{fit}"
        )
    axes.set_xticks(states, [band["band"] for band in bands])
    axes.set(xlabel="Stress state, before the peak", ylabel="Held-out probability of hazard", ylim=(-0.03, 1.03))
    figure.legend(loc="outside lower center", ncols=2)


def _score_lines(axes: Axes, places: Sequence[float], trials: Sequence[Result]) -> None:
    for key, (label, marker, _) in _SCORES.items():
        axes.plot(places, column(trials, key), marker=marker, markersize=4, label=label)
    axes.set(ylabel="Held-out score", ylim=(-0.03, 1.03))
    axes.legend()


def combinations(result: Result, figure: Figure) -> None:
    trials, axes = result["combinations"], figure.subplots()
    _score_lines(axes, range(len(trials)), trials)
    order = trials[len(trials) // 2]["mfccs"]
    steps = [f"+{mfcc}" for mfcc in order] + [f"−{mfcc}" for mfcc in order[:-1]]
    axes.set_xticks(range(len(trials)), [f"{each['name']}\n{step}" for each, step in zip(trials, steps, strict=True)])
    axes.set(xlabel="Combination, and the MFCC that it adds or removes")


def score_bars(trials: Sequence[Result], figure: Figure) -> None:
    axes, place = figure.subplots(), np.arange(len(trials))
    for shift, (key, (label, _, hatch)) in enumerate(_SCORES.items(), -1):
        axes.bar_label(axes.bar(place + 0.27 * shift, column(trials, key), 0.25, label=label, hatch=hatch), fmt="%.3f")
    axes.set_xticks(place, [textwrap.fill(each["name"], 26) for each in trials])
    axes.set(ylabel="Held-out score", ylim=(0, 1.08))
    figure.legend(loc="outside lower center", ncols=3)


def hazard_weights(result: Result, figure: Figure) -> None:
    trials, (scores, trade) = result["hazard_weights"], figure.subplots(1, 2)
    _score_lines(scores, column(trials, "hazard_weight"), trials)
    scores.set(xscale="log", xlabel="Weight of hazard")
    scores.set_xticks([0.125, 0.5, 1, 4, 16], ["0.125", "0.5", "1", "4", "16"])
    safe, hazard = column(trials, "safe_recall"), column(trials, "hazard_recall")
    trade.plot(safe, hazard, ".-")
    for index in np.linspace(0, len(trials) - 1, 5).astype(int):
        trade.annotate(trials[index]["name"], (safe[index], hazard[index]), (4, 4), textcoords="offset points")
    trade.set(xlabel="Safe recall (labels: weight of hazard)", ylabel="Hazard recall")


def probability_maps(result: Result, figure: Figure) -> None:
    shown, weights = result["courses"][:MAX_PANELS], column(result["hazard_weights"], "hazard_weight")
    for axes, course in zip(panels(figure, len(shown), sharey=True), shown, strict=True):
        mesh = axes.pcolormesh(course["time_s"], weights, course["probability_map"], vmin=0, vmax=1, rasterized=True)
        axes.axvline(course["critical_s"], color="white", linestyle="--")
        axes.set(title=course["specimen"], yscale="log")
        axes.set_yticks([0.125, 1, 16], ["0.125", "1", "16"])
    figure.colorbar(mesh, ax=figure.axes, label="Held-out probability of hazard", aspect=40)
    figure.supxlabel("Time, s (dashed: the critical load)", fontsize=9)
    figure.supylabel("Weight of hazard", fontsize=9)
