"""The four stages of a loading curve before its peak (the paper's Figures 17 and 23).

The paper divides its curves by eye. Here the curve is fitted by least squares with four joined pieces: one that
stiffens, a straight one, and two that soften, the last most. The joints are the stages' ends. As noise lets many
joints and shapes fit almost alike, the answer is their mean, each weighted by its posterior probability.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from rocksense.science.recording import Floats, Integers

STAGES = ("compaction", "elastic", "elastic-plastic", "plastic")
_POINTS, _COARSE_STEPS, _MOST_MOVES = 240, 30, 4
_LEAST_ROWS = 20
#: By its second half, the elastic-plastic stage has lost at least this share of the elastic stiffness.
_LEAST_SOFTENING = 0.1
#: The elastic stage carries at least this share of the peak load, and each later stage this share of the time.
_LEAST_ELASTIC, _LEAST_LATE = 0.18, 0.035
#: A dense rock may hardly compact: a first stage under this share of the time need not stiffen.
_NO_COMPACTION = 0.025
#: How the stiffness may rise to the elastic one, with prior odds: evenly, easing into it, also easing out of its first
#: value, or in three free arcs.
_TOES = {"even": 15, "eased": 5, "s-curve": 5, "free": 1}
#: Joints are tried this many points from the best ones so far. A try stands for the volume of joints around it.
_OFFSETS = np.array([-40, -28, -18, -11, -6, -3, -1, 0, 1, 3, 6, 11, 18, 28, 40])
_MOVES = np.array(list(product(_OFFSETS, repeat=3)))
_VOLUMES = np.array(list(product(np.gradient(_OFFSETS), repeat=3))).prod(axis=1)


class _Curve:
    """Least-squares fits of one curve, for many rows of ``joints`` (three indexes each) at once."""

    def __init__(self, x: Floats, y: Floats) -> None:
        before, after = np.maximum(x - x[:, None], 0), np.maximum(x[:, None] - x, 0)
        left = before / np.maximum(x - x[0], 1e-9)
        pieces = before**2, left**3, left**3 - left**4 / 2, after**2, before, after  # Each has a column a joint.
        self.x, self.y, self.basis = x, y, np.column_stack([*pieces, np.ones(len(x)), x])
        self._gram, self._moments = self.basis.T @ self.basis, self.basis.T @ y

    def fit(self, joints: Integers, toe: str, kinks: bool) -> tuple[Floats, Integers, Floats]:
        """Each row's squared error (infinite if it is not shaped as a test is), columns of the basis, and weights.

        With ``kinks`` the stiffness may jump at a joint.
        """
        x, y, count, (first, second, third) = self.x, self.y, len(self.x), joints.T
        start, end = np.zeros_like(first), np.full_like(first, count - 1)
        arc, eased, s_curve, softening, before, after, line = count * np.arange(7)
        toes = {
            "even": [arc + first],
            "eased": [eased + first],
            "s-curve": [s_curve + first],
            "free": [arc + first, arc + 2 * first // 3, arc + first // 3],
        }
        jumps = [before + first, after + second, after + third] if kinks else []
        columns = np.column_stack(
            [line + start, line + start + 1, *toes[toe], softening + second, softening + third, *jumps]
        )
        gram = self._gram[columns[:, :, None], columns[:, None, :]] + 1e-11 * np.eye(columns.shape[1])
        weights = np.linalg.solve(gram, self._moments[columns, None])[..., 0]
        errors = y @ y - (weights * self._moments[columns]).sum(axis=1)

        edges = np.column_stack([start, 9 * first // 10, first, second, (second + third) // 2, third, end])
        heights = np.einsum("jec,jc->je", self.basis[edges[:, :, None], columns[:, None, :]], weights)
        early, late, elastic, yielding, yielded, plastic = (np.diff(heights) / np.maximum(np.diff(x[edges]), 1e-9)).T
        shaped = (np.maximum(yielding, yielded / (1 - _LEAST_SOFTENING)) <= elastic) & (plastic <= yielded)
        shaped &= (np.maximum(early, late) <= elastic) | (first <= _NO_COMPACTION * count)
        shaped &= y[second] - y[first] >= _LEAST_ELASTIC
        shaped &= np.minimum(third - second, end - third) >= _LEAST_LATE * count
        return np.where(shaped, np.maximum(errors, 1e-9), np.inf), columns, weights


@dataclass(frozen=True)
class _Tries:
    """The joints around one shape's best, with what that best leaves unexplained, and how many terms it has."""

    joints: Integers
    errors: Floats
    odds: Floats
    residuals: Floats
    terms: int


def _search(curve: _Curve, toe: str, kinks: bool) -> _Tries:
    count = len(curve.x)
    step = max(2, count // _COARSE_STEPS)
    joints = np.array(list(combinations(range(max(2, step // 2), count - 2, step), 3)))
    best = int(curve.fit(joints, toe, kinks)[0].argmin())
    for _ in range(_MOST_MOVES):
        centre = joints[best]
        inside = (np.diff(centre + _MOVES, prepend=0, append=count - 1) >= 2).all(axis=1)
        joints = centre + _MOVES[inside]
        errors, columns, weights = curve.fit(joints, toe, kinks)
        best = int(errors.argmin())
        if np.isinf(errors[best]) or np.abs(joints[best] - centre).max() <= 1:
            break
    residuals = curve.y - curve.basis[:, columns[best]] @ weights[best]
    return _Tries(joints, errors, _TOES[toe] * _VOLUMES[inside], residuals, columns.shape[1])


def _mean_ends(shapes: list[_Tries], times: Floats) -> Floats | None:
    """Weigh every try by Schwarz's criterion; None if none is shaped as a test is."""
    best = min(shapes, key=lambda tries: float(tries.errors.min()))
    if np.isinf(best.errors.min()):
        return None
    # A real curve strays from any shape in slow waves, so it holds fewer independent points than it seems to.
    kinship = np.clip(best.residuals[1:] @ best.residuals[:-1] / (best.residuals @ best.residuals + 1e-300), 0, 1)
    points = max(float(len(times) * (1 - kinship) / (1 + kinship)), _LEAST_ROWS)
    merit = np.concatenate(
        [np.log(tries.odds) - (points * np.log(tries.errors) + tries.terms * np.log(points)) / 2 for tries in shapes]
    )
    joints = np.concatenate([tries.joints for tries in shapes])
    ends: Floats = np.average(times[joints], axis=0, weights=np.exp(merit - merit.max()))
    return ends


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
    approach = np.flatnonzero(load[: np.argmax(load > 0.3)] <= 0.003)
    contact = min(int(approach.max(initial=0)), len(load) - _LEAST_ROWS)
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
    curve = _Curve(x, y)
    return _mean_ends([_search(curve, *shape) for shape in product(_TOES, (False, True))], times)
