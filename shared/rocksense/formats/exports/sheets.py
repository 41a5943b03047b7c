"""A nested result as flat tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import orjson
import polars as pl

# The first of these that a result has is its main list.
_MAIN_LISTS = ("statistics", "rows", "windows", "events", "hits", "models", "groups", "specimens", "clips")
_ABOUT_THE_RUN = ("inputs", "settings", "model", "notes", "errors", "left_out")
# A list of numbers longer than this is a series, and gets a column.
_SHORT_LIST = 12
# Objects that may be null in every row, and still get their columns.
_FIELDS = {
    "probabilities": ("strong", "weak", "none"),
    "smallest_change": ("index", "when", "limit", "percent", "grade"),
    "ruling": ("grade", "reason", "ruled_by", "ruled_at"),
}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        return "; ".join(value) or None
    return orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _columns(name: str, cells: Sequence[Any]) -> Iterator[pl.Series]:
    """One column, or one for each key of nested objects."""
    kinds = set(map(type, cells)) - {type(None)}
    if any(issubclass(kind, np.ndarray | np.generic) for kind in kinds):
        yield from _columns(name, list(map(_plain, cells)))
    elif kinds == {dict} or not (name or cells):
        records = [cell or {} for cell in cells]
        for key in dict.fromkeys(chain.from_iterable(records)):
            yield from _columns(f"{name}.{key}" if name else str(key), [record.get(key) for record in records])
    elif kinds == {bool}:
        yield pl.Series(name, cells, pl.Boolean)
    elif kinds == {int} and max(map(abs, filter(None, cells)), default=0) < 2**53:
        yield pl.Series(name, cells, pl.Int64)
    elif float in kinds and kinds <= {int, float}:
        yield pl.Series(name, [cell if cell is None else float(cell) for cell in cells] if int in kinds else cells)
    else:
        yield pl.Series(name, cells if kinds <= {str} else list(map(_as_text, cells)), pl.String)


def _flattened(column: pl.Series) -> Iterator[pl.Series]:
    kind = column.dtype
    if isinstance(kind, pl.Struct):
        for field in column.struct.unnest().get_columns():
            yield from _flattened(field.alias(f"{column.name}.{field.name}"))
    elif isinstance(kind, pl.List) and kind.inner in (pl.String, pl.Enum, pl.Categorical, pl.Null):
        yield column.cast(pl.List(pl.String)).list.join("; ").replace("", None)
    elif column.name in _FIELDS and column.null_count() == len(column):
        yield from (column.alias(f"{column.name}.{field}") for field in _FIELDS[column.name])
    elif kind.is_nested():
        yield pl.Series(column.name, list(map(_as_text, column.to_list())), pl.String)
    elif kind.is_float() and not column.is_finite().all():
        yield column.set(~column.is_finite().fill_null(True), None)
    else:
        yield column


def _frame(columns: Iterator[pl.Series]) -> pl.DataFrame:
    """A user's column may be called "probabilities.weak" too."""
    named: dict[str, pl.Series] = {}
    for column in chain.from_iterable(map(_flattened, columns)):
        name = column.name
        while name in named:
            name += "_"
        named[name] = column
    return pl.DataFrame(named)


def _is_records(value: Any) -> bool:
    return isinstance(value, pl.DataFrame) or (isinstance(value, list) and bool(value) and isinstance(value[0], dict))


def _records(rows: Any) -> pl.DataFrame:
    return _frame(iter(rows.get_columns()) if isinstance(rows, pl.DataFrame) else _columns("", rows))


def _walk(path: str, node: Mapping[str, Any], figures: dict[str, Any], tables: dict[str, Any]) -> None:
    """Sort a result's leaves into single figures and tables. Series of one length, side by side, are one table."""
    series: dict[int, dict[str, Any]] = {}
    for key, raw in node.items():
        name, value = f"{path}.{key}" if path else str(key), _plain(raw)
        if isinstance(value, Mapping):
            _walk(name, value, figures, tables)
        elif _is_records(value):
            tables[name] = value
        elif not isinstance(value, list | tuple) or not value:
            figures[name] = value if value != [] else None
        elif all(isinstance(row, list | tuple) for row in value):
            tables[name] = [dict(enumerate(row, 1)) for row in value]
        elif len(value) > _SHORT_LIST and key != "notes":
            series.setdefault(len(value), {})[key] = value
        else:
            figures.update({f"{name}.{place}": each for place, each in enumerate(value, 1)})
    for columns in series.values():
        name = path if path and len(series) == 1 else f"{path}.{next(iter(columns))}".lstrip(".")
        tables[name] = _frame(chain.from_iterable(_columns(key, cells) for key, cells in columns.items()))


def _main_list(result: Mapping[str, Any]) -> str | None:
    return next((key for key in _MAIN_LISTS if isinstance(result.get(key), list | pl.DataFrame)), None)


def _marked(frame: pl.DataFrame, result: Mapping[str, Any]) -> pl.DataFrame:
    """Simulated data says so in every row, so that the mark survives copying and sorting."""
    if not result.get("simulated"):
        return frame
    return _frame(iter([*frame.get_columns(), pl.repeat(True, len(frame), eager=True).alias("simulated")]))


def _with_other_rows(frame: pl.DataFrame, result: Mapping[str, Any]) -> pl.DataFrame:
    """After the good rows, the bad ones and those left out, with the causes in last columns: no good cell moves."""
    causes: dict[int, list[str]] = {}
    for error in result.get("errors", ()):
        if "row" in error:
            causes.setdefault(error["row"], []).append(error["message"])
    others = {
        "error": {row: " ".join(messages) for row, messages in causes.items()},
        "left_out": {each["row"]: "{reason}: {text}".format(**each) for each in result.get("left_out", ())},
    }
    parts, last = [frame], []
    for name, texts in others.items():
        if texts:
            blank = pl.repeat(None, sum(map(len, parts)), dtype=pl.String, eager=True)
            last.append(blank.append(pl.Series(list(texts.values()))).alias(name))
            flagged = name == "error" and frame.schema.get("review") == pl.Boolean
            parts.append(pl.DataFrame({"row": list(texts)} | ({"review": True} if flagged else {})))
    if not last:
        return _marked(frame, result)
    whole = _marked(pl.concat(parts, how="diagonal_relaxed", rechunk=False), result)
    return _frame(iter([*whole.get_columns(), *(each.extend_constant(None, len(whole) - len(each)) for each in last)]))


def main_sheet(result: Mapping[str, Any]) -> pl.DataFrame:
    """The list that a result is about. A result of scores or indices is one row of them."""
    if "accuracy" not in result and (key := _main_list(result)):
        frame = _records(result[key])
        return _with_other_rows(frame, result) if key == "rows" else _marked(frame, result)
    figures: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    _walk("", {key: value for key, value in result.items() if key not in ("inputs", "settings")}, figures, tables)
    lists = [name for name in tables if name.partition(".")[0] not in _ABOUT_THE_RUN]
    if lists and not any(type(value) in (int, float) for value in figures.values()):
        return _marked(_records(tables[lists[0]]), result)
    return _records([figures])


def sheets_of(result: Mapping[str, Any]) -> dict[str, pl.DataFrame | Mapping[str, Any]]:
    """Every part of a result: the main list, a summary of single figures, and then each other list."""
    figures: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    _walk("", result, figures, tables)
    order = sorted(tables, key=lambda name: name.partition(".")[0] in _ABOUT_THE_RUN)
    frames = {name: _marked(_records(tables[name]), result) for name in order}
    main = _main_list(result)
    first = {main: frames.pop(main)} if main and main in frames else {}
    return {**first, "about" if "summary" in frames else "summary": figures, **frames}
