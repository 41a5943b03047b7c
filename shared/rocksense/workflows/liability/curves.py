"""Indices from a test machine's curves, for one specimen or for a list of them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, cast

import numpy as np
import polars as pl
from typing_extensions import TypedDict

from rocksense.errors import InputError
from rocksense.formats.load_log import LoadLog, read_load_log
from rocksense.formats.model_file import ModelSummary
from rocksense.formats.source import Source, SourceLike, as_source
from rocksense.formats.tables import CURVES, ListOptions, LoadLogOptions, RowError
from rocksense.formats.tables import INDICES as INDEX_TABLE
from rocksense.formats.tables.headers import candidates
from rocksense.formats.tables.lists import listed_path, read_list
from rocksense.science.liability import curves
from rocksense.science.liability.curves import Curve, Reading
from rocksense.science.liability.standard import INDICES
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.inputs import InputSummary, summarise
from rocksense.workflows.liability.grading import GradeCounts, as_rows, grade_samples
from rocksense.workflows.liability.model import AnyModel, as_model
from rocksense.workflows.liability.rows import GradedRow, bound_text
from rocksense.workflows.liability.samples import LARGEST_INDEX, Samples, by_group
from rocksense.workflows.liability.settings import Shape

#: The standard loads a DT specimen at 0.5–1 MPa/s. Far under that, the machine sets the fall's length.
SLOW_MPA_PER_S = 0.1
_PLOTTED = 600
_NAMES = dict(zip(INDICES, ("DT", "WET", "KE", "RC"), strict=True))


class Bound(TypedDict):
    above: float | None
    below: float | None


class Indices(TypedDict):
    """An index that the curve cannot give is null, with its ``reasons`` entry and any ``bounds`` on it."""

    rc_mpa: float | None
    ke: float | None
    wet: float | None
    dt_ms: float | None
    reasons: dict[str, str]
    bounds: dict[str, Bound]
    loading_rate_mpa_per_s: float | None
    notes: list[str]


class Plot(TypedDict):
    """The curve, thinned, with its zero removed. ``marks`` and ``envelope`` hold positions in these lists."""

    load: list[float]
    displacement: list[float] | None
    time: list[float]
    units: dict[str, str | None]
    marks: dict[str, int]
    envelope: list[int]


class CurveIndices(Indices):
    result: Literal["liability.indices"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    load_zero: float
    plot: Plot


class SpecimenIndices(Indices):
    """``counted`` names the indices that went into the group's means."""

    specimen: str
    group: str
    counted: list[str]


class GroupIndices(TypedDict):
    """``rows`` are the graded groups."""

    result: Literal["liability.groups"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    model: ModelSummary
    counts: GradeCounts
    rows: list[GradedRow]
    specimens: list[SpecimenIndices]
    errors: list[RowError]
    notes: list[str]


def _plot(log: LoadLog, curve: Curve, unloading: curves.Unloading | None, mpa_per_unit: float | None) -> Plot:
    marks = {"peak": curve.peak, "end": curve.end, "last": curve.last}
    marks |= {"unloading": unloading.top, "unloaded": unloading.bottom} if unloading else {}
    named = {name: sample for name, sample in marks.items() if sample is not None}
    edges = sorted({0, *named.values(), len(curve.load) - 1})
    # Each stretch between marks gets its own share of points, since the fall may be a thousandth of the test.
    stretches = [np.linspace(start, stop, _PLOTTED // 2).round() for start, stop in pairwise(edges)]
    kept = np.unique(np.concatenate(stretches)).astype(np.intp)
    envelope = curves.on_envelope(curve, len(curve.load) - 1)
    return Plot(
        load=(curve.load[kept] * (mpa_per_unit or 1)).tolist(),
        displacement=None if curve.travel is None else curve.travel[kept].tolist(),
        time=(log.time.values[kept] - log.time.values[0] if log.time else kept.astype(float)).tolist(),
        units={
            "load": "MPa" if mpa_per_unit else log.load.unit,
            "displacement": log.displacement.unit if log.displacement else None,
            "time": log.time.unit if log.time else "samples",
        },
        marks={name: int(np.searchsorted(kept, sample)) for name, sample in named.items()},
        envelope=np.flatnonzero(np.isin(kept, envelope)).tolist(),
    )


def _loading_rate(log: LoadLog, curve: Curve, mpa_per_unit: float | None) -> float | None:
    """Between 30 % and 60 % of the peak."""
    if not (mpa_per_unit and log.time and log.time.unit):
        return None
    low, high = (int((curve.load >= share * curve.highest).argmax()) for share in (0.3, 0.6))
    seconds = log.time.values[high] - log.time.values[low]
    return float((curve.load[high] - curve.load[low]) * mpa_per_unit / seconds) if seconds > 0 else None


def _significant(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.5g}")


def _as_range(bound: Bound) -> tuple[float, float]:
    above, below = bound["above"], bound["below"]
    return float(np.nextafter(above, np.inf)) if above else 0.0, float(np.nextafter(below, 0)) if below else np.inf


def indices(curve: SourceLike, shape: Shape | None = None, *, options: LoadLogOptions | None = None) -> CurveIndices:
    """RC, KE, WET and DT of one specimen. Only RC needs the load's unit and the shape, and only DT the time's unit."""
    source, shape = as_source(curve), shape or Shape()
    log = read_load_log(source, options)
    traced = curves.trace_curve(log.load.values, log.displacement.values if log.displacement else None)
    mpa_per_unit = 1.0 if log.load.unit == "MPa" else None
    if log.load.unit == "kN" and shape.area_mm2:
        mpa_per_unit = 1e3 / shape.area_mm2
    lacking = "the load's unit is not known; give `--load-unit`"
    if log.load.unit:
        lacking = "the loaded area is not known; give `--diameter-mm`, or `--width-mm` for a prism"
    wet, unloading = curves.elastic_energy(traced)
    readings = {
        "rc_mpa": curves.strength(traced, mpa_per_unit) if mpa_per_unit else Reading(reason=lacking),
        "ke": curves.bursting_energy(traced),
        "wet": wet,
        "dt_ms": Reading(reason="there is no time column; name it with `--time-column`"),
    }
    if log.time:
        unitless = Reading(reason="the time's unit is not known; give `--time-unit`")
        readings["dt_ms"] = curves.failure_time(traced, log.time.values) if log.time.unit else unitless
    reasons = {key: each.reason for key, each in readings.items() if each.reason}
    bounds = {
        key: Bound(above=_significant(each.above), below=_significant(each.below))
        for key, each in readings.items()
        if each.above or each.below
    }
    notes = [
        f"{_NAMES[key]} is not given: {reason}."
        + (f" The curve shows only {bound_text(key, *_as_range(bounds[key]))}." if key in bounds else "")
        for key, reason in reasons.items()
    ]
    rate = _loading_rate(log, traced, mpa_per_unit)
    if rate is not None and rate < SLOW_MPA_PER_S and (readings["dt_ms"].value or "dt_ms" in bounds):
        notes.append(f"The load rose by {rate:.2g} MPa/s. The standard measures DT at 0.5–1 MPa/s.")
    across = shape.diameter_mm or shape.width_mm
    if across and shape.height_mm and not 1.8 <= shape.height_mm / across <= 2.2:
        notes.append(f"The specimen is {shape.height_mm / across:.2g} times as high as wide. RC is not corrected to 2.")
    return CurveIndices(
        result="liability.indices",
        simulated=log.simulated,
        inputs=summarise([source]),
        settings=dict(vars(shape)),
        rc_mpa=_significant(readings["rc_mpa"].value),
        ke=_significant(readings["ke"].value),
        wet=_significant(readings["wet"].value),
        dt_ms=_significant(readings["dt_ms"].value),
        reasons=reasons,
        bounds=bounds,
        loading_rate_mpa_per_s=_significant(rate),
        load_zero=float(traced.zero),
        notes=[*notes, *traced.notes, *log.notes],
        plot=_plot(log, traced, unloading, mpa_per_unit),
    )


def _counted(found: CurveIndices, purpose: str | None) -> dict[str, tuple[float, float]]:
    """The ranges that count toward the group's means.

    A specimen that is named for some indices gives those, bounds included. Any other gives its numbers, bar a slow DT.
    """
    values = cast(dict[str, Any], found)
    numbers = {key: (values[key], values[key]) for key in INDICES if values[key] is not None}
    if purpose is None:
        slow = (found["loading_rate_mpa_per_s"] or np.inf) < SLOW_MPA_PER_S
        return {key: each for key, each in numbers.items() if not (slow and key == "dt_ms")}
    names = purpose.translate(str.maketrans(",;+、，", "     ")).split()
    wanted = [key for key in candidates(names, INDEX_TABLE, {}) if key in INDICES]
    if len(wanted) != len(names):
        raise InputError(f"its index is {purpose!r}, and must name DT, WET, KE or RC.")
    known = {key: _as_range(bound) for key, bound in found["bounds"].items()} | numbers
    return {key: known[key] for key in wanted if key in known}


def _sized(shape: Shape, sizes: dict[str, float]) -> Shape:
    """A row's own sizes, and ``shape``'s for the rest. A list may hold both cylinders and prisms."""
    if "diameter_mm" in sizes:
        shape = replace(shape, width_mm=None, depth_mm=None)
    elif "width_mm" in sizes:
        shape = replace(shape, diameter_mm=None)
    return replace(shape, **sizes)


def group_indices(
    table: SourceLike,
    by: str | None = None,
    shape: Shape | None = None,
    *,
    model: AnyModel = None,
    options: LoadLogOptions | None = None,
    table_options: ListOptions | None = None,
    find: Callable[[str], Source] | None = None,
    runner: Runner = LOCAL,
) -> GroupIndices:
    """Indices of each curve in a table, and the grade of each group's means; without ``by``, of all as one group.

    The table has a ``curve`` column of paths, relative to it unless ``find`` opens them. Sizes that it leaves out are
    ``shape``'s. An optional ``index`` column says which indices a specimen was tested for. ``options`` are for the
    curves, and ``table_options`` for the table.
    """
    source, shape, usable = as_source(table), shape or Shape(), as_model(model)
    listed = read_list(source, CURVES, table_options, options.encoding if options else None)
    find = find or (lambda name: as_source(listed_path(source.path(), name)))
    groups = listed.text(by) if by else pl.Series("group", ["all"] * len(listed), pl.String)
    names, purposes = (listed.text(key) if key in listed else [None] * len(listed) for key in ("specimen", "index"))
    low, high = np.zeros((4, len(listed))), np.full((4, len(listed)), np.inf)
    specimens, errors, sources, simulated = [], list(listed.errors), [source], listed.simulated
    for place, (row, name) in enumerate(zip(listed.rows.tolist(), listed.text("curve"), strict=True)):
        runner.progress("Reading curves", place / len(listed))
        sizes = {key: float(cell) for key in vars(shape) if not np.isnan(cell := listed.numbers[key][place])}
        try:
            found = indices(curve := find(name), _sized(shape, sizes), options=options)
            counted = _counted(found, purposes[place])
        except InputError as error:
            errors.append(RowError(row=row, column="curve", value=name, message=f"Row {row}, {name}: {error}"))
            continue
        for key, (least, most) in counted.items():
            low[INDICES.index(key), place], high[INDICES.index(key), place] = min(least, LARGEST_INDEX), most
        sources.append(curve)
        simulated |= found["simulated"]
        fields = {key: value for key, value in found.items() if key in Indices.__required_keys__}
        heading = {"specimen": names[place] or name, "group": groups[place] or ""}
        specimens.append(cast(SpecimenIndices, {**heading, **fields, "counted": list(counted)}))
    good = ~np.isin(listed.rows, [error["row"] for error in errors])
    samples = by_group(Samples(listed.rows[good], low[:, good], high[:, good], errors=errors), groups.filter(good))
    graded, columns = grade_samples(samples, usable)
    return GroupIndices(
        result="liability.groups",
        simulated=simulated or graded["simulated"],
        inputs=summarise(sources),
        settings={**vars(shape), "by": by},
        model=graded["model"],
        counts=graded["counts"],
        rows=as_rows(columns),
        specimens=specimens,
        errors=graded["errors"],
        notes=graded["notes"] + listed.notes,
    )
