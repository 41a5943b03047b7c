"""The crack commands' results as tables for people."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rocksense.cli.output import print_table, say

if TYPE_CHECKING:
    from rocksense.science.scores import Scores
    from rocksense.workflows.crack.results import ClipView, CrackEvents, CrackPrediction, CrackStages, CrackTraining

_MARKS = ("uncertain", "unfamiliar", "clipped", "overlapping", "padded")
_LEAST_SURE = 5


def _marks(event: Mapping[str, Any]) -> str:
    return ", ".join(mark for mark in _MARKS if event.get(mark))


def show_scores(scores: Scores) -> None:
    print_table(
        ["Truly", *(f"Called {label}" for label in scores["classes"]), "Recall"],
        [
            [label, *row, scores["recall"][label]]
            for label, row in zip(scores["classes"], scores["confusion"], strict=True)
        ],
    )
    accuracy, balanced = scores["accuracy"], scores["balanced_accuracy"]
    say(f"Accuracy {accuracy:.3f}, balanced accuracy {balanced:.3f}, on {scores['count']:,} clips.")


def show_training(result: CrackTraining) -> None:
    validation = result["validation"]
    rows = [[fold["fold"], fold["clips"], f"{fold['accuracy']:.1%}"] for fold in result["folds"]]
    print_table(
        ["Fold", "Clips", "Accuracy"],
        [*rows, ["Mean", validation["count"], f"{validation['mean_fold_accuracy']:.1%}"]],
        title=f"Held out: {validation['held_out']}",
    )
    show_scores(validation)


def _share(shares: Mapping[str, Any], side: str) -> str:
    if shares[f"{side}_share"] is None:
        return "0"
    share, low, high = (100 * shares[f"{side}_share{end}"] for end in ("", "_low", "_high"))
    return f"{shares[side]:,} = {share:.0f} % ({low:.0f}–{high:.0f})"


def show_prediction(result: CrackPrediction) -> None:
    events, positive, other, ra_af = result["events"], result["positive_label"], result["other_label"], result["ra_af"]
    print_table(
        ["Time (s)", "Label", f"P({positive})", "Channel", "Marks", *["RA-AF"] * bool(ra_af)],
        (
            [
                *(f"{event['time_s']:.6f}", event["label"], f"{event['probability']:.3f}", event["channel"]),
                *(_marks(event), *[event["ra_af_label"]] * bool(ra_af)),
            ]
            for event in events
        ),
    )
    spans: list[tuple[str, str, Mapping[str, Any]]] = [
        (stage["stage"], f"{stage['start_s']:.2f} to {stage['end_s']:.2f}", stage) for stage in result["stages"]
    ]
    print_table(
        ["Stage", "Time (s)", positive, other, "Uncertain", "Unfamiliar"],
        [
            [name, span, _share(shares, "positive"), _share(shares, "other"), shares["uncertain"], shares["unfamiliar"]]
            for name, span, shares in [*spans, ("all", "", result["totals"])]
        ],
        title="Shares, with 95 % intervals",
    )
    if result["takeover_s"] is not None:
        say(f"The {other} events take over at {result['takeover_s']:.3f} s.")
    elif events:
        say(f"The {other} events do not take over from the {positive} ones.")
    if ra_af:
        agreement = "" if ra_af["agreement"] is None else f", and agrees on {ra_af['agreement']:.0%}"
        say(f"RA-AF calls {ra_af['tensile']:,} tensile and {ra_af['shear']:,} shear{agreement}.")
        if ra_af["unmeasured"]:
            say(f"{ra_af['unmeasured']:,} events are too weak for RA-AF at this `--threshold-db`.")
    if doubtful := [f"{events[index]['start_s']:.6f}" for index in result["least_sure"][:_LEAST_SURE]]:
        say(f"Least sure, so worth labelling first: the clips that start at {', '.join(doubtful)} s.")


def show_events(result: CrackEvents) -> None:
    print_table(
        ["Time (s)", "Clip starts (s)", "Channel", "Peak (dB)", "Marks"],
        (
            [f"{event['time_s']:.6f}", f"{event['start_s']:.6f}", event["channel"], event["peak_db"], _marks(event)]
            for event in result["events"]
        ),
    )


def show_stages(result: CrackStages) -> None:
    print_table(
        ["Stage", "Ends at (s)", "Load", "Share of the peak", "Displacement"],
        (
            [
                each["stage"],
                each["end_s"],
                each["end_load"],
                f"{each['end_share_of_peak']:.0%}",
                each["end_displacement"],
            ]
            for each in result["stages"]
        ),
    )


def show_clip(result: ClipView) -> None:
    peak, marks = max(map(abs, result["waveform"])), _marks(result)
    say(
        f"{result['settings']['clip_ms']:g} ms from {result['start_s']:.6f} s on channel {result['channel']}: "
        f"peak {peak:.3g} {result['unit']}{marks and f' ({marks})'}. `--figures` draws it, and `--sound` saves it."
    )
