import numpy as np
import pytest

from rocksense.formats.load_log import LoadLog, Trace
from rocksense.formats.source import as_source
from rocksense.workflows.clocks import shares_clock


@pytest.mark.parametrize(
    ("sound", "load", "clock", "shared"),
    [
        ("a.tdms", "a.tdms", "recording", True),
        ("a.tradb", "A.pridb", "recording", True),
        ("a.tradb", "b.pridb", "recording", False),
        ("a.wav", "a.pridb", "recording", False),
        ("a.csv", "a.csv", "own", False),
    ],
)
def test_only_the_recordings_own_channel_needs_no_offset(tmp_path, sound, load, clock, shared):
    for name in (sound, load):
        (tmp_path / name).touch()
    log = LoadLog(name=load, load=Trace("Load", np.arange(2.0), "kN"), clock=clock)
    assert shares_clock(log, as_source(tmp_path / load), [as_source(tmp_path / sound)]) == shared
