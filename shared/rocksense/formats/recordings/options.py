"""What a recording's file may leave unsaid."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from rocksense.errors import InputError
from rocksense.formats.recordings.limits import MAX_CHANNELS, MAX_FILE_BYTES, MAX_RATE_HZ, MIN_RATE_HZ
from rocksense.science.checks import check_choice, check_ranges

SampleUnit = Literal["V", "mV", "uV"]
RawType = Literal["int8", "uint8", "int16", "uint16", "int24", "int32", "float32", "float64"]

_RANGES: dict[str, tuple[float, float]] = {
    "sample_rate_hz": (MIN_RATE_HZ, MAX_RATE_HZ),
    "gain_db": (-100, 200),
    "full_scale_v": (1e-9, 1e6),
    "raw_channels": (1, MAX_CHANNELS),
    "raw_offset_bytes": (0, MAX_FILE_BYTES),
}


@dataclass(frozen=True, kw_only=True)
class RecordingOptions:
    """Reading a recording. Give only what the file does not say."""

    channel: tuple[str, ...] = field(
        default=(), metadata={"description": "Use only this channel, by name or number from 1; may be repeated."}
    )
    sample_rate_hz: float | None = field(default=None, metadata={"description": "Samples a second."})
    gain_db: float | None = field(
        default=None,
        metadata={"description": "Gain between sensor and recorder. Given alone, full scale is taken as 1 V."},
    )
    full_scale_v: float | None = field(
        default=None,
        metadata={"description": "Volts at the recorder at full scale. Given alone, the gain is taken as 0 dB."},
    )
    sample_unit: SampleUnit | None = field(
        default=None, metadata={"description": "Unit, at the recorder, of samples stored as plain numbers."}
    )
    encoding: str | None = field(default=None, metadata={"description": "Encoding of a text file, such as gb18030."})
    raw_type: RawType | None = field(default=None, metadata={"description": "Read as raw binary of this sample type."})
    raw_channels: int = field(default=1, metadata={"description": "Interleaved channels in raw binary."})
    raw_offset_bytes: int = field(default=0, metadata={"description": "Bytes before raw binary's first sample."})
    raw_big_endian: bool = field(default=False, metadata={"description": "Raw binary has its high byte first."})

    def __post_init__(self) -> None:
        named = [self.channel] if isinstance(self.channel, str | int) else self.channel
        object.__setattr__(self, "channel", tuple(map(str, named)))
        check_ranges(self, **_RANGES)
        check_choice("sample_unit", self.sample_unit, (None, *get_args(SampleUnit)))
        check_choice("raw_type", self.raw_type, (None, *get_args(RawType)))
        if self.sample_unit is not None and self.full_scale_v is not None:
            raise InputError("`--sample-unit` and `--full-scale-v` both say what a sample is worth. Give one.")
        if self.raw_type is None and (self.raw_channels != 1 or self.raw_offset_bytes or self.raw_big_endian):
            raise InputError("The layout of raw binary needs `--raw-type`.", code="missing_option")
