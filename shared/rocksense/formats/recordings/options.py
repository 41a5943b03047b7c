"""What a recording's file may leave unsaid."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class RecordingOptions:
    """Reading a recording. Give only what the file does not say."""

    channel: tuple[str, ...] = field(default=(), metadata={"description": "Use only this channel; may be repeated."})
    sample_rate_hz: float | None = field(default=None, metadata={"description": "Samples a second."})
    gain_db: float | None = field(default=None, metadata={"description": "Gain between sensor and recorder."})
    encoding: str | None = field(default=None, metadata={"description": "Encoding of a text file, such as gb18030."})
