"""Whether a load log keeps a recording's own time."""

from collections.abc import Sequence
from pathlib import PurePath

from rocksense.formats.load_log import LoadLog
from rocksense.formats.source import Source


def shares_clock(log: LoadLog, log_file: Source, recording: Sequence[Source]) -> bool:
    """True for a channel of the recording itself, or of the .pridb that Vallen writes beside a .tradb.

    A channel of any other recording was timed by another instrument, and needs an offset as a machine's log does.
    """
    name = PurePath(log_file.name.casefold())
    twin = name.with_suffix(".tradb").name if name.suffix == ".pridb" else None
    return log.clock == "recording" and any(each == log_file or each.name.casefold() == twin for each in recording)
