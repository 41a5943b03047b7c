"""The settings of the failure method. This module imports nothing heavy."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from rocksense.errors import InputError
from rocksense.science.checks import check_choice, check_ranges

Recipe = Literal["auto", "paper"]
MAX_SPECIMENS = 2000
MAX_CLOCK_S = 1e10


def _help(text: str) -> dict[str, Any]:
    return {"description": text}


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """Windows and MFCCs. In a triggered recording each hit is a window."""

    window_ms: float = field(default=40.0, metadata=_help("Length of a window of a continuous recording."))
    frame_ms: float | None = field(default=None, metadata=_help("Length of a frame: 2 ms, or 2,000 samples of a hit."))
    hop_ms: float | None = field(default=None, metadata=_help("Step between frames: three quarters of a frame."))
    band_low_hz: float = field(default=50e3, metadata=_help("Where the sensor's band starts."))
    band_high_hz: float = field(default=400e3, metadata=_help("Where the sensor's band ends."))

    def __post_init__(self) -> None:
        check_ranges(self, window_ms=(1, 1e4), frame_ms=(1e-3, 1e4), hop_ms=(1e-3, 1e4))
        check_ranges(self, band_low_hz=(0, 1e9), band_high_hz=(1, 1e9))
        if self.band_low_hz >= self.band_high_hz:
            raise InputError("`--band-low-hz` must be under `--band-high-hz`.", code="bad_setting")


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    """Training. The model keeps these."""

    recipe: Recipe = field(default="auto", metadata=_help("auto adds the recording's past; paper is as published."))
    critical_ratio: float = field(default=0.8, metadata=_help("Share of the peak load at which hazard begins."))
    hazard_weight: float | None = field(
        default=None, metadata=_help("Class weight of hazard against safe. paper takes 1, and auto chooses.")
    )
    hazard_recall: float | None = field(
        default=None, metadata=_help("Set the threshold to catch this share of hazardous windows before the peak.")
    )
    persistence_s: float = field(default=0.2, metadata=_help("Time over the threshold that raises an alarm."))
    persistence_hits: int = field(default=5, metadata=_help("The same for a triggered recording, in hits."))
    use_clock: bool = field(
        default=True, metadata=_help("Let auto use elapsed time. Turn it off if loading rates will differ.")
    )
    hit_threshold_db: float | None = field(
        default=None, metadata=_help("Threshold of the classic baseline, dB re 1 µV: five times the noise.")
    )
    folds: int = field(default=5, metadata=_help("Folds of whole specimens."))
    seed: int = field(default=0, metadata=_help("Seed of the folds, the trees and the resampling."))

    def __post_init__(self) -> None:
        check_choice("recipe", self.recipe, get_args(Recipe))
        check_ranges(self, critical_ratio=(0.01, 1), hazard_weight=(1e-3, 1e3), hazard_recall=(0.01, 1))
        check_ranges(self, persistence_s=(0, 3600), persistence_hits=(1, 100_000), hit_threshold_db=(-100, 300))
        check_ranges(self, folds=(2, 20), seed=(0, 2**32 - 1))


@dataclass(frozen=True, kw_only=True)
class ClockSettings:
    """Clocks. Load-log time is recording time less the offset."""

    clock_offset_s: float | None = field(
        default=None, metadata=_help("For specimens that give none: 0 if recorder and machine started together.")
    )

    def __post_init__(self) -> None:
        check_ranges(self, clock_offset_s=(-MAX_CLOCK_S, MAX_CLOCK_S))


@dataclass(frozen=True, kw_only=True)
class AlarmSettings:
    """Alarms. The model's validated values hold unless these are set."""

    threshold: float | None = field(default=None, metadata=_help("Probability at which a window is hazardous."))
    persistence: int | None = field(default=None, metadata=_help("Hazardous windows or hits in a row for an alarm."))

    def __post_init__(self) -> None:
        check_ranges(self, threshold=(0, 1), persistence=(1, 10_000_000))
