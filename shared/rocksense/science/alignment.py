"""The offset between a recorder's clock and a test machine's, from the fracture that both of them saw."""

from dataclasses import dataclass

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.science.recording import Floats

SURE_CONFIDENCE = 0.5
_STEP_S = 0.1
#: Offsets nearer than this are the same answer.
_SAME_S = 1.0
#: A fall of this share of the peak within a second is plainly a fracture.
_FRACTURE_FALL = 0.2
_MAX_STEPS = 2_000_000
_MAX_SPAN_S = 1e10


@dataclass(frozen=True)
class Alignment:
    """Load-log time = recording time − ``offset_s``. ``burst_s`` is recording time, and ``drop_s`` load-log time."""

    offset_s: float
    confidence: float
    burst_s: float
    drop_s: float

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE_CONFIDENCE


def stress_ratio(load: Floats) -> Floats:
    """Load over its peak, whichever sign the machine gives to compression."""
    peak = load[np.abs(load).argmax()] if load.size else 0.0
    if not peak or np.ptp(load) == 0:
        raise InputError("The load never changes, so it has no peak.", code="constant_load")
    ratio: Floats = load / peak
    return ratio


def propose_offset(time_s: Floats, energy: Floats, load_time_s: Floats, load: Floats) -> Alignment:
    """Slide the sound along the load's falls, and take the best match.

    ``energy`` is that of each hit or window at ``time_s``, in any unit. The confidence, from 0 to 1, is the product of
    how far the best match stands above any other, how plainly the load drops, and how much of the loading the
    recording would then cover. It is a score, not a probability.
    """
    from scipy.fft import irfft, next_fast_len, rfft

    if not time_s.size:
        raise InputError("The recording holds no sound to align with the load.", code="no_windows")
    ratio = stress_ratio(load)
    span_s = max(np.ptp(time_s), np.ptp(load_time_s))
    if span_s > _MAX_SPAN_S:
        raise LimitError(f"Times that span {span_s:.3g} s cannot be those of one test.")
    step = max(_STEP_S, span_s / _MAX_STEPS)
    heard = np.rint((time_s - time_s.min()) / step).astype(np.int64)
    logged = np.rint((load_time_s - load_time_s[0]) / step).astype(np.int64)
    # Amplitudes are summed, not energies: a fracture is many loud hits, and one stray knock should not outweigh it.
    sound = np.bincount(heard, np.sqrt(energy))
    sound = np.maximum(sound - np.median(sound), 0)
    falls = np.maximum(-np.bincount(logged[1:], np.diff(ratio)), 0)
    size = next_fast_len(sound.size + falls.size + 2, real=True)
    match = irfft(rfft(sound, size) * rfft(falls[::-1] ** 2, size) * rfft(np.ones(3), size), size)
    best, near = int(match.argmax()), max(1, round(_SAME_S / step))
    rival = max(match[: max(best - near, 0)].max(initial=0), match[best + near + 1 :].max(initial=0))
    clearness = 1 - rival / match[best] if match[best] > 0 else 0.0

    # Among the falls, the one that met the most sound is the fracture; its burst is the loudest moment beside it.
    shift = best - falls.size
    beside = np.convolve(sound, np.ones(3))
    met = np.arange(falls.size) + shift + 1
    drop = int((falls**2 * beside[met.clip(0, beside.size - 1)] * ((met >= 0) & (met < beside.size))).argmax())
    loudest = int(np.where(np.abs(heard - drop - shift) <= 2, energy, -1).argmax())
    burst_s, drop_s = float(time_s[loudest]), float(load_time_s[0] + drop * step)
    offset_s = burst_s - drop_s
    plainness = min(1.0, falls[max(drop - near // 2, 0) : drop + near // 2 + 1].sum() / _FRACTURE_FALL)
    covered = min(1.0, (burst_s - min(time_s.min(), 0.0)) / max(drop_s - load_time_s[0], step))
    return Alignment(offset_s, float(clearness * plainness * covered**2), burst_s, drop_s)
