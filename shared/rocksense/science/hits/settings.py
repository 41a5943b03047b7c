"""The settings of hit detection. This module imports nothing heavy."""

from dataclasses import dataclass, field

from rocksense.science.checks import check_ranges


@dataclass(frozen=True, kw_only=True)
class HitSettings:
    """Finding hits. The three times apply to continuous recordings; an instrument has already cut the others."""

    threshold_db: float = field(metadata={"description": "Threshold in dB re 1 µV at the sensor."})
    hit_definition_us: float = field(default=400.0, metadata={"description": "Quiet time that ends a hit."})
    lockout_us: float = field(default=400.0, metadata={"description": "Time after that in which no hit starts."})
    max_duration_ms: float = field(default=100.0, metadata={"description": "A hit is ended at this length."})
    b_value_hits: int = field(default=100, metadata={"description": "Hits behind each point of the b-value curve."})

    def __post_init__(self) -> None:
        check_ranges(self, threshold_db=(-100, 300), hit_definition_us=(0.1, 1e6), lockout_us=(0, 1e6))
        check_ranges(self, max_duration_ms=(0.01, 1e4), b_value_hits=(10, 1_000_000))
