"""A number column in its layout's unit, and what is wrong with its cells."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rocksense.errors import InputError
from rocksense.formats.tables.headers import bare_unit
from rocksense.formats.tables.layouts import Column, Layout
from rocksense.formats.tables.numbers import COMMA_THREE_PLACES, TWO_WAYS, Numbers, parse_clock, parse_numbers
from rocksense.formats.tables.options import DecimalMark
from rocksense.formats.units import convert, factor, is_usual_unit

# Far past any measurement, and short of where squares overflow. Loggers write 9.9e37 for "over range".
_LARGEST = 1e30


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """What is known of a number column before its cells are read."""

    table: str
    layout: Layout
    column: Column
    header: str
    #: The units in the header and beneath it.
    stated: tuple[str, ...]
    #: The unit that the user gave, which overrules those.
    given: str | None

    def target(self, unit: str) -> str | None:
        return next((each for each in self.column.units if factor(unit, each) is not None), None)

    def refusal(self, cause: str, code: str) -> InputError:
        option = self.layout.option("unit", self.column.key)
        return InputError(f"{self.table}: column {self.header!r} {cause}. Give the unit with {option}.", code=code)


@dataclass(frozen=True)
class Measured:
    numbers: Numbers
    written_unit: str | None
    unit: str | None
    note: str | None


def _written_unit(quantity: Quantity) -> str | None:
    if quantity.given is not None:
        return bare_unit(quantity.given)
    first, last = (quantity.stated[0], quantity.stated[-1]) if quantity.stated else (None, None)
    if first and last and first != last:
        if not is_usual_unit(first):
            return last
        if factor(first, last) != 1:
            raise quantity.refusal(f"is said to be in {first} and in {last}", "ambiguous_unit")
    return first


def _assume_unit(quantity: Quantity, bare: np.ndarray) -> str | None:
    """Take the layout's unit for numbers that have none, if they look like it."""
    column = quantity.column
    if column.usual is None or not len(bare):
        return None
    if not column.usual[0] <= (median := float(np.median(np.abs(bare)))) <= column.usual[1]:
        cause = f"states no unit, and values such as {median:g} are unlikely in {column.units[0]}"
        raise quantity.refusal(cause, "missing_unit")
    return f"Column {quantity.header!r} states no unit, and was read as {column.units[0]}."


def _doubt_thousands(column: Column, cells: pl.Series, numbers: Numbers) -> None:
    """Other columns' decimal commas do not settle "21,500" kPa, which as 21.5 kPa is no rock's strength."""
    if column.usual and cells.dtype == pl.String:
        doubtful = cells.str.contains(COMMA_THREE_PLACES).fill_null(False).to_numpy() & (
            numbers.values < column.usual[0]
        )
        numbers.faults |= dict.fromkeys(np.flatnonzero(doubtful).tolist(), TWO_WAYS)


def _check(column: Column, numbers: Numbers) -> None:
    """Add the faults that a number can have. Each mask is made only where a quick test of the whole column fails."""
    values = numbers.values
    if not len(values):
        return
    low, high = values.min(), values.max()
    masks = []
    if not -_LARGEST < low <= high < _LARGEST:
        masks.append((np.abs(values) >= _LARGEST, "is too large"))
    if column.sign != "any" and not low > 0:
        masks.append((values < 0, "is negative"))
        if column.sign == "positive":
            masks.append((values == 0, "is zero"))
    if not column.bounds and numbers.bounds.any():
        masks.append((numbers.bounds != 0, "is a bound, and a number is needed"))
    if column.filled and np.isnan(low):
        masks.append((np.isnan(values), "is empty"))
    for mask, fault in masks:
        for at in np.flatnonzero(mask).tolist():
            numbers.faults.setdefault(at, fault)


def measure(quantity: Quantity, cells: pl.Series, decimal: DecimalMark | None, decimal_given: bool) -> Measured:
    column, series = quantity.column, quantity.layout.series
    numbers, note = parse_numbers(cells, decimal, decimal_given), None
    written = _written_unit(quantity)
    # Values that are already in the layout's unit, because the cell itself says what it is in.
    settled = np.zeros(len(cells), bool)
    unit = quantity.target(written) if written else None
    if numbers.units or numbers.faults:
        clock = parse_clock(cells, series) if column.kind == "time" else None
        if clock is not None:
            settled = ~np.isnan(clock[0])
            numbers.values[settled] = clock[0][settled]
            numbers.faults = {at: fault for at, fault in numbers.faults.items() if not settled[at]}
            note = (
                f"Column {quantity.header!r} holds clock times, which count from its first row." if clock[1] else None
            )
            written, unit = (written, unit) if unit else (None, None)
        for beside, places in numbers.units.items():
            target = quantity.target(beside) if is_usual_unit(beside) else None
            if target is None or target != (unit or target):
                numbers.faults |= dict.fromkeys(places, "is not a number")
            else:
                numbers.values[places], settled[places] = convert(numbers.values[places], beside, target), True
                unit = target
        unit = unit or ("s" if clock else None)

    if written and quantity.target(written) is None:
        if quantity.given is not None or column.usual or not column.units:
            wanted = f"does not convert to {' or '.join(column.units)}" if column.units else "a pure number (1) lacks"
            raise quantity.refusal(f"is in {written!r}, a unit that {wanted}", "unknown_unit")
        unit = None
    elif written and unit:
        converted = convert(numbers.values, written, unit)
        numbers.values = np.where(settled, numbers.values, converted) if settled.any() else converted
    elif column.units:
        bare = ~settled & np.isfinite(numbers.values)
        bare[list(numbers.faults)] = False
        if column.usual:
            note, unit = _assume_unit(quantity, numbers.values[bare]), column.units[0]
        elif settled.sum() > bare.sum():
            numbers.faults |= dict.fromkeys(np.flatnonzero(bare).tolist(), "has no unit, unlike the cells around it")
        else:
            numbers.faults |= dict.fromkeys(np.flatnonzero(settled).tolist(), "has a unit, unlike the cells around it")
            unit = note = None
    if decimal == "comma" and not decimal_given:
        _doubt_thousands(column, cells, numbers)
    _check(column, numbers)
    if numbers.bounds.any():
        # Every bound then leaves its own value out: "≥500" is whatever lies above the last float below 500.
        inclusive = np.abs(numbers.bounds) == 2
        numbers.values[inclusive] = np.nextafter(numbers.values[inclusive], -np.inf * numbers.bounds[inclusive])
    return Measured(numbers, written, unit, note)
