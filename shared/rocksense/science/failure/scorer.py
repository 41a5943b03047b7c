"""From measured windows to probabilities, states and alarms, a few windows at a time or all at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.science.failure.classifier import Classifier
from rocksense.science.failure.context import add_context, new_history
from rocksense.science.failure.familiarity import Familiarity
from rocksense.science.failure.windows import DEAF, Fault, Windows
from rocksense.science.recording import Flags, Floats, Integers

State = Literal["safe", "unknown", "warning", "alarm"]
STATES: tuple[State, ...] = ("safe", "unknown", "warning", "alarm")
#: A channel of a triggered recording is dead when this many hits in a row came from the others, for each of them.
_UNHEARD_HITS = 200
_ROWS_A_STEP = 16_384


@dataclass(frozen=True)
class Predictor:
    """All that scoring needs of a model. ``window_s`` is 0 for hits, and ``persistence`` counts windows or hits."""

    classifier: Classifier
    familiarity: Familiarity
    threshold: float
    persistence: int
    window_s: float

    @property
    def triggered(self) -> bool:
        return not self.window_s


@dataclass(frozen=True)
class Scored:
    """One answer for each window, its channels combined, or for each hit.

    ``run`` counts the hazardous answers in a row up to this one. An alarm is ``raised`` where it reaches the
    persistence. ``state`` indexes ``STATES``. The ``row_`` arrays have each channel's own answer, as in ``Windows``.
    """

    time_s: Floats
    probability: Floats
    faults: Integers
    run: Integers
    raised: Flags
    state: Integers
    row_probability: Floats
    row_faults: Integers


def combine(probability: Floats, faults: Integers, channels: int) -> tuple[Floats, Flags]:
    """The mean probability of each ``channels`` rows, without those that hear nothing, and whether any hears."""
    hearing = (faults & DEAF == 0).reshape(-1, channels)
    heard: Flags = np.asarray(hearing.any(axis=1))
    used = hearing | ~heard[:, None]
    return (probability.reshape(-1, channels) * used).sum(axis=1) / used.sum(axis=1), heard


def count_runs(over: Flags, time_s: Floats, window_s: float, run: int = 0, last_s: float = 0.0) -> Integers:
    """How many answers in a row are ``over``, carrying on from a ``run`` that reached ``last_s``. A gap ends a run."""
    place = np.arange(1, over.size + 1)
    gap = np.diff(time_s, prepend=last_s) > (1.5 * window_s or np.inf)
    runs: Integers = place - np.maximum.accumulate(np.where(over, np.where(gap, place - 1, -run), place))
    return runs


class Scorer:
    """Scores one recording or stream from its start. The answers do not depend on how the windows are split.

    ``state`` holds all that it remembers, as a few small arrays. A new scorer that is given them carries on.
    """

    def __init__(self, predictor: Predictor, channels: int, state: Mapping[str, NDArray[Any]] | None = None) -> None:
        self.predictor, self.channels = predictor, channels
        self.state = {**new_history(channels), "unheard": np.zeros(channels), "run": np.zeros(2)}
        if state is not None:
            if any(name not in state or state[name].shape != array.shape for name, array in self.state.items()):
                raise InputError(f"The saved state is not that of a scorer of {channels} channels.")
            self.state = {name: np.array(state[name], np.float64) for name in self.state}

    def _unheard(self, channel: Integers) -> Flags:
        place, dead = np.arange(1, channel.size + 1), np.zeros(channel.size, bool)
        for index, before in enumerate(self.state["unheard"]):
            waited = place - np.maximum.accumulate(np.where(channel == index, place, -before))
            dead |= waited >= _UNHEARD_HITS * max(self.channels - 1, 1)
            self.state["unheard"][index] = waited[-1] if waited.size else before
        return dead

    def feed(self, windows: Windows) -> Scored:
        """Score the next rows. A window of a continuous signal must come with all its channels."""
        model = self.predictor
        together = 1 if model.triggered else self.channels
        if len(windows) % together or ((windows.channel < 0) | (windows.channel >= self.channels)).any():
            raise InputError(f"These windows are not those of {self.channels} channels.")
        row_probability, row_faults = np.empty(len(windows)), windows.faults.copy()
        for start in range(0, len(windows), _ROWS_A_STEP):
            rows = slice(start, start + _ROWS_A_STEP)
            context = add_context(windows[rows], self.state, triggered=model.triggered)
            row_probability[rows] = model.classifier.probability(context.features)
            row_faults[rows] |= model.familiarity.faults(context) * (windows.faults[rows] & DEAF == 0)
        probability, heard = combine(row_probability, windows.faults, together)
        faults = np.bitwise_or.reduce(row_faults.reshape(-1, together), axis=1)
        if model.triggered:
            faults |= self._unheard(windows.channel) * Fault.DEAD_CHANNEL.value
        time_s, (before, last_s) = windows.time_s[::together], self.state["run"]
        run = count_runs(heard & (probability >= model.threshold), time_s, model.window_s, int(before), last_s)
        if run.size:
            self.state["run"][:] = run[-1], time_s[-1]
        state = np.select([run >= model.persistence, run > 0, faults > 0], [3, 2, 1], 0)
        return Scored(time_s, probability, faults, run, run == model.persistence, state, row_probability, row_faults)
