"""A rate, and the pauses in a recording, from the times that its file gives."""

import itertools
import math

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import contradicted
from rocksense.formats.recordings.limits import MAX_SEGMENTS, at_most
from rocksense.science.recording import Floats, Segment

#: A step this many times the usual one is a pause. Times rounded for printing stay below it.
_PAUSE = 1.75
#: Below this step, times without a unit can only be seconds: as milliseconds they would mean more than 10 MHz.
_ONLY_SECONDS = 0.99e-4
_IF_ROUNDED = " (if the times are only rounded, give `--sample-rate-hz`)"
_BLOCK = 2**16
_USUAL_UNITS_S = (1.0, 1e-3, 1e-6, 1e-9)


def simplest(rate_hz: float, tolerance: float) -> float:
    """The roundest rate within a relative tolerance: a step of 1.9999999999999998e-05 s means 50 kHz."""
    rounded = (float(f"{rate_hz:.{digits}e}") for digits in range(12))
    return next((each for each in rounded if abs(each - rate_hz) <= tolerance * rate_hz), rate_hz)


def counts_evenly(values: Floats) -> bool:
    """Whether a column without a name is a clock. No sound rises by the same step, sample after sample."""
    with np.errstate(all="ignore"):
        steps = np.diff(values[:4096])
        return len(steps) >= 7 and bool((steps > 0).all() and np.mean(steps < _PAUSE * np.min(steps)) > 0.9)


def _uneven(file: str, what: str) -> InputError:
    return InputError(f"{file} is not evenly sampled: {what}. Nothing is resampled.", code="uneven_sampling")


def _runs(times: Floats, file: str) -> tuple[list[int], float, float]:
    """Where the unbroken runs begin and end, their step, and how well it is known, as a share of itself."""
    blocks = (np.diff(times[start : start + _BLOCK + 1]) for start in range(0, len(times) - 1, _BLOCK))
    extremes = np.array([(block.min(), block.max()) for block in blocks])
    shortest, longest, span = float(extremes.min()), float(extremes.max()), float(times[-1] - times[0])
    if (longest - shortest) * len(times) < shortest:  # A clock written in full, as most are.
        return [0, len(times)], span / (len(times) - 1), max(1e-12, 2 * (longest - shortest) / span)
    steps = np.diff(times)
    if not 0 < shortest <= longest < math.inf:
        raise _uneven(file, f"its time does not advance at sample {int(np.argmin(steps > 0)) + 2:,}{_IF_ROUNDED}")
    pauses = np.flatnonzero(steps > _PAUSE * np.median(steps[:: max(1, len(steps) // 1001)]))
    at_most(MAX_SEGMENTS, len(pauses), "pauses", file)
    edges = [0, *(pauses + 1).tolist(), len(times)]
    firsts, lasts = np.array(edges[:-1]), np.array(edges[1:]) - 1
    span = float((times[lasts] - times[firsts]).sum())
    step = span / (len(times) - len(firsts))
    # How far each sample is from where an even clock would have it.
    steps -= step
    steps[pauses] = 0.0
    rounding = max(float(steps.max()), -float(steps.min()))
    drift = np.cumsum(steps, out=steps)
    # Many pauses of a single sample are what rounding makes of another rate: 96 kHz in steps of 10 µs.
    stutters = len(pauses) > 10 and bool((times[pauses + 1] - times[pauses] < 2.5 * step).all())
    if max(drift.max(), -drift.min()) > step * math.sqrt(len(firsts)) or 8 * len(pauses) > len(times) or stutters:
        raise _uneven(file, f"the steps of its time column change{_IF_ROUNDED}")
    return edges, step, max(1e-12, 2 * rounding * len(firsts) / span)


def _rounded_from(times: Floats, step: float) -> bool:
    """Whether the times are an even clock's, printed with few decimals or with MATLAB's five figures."""
    steps = np.diff(times)
    resolution = steps.min(where=steps > 0, initial=np.inf)
    slack = resolution + 1e-4 * np.abs(times)
    return bool(np.isfinite(resolution) and (np.abs(times - times[0] - step * np.arange(len(times))) <= slack).all())


def from_times(
    times: Floats, unit_s: float | None, stated_hz: float | None, file: str
) -> tuple[float, tuple[Segment, ...], float]:
    """The rate, the segments on a clock that starts at the first sample, and that sample's own time."""
    units_s = [unit_s] if unit_s else [*_USUAL_UNITS_S, 1 / (stated_hz or 1)]
    with np.errstate(all="ignore"):
        try:
            edges, step, tolerance = _runs(times, file)
        except InputError:
            for each in units_s:
                if stated_hz and _rounded_from(times, 1 / (stated_hz * each)):
                    return stated_hz, (Segment(0, len(times), 0.0),), float(times[0]) * each
            raise
    if stated_hz is not None:
        fitting = [each for each in units_s if abs(step * each * stated_hz - 1) <= max(tolerance, 1e-4)]
        if not fitting:
            raise contradicted("--sample-rate-hz", file, f"has times that step by {step:.6g}, unlike {stated_hz:g} Hz")
        unit_s, rate_hz = fitting[0], stated_hz
    elif unit_s is not None or step < _ONLY_SECONDS:
        unit_s = unit_s or 1.0
        rate_hz = simplest(1 / step / unit_s, tolerance)
    else:
        raise InputError(
            f"{file} has times that step by {step:.6g}, in no stated unit. Give `--sample-rate-hz`.",
            code="missing_option",
        )
    segments = tuple(
        Segment(start, stop, float(times[start] - times[0]) * unit_s) for start, stop in itertools.pairwise(edges)
    )
    return rate_hz, segments, float(times[0]) * unit_s


def from_stamps(
    starts: list[int], stamps_s: list[float], samples: int, rate_hz: float, file: str
) -> tuple[Segment, ...]:
    """The segments of a channel whose blocks, from each of ``starts``, were stamped with a time."""
    late_s = np.diff(stamps_s) - np.diff(starts) / rate_hz
    if (np.diff(stamps_s) < 0).any():
        raise _uneven(file, "its clock runs backwards between two blocks")
    # Blocks cannot come early, so those that seem to show how unsteady the computer's clock was.
    slack_s = max(0.5 / rate_hz + 1e-6, -2 * late_s.min(initial=0.0))
    firsts = [0, *(np.flatnonzero(late_s > slack_s) + 1).tolist()]
    at_most(MAX_SEGMENTS, len(firsts), "pauses", file)
    stops = [*(starts[first] for first in firsts[1:]), samples]
    return tuple(
        Segment(starts[first], stop, stamps_s[first] - stamps_s[0]) for first, stop in zip(firsts, stops, strict=True)
    )
