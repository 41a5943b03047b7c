"""The Gutenberg–Richter b-value of hit amplitudes, by Aki's maximum-likelihood estimate on magnitudes of dB/20."""

import numpy as np

from rocksense.science.recording import Floats, Integers


def _excess_db(amplitude_db: Floats) -> Floats:
    """Decibels above the smallest hit. Whole decibels stand for bins, the lowest of which starts half a step lower."""
    excess: Floats = amplitude_db - amplitude_db.min() + (0.0 if (amplitude_db % 1).any() else 0.5)
    return excess


def b_values(amplitude_db: Floats, hits: int, step: int) -> tuple[Integers, Floats]:
    """b = log10(e) / (mean M − least M) of each run of ``hits`` hits, one every ``step``, with its last hit's index.

    The least magnitude is that of all the hits. A run that never rises above it is left out.
    """
    if amplitude_db.size < max(hits, 2) or not np.ptp(amplitude_db):
        return np.empty(0, np.int64), np.empty(0)
    totals, stops = np.append(0, _excess_db(amplitude_db).cumsum()), np.arange(hits, amplitude_db.size + 1, step)
    mean_db = (totals[stops] - totals[stops - hits]) / hits
    return stops[mean_db > 0] - 1, 20 * np.log10(np.e) / mean_db[mean_db > 0]
