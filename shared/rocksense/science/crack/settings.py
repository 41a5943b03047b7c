"""What a user may set, and the recipe that a model keeps."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from rocksense.errors import InputError, LimitError
from rocksense.science.checks import check_choice, check_range

RecipeName = Literal["auto", "paper"]
Cut = Literal["auto", "events", "sections"]

PAPER_CLIP_MS = 20.0
MIN_CLIP_SAMPLES, MAX_CLIP_SAMPLES = 64, 2**18
MAX_NOTCHES = 16
MAX_CLIPS = 100_000


@dataclass(frozen=True, kw_only=True)
class ClipSettings:
    """Clips and filters. A model keeps these, and uses them on every recording."""

    clip_ms: float | None = field(
        default=None, metadata={"description": "Length of a clip: 20, or for triggered recordings what most hits fill."}
    )
    high_pass_hz: float | None = field(
        default=None,
        metadata={"description": "Remove hum below this: 500, or less for long clips and low rates. 0 turns it off."},
    )
    notch_hz: tuple[float, ...] = field(default=(), metadata={"description": "Remove this tone; may be repeated."})

    def __post_init__(self) -> None:
        check_range("clip_ms", self.clip_ms, 1e-3, 60_000)
        check_range("high_pass_hz", self.high_pass_hz, 0, 1e9)
        if len(self.notch_hz) > MAX_NOTCHES:
            raise LimitError(f"`--notch-hz` takes at most {MAX_NOTCHES} tones.")
        for tone in self.notch_hz:
            check_range("notch_hz", tone, 10, 1e9)


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    """Training."""

    recipe: RecipeName = field(
        default="auto", metadata={"description": "auto is faster and more accurate; paper is the method as published."}
    )
    seed: int = field(default=0, metadata={"description": "Seed of the folds."})

    def __post_init__(self) -> None:
        check_choice("recipe", self.recipe, get_args(RecipeName))
        check_range("seed", self.seed, 0, 2**32 - 1)


@dataclass(frozen=True, kw_only=True)
class EventSettings:
    """Finding events."""

    cut: Cut = field(
        default="auto",
        metadata={
            "description": "events: a clip at each sound. sections: the paper's plain sections, end to end. "
            "auto: events, unless the file holds one sound or clips joined end to end."
        },
    )
    margin_db: float = field(default=4.0, metadata={"description": "The least that an event rises above the noise."})
    coincidence_ms: float = field(
        default=0.1, metadata={"description": "Hits this close on different channels are one event. 0 keeps all hits."}
    )

    def __post_init__(self) -> None:
        check_choice("cut", self.cut, get_args(Cut))
        check_range("margin_db", self.margin_db, 1, 120)
        check_range("coincidence_ms", self.coincidence_ms, 0, 1000)


@dataclass(frozen=True, kw_only=True)
class StorySettings:
    """Shares and stages."""

    uncertain_within: float = field(
        default=0.15, metadata={"description": "An event is uncertain when its probability is this close to 0.5."}
    )
    running_events: int = field(default=20, metadata={"description": "How many events the running share looks back."})
    clock_offset_s: float | None = field(
        default=None, metadata={"description": "Recording time less load-log time. Found from the fracture if unset."}
    )
    stage_ends_s: tuple[float, ...] = field(
        default=(), metadata={"description": "Recording times at which the stages end: three, or four with the peak."}
    )
    area_mm2: float | None = field(default=None, metadata={"description": "Loaded area, to show load as stress."})
    ra_af_slope: float = field(
        default=10.0, metadata={"description": "RA-AF dividing line: tensile where AF in kHz is this times RA in ms/V."}
    )
    ra_af_intercept_khz: float = field(default=0.0, metadata={"description": "AF of the dividing line at RA = 0."})
    threshold_db: float | None = field(
        default=None, metadata={"description": "Threshold for RA and AF, in dB re 1 µV: the instrument's, or else 40."}
    )

    def __post_init__(self) -> None:
        check_range("uncertain_within", self.uncertain_within, 0, 0.49)
        check_range("running_events", self.running_events, 1, 1e6)
        check_range("clock_offset_s", self.clock_offset_s, -1e10, 1e10)
        check_range("area_mm2", self.area_mm2, 1e-3, 1e8)
        check_range("ra_af_slope", self.ra_af_slope, 0, 1e6)
        check_range("ra_af_intercept_khz", self.ra_af_intercept_khz, -1e5, 1e5)
        check_range("threshold_db", self.threshold_db, -40, 180)
        ends = list(self.stage_ends_s)
        for end in ends:
            check_range("stage_ends_s", end, 0, 1e7)
        if len(ends) not in (0, 3, 4) or ends != sorted(ends):
            raise InputError(
                "`--stage-ends-s` takes rising times: the ends of the compaction, elastic and elastic-plastic stages, "
                "and optionally the peak.",
                code="bad_setting",
            )


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How sound at one rate becomes features. A detected event's clip starts ``lead_samples`` before its onset."""

    name: RecipeName
    sample_rate_hz: float
    clip_samples: int
    lead_samples: int
    high_pass_hz: float
    notch_hz: tuple[float, ...]

    def __post_init__(self) -> None:
        check_choice("recipe", self.name, get_args(RecipeName))
        check_range("sample_rate_hz", self.sample_rate_hz, 1, 1e10)
        if not MIN_CLIP_SAMPLES <= self.clip_samples <= MAX_CLIP_SAMPLES:
            low, high = (1e3 * each / self.sample_rate_hz for each in (MIN_CLIP_SAMPLES, MAX_CLIP_SAMPLES))
            raise InputError(
                f"At {self.sample_rate_hz:,.0f} Hz `--clip-ms` must be from {low:.4g} to {high:.4g}: "
                f"a clip of {self.clip_ms:g} ms has {self.clip_samples:,} samples.",
                code="bad_clip_length",
            )
        check_range("lead_samples", self.lead_samples, 0, self.clip_samples)
        ClipSettings(high_pass_hz=self.high_pass_hz, notch_hz=self.notch_hz)
        if self.high_pass_hz:
            check_range("high_pass_hz", self.high_pass_hz, self.sample_rate_hz * 1e-6, self.sample_rate_hz * 0.45)
        for tone in self.notch_hz:
            check_range("notch_hz", tone, self.sample_rate_hz * 1e-5, self.sample_rate_hz * 0.45)

    @property
    def clip_ms(self) -> float:
        return 1e3 * self.clip_samples / self.sample_rate_hz

    def summary(self) -> dict[str, Any]:
        """As a result's ``settings`` give it."""
        return {
            "sample_rate_hz": self.sample_rate_hz,
            "clip_ms": self.clip_ms,
            "high_pass_hz": self.high_pass_hz,
            "notch_hz": list(self.notch_hz),
        }

    @classmethod
    def at(cls, sample_rate_hz: float, settings: ClipSettings, name: RecipeName = "auto") -> "Recipe":
        """Fill in what ``settings`` leave to the rate."""
        clip_ms = settings.clip_ms or PAPER_CLIP_MS
        clip_samples = round(clip_ms * sample_rate_hz / 1e3)
        usual_high_pass_hz = min(500.0, 1e4 / clip_ms, sample_rate_hz / 50)
        return cls(
            name=name,
            sample_rate_hz=float(sample_rate_hz),
            clip_samples=clip_samples,
            lead_samples=clip_samples // 40,
            high_pass_hz=usual_high_pass_hz if settings.high_pass_hz is None else float(settings.high_pass_hz),
            notch_hz=tuple(map(float, settings.notch_hz)),
        )
