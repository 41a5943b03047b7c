"""Which grid holds the table, which row is its header, and where its data starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

from rocksense.errors import InputError
from rocksense.formats.tables.grid import Grid
from rocksense.formats.tables.headers import Match, bare_unit, by_key, candidates, match_headers
from rocksense.formats.tables.layouts import Layout
from rocksense.formats.tables.limits import MAX_PREAMBLE
from rocksense.formats.tables.numbers import NO_VALUE
from rocksense.formats.tables.options import TableOptions
from rocksense.formats.tables.text import SPACES
from rocksense.formats.units import is_usual_unit

_STARTS_AS_NUMBER = re.compile(r"[<>≤≥=＜＞\s]*[-+−]?[.,]?\d")
_LETTER = re.compile(r"[^\W\deE]")
# A header over this many rows of numbers is the header, whatever follows.
_CONVINCING = 20
_MOST_CELLS_SEARCHED = 20_000


@dataclass(frozen=True)
class Location:
    """``header`` and ``start`` index the grid's rows. ``units`` holds those written beneath the header, by position."""

    grid: Grid
    header: int
    headers: list[str]
    matches: dict[str, Match]
    complete: bool
    start: int
    units: dict[int, str] = field(default_factory=dict)
    #: How many rows of numbers follow, up to a convincing count.
    run: int = 0
    #: How many of those have more cells than the header, as they do when split at the wrong separator.
    ragged: int = 0

    @property
    def first_row(self) -> int:
        """The number that a user knows the first row of data by."""
        return self.start if self.grid.named else self.start + 1

    @property
    def merit(self) -> tuple[int, ...]:
        delimited = self.grid.separator != SPACES
        return self.complete, self.run > 0, len(self.matches), -self.ragged, delimited, len(self.headers)

    def convinces(self, layout: Layout) -> bool:
        return self.run >= _CONVINCING and len(self.matches) > 1 if layout.series else self.run > 0


def is_complete(found: Mapping[str, object], layout: Layout, mapping: Mapping[str, str]) -> bool:
    return all(column.key in found for column in layout.columns if column.required or column.key in mapping)


def _cell(row: Sequence[str], position: int) -> str:
    return row[position] if position < len(row) else ""


def _has_number(row: Sequence[str], positions: Sequence[int]) -> bool:
    cells = (_cell(row, at) for at in positions)
    return any(_STARTS_AS_NUMBER.match(cell) and cell != "1" and not is_usual_unit(cell) for cell in cells)


def units_in(row: Sequence[str], matches: Mapping[str, Match], layout: Layout) -> dict[int, str] | None:
    """The units in a row, by position; None if it is not a row of units."""
    numeric = [match.position for key, match in matches.items() if layout[key].kind != "text"]
    if _has_number(row, numeric):
        return None
    written = {at: _cell(row, at) for at in numeric if _cell(row, at).casefold() not in NO_VALUE}
    units = {at: unit for at, cell in written.items() if (unit := bare_unit(cell))}
    nameless = not any(
        bare_unit(_cell(row, match.position)) for match in matches.values() if match.position not in numeric
    )
    if any(is_usual_unit(unit) or written[at][0] in "([（" for at, unit in units.items()):
        return units
    if any(match.unit for match in matches.values()):
        return None
    # Words under a header without units are taken for units, to be asked about rather than passed over.
    return units if nameless and len(units) > 1 and all(unit.isalpha() for unit in units.values()) else None


def _beneath(location: Location, layout: Layout) -> Location:
    """Pass over empty rows, a row of units, and the names again as symbols or in another language."""
    head, matches, units = location.grid.head, location.matches, dict[int, str]()
    numeric = [match.position for key, match in matches.items() if layout[key].kind != "text"]
    start = location.header + 1
    for row in head[start : start + _CONVINCING]:
        if _has_number(row, numeric):
            break
        again = {key: each[0] for key, each in candidates(row, layout, {}).items() if key in matches}
        again = {key: match for key, match in again.items() if match.position == matches[key].position}
        if len(again) >= max(1, len(matches) // 2) and any(match.position in numeric for match in again.values()):
            units |= {match.position: match.unit for match in again.values() if match.unit}
        elif (written := units_in(row, matches, layout)) is not None:
            units |= written
        elif any(row):
            break
        start += 1
    run = ragged = 0
    for row in islice(filter(any, head[start : start + 5 * _CONVINCING]), _CONVINCING):
        if any(_STARTS_AS_NUMBER.match(_cell(row, at)) for at in numeric) or not numeric:
            run, ragged = run + 1, ragged + (len(row) > len(location.headers))
        elif layout.series and is_complete(candidates(row, layout, {}), layout, {}):
            break
    return replace(location, start=start, units=units, run=run, ragged=ragged)


def _locations(grid: Grid, layout: Layout, mapping: Mapping[str, str], depth: int) -> Iterator[Location]:
    searched, above = 0, list[str]()
    for index, row in enumerate(grid.head[: 1 if grid.named else depth]):
        if _LETTER.search("".join(row)) or grid.named:
            found = candidates(row, layout, mapping)
            # Under a row of group names, a column that belongs to no group has its name in the upper row.
            headers = [own or upper for own, upper in zip_longest(row, above[: len(row)], fillvalue="")]
            if len(found) > 1 and headers != row and sum(map(bool, above)) > 1:
                found = candidates(headers, layout, mapping)
            else:
                headers = row
            matches = {key: each[0] for key, each in found.items()}
            location = Location(grid, index, headers, matches, is_complete(found, layout, mapping), index + 1)
            # A comma or semicolon among words split at spaces shows that spaces are not the separator.
            if grid.separator != SPACES or not re.search("[,;]", "".join(row)):
                yield _beneath(location, layout) if location.complete and not grid.only_records else location
            if (searched := searched + sum(map(bool, row))) > _MOST_CELLS_SEARCHED:
                return
        above = row


def _best_in(grid: Grid, layout: Layout, mapping: Mapping[str, str], depth: int) -> Location | None:
    """The first header with data. A machine's log may open with a short table of results, so there the longest wins."""
    seen = []
    for location in _locations(grid, layout, mapping, depth):
        seen.append(location)
        if location.convinces(layout):
            break
    best = max(seen, key=lambda each: (each.complete, each.run > 1, each.merit[:3], each.run, each.merit), default=None)
    return best and next(each for each in seen if each.headers == best.headers)


def _by_position(grid: Grid, layout: Layout, mapping: Mapping[str, str]) -> Location | None:
    """A file with no header, whose columns the user names by number."""
    for index, row in enumerate(grid.head):
        headers = [str(at + 1) for at in range(len(row))]
        matches = {key: each[0] for key, each in candidates(headers, layout, mapping).items()}
        numeric = [match.position for key, match in matches.items() if layout[key].kind != "text"]
        if is_complete(matches, layout, mapping) and all(_STARTS_AS_NUMBER.match(row[at]) for at in numeric):
            return Location(grid, index - 1, headers, matches, True, index, run=1)
    return None


def search(grids: Sequence[Grid], layout: Layout, mapping: Mapping[str, str]) -> list[Location]:
    """The likeliest header of each grid, the best first."""
    # A text holds one table, most often near its top, so the wrong separators need not be searched to the end.
    for depth in (2, 40, MAX_PREAMBLE + 1) if grids and grids[0].separator else (MAX_PREAMBLE + 1,):
        found = [location for grid in grids if (location := _best_in(grid, layout, mapping, depth))]
        if any(location.convinces(layout) for location in found):
            break
    if mapping and all(map(str.isdecimal, mapping.values())) and not any(each.complete for each in found):
        found += [location for grid in grids if not grid.named and (location := _by_position(grid, layout, mapping))]
    return sorted(found, key=lambda location: location.merit, reverse=True)


def locate(name: str, grids: Sequence[Grid], layout: Layout, mapping: Mapping[str, str]) -> Location:
    found = search(grids, layout, mapping)
    if not found:
        if any(any(row) for grid in grids for row in grid.head):
            key = next(column.key for column in layout.columns if column.required)
            raise InputError(
                f"{name} has no header. Name its columns by number, from 1, with {layout.option('column', key)}.",
                code="missing_column",
            )
        raise InputError(f"{name} is empty.", code="empty_file")
    best = found[0]
    sheets = [each.grid.sheet for each in found if each.grid.sheet and each.complete and each.run]
    if len(sheets) > 1:
        raise InputError(
            f"{name} has such a table on more than one sheet: {', '.join(sheets)}. Choose with `--sheet`.",
            code="ambiguous_sheet",
        )
    return replace(best, matches=match_headers(best.headers, layout, mapping, name))


def likeliest_layout(name: str, grids: Sequence[Grid], layouts: Sequence[Layout], options: TableOptions) -> Layout:
    """The layout that knows the most headers, among those that know every name in the options."""
    merits = {}
    for layout in layouts:
        with suppress(InputError):
            by_key(options.unit, layout, "unit")
            found = search(grids, layout, by_key(options.column, layout, "column"))
            keys = found[0].matches if found else {}
            merits[layout] = (any(layout[key].required for key in keys), len(keys), bool(found and found[0].complete))
    if not merits:
        raise InputError("`--column` and `--unit` name columns that no one layout has.", code="unknown_column")
    layout = max(merits, key=merits.__getitem__)
    if not merits[layout][1] and any(_LETTER.search("".join(row)) for grid in grids for row in grid.head):
        raise InputError(
            f"No header of {name} is known. Say what it is with `--layout`, and name its columns with `--column`.",
            code="missing_column",
        )
    return layout
