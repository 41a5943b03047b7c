"""A specimen's windows with the labels that its load gives them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocksense.science.failure.context import Context, add_context, new_history
from rocksense.science.failure.windows import DEAF, Windows
from rocksense.science.hits.features import to_decibels
from rocksense.science.recording import Flags, Floats

CLASSES = ("safe", "hazardous")
_OUTLINE_POINTS = 300
CLASSIC = ("hits", "counts", "amplitude_db", "cumulative_hits", "cumulative_counts")


@dataclass(frozen=True)
class Specimen:
    """``load_time_s`` is on the recording's clock, ``ratio`` is load over peak load, and ``window_s`` is 0 for hits.

    Specimens of one ``group`` are one piece of rock, and always share a fold.
    """

    name: str
    group: int
    windows: Windows
    channels: int
    window_s: float
    load_time_s: Floats
    ratio: Floats
    critical_ratio: float

    @cached_property
    def critical_s(self) -> float:
        """When the load first reaches the critical share of its peak."""
        return float(self.load_time_s[np.argmax(self.ratio >= self.critical_ratio - 1e-12)])

    @cached_property
    def peak_s(self) -> float:
        return float(self.load_time_s[self.ratio.argmax()])

    @property
    def hazardous(self) -> Flags:
        return self.windows.time_s >= self.critical_s - 1e-9

    @property
    def before_peak(self) -> Flags:
        return self.windows.time_s < self.peak_s - 1e-9

    @property
    def audible(self) -> Flags:
        return self.windows.faults & DEAF <= 0

    @property
    def stress_state(self) -> Floats:
        return np.interp(self.windows.time_s, self.load_time_s, self.ratio)

    @cached_property
    def context(self) -> Context:
        return add_context(self.windows, new_history(self.channels), triggered=not self.window_s)

    @property
    def classic(self) -> Floats:
        """The features of ``CLASSIC``; the running totals are each channel's own."""
        rows = self.windows
        counted = np.column_stack([rows.hits, rows.counts])
        totals = np.empty_like(counted)
        for channel in range(self.channels):
            totals[rows.channel == channel] = counted[rows.channel == channel].cumsum(axis=0)
        return np.column_stack([counted, to_decibels(np.maximum(rows.peak, 1e-12)), totals])

    def outline(self, *columns: Floats) -> list[list[float]]:
        """Time, stress state and these columns, thinned for drawing to the means of stretches of windows."""
        table = np.column_stack([self.windows.time_s, self.stress_state, *columns])
        table = table[self.audible] if self.audible.any() else table
        points = min(_OUTLINE_POINTS, len(table))
        edges = np.arange(points + 1) * len(table) // points
        means = np.add.reduceat(table, edges[:-1]) / np.diff(edges)[:, None]
        thinned: list[list[float]] = means.T.round(4).tolist()
        return thinned
