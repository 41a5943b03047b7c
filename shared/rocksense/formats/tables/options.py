"""What a table's file may leave unsaid."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Reading a table. Give only what the file does not say."""

    encoding: str | None = field(default=None, metadata={"description": "Encoding of a text file, such as gb18030."})
    sheet: str | None = field(default=None, metadata={"description": "The sheet of a workbook."})
    column: dict[str, str] = field(
        default_factory=dict, metadata={"description": "Which header holds a quantity, such as rc_mpa=Strength."}
    )
    unit: dict[str, str] = field(
        default_factory=dict, metadata={"description": "The unit that a quantity is written in, such as rc_mpa=psi."}
    )
