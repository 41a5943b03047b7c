"""Figures of the failure method's results."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rocksense.formats.figures import Drawings
from rocksense.formats.figures import failure_paper as paper
from rocksense.formats.figures import failure_validation as trust
from rocksense.formats.figures.failure_validation import MAX_PANELS, Result, column, panels


def _probability(result: Result, figure: Figure) -> None:
    windows, axes = result["windows"], figure.subplots()
    time_s, probability = column(windows, "time_s"), column(windows, "probability")
    if alarms := result["alarms"]:
        spans = [(each["time_s"], each["end_s"] - each["time_s"]) for each in alarms]
        axes.broken_barh(spans, (0, 1), facecolor="#F6D5BD", edgecolor="C1", linewidth=0.5, label="Alarm")
    axes.plot(time_s, probability, linewidth=0.8, label="Probability")
    axes.axhline(result["threshold"], color="black", linestyle=":", label="Threshold")
    if (flagged := np.array([bool(each["flags"]) for each in windows])).any():
        axes.plot(time_s[flagged], probability[flagged], "kx", markersize=4, label="Flagged", rasterized=True)
    axes.set(xlabel="Time, s", ylabel="Probability of hazard", ylim=(-0.03, 1.03), title=result["inputs"][0]["name"])
    figure.legend(loc="outside lower center", ncols=4)


def _mfccs(result: Result, figure: Figure) -> None:
    heard = [each for each in result["windows"] if "silence" not in each["flags"]]
    for order, axes in enumerate(panels(figure, 12, sharex=True), 1):
        axes.plot(column(heard, "time_s"), column(heard, f"mfcc_{order}"), ".", markersize=2, rasterized=True)
        axes.set_title(f"MFCC-{order}", fontsize=9)
    figure.supxlabel("Time, s", fontsize=9)


def _alignment(shown: list[tuple[Result, Result]], figure: Figure) -> None:
    for axes, (proposal, picture) in zip(panels(figure, len(shown)), shown, strict=True):
        (dots,) = axes.plot(picture["sound_time_s"], picture["sound_db"], ".", markersize=2)
        (burst,) = axes.plot(proposal["burst_s"], max(picture["sound_db"]) + 3, "kv")
        load, offset_s = axes.twinx(), proposal["clock_offset_s"]
        (line,) = load.plot(np.add(picture["load_time_s"], offset_s), picture["stress_state"], color="C1", linewidth=1)
        load.set(yticks=[])
        doubt = "" if proposal["sure"] else "UNSURE, "
        axes.set_title(
            f"{proposal['specimen']}\n{offset_s:+.2f} s, {doubt}confidence {proposal['confidence']:.2f}", fontsize=9
        )
    figure.supxlabel("Recording time, s", fontsize=9)
    figure.supylabel("Amplitude, dB", fontsize=9)
    labels = ["Sound", "Fracture burst", "Load, moved by the offset"]
    figure.legend([dots, burst, line], labels, loc="outside upper right", ncols=3)


def figures(result: Result) -> Drawings:
    kind = result["result"].removeprefix("failure.")
    drawings: dict[str, Callable[[Figure], None]] = {}
    if kind == "prediction":
        drawings["probability"] = partial(_probability, result)
    elif kind == "features":
        drawings["mfccs"] = partial(_mfccs, result)
    elif kind == "alignment":
        pairs = sorted(zip(result["specimens"], result["pictures"], strict=True), key=lambda pair: pair[0]["sure"])
        for page, start in enumerate(range(0, len(pairs), MAX_PANELS), 1):
            drawings[f"alignment-{page}" if start else "alignment"] = partial(
                _alignment, pairs[start : start + MAX_PANELS]
            )
    elif kind in ("training", "evaluation", "analysis"):
        scores = result.get("validation", result)
        drawings |= {"verdict": partial(trust.verdict, scores), "confusion": partial(trust.confusion, scores)}
        if "validation" in result:
            drawings["calibration"] = partial(trust.calibration, scores)
            drawings["recall-costs"] = partial(trust.recall_costs, scores)
        if "courses" in result:
            drawings["probability"] = partial(trust.courses, result)
    if kind == "analysis":
        drawings |= {
            "mfccs-by-stress": partial(paper.mfccs_by_stress, result),
            "coefficients": partial(paper.coefficients, result),
            "stress-bands": partial(paper.stress_bands, result),
            "combinations": partial(paper.combinations, result),
            "noise": partial(paper.score_bars, result["noise"]),
            "rivals": partial(paper.score_bars, result["rivals"]),
            "hazard-weights": partial(paper.hazard_weights, result),
            "probability-maps": partial(paper.probability_maps, result),
        }
        for number, course in enumerate(result["courses"], 1):
            drawings[f"mfccs-{number}"] = partial(paper.mfccs_in_time, course)
    return drawings
