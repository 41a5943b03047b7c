"""A test's load curve: its four stages, and its place on the recording's clock."""

from dataclasses import asdict, dataclass

import numpy as np

from rocksense.formats.load_log import LoadLog, Trace, read_load_log
from rocksense.formats.source import SourceLike, as_source
from rocksense.formats.tables.options import LoadLogOptions
from rocksense.science.alignment import SURE_CONFIDENCE, propose_offset, stress_ratio
from rocksense.science.crack.stages import STAGES, find_stage_ends
from rocksense.science.recording import Floats
from rocksense.workflows.crack.results import CrackStages, CurveStage, LoadCurve, StagedCurve
from rocksense.workflows.inputs import summarise

_DRAWN_POINTS = 1000


@dataclass(frozen=True)
class Loading:
    """A load log on the recording's clock, with the load positive toward its peak."""

    log: LoadLog
    clock_offset_s: float
    confidence: float | None
    time_s: Floats
    load: Floats
    peak: int

    @property
    def aligned(self) -> bool:
        return self.confidence is None or self.confidence >= SURE_CONFIDENCE

    def stage_ends(self, notes: list[str]) -> list[float]:
        return _stage_ends(self.log, self.time_s, self.peak, notes)

    def curve(self, area_mm2: float | None) -> LoadCurve:
        rows = np.union1d(np.linspace(0, len(self.load) - 1, _DRAWN_POINTS).astype(int), [self.peak])
        moved = self.log.displacement
        load, unit = self.load, self.log.load.unit
        if area_mm2 is not None:
            load, unit = self.log.stress_mpa(area_mm2) * np.sign(self.load @ self.log.load.values), "MPa"
        return LoadCurve(
            time_s=self.time_s[rows].tolist(),
            load=load[rows].tolist(),
            load_unit=unit,
            displacement=moved.values[rows].tolist() if moved else None,
            displacement_unit=moved.unit if moved else None,
            clock_offset_s=self.clock_offset_s,
            confidence=self.confidence,
            aligned=self.aligned,
        )


def _stage_ends(log: LoadLog, clock: Floats, peak: int, notes: list[str]) -> list[float]:
    """Four readings of ``clock``, the last at the peak; none if the curve shows no stages."""
    before = slice(0, peak + 1)
    deformation = log.displacement.values if log.displacement else clock
    ends = find_stage_ends(clock[before], log.load.values[before], deformation[before])
    if ends is None:
        advice = "" if log.displacement else "give a log with displacement, or "
        notes.append(f"{log.name} shows no stages before its peak. In a prediction, {advice}set `--stage-ends-s`.")
        return []
    if not log.displacement:
        notes.append("Stages come from load against time, which holds only at a steady rate of displacement.")
    return [*ends.tolist(), float(clock[peak])]


def find_stages(load_log: SourceLike, options: LoadLogOptions | None = None) -> CrackStages:
    """The four stages of a load curve alone. No column needs a unit; times count from the first row."""
    source = as_source(load_log)
    log = read_load_log(source, options)
    notes, ratio, rows = list(log.notes), stress_ratio(log.load.values), np.arange(len(log.load.values), dtype=float)
    peak, clock = int(ratio.argmax()), log.time.values - log.time.values[0] if log.time else rows
    load = ratio * abs(log.load.values[peak])
    ends = np.searchsorted(clock, _stage_ends(log, clock, peak, notes)).clip(max=peak)
    drawn = np.union1d(np.linspace(0, len(rows) - 1, _DRAWN_POINTS).astype(int), ends)
    along = log.displacement or Trace("Time", clock, log.time.unit if log.time else "rows")
    return CrackStages(
        result="crack.stages",
        stages=[
            CurveStage(
                stage=name,
                end_s=float(clock[end]) if log.time and log.time.unit else None,
                end_load=float(load[end]),
                end_share_of_peak=float(ratio[end]),
                end_displacement=float(log.displacement.values[end]) if log.displacement else None,
            )
            for name, end in zip(STAGES, ends, strict=False)
        ],
        curve=StagedCurve(
            quantity="displacement" if log.displacement else "time",
            along=along.values[drawn].tolist(),
            along_unit=along.unit,
            load=load[drawn].tolist(),
            load_unit=log.load.unit,
            stage_ends=np.searchsorted(drawn, ends).tolist(),
        ),
        simulated=log.simulated,
        inputs=summarise([source]),
        settings=asdict(options or LoadLogOptions()),
        notes=notes,
    )


def align(log: LoadLog, times_s: Floats, energy: Floats, offset_s: float | None, notes: list[str]) -> Loading | None:
    """Put a load log on the clock of events with these times and energies. Without an offset, propose one."""
    notes += log.notes
    ratio, confidence = stress_ratio(log.load.values), None
    if offset_s is None:
        if not len(times_s):
            notes.append(f"With no events, {log.name} cannot be aligned. Give `--clock-offset-s` to see its stages.")
            return None
        found = propose_offset(times_s, energy, log.time_s(), log.load.values)
        offset_s, confidence = found.offset_s, found.confidence
        proposal = f"a clock offset of {offset_s:.3f} s (confidence {confidence:.2f})"
        notes.append(
            f"The fracture's sound and the drop in load give {proposal}."
            if found.sure
            else f"The clocks could not be aligned, so the load log gives no stages. The best guess is {proposal}: "
            "check it in the alignment figure, then give `--clock-offset-s`."
        )
    peak = int(ratio.argmax())
    if ratio[peak:].min() > 0.98:
        notes.append(f"{log.name} ends before the load falls, so its greatest load may not be the peak.")
    time_s = log.time_s() + offset_s
    if len(times_s) and (times_s[0] > time_s[-1] or times_s[-1] < time_s[0]):
        notes.append(f"No event falls within the time of {log.name}. Check `--clock-offset-s`.")
    return Loading(log, offset_s, confidence, time_s, ratio * abs(log.load.values[peak]), peak)
