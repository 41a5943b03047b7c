"""Figures of a test's cracks through time."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Result = Mapping[str, Any]
_LETTERS = {"compaction": "A", "elastic": "B", "elastic-plastic": "C", "plastic": "D", "post-peak": ""}
_MANY = 5000


def _load_label(curve: Result) -> str:
    return "Stress (MPa)" if curve["load_unit"] == "MPa" else f"Load ({curve['load_unit'] or 'unit not stated'})"


def _scatter(axes: Axes, result: Result, x: str, y: str) -> None:
    """Events by their verdict, each kind with its own mark."""
    kinds: list[tuple[str, str, str, list[Any]]] = [
        (result["positive_label"], "o", "C0", []),
        (result["other_label"], "^", "C1", []),
        ("uncertain", "s", "0.55", []),
        ("unfamiliar", "x", "black", []),
    ]
    for event in result["events"]:
        if event[x] is not None:
            kind = 3 if event["unfamiliar"] else 2 if event["uncertain"] else int(event["probability"] < 0.5)
            kinds[kind][3].append((event[x], event[y]))
    for name, marker, colour, points in kinds:
        if points:
            label = f" {name} ({len(points):,})"  # A leading underscore would hide a user's label.
            axes.plot(
                *np.transpose(points),
                marker,
                color=colour,
                markersize=4,
                alpha=0.8,
                label=label,
                rasterized=len(points) > _MANY,
            )


def _backdrop(axes: Axes, result: Result) -> None:
    """The stages, the load and the takeover behind a time axis, and a legend for the whole figure."""
    axes.set_xlabel("Time (s)")
    for index, stage in enumerate(result.get("stages", ())):
        axes.axvspan(stage["start_s"], stage["end_s"], color="0.93" if index % 2 else "white", zorder=0)
        middle = (stage["start_s"] + stage["end_s"]) / 2
        axes.text(
            middle, 1.01, _LETTERS[stage["stage"]], ha="center", va="bottom", transform=axes.get_xaxis_transform()
        )
    if (moment := result.get("takeover_s")) is not None:
        axes.axvline(moment, color="C1", linestyle="--", label=f" {result['other_label']} takes over, {moment:.2f} s")
    if curve := result.get("load_curve"):
        right = axes.twinx()
        right.plot(
            curve["time_s"],
            curve["load"],
            color="0.25",
            linewidth=1,
            label="load" if curve["aligned"] else "load, at a guessed offset",
        )
        right.set_ylabel(_load_label(curve))
        right.spines.right.set_visible(True)
    if result["events"] or curve:
        axes.figure.legend(loc="outside lower center", ncols=3)


def probability(result: Result, figure: Figure) -> None:
    """The paper's Figures 19 and 25."""
    axes = figure.subplots()
    _scatter(axes, result, "time_s", "probability")
    axes.axhline(0.5, color="0.6", linewidth=0.8, linestyle=":")
    axes.set(ylabel=f"Probability of {result['positive_label']}", ylim=(-0.03, 1.03))
    _backdrop(axes, result)


def running_share(result: Result, figure: Figure) -> None:
    axes = figure.subplots()
    events = [event for event in result["events"] if event["running_share"] is not None]
    times, shares = [event["time_s"] for event in events], [100 * event["running_share"] for event in events]
    axes.step(
        times,
        shares,
        where="post",
        linewidth=2,
        label=f"share of the last {result['settings']['running_events']} events",
    )
    axes.axhline(50, color="0.6", linewidth=0.8, linestyle=":")
    axes.set(ylabel=f"Share of {result['other_label']} (%)", ylim=(-3, 103))
    _backdrop(axes, result)


def levels(result: Result, figure: Figure) -> None:
    """How loud each event was. Beside a load curve it shows whether the fracture meets the drop in load."""
    axes, events = figure.subplots(), result["events"]
    times, peaks = [event["time_s"] for event in events], [event["peak_db"] for event in events]
    axes.plot(times, peaks, ".", label=f"events ({len(events):,})", rasterized=len(events) > _MANY)
    axes.set_ylabel("Peak (dB re 1 V, or re full scale)")
    if curve := result.get("load_curve"):
        confidence = "" if curve["confidence"] is None else f", confidence {curve['confidence']:.2f}"
        figure.suptitle(f"Clock offset {curve['clock_offset_s']:.3f} s{confidence}")
    _backdrop(axes, {**result, "takeover_s": None})


def staged_curve(curve: Result, figure: Figure) -> None:
    """The paper's Figures 17 and 23."""
    axes, along, load = figure.subplots(), curve["along"], curve["load"]
    axes.plot(along, load, color="0.75", linewidth=1)
    for (name, letter), (start, end) in zip(_LETTERS.items(), pairwise([0, *curve["stage_ends"]]), strict=False):
        within, middle = slice(start, end + 1), (start + end) // 2
        axes.plot(along[within], load[within], linewidth=2, marker="o", markevery=[-1], label=f"{letter}: {name}")
        axes.annotate(letter, (along[middle], load[middle]), xytext=(-14, 8), textcoords="offset points", weight="bold")
    unit = curve["along_unit"] or "unit not stated"
    axes.set(
        xlabel="Strain" if unit == "strain" else f"{curve['quantity'].capitalize()} ({unit})", ylabel=_load_label(curve)
    )
    if curve["stage_ends"]:
        axes.legend()


def stages(result: Result, figure: Figure) -> None:
    curve = result["load_curve"]
    ends = np.searchsorted(curve["time_s"][:-1], [stage["end_s"] for stage in result["stages"][:4]]).tolist()
    if curve["displacement"]:
        axis = {"quantity": "displacement", "along": curve["displacement"], "along_unit": curve["displacement_unit"]}
    else:
        axis = {"quantity": "time", "along": curve["time_s"], "along_unit": "s"}
    staged_curve({**curve, **axis, "stage_ends": ends}, figure)


def stage_shares(result: Result, figure: Figure) -> None:
    """The paper's Tables 5 and 6, with 95 % intervals."""
    axes, rows = figure.subplots(), result["stages"]
    for side, shift, hatch in (("positive", -0.2, ""), ("other", 0.2, "//")):
        share, low, high = (
            100 * np.array([row[f"{side}_share{end}"] or 0 for row in rows]) for end in ("", "_low", "_high")
        )
        places = np.arange(len(rows)) + shift
        errors = np.abs([share - low, high - share])
        axes.bar(places, share, 0.38, yerr=errors, hatch=hatch, capsize=2, label=f" {result[f'{side}_label']}")
        for place, top, row in zip(places, high, rows, strict=True):
            axes.text(place, top + 1.5, f"{row[side]:,}", ha="center")
    axes.set_xticks(
        range(len(rows)), [f"{row['stage']}\n{row['uncertain'] + row['unfamiliar']:,} apart" for row in rows]
    )
    axes.set(ylabel="Share of the stage's events (%)", ylim=(0, 110))
    figure.legend(loc="outside lower center", ncols=2)


def ra_af(result: Result, figure: Figure) -> None:
    axes, settings = figure.subplots(), result["settings"]
    _scatter(axes, result, "ra_ms_per_v", "af_khz")
    axes.set(
        xlabel="RA (ms/V)", ylabel="AF (kHz)", title="RA-AF calls those above the line tensile; the marks are ours"
    )
    axes.set(xscale="symlog", yscale="symlog")
    if axes.lines:  # Logarithmic wherever there are events, and safe for an RA of zero.
        points = np.vstack([line.get_xydata() for line in axes.lines])
        low, high = points.min(axis=0) / 2, points.max(axis=0) * 2 + 1
        axes.set_xscale("symlog", linthresh=low[0] or 1)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    along = np.r_[0, np.geomspace(1e-3, axes.get_xlim()[1], 200)]
    axes.plot(along, settings["ra_af_intercept_khz"] + settings["ra_af_slope"] * along, "k", label="dividing line")
    axes.legend()
