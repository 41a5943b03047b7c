"""``rocksense preview``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rocksense.cli.options import AsJson, Export, with_settings
from rocksense.cli.output import deliver, print_table, say
from rocksense.formats.tables.options import LayoutName, LoadLogOptions, TableOptions

if TYPE_CHECKING:
    from rocksense.workflows.tables import Preview

app = typer.Typer()
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


def _show(result: "Preview") -> None:
    origin = result["origin"]
    separator = origin["separator"]
    facts = [
        origin["format"],
        origin["sheet"] and f"sheet {origin['sheet']}",
        origin["encoding"],
        separator and f"separated by {_SEPARATORS.get(separator, separator)}",
        origin["decimal"] and f"decimal {origin['decimal']}",
        origin["header_row"] and f"header in row {origin['header_row']}",
    ]
    say(f"{result['inputs'][0]['name']}: {result['layout']}, {result['row_count']:,} good rows")
    say(", ".join(str(fact) for fact in facts if fact) + "\n")
    print_table(
        ["Header", "Read as", "Written in", "Converted to"],
        [[each["header"], each["key"], each["written_unit"], each["unit"]] for each in result["columns"]]
        + [[header, "passed through", None, None] for header in result["other_columns"]],
    )
    print_table(
        ["Row", *(each["key"] for each in result["columns"]), *result["other_columns"]],
        ([row["row"], *row["values"].values(), *row["other"].values()] for row in result["rows"]),
        title="First rows" if len(result["rows"]) < result["row_count"] else None,
    )
    if left_out := result["left_out"]:
        print_table(
            ["Row", "Is", "Text"], ([each["row"], each["reason"], each["text"]] for each in left_out), title="Left out"
        )


@app.command()
@with_settings
def preview(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Indices, a load log, SPECIMENS, CLIPS or curves.")],
    options: TableOptions,
    load_log: LoadLogOptions,
    layout: Annotated[LayoutName, typer.Option(help="What the table is, where its headers do not show it.")] = "auto",
    as_json: AsJson = False,
    output: Export = None,
) -> None:
    """Show how a table is understood: its columns, units, first rows and bad cells."""
    from rocksense.workflows import tables

    of_log = load_log.for_table()
    options = replace(options, column=options.column | of_log.column, unit=options.unit | of_log.unit)
    deliver(tables.preview(table, layout, options), _show, as_json=as_json, export=output)
