"""The settings of live monitoring. This module imports nothing heavy."""

from dataclasses import dataclass, field

from rocksense.science.checks import check_ranges
from rocksense.science.crack.settings import EventSettings, StorySettings

#: A feed has stalled when no block has come for this long.
STALLED_S = 1.5
MAX_BLOCK_BYTES = 16 * 2**20
MAX_BLOCK_HITS = 10_000
MAX_BLOCK_S = 60


@dataclass(frozen=True, kw_only=True)
class FeedSettings:
    """Watching. A finished file is replayed as fast as it can be read, unless these say otherwise."""

    follow: bool = field(default=False, metadata={"description": "Wait for more, until Ctrl-C or `--idle-s`."})
    idle_s: float | None = field(
        default=None, metadata={"description": "With `--follow`, end once nothing has come for this long."}
    )
    realtime: bool = field(default=False, metadata={"description": "Replay at the pace of the recording."})
    speed: float | None = field(default=None, metadata={"description": "Replay at this many times that pace."})

    def __post_init__(self) -> None:
        check_ranges(self, idle_s=(0.1, 1e7), speed=(0.1, 1e6))

    @property
    def pace(self) -> float | None:
        return self.speed or (1.0 if self.realtime else None)


@dataclass(frozen=True, kw_only=True)
class ListenSettings:
    """Events and shares. They mean what they do in `crack predict`."""

    margin_db: float = field(default=EventSettings.margin_db, metadata={"description": "Least rise above the noise."})
    coincidence_ms: float = field(
        default=EventSettings.coincidence_ms, metadata={"description": "Hits this close on other channels are one."}
    )
    uncertain_within: float = field(
        default=StorySettings.uncertain_within, metadata={"description": "This close to 0.5 is uncertain."}
    )
    running_events: int = field(
        default=StorySettings.running_events, metadata={"description": "Events in the running share."}
    )

    def __post_init__(self) -> None:
        EventSettings(margin_db=self.margin_db, coincidence_ms=self.coincidence_ms)
        StorySettings(uncertain_within=self.uncertain_within)
        check_ranges(self, running_events=(1, 10_000))
