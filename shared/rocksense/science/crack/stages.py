"""The four stages of a loading curve before its peak (the paper's Figures 17 and 23).

The paper divides its curves by eye. Here the curve is fitted by least squares with four joined pieces: one that
stiffens, a straight one, and two that soften, the last most. The joints are the stages' ends.
"""

from itertools import combinations, product

import numpy as np

from rocksense.science.recording import Floats, Integers

STAGES = ("compaction", "elastic", "elastic-plastic", "plastic")
_POINTS, _COARSE_STEP = 240, 6
_LEAST_ROWS = 20
#: By its second half, the elastic-plastic stage has lost at least this share of the elastic stiffness.
_LEAST_SOFTENING = 0.1
#: The elastic stage carries at least this share of the peak load, and each later stage this share of the time.
_LEAST_ELASTIC, _LEAST_LATE = 0.18, 0.035
#: (kinks, toe), simplest first. A freer shape lets the joints follow noise, so it must cut the error by this factor.
_SHAPES, _WORTH_IT = ((False, False), (False, True), (True, False), (True, True)), 0.7


def _best_joints(x: Floats, y: Floats, joints: Integers, kinks: bool, toe: bool) -> tuple[float, Integers]:
    """Of the rows of ``joints`` (three indexes each), the one with the least squared error, and that error.

    With ``kinks`` the stiffness may jump at a joint. With ``toe`` the compaction stage bends in three arcs, not one.
    """
    count, (first, second, third) = len(x), joints.T
    past = x[:, None] - x
    before, after = np.maximum(-past, 0), np.maximum(past, 0)
    basis = np.hstack([before**2, after**2, before, after, np.ones((count, 1)), x[:, None]])
    start, end = np.zeros_like(first), np.full_like(first, count - 1)
    columns = np.column_stack(
        [
            *(start + 4 * count, start + 4 * count + 1, first, second + count, third + count),
            *((first + 2 * count, second + 3 * count, third + 3 * count) if kinks else ()),
            *((first // 3, 2 * first // 3) if toe else ()),
        ]
    )
    gram = (basis.T @ basis)[columns[:, :, None], columns[:, None, :]] + 1e-11 * np.eye(columns.shape[1])
    moments = (basis.T @ y)[columns]
    weights = np.linalg.solve(gram, moments[..., None])[..., 0]
    errors = y @ y - (weights * moments).sum(axis=1)

    edges = np.column_stack([start, 9 * first // 10, first, second, (second + third) // 2, third, end])
    heights = (basis[edges[:, :, None], columns[:, None, :]] * weights[:, None, :]).sum(axis=2)
    early, late, elastic, yielding, yielded, plastic = (np.diff(heights) / np.maximum(np.diff(x[edges]), 1e-9)).T
    shaped = np.maximum(yielding, yielded / (1 - _LEAST_SOFTENING)) <= elastic
    shaped &= (np.maximum(early, late) <= elastic) | (first <= _COARSE_STEP)  # A dense rock may hardly compact.
    shaped &= (y[second] - y[first] >= _LEAST_ELASTIC) & (
        np.minimum(third - second, end - third) >= _LEAST_LATE * count
    )
    errors = np.where(shaped & (plastic <= yielded), np.maximum(errors, 1e-9), np.inf)
    best = int(np.argmin(errors))
    return float(errors[best]), joints[best]


def _search(x: Floats, y: Floats, kinks: bool, toe: bool) -> tuple[float, Integers]:
    step = max(2, len(x) * _COARSE_STEP // _POINTS)
    error, joints = _best_joints(x, y, np.array(list(combinations(range(step, len(x) - 2, step), 3))), kinks, toe)
    moves = np.array(list(product(range(-step, step + 1), repeat=3)))
    for _ in range(8):
        near = joints + moves
        near = near[(np.diff(near, prepend=0, append=len(x) - 1) >= 2).all(axis=1)]
        nearer_error, nearer = _best_joints(x, y, near, kinks, toe)
        if nearer_error >= error:
            break
        error, joints = nearer_error, nearer
    return error, joints


def _rising(values: Floats) -> Floats:
    """Scaled to end at 1, whichever sign the machine gives to compression."""
    rising: Floats = (values - values[0]) / ((values[-1] - values[0]) or np.inf)
    return rising


def _bend(x: Floats, y: Floats) -> float:
    """The deviation from the best straight line."""
    line = np.column_stack([x, np.ones(len(x))])
    return float(np.std(y - line @ np.linalg.lstsq(line, y)[0]))


def find_stage_ends(time_s: Floats, load: Floats, deformation: Floats) -> Floats | None:
    """The times at which the first three stages end, for a curve that ends at its peak; None if it shows no stages.

    Without a displacement, time serves as ``deformation`` for a test run at a steady rate of displacement.
    """
    from scipy.optimize import isotonic_regression

    if len(load) < _LEAST_ROWS:
        return None
    load = _rising(load)
    # The machine's approach, before the platen touches, would only dilute the fit.
    contact = min(int(np.flatnonzero(load <= 0.003)[-1]), len(load) - _LEAST_ROWS)
    # Unloading and reloading belong to no stage: only rows near a new greatest load count.
    rows = np.arange(contact, len(load))
    rows = rows[load[rows] >= np.maximum.accumulate(load[rows]) - 0.08]
    if len(rows) < _LEAST_ROWS:
        return None
    starts = np.unique(np.linspace(0, len(rows), _POINTS, endpoint=False).astype(int))
    sizes = np.diff(starts, append=len(rows))
    times, x, y = (np.add.reduceat(values[rows], starts) / sizes for values in (time_s, deformation, load))
    x = _rising(x)
    # Under displacement control the clock is the better gauge: it has none of the transducer's noise.
    clock = _rising(times)
    x = clock if _bend(clock, x) < min(0.015, 0.2 * _bend(clock, y)) else isotonic_regression(x).x
    if x[-1] <= 0 or _bend(x, y) < 0.003:
        return None
    error, joints = np.inf, None
    for shape in _SHAPES:
        if (found := _search(x, y, *shape))[0] < _WORTH_IT * error:
            error, joints = found
    return None if joints is None else times[joints]
