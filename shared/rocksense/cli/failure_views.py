"""How the failure commands print their results for people."""

from collections import Counter
from typing import TYPE_CHECKING

from rocksense.cli.output import print_table, say

if TYPE_CHECKING:
    from rocksense.science.failure.results import Validation
    from rocksense.science.failure.verdict import Assessment
    from rocksense.workflows.failure import results

_STRETCHES = 20


def _share(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"


def _with_interval(value: float | None, low: float | None, high: float | None) -> str | None:
    return None if value is None else f"{value:.3f} ({low:.2f}–{high:.2f})"


def show_features(result: "results.FailureFeatures") -> None:
    rows = ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row.values()] for row in result["windows"])
    print_table([name.removeprefix("mfcc_") for name in result["windows"][0]], rows)


def show_assessment(result: "Assessment") -> None:
    from rocksense.science.failure.verdict import TITLES

    say(f"{result['verdict']['text']}\n")
    print_table(
        ["", "Before the peak", "All windows", "Accuracy"],
        (
            [
                TITLES[each["name"]],
                _with_interval(each["pre_peak_balanced_accuracy"], each["pre_peak_low"], each["pre_peak_high"]),
                _with_interval(each["balanced_accuracy"], each["low"], each["high"]),
                _share(each["accuracy"]),
            ]
            for each in result["contenders"]
        ),
        title="Balanced accuracy, with 95 % intervals",
    )
    seen = result["operation"]
    lead, rate = seen["median_lead_time_s"], seen["false_alarms_per_minute"]
    say(
        f"Warned before the peak: {seen['specimens_warned']} of {seen['specimens']} specimens"
        + ("." if lead is None else f", with a median lead of {lead:.3g} s.")
        + f" False alarms: {seen['false_alarms']}"
        + (
            ".\n"
            if rate is None
            else f", or {rate:.2g} a minute, standing for {seen['false_alarm_share']:.0%} of safe loading.\n"
        )
    )


def _show_validation(validation: "Validation") -> None:
    show_assessment(validation)
    print_table(
        ["Fold", "Held-out specimens", "Accuracy", "Safe recall", "Hazard recall"],
        (
            [each["fold"], ", ".join(each["specimens"]), *map(_share, [each["accuracy"], *each["recall"].values()])]
            for each in validation["folds"]
        ),
    )


def show_training(result: "results.FailureTraining") -> None:
    _show_validation(result["validation"])
    print_table(
        [
            "Hazard recall",
            "Threshold",
            "Safe recall",
            "Specimens warned",
            "False alarms a minute",
            "Safe time under alarm",
        ],
        (
            [
                each["hazard_recall"],
                _share(each["threshold"]),
                _share(each["safe_recall"]),
                each["specimens_warned"],
                _share(each["false_alarms_per_minute"]),
                _share(each["false_alarm_share"]),
            ]
            for each in result["validation"]["recall_costs"]
        ),
        title="What each --hazard-recall would cost",
    )
    say(
        f"Model: {'; '.join(result['chosen'])}.\nAn alarm takes "
        f"{result['persistence']} in a row at a probability of {result['threshold']:.3f} or more."
    )


def show_prediction(result: "results.FailurePrediction") -> None:
    windows, alarms = result["windows"], result["alarms"]
    size = -(-len(windows) // _STRETCHES)
    stretches = (windows[start : start + size] for start in range(0, len(windows), size))
    print_table(
        ["From, s", "Mean probability", "States"],
        (
            [
                part[0]["time_s"],
                _share(sum(each["probability"] for each in part) / len(part)),
                ", ".join(f"{count} {state}" for state, count in Counter(each["state"] for each in part).most_common()),
            ]
            for part in stretches
        ),
        title=f"{len(windows):,} windows",
    )
    if alarms:
        rows = (
            [each["time_s"], each["end_s"], _share(each["highest_probability"]), ", ".join(each["flags"])]
            for each in alarms
        )
        print_table(["Raised, s", "Until, s", "Highest probability", "Flags"], rows, title="Alarms")
    else:
        say("No alarm, but flagged windows cannot be called safe." if result["flagged"] else "No alarm.")
    say(f"Validation: {result['verdict']}")


def show_analysis(result: "results.FailureAnalysis") -> None:
    _show_validation(result["validation"])
    print_table(
        ["MFCC", "Correlation with stress", "Coefficient", "Importance (eq. 13)", "Eq. 14", "Rank"],
        (
            [
                each["mfcc"],
                *map(_share, [each["correlation"], each["coefficient"], each["importance"], each["importance_eq14"]]),
                each["rank"],
            ]
            for each in result["coefficients"]
        ),
    )
    bands = ([each["band"], each["windows"], _share(each["mean"])] for each in result["stress_bands"])
    print_table(["Stress state", "Windows", "Mean probability"], bands)
    if line := result["band_line"]:
        say(f"Line through the means: slope {line['slope']:.3f}, r = {_share(line['correlation'])}\n")
    for title, trials in (
        ("Combination", result["combinations"]),
        ("Features", [*result["noise"], *result["rivals"][1:]]),
        ("Hazard weight", result["hazard_weights"]),
    ):
        rows = (
            [each["name"], *map(_share, [each["accuracy"], each["safe_recall"], each["hazard_recall"]])]
            for each in trials
        )
        print_table([title, "Accuracy", "Safe recall", "Hazard recall"], rows)


def show_alignment(result: "results.FailureAlignment") -> None:
    print_table(
        ["Specimen", "Proposed offset, s", "Confidence", "Sure", "Given offset, s"],
        (
            [
                each["specimen"],
                f"{each['clock_offset_s']:.2f}",
                f"{each['confidence']:.2f}",
                each["sure"],
                each["given_offset_s"],
            ]
            for each in result["specimens"]
        ),
    )
