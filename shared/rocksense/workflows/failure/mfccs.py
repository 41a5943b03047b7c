"""The MFCCs of a recording."""

from dataclasses import asdict

from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.failure.context import NAMES
from rocksense.science.failure.mfcc import COEFFICIENTS
from rocksense.science.failure.settings import FeatureSettings
from rocksense.science.failure.windows import DEAF, Windows, fault_names
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.failure.measuring import Measure, Signal
from rocksense.workflows.failure.results import FailureFeatures
from rocksense.workflows.inputs import RecordingInput, RecordingLike, as_recording, summarise


def measure(
    recording: RecordingLike,
    settings: FeatureSettings | None = None,
    *,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> Windows:
    """Every window of every channel, as arrays. ``mfcc`` has shape (windows, 12)."""
    source = as_recording(recording, options)
    plan = Measure.plan(Signal.of(source.recording), settings or FeatureSettings())
    return Windows(**runner.extract([(source, plan)])[0])


def describe(source: RecordingInput, settings: FeatureSettings, windows: Windows, *, rows: bool) -> FailureFeatures:
    """The result for measured windows; without ``rows`` its list of them is left empty."""
    recording, signal = source.recording, Signal.of(source.recording)
    names, notes = [channel.name for channel in recording.channels], list(recording.notes)
    if not signal.calibrated:
        notes.append("The recording is uncalibrated, so MFCC-1 depends on its gain. `--gain-db` gives volts.")
    if len(names) > 1:
        notes.append(f"The rows are those of {len(names)} channels, in time order. `--channel` picks one.")
    if silent := int((windows.faults & DEAF > 0).sum()):
        notes.append(f"{silent:,} windows hold digital silence or a dead channel, and their MFCCs mean nothing.")
    listed = windows if rows else windows[:0]
    columns = listed.time_s.tolist(), listed.channel.tolist(), listed.faults.tolist(), listed.mfcc
    return FailureFeatures(
        result="failure.features",
        simulated=recording.simulated,
        inputs=summarise(source.sources),
        settings={**asdict(settings), "recording": asdict(source.options)},
        notes=notes,
        sample_rate_hz=signal.sample_rate_hz,
        unit=recording.channels[0].unit,
        windows=[
            {
                "time_s": time_s,
                "channel": names[channel],
                "flags": " ".join(fault_names(faults)),
                **dict(zip(NAMES[:COEFFICIENTS], mfcc.tolist(), strict=True)),
            }
            for time_s, channel, faults, mfcc in zip(*columns, strict=True)
        ],
    )


def features(
    recording: RecordingLike,
    settings: FeatureSettings | None = None,
    *,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> FailureFeatures:
    """The paper's twelve MFCCs, a row for each window of each channel."""
    source, settings = as_recording(recording, options), settings or FeatureSettings()
    return describe(source, settings, measure(source, settings, runner=runner), rows=True)
