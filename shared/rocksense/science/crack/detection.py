"""Streaming detection of events against a noise floor that follows the recording.

Time is counted in frames of a fortieth of a clip, so the figures in comments hold for 20 ms clips. Each channel is
watched in two lanes: the power of the filtered sound, and that of its first difference, which stays sensitive under
rumble. The floor depends only on the last second, so a detector that starts a little early agrees with one that
has heard everything.
"""

from collections.abc import Mapping
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from rocksense.science.crack.clips import Clip, Levels, best_channel, padded
from rocksense.science.crack.filters import Denoiser, settling_samples
from rocksense.science.crack.settings import Recipe
from rocksense.science.recording import Flags, Floats, Floats32, Integers

_PERIOD = 200  # Frames between updates of the floor: 0.1 s.
_WINDOW = 10 * _PERIOD  # Frames that the floor is taken from.
_PRIMING = 4 * _PERIOD  # Frames heard before the first one is judged.
_CYCLE = 50  # Frames that hold a whole cycle of the mains: 25 ms.
_HOLD = 20  # Quiet frames that end an event: 10 ms.
_LOOK_BACK = 10  # Frames before the trigger that may hold the onset.
_NEW_CRACK, _SECOND_BURST = 6.3, 10.0  # Sudden rises in power, 8 and 10 dB, while an event still rings.
_ON_DEVIATIONS, _OFF_DEVIATIONS = 8.0, 3.0
# The machine's state, as indexes into one array of integers.
_RINGING, _QUIET, _TRIGGER, _LANE, _OVERLAPPING, _PENDING = range(6)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _powers(sound: Floats32, frame: int) -> Floats:
    """Mean squares, shape (frames, 2 × channels): the sound's lanes, then its differences'."""
    channels, frames = sound.shape[0], sound.shape[1] // frame
    powers = np.empty((frames, 2 * channels))
    for channel in range(channels):
        for index in range(frames):
            part = sound[channel, index * frame : (index + 1) * frame]
            plain, sharp = np.float64(part[0]) ** 2, 0.0
            for at in range(frame - 1):
                later = np.float64(part[at + 1])
                plain += later**2
                sharp += (later - part[at]) ** 2
            powers[index, channel], powers[index, channels + channel] = plain / frame, sharp / (frame - 1)
    return powers


@numba.njit(cache=True, nogil=True)
def _scan(
    powers: Floats, base: int, start: int, stop: int, on: Floats, off: Floats, span: int, state: Integers
) -> Integers:
    """Judge frames ``start`` to ``stop``; row 0 of ``powers`` is frame ``base``.

    Gives (trigger frame, lane, overlapping) for each event whose clip of ``span`` frames ends among them.
    """
    found, count = np.empty(((stop - start) // span + 1, 3), np.int64), 0
    for frame in range(start, stop):
        row, age = frame - base, frame - state[_TRIGGER]
        if state[_PENDING] and age >= span:
            found[count, 0], found[count, 1], found[count, 2] = state[_TRIGGER], state[_LANE], state[_OVERLAPPING]
            state[_PENDING], count = 0, count + 1
        lane, loudest, audible = 0, 0.0, False
        for each in range(len(on)):
            audible |= powers[row, each] > off[each]
            if powers[row, each] / on[each] > loudest:
                lane, loudest = each, powers[row, each] / on[each]
        if loudest > 1:
            power, reach = powers[row, lane], 6 if state[_PENDING] else _HOLD
            before = powers[max(0, row - 2 - reach) : max(1, row - 2), lane].max()
            if state[_PENDING]:
                if age > 2 + reach and power > _SECOND_BURST * before:
                    state[_OVERLAPPING] = 1
            elif not state[_RINGING] or power > _NEW_CRACK * before:
                just_before = powers[max(0, row - 3), lane]
                state[_OVERLAPPING] = state[_RINGING] and just_before > max(off[lane], 1e-4 * power)
                state[_TRIGGER], state[_LANE], state[_PENDING], state[_RINGING] = frame, lane, 1, 1
        state[_QUIET] = 0 if audible else state[_QUIET] + 1
        if state[_QUIET] >= _HOLD:
            state[_RINGING] = 0
    return found[:count]


def _frame_samples(recipe: Recipe) -> int:
    return max(8, recipe.clip_samples // 40)


def period_samples(recipe: Recipe) -> int:
    """Detectors agree only if they start a whole number of these apart."""
    return _PERIOD * _frame_samples(recipe)


def warm_up_samples(recipe: Recipe) -> int:
    """How early a detector must start to agree with one that has heard everything: whole periods."""
    period = period_samples(recipe)
    return (_WINDOW // _PERIOD + 2 + settling_samples(recipe) // period) * period


class EventDetector:
    """Feed it blocks of any size, shape (samples, channels), in the channels' units; it gives the same clips.

    An event is given once its clip is complete, and those of the first 0.4 s when that has passed. Positions count
    from the first sample fed. ``state`` and ``restore`` let another process carry on.
    """

    def __init__(self, recipe: Recipe, levels: Levels, margin_db: float) -> None:
        channels = len(levels.step)
        self._recipe, self._levels, self._margin = recipe, levels, 10 ** (margin_db / 10)
        self._least_power = (np.tile(levels.step**2, 2) + 1e-30) / 2
        self._frame = _frame_samples(recipe)
        self._span = -(-recipe.clip_samples // self._frame)
        self._denoise = Denoiser(recipe, channels)
        self._sound: Floats32 = np.empty((channels, 0), np.float32)
        self._saturated: Flags = np.empty((channels, 0), bool)
        self._powers: Floats = np.empty((0, 2 * channels))
        self._raw_start: Floats32 = np.empty((0, channels), np.float32)
        self._machine: Integers = np.zeros(6, np.int64)
        self._first_sample = self._first_frame = self._judged = 0

    def state(self) -> dict[str, NDArray[Any]]:
        """Plain arrays, copied: three clips of sound and a second of frame powers, once the first 0.4 s is past."""
        arrays: dict[str, NDArray[Any]] = {
            "filter_memory": self._denoise.memory,
            "filter_rest": self._denoise.rest,
            "sound": self._sound,
            "saturated": self._saturated,
            "powers": self._powers,
            "raw_start": self._raw_start,
            "machine": self._machine,
            "positions": np.array([self._first_sample, self._first_frame, self._judged], np.int64),
        }
        return {name: array.copy() for name, array in arrays.items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        own = {name: np.array(array, order="C") for name, array in state.items()}
        self._denoise.memory, self._denoise.rest = own["filter_memory"], own["filter_rest"]
        self._sound, self._saturated, self._powers = own["sound"], own["saturated"], own["powers"]
        self._raw_start, self._machine = own["raw_start"], own["machine"]
        self._first_sample, self._first_frame, self._judged = own["positions"].tolist()

    def feed(self, block: Floats32) -> list[Clip]:
        if not self._judged:
            self._raw_start = np.concatenate([self._raw_start, block[: _PRIMING * self._frame - len(self._raw_start)]])
        self._sound = np.concatenate([self._sound, self._denoise(block)], axis=1)
        self._saturated = np.concatenate([self._saturated, self._levels.saturated(block).T], axis=1)
        measured = (self._first_frame + len(self._powers)) * self._frame - self._first_sample
        fresh = _powers(np.ascontiguousarray(self._sound[:, measured:]), self._frame)
        self._powers = np.concatenate([self._powers, fresh])
        return self._judge() if self._first_frame + len(self._powers) >= _PRIMING else []

    def finish(self) -> list[Clip]:
        """The events still open at the end, padded. Feed nothing more: after a gap, start a new detector."""
        if not len(self._powers):
            return []
        clips = self._judge()
        if self._machine[_PENDING]:
            self._machine[_PENDING] = 0
            clips.append(self._cut(*self._machine[[_TRIGGER, _LANE, _OVERLAPPING]].tolist()))
        return clips

    def _floor(self, frame: int) -> tuple[Floats, Floats, Floats]:
        """Each lane's usual power, and those that start and sustain an event.

        Mean and spread come from the quietest quarter of the frames, which even dense events leave alone. The fourth
        root of noise power is nearly normal. A buzz is no such noise: its peaks, which come in every cycle, are part of
        the floor too.
        """
        edge = frame // _PERIOD * _PERIOD
        heard = self._powers[max(0, edge - _WINDOW) - self._first_frame : max(edge, _PRIMING) - self._first_frame]
        lanes = heard.T.copy()
        cycles = np.sort(np.maximum.reduceat(lanes, np.arange(0, len(heard), _CYCLE), axis=1), axis=1)
        buzz, ordered = cycles[:, cycles.shape[1] // 8], np.sort(lanes, axis=1)
        low, quartile = ordered[:, len(heard) // 20] ** 0.25, ordered[:, len(heard) // 4] ** 0.25
        deviation = np.minimum((quartile - low) / 0.970, quartile / 3)
        mean = quartile + 0.674 * deviation
        usual = np.maximum(mean**4, self._least_power)
        steady = np.maximum(usual, 0.8 * buzz)
        on = np.maximum((mean + _ON_DEVIATIONS * deviation) ** 4, steady * self._margin)
        return usual, on, np.maximum((mean + _OFF_DEVIATIONS * deviation) ** 4, steady * min(1.6, self._margin))

    def _opens_with_a_sound(self) -> bool:
        """Whether loud first frames are more than the filter meeting a hum that was already there."""
        sharp = _powers(np.ascontiguousarray(self._raw_start.T), self._frame)[:, len(self._levels.step) :]
        return bool((sharp[:_LOOK_BACK].max(axis=0) > 4 * np.quantile(sharp, 0.75, axis=0)).any())

    def _judge(self) -> list[Clip]:
        if not self._judged:
            self._machine[_RINGING] = not self._opens_with_a_sound()
            self._judged = 0 if not self._machine[_RINGING] else min(_LOOK_BACK, len(self._powers))
            self._raw_start = self._raw_start[:0].copy()
        clips, end = [], self._first_frame + len(self._powers)
        while self._judged < end:
            stop = min(end, (self._judged // _PERIOD + 1) * _PERIOD)
            _, on, off = self._floor(self._judged)
            found = _scan(self._powers, self._first_frame, self._judged, stop, on, off, self._span, self._machine)
            clips += [self._cut(*each) for each in found.tolist()]
            self._judged = stop
        keep = max(0, (end - 2 * self._span - _LOOK_BACK - 2) * self._frame) - self._first_sample
        self._sound, self._saturated = self._sound[:, keep:], self._saturated[:, keep:]
        self._first_sample += keep
        forget = max(0, (end // _PERIOD - 1) * _PERIOD - _WINDOW) - self._first_frame
        self._powers, self._first_frame = self._powers[forget:], self._first_frame + forget
        return clips

    def _cut(self, trigger: int, lane: int, overlapping: int) -> Clip:
        channels, row = len(self._sound), trigger - self._first_frame
        usual, on, off = self._floor(trigger)
        # The onset is where the running sum of power, less the level before the event, turns upward for good.
        first = max(0, trigger - _LOOK_BACK) * self._frame - self._first_sample
        rising = self._sound[lane % channels, first : (trigger + 1) * self._frame - self._first_sample].astype(float)
        if lane >= channels:
            rising = np.diff(rising, prepend=rising[0])
        earlier = self._powers[max(0, row - _LOOK_BACK) : max(0, row - 2), lane].max(initial=0)
        level = max(off[lane], min(earlier, self._powers[row, lane] / _NEW_CRACK), 1e-6 * self._powers[row, lane])
        onset = first + int(np.argmin(np.r_[0, np.cumsum(rising**2 - level)[:-1]]))

        start = max(0, onset - self._recipe.lead_samples)
        within = slice(start, start + self._recipe.clip_samples)
        peaks = self._powers[row : row + self._span].max(axis=0)
        heard = (peaks > on).reshape(2, channels).any(axis=0)
        saturated = self._saturated[:, within].sum(axis=1)
        channel = best_channel((peaks / usual).reshape(2, channels).max(axis=0), saturated, heard)
        sound = self._sound[channel, within]
        return Clip(
            sound=padded(sound, self._recipe.clip_samples),
            start=start + self._first_sample,
            onset=onset + self._first_sample,
            channel=channel,
            clipped=bool(saturated[channel]),
            overlapping=bool(overlapping),
            padded=len(sound) < self._recipe.clip_samples,
        )
