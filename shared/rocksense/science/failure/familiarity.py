"""Whether a signal is like those that a model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocksense.science.failure.context import RECENT, Context
from rocksense.science.failure.mfcc import COEFFICIENTS, FILTERS
from rocksense.science.failure.windows import Fault
from rocksense.science.recording import Floats, Integers

#: c0 moves by this much for a decibel of gain.
_C0_PER_DB = np.sqrt(FILTERS) / 20
#: A ripple of about a decibel over the band is never a reason to flag.
_LEAST_SPREAD = 0.1
_LEAST_MARGIN_DB = 4.0
_DISTANCE_MARGIN = 1.2
_OCTAVES = 32
_VIEWS = (slice(0, COEFFICIENTS), RECENT)


def _octave(heard: Floats) -> Integers:
    return np.minimum(np.log2(np.maximum(heard, 1)).astype(np.int64), _OCTAVES - 1)


def _whiten(rows: Floats) -> tuple[Floats, Floats]:
    centre = rows.mean(axis=0)
    spread = (rows - centre).T @ (rows - centre) / len(rows) + _LEAST_SPREAD**2 * np.eye(COEFFICIENTS)
    return centre, np.linalg.inv(np.linalg.cholesky(spread))


def _distance(rows: Floats, centre: Floats, whitening: Floats) -> Floats:
    distance: Floats = np.linalg.norm(np.einsum("ij,rj->ri", whitening, rows - centre), axis=1)
    return distance


@dataclass(frozen=True)
class Familiarity:
    """Limits on the Mahalanobis distance of a window's MFCCs and of their recent mean, and on the noise floor.

    The floor is a channel's lowest c0 so far. Another gain moves it, even where the windows could pass for louder or
    quieter moments of a test. It can only fall, so ``floor_high`` has a limit for each doubling of the windows heard.
    """

    centres: Floats
    whitenings: Floats
    limits: Floats
    floor_low: Floats
    floor_high: Floats

    @classmethod
    def fit(cls, contexts: Sequence[Context], folds: Integers) -> "Familiarity":
        """Set the distance limits on specimens that the centre and spread have not seen. Give no silent rows."""
        fold = np.repeat(folds, [len(each.heard) for each in contexts])
        fits, limits = [], []
        for view in _VIEWS:
            rows = np.concatenate([each.features[:, view] for each in contexts])
            fits.append(_whiten(rows))
            distances = _distance(rows, *fits[-1])
            for held in np.unique(fold) if np.ptp(fold) else ():
                distances[fold == held] = _distance(rows[fold == held], *_whiten(rows[fold != held]))
            limits.append(max(_DISTANCE_MARGIN * np.quantile(distances, 0.995), np.sqrt(COEFFICIENTS)))
        lowest = np.array([each.floor.min() for each in contexts if each.floor.size])
        margin = max(_LEAST_MARGIN_DB * _C0_PER_DB, 2 * lowest.std())
        high = np.full(_OCTAVES, lowest.max())
        for each in contexts:
            np.maximum.at(high, _octave(each.heard), each.floor)
        centres, whitenings = zip(*fits, strict=True)
        high = np.maximum.accumulate(high[::-1])[::-1]
        return cls(
            np.array(centres), np.array(whitenings), np.array(limits), lowest.min(keepdims=True) - margin, high + margin
        )

    def faults(self, context: Context) -> Integers:
        unlike = np.zeros(len(context.heard), bool)
        for view, centre, whitening, limit in zip(_VIEWS, self.centres, self.whitenings, self.limits, strict=True):
            # The mean of a few windows wanders more than that of the many in training.
            settled = True if view is not RECENT else context.heard >= 5
            unlike |= (_distance(context.features[:, view], centre, whitening) > limit) & settled
        other = (context.floor < self.floor_low[0]) | (context.floor > self.floor_high[_octave(context.heard)])
        faults: Integers = (
            unlike * Fault.UNLIKE_TRAINING.value + (other & (context.heard > 0)) * Fault.OTHER_LEVEL.value
        )
        return faults

    def is_sound(self) -> bool:
        shapes = [(2, COEFFICIENTS), (2, COEFFICIENTS, COEFFICIENTS), (2,), (1,), (_OCTAVES,)]
        return [array.shape for array in vars(self).values()] == shapes
