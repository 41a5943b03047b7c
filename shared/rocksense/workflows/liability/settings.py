"""Settings of the bursting-liability workflows. Light: the CLI imports this to start."""

from dataclasses import dataclass, field
from math import pi
from typing import Literal, get_args

from rocksense.errors import InputError
from rocksense.formats.tables.options import DecimalMark
from rocksense.science.checks import check_choice, check_range
from rocksense.science.liability.methods import METHODS, Method, Tuning

__all__ = [
    "CompareSettings",
    "Grade",
    "GradeSettings",
    "Labels",
    "Numerals",
    "Shape",
    "SourceTable",
    "TrainSettings",
    "Tuning",
]

Grade = Literal["strong", "weak", "none"]
Numerals = Literal["I=strong", "I=none"]
_NUMERALS = {
    "description": "Which way grades written I, II, III or 1, 2, 3 run. Reports differ, so it is never guessed."
}
_BY = {"description": "Grade the means of each group of specimens that share this column's value, such as a seam."}


@dataclass(frozen=True, kw_only=True)
class GradeSettings:
    """Grading."""

    by: str | None = field(default=None, metadata=_BY)
    numerals: Numerals | None = field(default=None, metadata=_NUMERALS)
    key_column: str | None = field(
        default=None, metadata={"description": "The column that rulings name a row by. The sample's name, if not set."}
    )

    def __post_init__(self) -> None:
        check_choice("numerals", self.numerals, (None, *get_args(Numerals)))


@dataclass(frozen=True, kw_only=True)
class Labels:
    """Graded rows to learn from."""

    grade_column: str | None = field(default=None, metadata={"description": "The column of the known grades."})
    numerals: Numerals | None = field(default=None, metadata=_NUMERALS)
    with_published: bool = field(default=False, metadata={"description": "Add the 95 published rows to the table's."})

    def __post_init__(self) -> None:
        check_choice("numerals", self.numerals, (None, *get_args(Numerals)))


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Labels, Tuning):
    """Training."""

    method: Method = field(default="monotone", metadata={"description": "The default model's kind, or an SVM."})

    def __post_init__(self) -> None:
        Labels.__post_init__(self)
        Tuning.__post_init__(self)
        check_choice("method", self.method, METHODS)


@dataclass(frozen=True, kw_only=True)
class CompareSettings(Labels, Tuning):
    """Comparing."""

    method: tuple[str, ...] = field(
        default=(), metadata={"description": f"Compare only these with the vote: {', '.join(METHODS)}."}
    )

    def __post_init__(self) -> None:
        Labels.__post_init__(self)
        Tuning.__post_init__(self)
        for method in self.method:
            check_choice("method", method, METHODS)


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The specimen. A cylinder has a diameter, and a prism a width and a depth."""

    diameter_mm: float | None = field(default=None, metadata={"description": "Diameter of a cylinder."})
    width_mm: float | None = field(default=None, metadata={"description": "One side of a prism's loaded face."})
    depth_mm: float | None = field(default=None, metadata={"description": "The other side; the width, if not given."})
    height_mm: float | None = field(default=None, metadata={"description": "Length along the load."})

    def __post_init__(self) -> None:
        for name, size in vars(self).items():
            check_range(name, size, 1, 10_000)
        if self.diameter_mm and (self.width_mm or self.depth_mm):
            raise InputError(
                "Give `--diameter-mm` for a cylinder or `--width-mm` for a prism, not both.", code="bad_setting"
            )

    @property
    def area_mm2(self) -> float | None:
        if self.diameter_mm:
            return pi * self.diameter_mm**2 / 4
        return self.width_mm and self.width_mm * (self.depth_mm or self.width_mm)


@dataclass(frozen=True, kw_only=True)
class SourceTable:
    """The mine's table. Names are written as the database spells them."""

    table: str = field(metadata={"description": "The table or view that holds the indices."})
    key_column: str = field(metadata={"description": "A column whose value tells each row from the others."})
    schema_name: str | None = field(default=None, metadata={"description": "Its schema, and the results table's."})
    column: dict[str, str] = field(
        default_factory=dict, metadata={"description": "Which column holds an index, such as rc_mpa=strength."}
    )
    unit: dict[str, str] = field(
        default_factory=dict, metadata={"description": "The unit that an index is stored in, such as rc_mpa=kPa."}
    )
    decimal: DecimalMark = field(default="point", metadata={"description": "The mark in numbers stored as text."})
    results_table: str | None = field(
        default=None, metadata={"description": "Also write the results to this table, which rocksense creates."}
    )

    def __post_init__(self) -> None:
        names = [self.table, self.key_column, self.schema_name, self.results_table]
        for name in [*names, *self.column, *self.column.values(), *self.unit, *self.unit.values()]:
            if name is not None and not (0 < len(name) <= 128 and name.isprintable()):
                raise InputError(
                    "A table's, column's or unit's name has 1 to 128 printable characters.", code="bad_setting"
                )
        if self.results_table and self.results_table.casefold() == self.table.casefold():
            raise InputError("`--results-table` cannot be the table that is read.", code="bad_results_table")
        # Postgres would cut a longer name short, which could make it another table's.
        if self.results_table and len(self.results_table.encode()) > 63:
            raise InputError("`--results-table` is a name of up to 63 bytes.", code="bad_results_table")
