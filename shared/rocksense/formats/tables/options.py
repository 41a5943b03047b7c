"""What a table's file may leave unsaid."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from rocksense.science.checks import check_choice

DecimalMark = Literal["point", "comma"]
LayoutName = Literal["auto", "indices", "specimens", "clips", "curves", "load-log"]
_ENCODING = {"description": "Encoding of a text file, such as gb18030."}
_SHEET = {"description": "The sheet of a workbook, or the group of a TDMS file."}
_DECIMAL = {"description": "The decimal mark, where numbers such as 1,234 can be read two ways."}
_MARKS = (None, *get_args(DecimalMark))


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Reading a table. Give only what the file does not say."""

    encoding: str | None = field(default=None, metadata=_ENCODING)
    sheet: str | None = field(default=None, metadata=_SHEET)
    decimal: DecimalMark | None = field(default=None, metadata=_DECIMAL)
    column: dict[str, str] = field(
        default_factory=dict, metadata={"description": "Which header holds a quantity, such as rc_mpa=Strength."}
    )
    unit: dict[str, str] = field(
        default_factory=dict, metadata={"description": "The unit that a quantity is written in, such as rc_mpa=psi."}
    )

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, _MARKS)


@dataclass(frozen=True, kw_only=True)
class ListOptions:
    """Reading the table that lists the files. Its sheet and decimal mark need not be those of the load logs."""

    table_sheet: str | None = field(default=None, metadata={"description": "The table's sheet, in a workbook."})
    table_decimal: DecimalMark | None = field(default=None, metadata=_DECIMAL)
    column: dict[str, str] = field(
        default_factory=dict, metadata={"description": "Which header holds a column, such as specimen=Core."}
    )
    unit: dict[str, str] = field(
        default_factory=dict, metadata={"description": "The unit of a column, such as end_s=min or diameter_mm=in."}
    )

    def __post_init__(self) -> None:
        check_choice("table_decimal", self.table_decimal, _MARKS)


@dataclass(frozen=True, kw_only=True)
class LoadLogOptions:
    """Reading a load log. Give only what the file does not say."""

    load_column: str | None = field(default=None, metadata={"description": "The column or channel of the load."})
    load_unit: str | None = field(default=None, metadata={"description": "A force or a stress: kN, lbf, MPa."})
    displacement_column: str | None = field(default=None, metadata={"description": "The column of the displacement."})
    displacement_unit: str | None = field(default=None, metadata={"description": "A length or a strain: mm, in, %."})
    time_column: str | None = field(default=None, metadata={"description": "The column of the time."})
    time_unit: str | None = field(default=None, metadata={"description": "The unit of the time: s, ms, min."})
    encoding: str | None = field(default=None, metadata=_ENCODING)
    sheet: str | None = field(default=None, metadata=_SHEET)
    decimal: DecimalMark | None = field(default=None, metadata=_DECIMAL)

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, _MARKS)

    def for_table(self) -> TableOptions:
        columns = {"time": self.time_column, "load": self.load_column, "displacement": self.displacement_column}
        units = {"time": self.time_unit, "load": self.load_unit, "displacement": self.displacement_unit}
        return TableOptions(
            encoding=self.encoding,
            sheet=self.sheet,
            decimal=self.decimal,
            column={key: header for key, header in columns.items() if header},
            unit={key: unit for key, unit in units.items() if unit},
        )
