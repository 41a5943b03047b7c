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
#: A curve whose stiffness varies by less than this share is a straight line, as load against time is under load control.
_LEAST_BEND = 0.08


def _best_joints(x: Floats, y: Floats, joints: Integers, *, kinks: bool) -> tuple[float, Integers]:
    """Of the rows of ``joints`` (three indexes each), the one with the least squared error, and that error."""
    count = len(x)
    past = x[:, None] - x
    before, after = np.maximum(-past, 0), np.maximum(past, 0)
    basis = np.hstack([before**2, after**2, before, after, np.ones((count, 1)), x[:, None]])
    columns = np.hstack(
        [
            np.broadcast_to([4 * count, 4 * count + 1], (len(joints), 2)),
            joints + np.array([0, count, count]),
            *([joints + np.array([2, 3, 3]) * count] if kinks else []),
        ]
    )
    gram = (basis.T @ basis)[columns[:, :, None], columns[:, None, :]] + 1e-12 * np.eye(columns.shape[1])
    moments = (basis.T @ y)[columns]
    weights = np.linalg.solve(gram, moments[..., None])[..., 0]
    errors = y @ y - (weights * moments).sum(axis=1)
    edges = np.column_stack([np.zeros(len(joints), int), joints, np.full(len(joints), count - 1)])
    heights = (basis[edges[:, :, None], columns[:, None, :]] * weights[:, None, :]).sum(axis=2)
    slopes = np.diff(heights) / np.maximum(np.diff(x[edges]), 1e-9)
    ordered = (slopes[:, 0] <= slopes[:, 1]) & (slopes[:, 2] <= slopes[:, 1]) & (slopes[:, 3] <= slopes[:, 2])
    bent = slopes.min(axis=1) < (1 - _LEAST_BEND) * slopes[:, 1]
    errors = np.where(ordered & bent, np.maximum(errors, 1e-12), np.inf)
    best = int(np.argmin(errors))
    return float(errors[best]), joints[best]


def _search(x: Floats, y: Floats, *, kinks: bool) -> tuple[float, Integers]:
    step = max(2, len(x) * _COARSE_STEP // _POINTS)
    error, joints = _best_joints(x, y, np.array(list(combinations(range(step, len(x) - 2, step), 3))), kinks=kinks)
    moves = np.array(list(product(range(-step, step + 1), repeat=3)))
    for _ in range(8):
        near = joints + moves
        near = near[(np.diff(near, prepend=0, append=len(x) - 1) >= 2).all(axis=1)]
        nearer_error, nearer = _best_joints(x, y, near, kinks=kinks)
        if nearer_error >= error:
            break
        error, joints = nearer_error, nearer
    return error, joints


def _rising(values: Floats) -> Floats:
    """Scaled to end at 1, whichever sign the machine gives to compression."""
    rising: Floats = (values - values[0]) / ((values[-1] - values[0]) or np.inf)
    return rising


def find_stage_ends(time_s: Floats, load: Floats, deformation: Floats) -> Floats | None:
    """The times at which the first three stages end, for a curve that ends at its peak; None if it shows no stages.

    Without a displacement, time serves as ``deformation`` for a test run at a steady rate of displacement.
    """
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
    x = np.maximum.accumulate(_rising(x))
    if x[-1] <= 0 or np.ptp(y - np.polyval(np.polyfit(x, y, 1), x)) < 0.01:
        return None
    (smooth_error, smooth), (kinked_error, kinked) = (_search(x, y, kinks=kinks) for kinks in (False, True))
    if np.isinf(min(smooth_error, kinked_error)):
        return None
    # Kinks let the joints follow noise, so they must earn their place.
    ends: Floats = times[kinked if kinked_error < 0.7 * smooth_error else smooth]
    return ends
