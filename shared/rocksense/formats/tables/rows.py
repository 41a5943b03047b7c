"""The rows under a header that are no records: empty ones, summaries, footnotes and repeats of the header."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from rocksense.errors import InputError
from rocksense.formats.tables.grid import FAULT, cell_text
from rocksense.formats.tables.headers import candidates, squash
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.locate import Location, is_complete, units_in
from rocksense.formats.tables.numbers import NO_VALUE
from rocksense.formats.units import is_usual_unit

_STATISTICS = "mean|average|avg|total|sum|median|minimum|maximum|std|stdev|deviation|variance"
_CHINESE_STATISTICS = "平均|均值|合计|总计|小计|标准差|标准偏差|方差|变异系数|离散系数|最大|最小|中位数"
_SHORT = r"min|max|s\.?d|cv|cov|summary|mittelwert|summe"
# A name such as "Mean Creek 2" or "SUM-1" is a sample's, so the word must stand last, or before "of" or a bracket.
_SUMMARY = (
    rf"(?i)^(?:(?:.*[\s_-])?(?:sub)?(?:{_STATISTICS})s?(?:\.? (?:values?|dev))?|{_SHORT})"
    r"\.?\s*(?:[:：]|[(（±].*|(?:of|for) .*)?$"
    rf"|(?:{_CHINESE_STATISTICS})[值数]?\s*(?:[:：]|[(（].*)?$"
)
# A few dozen plain words are found in a whole joined column far faster than the pattern above in each cell.
_STEMS = ("mean", "aver", "avg", "tota", "sum", "medi", "min", "max", "std", "devi", "vari", "sd", "s.d", "cv", "cov")
_SUMMARY_HINT = "|".join(
    [re.escape(case(stem)) for stem in (*_STEMS, "mitt") for case in (str.lower, str.title, str.upper)]
    + [_CHINESE_STATISTICS]
)
_PADDING_HINT = r"[ \t\r\n\u{a0}\u{3000}]\x1f|\x1f[ \t\r\n\u{a0}\u{3000}]"
_NOTE = re.compile(r"[#*※`%]|(notes?|remarks?|source|comments?|end)\b|注|备注|说明|.*[:：。]|(\S+\s+){3}", re.I)
_FILE_NAME = re.compile(r"\w\.[A-Za-z]{3,7}$")
_LABELS = ("sample", "specimen", "seam")
_MOST_HEADER_CHECKS = 2_000
_SAMPLE_CELLS = 1_000


def tidy(frame: pl.DataFrame, textual: Sequence[str]) -> tuple[pl.DataFrame, set[str]]:
    """Trim the text columns, and name those that may hold a summary's label."""
    if not textual:
        return frame, set()
    # Seams, operators and labels repeat, and dropping the repeats is quicker than searching them.
    long = textual if len(frame) > _SAMPLE_CELLS else ()
    few = {name for name in long if frame[name].head(_SAMPLE_CELLS).n_unique() < _SAMPLE_CELLS // 10}
    cells = (pl.col(name).unique() if name in few else pl.col(name) for name in textual)
    whole = frame.select(each.str.join("\x1f") for each in cells)
    ends = (pl.all().str.head(1) + pl.all().str.tail(1)).str.contains(r"\s")
    hints = whole.select(
        (pl.all().str.contains(_PADDING_HINT) | ends).name.prefix("padded "), pl.all().str.contains(_SUMMARY_HINT)
    )
    padded = [name for name in textual if hints[f"padded {name}"].item()]
    return frame.with_columns(pl.col(padded).str.strip_chars()), {name for name in textual if hints[name].item()}


def _summaries(frame: pl.DataFrame, location: Location, layout: Layout, hinted: set[str]) -> list[int]:
    """Rows labelled as a statistic. An operator called Max, or a quality of "average", makes no summary."""
    places = {key: str(match.position) for key, match in location.matches.items()}
    names = [places[key] for key in _LABELS if key in places]
    numeric = [place for key, place in places.items() if layout[key].kind != "text"]
    unnamed = pl.col(names[0]).fill_null("") == "" if names else pl.lit(True)
    first = min(map(int, numeric), default=frame.width)
    tests = []
    for place in hinted:
        if place in names or place in numeric:
            tests.append(pl.col(place).str.contains(_SUMMARY))
        elif place == "0" or int(place) < first:
            numbered = pl.col(place).cast(pl.Float64, strict=False).is_not_null().mean() > 0.5
            tests.append(pl.col(place).str.contains(_SUMMARY) & (unnamed | numbered))
    if not tests:
        return []
    summary = pl.any_horizontal(tests).fill_null(False)
    if filled := [place for key, place in places.items() if layout[key].filled and layout[key].kind == "text"]:
        summary &= pl.any_horizontal(pl.col(filled).fill_null("") == "")
    found: list[int] = frame.select(pl.arg_where(summary)).to_series().to_list()
    # A table of nothing but means has them as its records.
    return [] if len(found) == frame.select(_holds_number(frame, numeric).sum()).item() and not filled else found


def _holds_number(frame: pl.DataFrame, numeric: Sequence[str]) -> pl.Expr:
    tests = [
        pl.col(place).str.contains(r"^(?:\W|大于|小于|等于)*\d")
        if frame.schema[place] == pl.String
        else pl.col(place).is_not_nan()
        for place in numeric
    ]
    return pl.any_horizontal(pl.repeat(False, pl.len()), *tests).fill_null(False)


def _suspects(frame: pl.DataFrame, location: Location, layout: Layout) -> pl.Series:
    """The rows that lack what every record has, or that repeat the header."""
    matches = {key: match for key, match in location.matches.items() if layout[key].required}
    if numeric := [str(match.position) for key, match in matches.items() if layout[key].kind != "text"]:
        return frame.select(pl.arg_where(~_holds_number(frame, numeric))).to_series()
    tests = (pl.col(str(match.position)).fill_null("").is_in(["", match.header]) for match in matches.values())
    return frame.select(pl.arg_where(pl.any_horizontal(tests))).to_series()


def row_text(cells: Sequence[object]) -> str:
    return ", ".join(text for cell in cells if (text := cell_text(cell).strip()))[:200]


def non_records(
    name: str, frame: pl.DataFrame, location: Location, layout: Layout, mapping: Mapping[str, str], hinted: set[str]
) -> tuple[list[int], dict[int, str]]:
    """The positions of the empty rows, and why each other row that is no record is left out."""
    cells = frame.drop(FAULT, strict=False)
    reasons = dict.fromkeys(_summaries(cells, location, layout, hinted), "a summary")
    suspects = _suspects(cells, location, layout)
    blank = pl.all_horizontal(pl.all().cast(pl.String).str.strip_chars(" \t\r\n\0\x1a").fill_null("") == "")
    empty = cells[suspects].select(blank).to_series()
    others = suspects.filter(~empty)
    numeric = [match.position for key, match in location.matches.items() if layout[key].kind != "text"]
    needs_cells = any(layout[key].filled for key in location.matches)
    header, checks = list(map(squash, location.headers)), 0
    for at, typed in zip(others, cells[others].iter_rows(), strict=True):
        row = [cell_text(cell).strip() for cell in typed]
        filled = [cell for cell in row if cell]
        if at in reasons:
            continue
        noted = _NOTE.match(filled[0]) and not any(map(_FILE_NAME.search, filled)) if filled else False
        if len(filled) == 1 and (noted or (layout.series and not filled[0][0].isdigit())):
            reasons[at] = "a note"
        elif not needs_cells and all(row[place].casefold() in NO_VALUE for place in numeric):
            reasons[at] = "no values"
        elif noted and row[0] and not row[-1]:
            reasons[at] = "a note"
        elif list(map(squash, row)) == header:
            reasons[at] = "the header again"
        elif (checks := checks + 1) <= _MOST_HEADER_CHECKS:
            units = units_in(row, location.matches, layout)
            if units and units == location.units:
                reasons[at] = "the units again"
            elif (units and any(map(is_usual_unit, units.values()))) or is_complete(
                candidates(row, layout, mapping), layout, mapping
            ):
                raise InputError(
                    f"{name}: row {location.first_row + at} starts a second table, with other "
                    f"columns or units ({row_text(row)}). Put each table in a sheet or file of its own.",
                    code="second_table",
                )
    return suspects.filter(empty).to_list(), reasons
