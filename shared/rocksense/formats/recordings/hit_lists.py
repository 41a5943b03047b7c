"""Lists of hits as instruments store them, put in time order and narrowed to the channels asked for."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings.channels import choose, listing, settle_rate
from rocksense.formats.recordings.faults import damaged, empty
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.recording import Floats, Hits, Integers, Parametric


def choose_numbers(numbers: NDArray[Any], options: RecordingOptions, file: str) -> list[int]:
    """The instrument's numbers of the channels asked for, among those that have a hit."""
    if not len(numbers):
        raise empty(file, "hits")
    present = np.unique(numbers)
    if not (np.abs(present) < 2**31).all() or (present % 1).any():
        raise damaged(file, "a hit's channel is not a whole number")
    return [int(present[index]) for index in choose([str(int(number)) for number in present], options, file)]


def in_order(time_s: Floats, numbers: NDArray[Any], chosen: Sequence[int], file: str) -> tuple[Integers, Integers]:
    """The rows on the chosen channels in time order, and for each its position among those channels."""
    if not np.isfinite(time_s).all():
        raise damaged(file, "a hit has no time")
    position = np.full(len(numbers), -1)
    for index, number in enumerate(chosen):
        position[numbers == number] = index
    rows = np.flatnonzero(position >= 0)
    rows = rows[np.argsort(time_s[rows], kind="stable")]
    return rows, position[rows]


def gather(time_s: Floats, numbers: NDArray[Any], chosen: Sequence[int], file: str, **features: Floats) -> Hits:
    """``features`` are named as in ``Hits``; those left out are NaN."""
    rows, channel = in_order(time_s, numbers, chosen, file)
    columns = {each.name: np.full(len(rows), np.nan) for each in fields(Hits)[2:]}
    columns |= {name: np.asarray(values[rows], np.float64) for name, values in features.items()}
    for values in columns.values():
        values[np.isinf(values)] = np.nan
    return Hits(time_s[rows], channel, **columns)


def parametric(name: str, time_s: Floats, values: Floats, unit: str | None) -> dict[str, Parametric]:
    """The readings that are there, one a moment, in time order; nothing if there are none."""
    there = np.isfinite(time_s) & np.isfinite(values)
    moments, rows = np.unique(time_s[there], return_index=True)
    return {name: Parametric(moments, values[there][rows], unit)} if len(rows) else {}


def one_rate(rates_hz: NDArray[Any], numbers: NDArray[Any], options: RecordingOptions, file: str) -> float:
    if len(np.unique(rates_hz)) > 1:
        pairs = np.unique(np.column_stack([numbers, rates_hz]), axis=0)[:21]
        rates = listing([f"channel {number:g} at {rate:,.10g} Hz" for number, rate in pairs])
        raise InputError(
            f"{file} has waveforms at several rates ({rates}). Pick channels of one rate with `--channel`.",
            code="mixed_rates",
        )
    return settle_rate(float(rates_hz[0]), options, file)
