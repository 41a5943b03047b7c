"""The liability commands' results, as people read them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from rocksense.cli.output import MAX_PRINTED_ROWS, print_table, say

Result = Mapping[str, Any]
_INDICES = {"dt_ms": "DT ms", "wet": "WET", "ke": "KE", "rc_mpa": "RC MPa"}
_REASONS = {
    "vote_tied": "the vote ties",
    "vote_differs": "the vote differs",
    "none_with_strong_index": "an index is strong",
    "grade_open": "an index is open",
    "outside_training_range": "out of range",
}


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f} %"


def _texts(cell: str | list[str] | None) -> list[str]:
    """A data frame holds a list as one text."""
    return cell.split("; ") if isinstance(cell, str) else cell or []


def _index_cell(row: Result, key: str) -> str:
    bound = next((text.replace(f"{key} ", "") for text in _texts(row["bounds"]) if key in text), "–")
    value = bound if row[key] is None else f"{row[key]:.5g}"
    if (spread := row.get("standard_deviations", {}).get(key)) is not None:
        value += f" ±{spread:.2g}"
    if "counts" in row:
        value += f" n={row['counts'][key]}"
    return f"{value} {(row['levels'][key] or '?')[0].upper()}"


def _grade_cells(row: Result, names: Sequence[str]) -> Iterator[object]:
    yield from (row[name] for name in names)
    yield from (_index_cell(row, key) for key in _INDICES)
    yield row["grade"] or " or ".join(_texts(row["possible_grades"]))
    yield row["grade"] and "/".join(f"{100 * each:.0f}" for each in row["probabilities"].values())
    yield row["vote"]
    yield ", ".join(_REASONS[reason] for reason in _texts(row["review_reasons"]))
    change = row["smallest_change"]
    yield change and change["index"] and "{grade} if {index} {when} {limit:g} ({percent:+g} %)".format(**change)
    if "ruling" in row:
        yield row["ruling"] and row["ruling"]["grade"] and "{grade}: {reason}".format(**row["ruling"])


def counts(result: Result) -> None:
    say(
        "{strong:,} strong, {weak:,} weak, {none:,} none, {no_grade:,} without a grade. {review:,} for review.".format(
            **result["counts"]
        )
    )
    from rocksense.formats.tables.table import left_out_notes

    for note in left_out_notes(result.get("left_out", ())):
        say(note)


def grades(result: Result) -> None:
    rows = result["rows"]
    shown = rows[:MAX_PRINTED_ROWS] if isinstance(rows, list) else rows.head(MAX_PRINTED_ROWS).to_dicts()
    if shown:
        fields = list(shown[0])
        names = [name for name in fields[: fields.index("dt_ms")] if not isinstance(shown[0][name], dict)][:4]
        headers = [*names, *_INDICES.values(), "grade", "S/W/N %", "vote", "review", "smallest change"]
        cells = chain((list(_grade_cells(row, names)) for row in shown), repeat((), len(rows) - len(shown)))
        print_table(headers + ["ruling"] * ("ruling" in fields), cells, title="S, W, N: an index's own level")
    for row in shown:
        for warning in _texts(row["warnings"]):
            say(f"Row {row['row']}: {warning}")
    counts(result)


def ruling(result: Result) -> None:
    say("{key}: ruled {grade} by {ruled_by}. The model's grade: {model_grade}.".format(**result))


def standard(result: Result) -> None:
    print_table(["DT", "WET", "KE", "RC", "vote"], (list(row.values()) for row in result["rows"]))


def _confusion(scores: Result, title: str) -> None:
    rows = zip(scores["classes"], scores["confusion"], scores["recall"].values(), strict=True)
    headers = ["true", *(f"called {name}" for name in scores["classes"]), "recall"]
    print_table(headers, ([name, *cells, _percent(recall)] for name, cells, recall in rows), title=title)


def training(result: Result) -> None:
    scores = result["validation"]
    _confusion(scores, f"{result['model']['recipe']}, held out, all shuffles pooled")
    say(
        f"Accuracy {_percent(scores['accuracy'])}, balanced {_percent(scores['balanced_accuracy'])}, "
        f"macro F1 {scores['macro_f1']:.3f}, kappa {scores['kappa']:.3f}."
    )
    if search := result["search"]:
        chosen = "C = {c:.4g}, gamma = {gamma:.4g}".format(**result["chosen"])
        say(f"The search chose {chosen}. Its own score: {_percent(search['accuracy'])}.")


def comparison(result: Result) -> None:
    headers = ["method", "accuracy", "macro F1", "paper's F1", "kappa", "recall strong", "recall weak", "recall none"]
    rows = (
        [
            each["method"],
            _percent(each["accuracy"]),
            *(f"{each[name]:.3f}" for name in ("macro_f1", "paper_f1", "kappa")),
            *map(_percent, each["recall"].values()),
            " | ".join(" ".join(map(str, row)) for row in each["confusion"]),
        ]
        for each in result["models"]
    )
    print_table([*headers, "confusion (true strong | weak | none)"], rows, title="Held out")
    others = [
        [each["method"], *(_percent(part and part["accuracy"]) for part in (each["search"], each["paper"]))]
        for each in result["models"]
        if each["search"] or each["paper"]
    ]
    if others:
        print_table(
            ["method", "the search's own score", "printed in the paper"], others, title="Accuracy, not held out"
        )


def description(result: Result) -> None:
    for name in ("statistics", "shares", "correlations"):
        print_table(list(result[name][0]), (list(row.values()) for row in result[name]), title=name.capitalize())


def indices(result: Result) -> None:
    print_table(list(_INDICES.values()), [[result[key] for key in _INDICES]])


def groups(result: Result) -> None:
    rows = (
        [each["specimen"], each["group"], *(each[key] for key in _INDICES), ", ".join(each["counted"])]
        for each in result["specimens"]
    )
    print_table(["specimen", "group", *_INDICES.values(), "counted"], rows)
    for each in result["specimens"][:MAX_PRINTED_ROWS]:
        say(f"{each['specimen']}: {' '.join(each['notes']) or 'all four indices.'}")
    grades(result)


def batch(result: Result) -> None:
    say("{stored:,} results stored, {bad:,} of them errors. {unchanged:,} rows unchanged.".format(**result["counts"]))
    counts(result)
