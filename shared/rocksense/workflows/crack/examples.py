"""Simulated tests to try the crack commands on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.simulation import crack_sounds

_TRAINING: dict[str, crack_sounds.Kind] = {
    **{f"brazilian-{number}": "tensile" for number in (1, 2, 3)},
    **{f"shear-{number}": "shear" for number in (1, 2, 3)},
}
_TRAINING_S, _TRAINING_EVENTS, _TEST_S = 2.5, 16, 20.0
#: The test machine's log starts this long after the recorder.
_CLOCK_OFFSET_S = 1.5


@dataclass(frozen=True)
class Examples:
    """``clips`` is the CLIPS table of ``training``, which maps each recording to its label."""

    clips: Path
    training: dict[Path, str]
    recording: Path
    load_log: Path
    clock_offset_s: float


def write_simulated(
    path: Path, events: list[crack_sounds.Event], duration_s: float, seed: int, channels: int = 1
) -> None:
    blocks = crack_sounds.record(events, duration_s, seed, channels)
    integers = (np.rint(block * 32767).astype(np.int16) for block in blocks)
    write_wav(path, integers, crack_sounds.SAMPLE_RATE_HZ, simulated=True)


def write_examples(folder: Path, seed: int = 0) -> Examples:
    """Three Brazilian tests, three shear tests, and a stereo compression test with its load curve, at 192 kHz."""
    if seed < 0:
        raise InputError("`--seed` must not be negative.", code="bad_setting")
    folder.mkdir(parents=True, exist_ok=True)
    training: dict[Path, str] = {folder / f"{name}.wav": kind for name, kind in _TRAINING.items()}
    examples = Examples(
        folder / "clips.csv", training, folder / "compression.wav", folder / "compression-load.csv", _CLOCK_OFFSET_S
    )
    for path in (examples.clips, examples.recording, examples.load_log, *training):
        if path.exists():
            raise InputError(f"{path} exists already. Name a new or empty folder.", code="file_exists")
    for number, (path, kind) in enumerate(zip(training, _TRAINING.values(), strict=True)):
        events = crack_sounds.one_kind_test(kind, _TRAINING_EVENTS, _TRAINING_S, 10 * seed + number)
        write_simulated(path, events, _TRAINING_S, 10 * seed + number)
    rows = "".join(f"{name}.wav,{kind},{name}\n" for name, kind in _TRAINING.items())
    examples.clips.write_text(f"recording,label,specimen\n{rows}", encoding="utf-8")
    events = [
        crack_sounds.Event(event.time_s + _CLOCK_OFFSET_S, event.kind, event.snr_db)
        for event in crack_sounds.mixed_test(_TEST_S, seed)
    ]
    write_simulated(examples.recording, events, _TEST_S + _CLOCK_OFFSET_S, 10 * seed + 9, channels=2)
    write_load_log(examples.load_log, *crack_sounds.loading_curve(_TEST_S, seed), simulated=True)
    return examples
