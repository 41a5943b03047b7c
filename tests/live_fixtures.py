"""Small simulated models for the tests of live monitoring.

Tests import this before pytest can rewrite its assertions: PYTEST_DONT_REWRITE.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from tests.live_tools import HITS, hits_of, packed, samples_of

from rocksense import failure
from rocksense.formats.recordings.stream_file import header


@dataclass(frozen=True)
class Rig:
    """``models`` has paths by recipe, and "hits". ``samples`` are those of ``recording``, which none was trained on."""

    folder: Path
    models: dict
    recording: Path
    samples: np.ndarray


@pytest.fixture(scope="session")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    rows = failure.write_examples(folder, count=4, duration_s=2.5).read_text().splitlines()[:-1]
    (folder / "sound.csv").write_text("\n".join(rows))
    (folder / "hits.csv").write_text("\n".join(rows).replace(".wav", ".rsstream"))
    for wav in folder.glob("*.wav"):
        wav.with_suffix(".rsstream").write_bytes(header(HITS, []) + packed(hits_of(samples_of(wav))))
    models = {}
    for name, table, recipe in (("auto", "sound", "auto"), ("paper", "sound", "paper"), ("hits", "hits", "auto")):
        models[name] = folder / f"{name}.model"
        failure.train(folder / f"{table}.csv", failure.TrainSettings(recipe=recipe, folds=2))[0].save(models[name])
    return Rig(folder, models, folder / "simulated-4.wav", samples_of(folder / "simulated-4.wav"))
