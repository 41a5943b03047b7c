"""Specimens: from a table or a list of files to labelled windows on one clock."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.load_log import LoadLog, read_load_log
from rocksense.formats.model_file import TrainingFile
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source, as_source
from rocksense.formats.tables import SPECIMENS, RowError
from rocksense.formats.tables.lists import listed_path, read_list
from rocksense.formats.tables.options import ListOptions, LoadLogOptions
from rocksense.science.alignment import Alignment, propose_offset, stress_ratio
from rocksense.science.checks import check_ranges
from rocksense.science.failure.settings import MAX_CLOCK_S, MAX_SPECIMENS, ClockSettings
from rocksense.science.failure.specimen import Specimen
from rocksense.science.failure.windows import Windows
from rocksense.science.recording import Floats
from rocksense.workflows.clocks import shares_clock
from rocksense.workflows.extraction import Runner
from rocksense.workflows.failure.measuring import Measure, with_waveforms
from rocksense.workflows.failure.results import Clock
from rocksense.workflows.inputs import RecordingInput, as_recording, fingerprint

#: A log whose load never falls this far from its highest value has not shown its peak.
_LEAST_FALL = 0.02
#: A given offset is doubted if the fracture is further from it than both of these: seconds, and a share of the test.
_OFFSET_SLACK_S, _OFFSET_SLACK_SHARE = 0.3, 0.02


@dataclass(frozen=True)
class SpecimenInput:
    """One test. Load-log time is recording time less ``clock_offset_s``; nothing after ``end_s`` counts."""

    name: str
    recording: RecordingInput
    load_log: Source
    load_options: LoadLogOptions = field(default_factory=LoadLogOptions)
    clock_offset_s: float | None = None
    end_s: float | None = None

    def __post_init__(self) -> None:
        check_ranges(self, clock_offset_s=(-MAX_CLOCK_S, MAX_CLOCK_S), end_s=(-MAX_CLOCK_S, MAX_CLOCK_S))


SpecimensLike = str | os.PathLike[str] | Sequence[SpecimenInput]


def _read_rows(
    path: str | os.PathLike[str],
    options: RecordingOptions | None,
    load_options: LoadLogOptions | None,
    table: ListOptions | None,
) -> tuple[list[SpecimenInput], list[RowError]]:
    load_options = load_options or LoadLogOptions()
    listed = read_list(path, SPECIMENS, table, load_options.encoding)
    texts = (listed.text(key) for key in ("specimen", "recording", "load_log"))
    numbers = (listed.numbers[key].tolist() for key in ("clock_offset_s", "end_s"))
    specimens, errors = [], list(listed.errors)
    for row, name, recording, log, *times in zip(listed.rows.tolist(), *texts, *numbers, strict=True):
        try:
            sound, load = (as_source(listed_path(Path(path), each)) for each in (recording, log))
            offset_s, end_s = (None if math.isnan(value) else value for value in times)
            specimens.append(SpecimenInput(name, as_recording(sound, options), load, load_options, offset_s, end_s))
        except InputError as error:
            errors.append(RowError(row=row, column="", value=name, message=f"{listed.name}, row {row}: {error}"))
    return specimens, errors


def _refusal(errors: Sequence[RowError]) -> InputError:
    return InputError(" ".join(error["message"] for error in errors[:3]), code="bad_cell")


def read_specimens(
    path: str | os.PathLike[str],
    options: RecordingOptions | None = None,
    load_options: LoadLogOptions | None = None,
    table: ListOptions | None = None,
) -> list[SpecimenInput]:
    """Every row of a SPECIMENS table, or an error. ``table`` is for it, and the rest for the files that it names."""
    specimens, errors = _read_rows(path, options, load_options, table)
    if errors:
        raise _refusal(errors)
    return specimens


def as_specimens(
    specimens: SpecimensLike,
    options: RecordingOptions | None,
    load_options: LoadLogOptions | None,
    table: ListOptions | None,
    least: int = 1,
) -> tuple[list[SpecimenInput], list[RowError]]:
    """The usable specimens and a table's bad rows. Bad rows are the error if they leave fewer than ``least``."""
    errors: list[RowError] = []
    if isinstance(specimens, str | os.PathLike):
        specimens, errors = _read_rows(specimens, options, load_options, table)
    listed = list(specimens)
    if errors and len(listed) < least:
        raise _refusal(errors)
    if not listed:
        raise InputError("There are no specimens.", code="too_few_specimens")
    if len(listed) > MAX_SPECIMENS:
        raise LimitError(f"There are {len(listed):,} specimens, and the limit is {MAX_SPECIMENS:,}.")
    return listed, errors


def sources_of(specimens: Sequence[SpecimenInput]) -> list[Source]:
    return list(dict.fromkeys(source for each in specimens for source in (*each.recording.sources, each.load_log)))


@dataclass(frozen=True)
class Reading:
    """A specimen as it was read: its windows on the recorder's clock, and load over peak on the machine's."""

    given: SpecimenInput
    windows: Windows
    log: LoadLog
    ratio: Floats
    #: Those of the recording's files.
    hashes: tuple[str, ...]

    @property
    def shares_clock(self) -> bool:
        return shares_clock(self.log, self.given.load_log, self.given.recording.sources)

    def propose(self) -> Alignment:
        return propose_offset(self.windows.time_s, self.windows.energy, self.log.time_s(), self.ratio)


def _read_load(specimen: SpecimenInput) -> tuple[LoadLog, Floats]:
    log = read_load_log(specimen.load_log, specimen.load_options)
    log.time_s()
    try:
        return log, stress_ratio(log.load.values)
    except InputError as error:
        raise InputError(f"{log.name}: {error}", code=error.code) from error


def read_tests(
    specimens: Sequence[SpecimenInput], measure: Measure, runner: Runner
) -> tuple[list[Reading], list[TrainingFile]]:
    """Read the logs first, because they are quick and the likelier to be refused; hash while measuring."""
    loads, sources = [_read_load(each) for each in specimens], sources_of(specimens)
    pool = ThreadPoolExecutor(2)
    try:
        hashing = pool.map(lambda source: fingerprint([source])[0], sources)
        measured = runner.extract([(each.recording, measure) for each in specimens])
        files = dict(zip(sources, hashing, strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    tests = [
        Reading(each, Windows(**arrays), *load, tuple(files[source]["sha256"] for source in each.recording.sources))
        for each, arrays, load in zip(specimens, measured, loads, strict=True)
    ]
    return tests, list(files.values())


def _clocks(tests: Sequence[Reading], settings: ClockSettings) -> list[Clock]:
    clocks, unsure = [], []
    for test in tests:
        name, offset_s = test.given.name, test.given.clock_offset_s
        if offset_s is None and test.shares_clock:
            clocks.append(Clock(specimen=name, clock_offset_s=0.0, source="shared clock", confidence=None))
        elif (stated := settings.clock_offset_s if offset_s is None else offset_s) is not None:
            clocks.append(Clock(specimen=name, clock_offset_s=stated, source="given", confidence=None))
        else:
            found = test.propose()
            clocks.append(
                Clock(specimen=name, clock_offset_s=found.offset_s, source="proposed", confidence=found.confidence)
            )
            if not found.sure:
                unsure.append(f"{name} (best guess {found.offset_s:.2f} s, confidence {found.confidence:.2f})")
    if unsure:
        more = f" and {len(unsure) - 3} more" if len(unsure) > 3 else ""
        raise InputError(
            f"Unsure of the clock offset of {', '.join(unsure[:3])}{more}: no one burst of sound matches the load's "
            "drop. Give these specimens a clock_offset_s (0 if recorder and machine started together), or state one "
            "for all that lack it with `--clock-offset-s`. `rocksense failure align` draws the guesses.",
            code="clock_unsure",
        )
    return clocks


def _groups(tests: Sequence[Reading]) -> list[int]:
    """Rows that share a name or a recording are one piece of rock."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first: dict[tuple[str, str], int] = {}
    links = [
        (index, first.setdefault(key, index))
        for index, test in enumerate(tests)
        for key in (("name", test.given.name.casefold()), *(("file", each) for each in test.hashes))
    ]
    graph = coo_array((np.ones(len(links)), tuple(np.array(links).T)), shape=(len(tests), len(tests)))
    groups: list[int] = connected_components(graph, directed=False)[1].tolist()
    return groups


def _doubts(test: Reading, specimen: Specimen, clock: Clock) -> list[str]:
    doubts = []
    if clock["source"] == "given" and (found := test.propose()).sure:
        slack_s = max(_OFFSET_SLACK_S, _OFFSET_SLACK_SHARE * np.ptp(test.log.time_s()))
        if abs(found.offset_s - clock["clock_offset_s"]) > slack_s:
            doubts.append(
                f"Its clock offset is given as {clock['clock_offset_s']:+.2f} s, but its fracture says "
                f"{found.offset_s:+.2f} s. Check the offset and its sign: load-log time is recording time less it."
            )
    if test.ratio[test.ratio.argmax() :].min() > 1 - _LEAST_FALL:
        doubts.append(
            f"{test.log.name} ends before the peak, as far as it shows: the load never falls. Its highest load stands "
            "in for the peak, so hazard may be marked too early."
        )
    if specimen.hazardous.all() or not specimen.hazardous.any():
        side = "after" if specimen.hazardous.all() else "before"
        doubts.append(
            f"All its windows come {side} the critical load, at {specimen.critical_s:.6g} s. Check its clocks."
        )
    return doubts


def label(
    tests: Sequence[Reading], window_s: float, critical_ratio: float, settings: ClockSettings | None
) -> tuple[list[Specimen], list[Clock], list[str]]:
    """Labelled specimens, the offsets that were used, and what the user should know of both."""
    clocks, groups = _clocks(tests, settings or ClockSettings()), _groups(tests)
    specimens, notes = [], []
    for test, clock, group in zip(tests, clocks, groups, strict=True):
        name, end_s, sound = test.given.name, test.given.end_s, with_waveforms(test.given.recording.recording)
        windows = test.windows if end_s is None else test.windows[test.windows.time_s + window_s <= end_s + 1e-9]
        if not len(windows):
            raise InputError(f"No window of {name} comes before its end_s of {end_s:g} s.", code="no_windows")
        load_time_s = test.log.time_s() + clock["clock_offset_s"]
        if load_time_s[0] > windows.time_s[-1] + window_s or load_time_s[-1] < min(windows.time_s[0], 0):
            raise InputError(
                f"With a clock offset of {clock['clock_offset_s']:g} s, the load log of {name} runs from "
                f"{load_time_s[0]:.6g} to {load_time_s[-1]:.6g} s, wholly outside its recording. Check that offset.",
                code="clocks_apart",
            )
        specimen = Specimen(
            name, group, windows, len(sound.channels), window_s, load_time_s, test.ratio, critical_ratio
        )
        specimens.append(specimen)
        notes += [f"{name}: {note}" for note in (*sound.notes, *test.log.notes, *_doubts(test, specimen, clock))]
    if proposed := [each for each in clocks if each["source"] == "proposed"]:
        listed = ", ".join(
            f"{each['specimen']} {each['clock_offset_s']:+.2f} s ({each['confidence']:.2f})" for each in proposed
        )
        notes.append(f"Clock offsets came from the fracture burst and the load drop (with confidence): {listed}.")
    if len(set(groups)) < len(groups):
        notes.append(f"Rows that share a name or a recording are one specimen: {len(set(groups))} in all.")
    return specimens, clocks, notes
