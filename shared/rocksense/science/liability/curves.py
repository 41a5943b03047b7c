"""RC, KE, WET and DT from one test's load, displacement and time.

RC  = peak load, less the zero, over the area     KE = work before the peak over work after it
WET = recovered over lost work in an unloading    DT = time from the peak to complete failure
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rocksense.errors import InputError
from rocksense.science.liability.corners import departure, noise_of, smooth, summit, value_at
from rocksense.science.liability.standard import Floats

#: DT is a number only from a log with this many steps in the fall, none longer than this.
MIN_FALL_STEPS = 10
MAX_STEP_S = 0.1
#: A load that settles under this share of the peak is residual: the failure is complete.
RESIDUAL_SHARE = 0.2
#: The standard unloads at 75–85 % of the peak. A little further out WET is given with a note.
UNLOADING_SHARES = (0.7, 0.9)


class Reading(NamedTuple):
    """A value; or the reason that there is none, with what bounds the curve does give."""

    value: float | None = None
    reason: str | None = None
    above: float | None = None
    below: float | None = None


class Unloading(NamedTuple):
    """Samples: where it starts, where it is lowest, and where reloading has made up for it."""

    top: int
    bottom: int
    rejoined: int


@dataclass
class Curve:
    """A test with compression positive and the load's zero removed, and the samples that matter.

    ``peak`` is None if the specimen did not fail in this log, and ``end`` if its failure is not complete there.
    """

    load: Floats
    travel: Floats | None
    zero: float
    noise: float
    highest: float
    peak: int | None = None
    end: int | None = None
    #: The last sample of the test itself, before any withdrawal of the ram.
    last: int = 0
    #: ``end`` between samples.
    end_exactly: float = 0.0
    unloadings: list[Unloading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _first(condition: np.ndarray, otherwise: int) -> int:
    return int(condition.argmax()) if condition.any() else otherwise


def _without_spikes(load: Floats, noise: float, notes: list[str]) -> Floats:
    """A single sample far from two neighbours that agree is a glitch of the logger."""
    between = (load[2:] + load[:-2]) / 2
    far = 0.2 * np.ptp(np.quantile(load, [0.002, 0.998])) + 10 * noise + 3 * np.abs(load[2:] - load[:-2])
    spikes = np.flatnonzero(np.abs(load[1:-1] - between) > far)
    if len(load) < 100 or not 0 < len(spikes) <= len(load) / 100:
        return load
    notes.append(f"Single-sample spikes in the load were passed over: {len(spikes)}.")
    load = load.copy()
    load[spikes + 1] = between[spikes]
    return load


def _direction(load: Floats) -> float:
    """Compression is where the load is furthest from 0, unless the curve's one hump plainly points the other way."""
    sign = 1.0 if load.max() >= -load.min() else -1.0
    hump, dip = ((way * load).max() - (way * load[[0, -1]]).max() for way in (sign, -sign))
    return -sign if hump < 0.1 * np.ptp(load) < dip / 3 else sign


def _zero(load: Floats, smoothed: Floats, noise: float, notes: list[str]) -> float:
    """The level before loading. A lower one at which the log comes to rest shows that this was a preload."""
    top = int(smoothed.argmax())
    rise = smoothed[top] - smoothed[0]
    count = max(1, min(top, _first(smoothed > smoothed[0] + max(0.05 * rise, 10 * noise), top)))
    lead_in, start = departure(np.arange(count, dtype=np.float64), load[:count])
    tail = load[-max(5, len(load) // 200) :]
    at_rest = len(load) >= 30 and np.ptp(tail) <= 6 * noise + 1e-4 * np.ptp(load)
    if at_rest and tail.mean() < start - 3 * noise - 0.01 * rise and abs(tail.mean()) < abs(start):
        return float(tail.mean())
    returns = abs(load[-1] - start) < 0.1 * rise
    if start > 0.25 * smoothed[top] and not returns and (lead_in < max(5, count / 2) or rise < start):
        notes.append("The log starts under load, so its zero cannot be checked. The load is taken as it reads.")
        return 0.0
    return start


def _descents(smoothed: Floats, highest: float) -> list[Unloading]:
    """Each fall from over a fifth of the highest load to under half of its own top, until the load is back there."""
    record = np.maximum.accumulate(smoothed)
    tops = np.flatnonzero(smoothed == record)
    stops = np.append(tops[1:], len(smoothed))
    deep = (np.minimum.reduceat(smoothed, tops) < 0.5 * record[tops]) & (record[tops] > 0.2 * highest)
    found = []
    for top, stop in zip(tops[deep].tolist(), stops[deep].tolist(), strict=True):
        # Of several cycles to the same load, the first is the one that lost the energy.
        part = smoothed[top:stop]
        again = _first(part - np.minimum.accumulate(part) > 0.25 * part[0], len(part))
        found.append(Unloading(top, top + int(part[:again].argmin()), stop))
    return found


def _is_unloading(descent: Unloading, load: Floats, travel: Floats | None, noise: float) -> bool:
    """In an unloading the ram goes back as the load falls. In a failure it goes on, or stays."""
    if travel is None:
        return descent.rejoined < len(load)
    span = slice(descent.top, descent.bottom + 1)
    midway = np.abs(load[span] / load[descent.top] - 0.55) < 0.3
    retreat = travel[descent.top] - travel[span][midway]
    return len(retreat) >= (3 if noise else 1) and np.median(retreat) > 0.04 * abs(travel[descent.top] - travel[0])


def _find_end(curve: Curve, smoothed: Floats, peak: int) -> None:
    """Complete failure is where the load arrives at zero, or at a residual level that it then keeps."""
    load, fall = curve.load[peak : curve.last + 1], smoothed[peak : curve.last + 1]
    floor = max(fall.min(), 0.0)
    if min(floor, load[-1]) > RESIDUAL_SHARE * curve.highest:
        return
    drop = curve.highest - floor
    landed = _first(load <= floor + 0.02 * drop, len(load) - 1)
    start = min(_first(load < floor + min(0.8, max(0.25, 40 * curve.noise / drop)) * drop, landed), landed)
    stop = min(len(load), landed + max(10, landed - start))
    if landed - start < 3:  # The last of the load went within a step or two.
        arrival, level = float(_first(load <= load[landed:stop].min() + 5 * curve.noise, landed)), float(load[stop - 1])
    else:
        backward, level = departure(-np.arange(start, stop, dtype=np.float64)[::-1], load[start:stop][::-1])
        arrival = -backward
    if level > 0.01 * curve.highest + 2 * curve.noise:
        if len(load) - 1 - arrival < max(3, 0.1 * arrival):
            return
        curve.notes.append(
            f"Failure is taken as complete at a residual load of {level / curve.highest:.0%} of the peak."
        )
    curve.end_exactly, curve.end = peak + arrival, peak + round(arrival)


def trace_curve(load: Floats, displacement: Floats | None) -> Curve:
    """Find a test's zero, unloadings, peak and end. The traces may have any unit, offset and sign."""
    notes: list[str] = []
    noise = noise_of(load)
    if len(load) < 3 or np.ptp(load) <= 12 * noise or np.abs(load).max() > 1e100:
        raise InputError("The load never rises clear of its noise, so this is no test curve.", code="flat_curve")
    load = _without_spikes(load, noise, notes)
    smoothed = smooth(load, noise)
    sign = _direction(smoothed)
    zero = _zero(sign * load, sign * smoothed, noise, notes)
    load, smoothed = sign * load - zero, sign * smoothed - zero
    peak, height = summit(load, smoothed, noise)
    if height <= 0:
        raise InputError("The load never rises above its zero, so this is no test curve.", code="flat_curve")
    travel = steady = None
    if displacement is not None and np.ptp(displacement) > 12 * noise_of(displacement):
        travel = (displacement - displacement[0]) * (-1 if displacement[peak] < displacement[0] else 1)
        steady = smooth(travel, noise_of(travel))
    # The strength is the highest reading, but noise may add no more than half a per cent to it.
    curve = Curve(
        load, travel, sign * zero, noise, min(float(load.max()), 1.005 * height), last=len(load) - 1, notes=notes
    )
    curve.unloadings = [each for each in _descents(smoothed, height) if _is_unloading(each, smoothed, steady, noise)]
    ends_unloaded = any(each.rejoined == len(load) for each in curve.unloadings)
    if not ends_unloaded and height - min(smoothed[peak:].min(), load[-1] + 3 * noise) > 0.02 * height + 3 * noise:
        curve.peak = peak
        if travel is not None:
            withdrawn = np.maximum.accumulate(travel[peak:]) - travel[peak:] > 0.2 * travel[peak] + 8 * noise_of(travel)
            curve.last = peak + _first(withdrawn, len(withdrawn)) - 1
        _find_end(curve, smoothed, peak)
    return curve


def _work(curve: Curve, travel: Floats, samples: np.ndarray | slice) -> float:
    """The area under a stretch of the curve. Unsmoothed, the two noises' products would add up along it."""
    return float(np.trapezoid(smooth(curve.load[samples], 3 * curve.noise), travel[samples]))


def on_envelope(curve: Curve, stop: int) -> np.ndarray:
    """The samples up to ``stop`` that lie in no earlier loop of unloading and reloading."""
    kept = np.ones(stop + 1, bool)
    for top, bottom, rejoined in curve.unloadings:
        if rejoined <= stop and curve.travel is not None:
            kept[top + 1 : bottom + _first(curve.travel[bottom:stop] >= curve.travel[top], stop - bottom)] = False
    return np.flatnonzero(kept)


_UNBROKEN = "the specimen does not fail in this log"
_UNFINISHED = "the curve stops before the failure is complete"
_NO_TRAVEL = "there is no displacement, or it does not change"


def strength(curve: Curve, mpa_per_unit: float) -> Reading:
    if curve.peak is None:
        return Reading(reason=_UNBROKEN, above=curve.highest * mpa_per_unit)
    return Reading(curve.highest * mpa_per_unit)


def bursting_energy(curve: Curve) -> Reading:
    peak, end = curve.peak, curve.last if curve.end is None else curve.end
    if peak is None or curve.travel is None:
        return Reading(reason=_UNBROKEN if peak is None else _NO_TRAVEL)
    if curve.load[0] > 0.25 * curve.highest:
        return Reading(reason="the log starts under load, so the work before the peak is not all there")
    travel, noise = curve.travel.copy(), noise_of(curve.travel)
    travel[peak] = value_at(travel, peak, noise, peak // 4, (end - peak) // 2)
    before, after = _work(curve, travel, on_envelope(curve, peak)), _work(curve, travel, slice(peak, end + 1))
    if before <= 0:
        return Reading(reason="the displacement does not grow with the load")
    if curve.end is None:
        return Reading(reason=_UNFINISHED, below=before / after if after > 3 * noise * curve.highest else None)
    if after <= 3 * noise * curve.highest:
        least = before / (4 * noise * curve.highest) if noise else None
        return Reading(reason="the displacement after the peak is too small to measure", above=least)
    if end - peak < 3 and curve.noise:
        return Reading(reason="the load falls within two samples, so the curve after the peak is not known")
    return Reading(before / after)


def elastic_energy(curve: Curve) -> tuple[Reading, Unloading | None]:
    """Also the unloading that was used: the one nearest 80 % of the peak."""
    if curve.travel is None or not curve.unloadings:
        return Reading(reason="the curve has no unloading" if curve.travel is not None else _NO_TRAVEL), None
    load, travel, noise = curve.load, curve.travel.copy(), noise_of(curve.travel)
    aim = 1.0 if curve.peak is None else 0.8
    top, bottom, rejoined = min(curve.unloadings, key=lambda each: abs(load[each.top] / curve.highest - aim))
    start = max([each.rejoined for each in curve.unloadings if each.rejoined <= top], default=0)
    turn, _ = summit(travel[start:bottom], smooth(travel, noise)[start:bottom], noise)
    top = start + turn
    share = value_at(load, top, curve.noise, turn // 4, (bottom - top) // 2) / curve.highest
    if curve.peak is None:
        curve.notes.append("The specimen does not fail here, so check that it was unloaded at 75–85 % of its strength.")
    elif not UNLOADING_SHARES[0] <= share <= UNLOADING_SHARES[1]:
        return Reading(reason=f"the unloading starts at {share:.0%} of the peak, not near 75–85 %"), None
    elif not 0.745 <= share <= 0.855:
        curve.notes.append(f"The unloading starts at {share:.0%} of the peak, outside the standard's 75–85 %.")
    if load[bottom] > 0.25 * share * curve.highest:
        return Reading(reason="the unloading stops before the load is nearly off"), None
    travel[top] = value_at(travel, top, noise, turn // 4, (bottom - top) // 2)
    # The last of the unloading, down to zero, goes on at the slope of its lower part.
    lower = slice(min(top + _first(load[top:bottom] < 0.5 * load[top], 0), bottom - 1), bottom + 1)
    compliance = max(np.polyfit(load[lower], travel[lower], 1)[0], 0.0)
    recovered = compliance * max(load[bottom], 0) ** 2 / 2 - _work(curve, travel, slice(top, bottom + 1))
    lost, used = _work(curve, travel, on_envelope(curve, top)) - recovered, Unloading(top, bottom, rejoined)
    if recovered <= 0 or lost <= recovered / 200:
        return Reading(reason="the unloading shows no measurable loss of energy"), used
    return Reading(recovered / lost), used


def failure_time(curve: Curve, time_s: Floats) -> Reading:
    """In ms. A log too coarse for a number places the peak and the end to within a step each."""
    peak, end = curve.peak, curve.last if curve.end is None else curve.end
    if peak is None:
        return Reading(reason=_UNBROKEN)
    # A logger that speeds up at failure shows where the fall starts, among samples that noise cannot tell apart.
    steps = np.diff(time_s[peak : end + 1])
    if len(steps) >= MIN_FALL_STEPS and (slow := _first(steps < 3 * np.median(steps), 0)):
        peak += slow * bool(curve.load[peak + slow] > curve.highest - 6 * curve.noise)
    least = 1e3 * float(time_s[end - 1] - time_s[peak + 1]) if end - peak > 2 else 0.0
    if curve.end is None:
        return Reading(reason=_UNFINISHED, above=least or None)
    step = float(np.diff(time_s[peak : end + 1]).max(initial=0))
    if end - peak < MIN_FALL_STEPS or not 0 < step <= MAX_STEP_S * 1.01:
        most = 1e3 * float(time_s[end] - time_s[max(peak - 1, 0)])
        return Reading(
            None, f"a log with a step of {1e3 * step:.4g} ms is too coarse for it", least or None, most or None
        )
    return Reading(1e3 * float(np.interp(curve.end_exactly, np.arange(len(time_s)), time_s) - time_s[peak]))
