"""The failure probability of each window of a recording, and its alarms."""

from dataclasses import asdict

import numpy as np

from rocksense.formats.model_file import ModelLike, read_model
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.failure.scorer import STATES, Predictor, Scored
from rocksense.science.failure.settings import AlarmSettings
from rocksense.science.failure.windows import FAULTS, Windows, fault_names
from rocksense.science.recording import Integers
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.failure.measuring import Signal
from rocksense.workflows.failure.model import FailureModel, load
from rocksense.workflows.failure.results import Alarm, FailurePrediction, WindowAnswer
from rocksense.workflows.inputs import RecordingLike, as_recording, summarise

_MEANINGS = {
    "silence": "hold digital silence",
    "dead_channel": "have a dead channel (`--channel` picks the others)",
    "clipped": "are clipped",
    "unlike_training": "have a spectrum unlike the training data's (another sensor or gain?)",
    "other_level": "have a noise floor unlike the training data's (another gain or coupling?)",
}


def window_answers(scored: Scored) -> list[WindowAnswer]:
    columns = scored.time_s.tolist(), scored.probability.tolist(), scored.state.tolist(), scored.faults.tolist()
    return [
        WindowAnswer(time_s=time_s, probability=probability, state=STATES[state], flags=fault_names(faults))
        for time_s, probability, state, faults in zip(*columns, strict=True)
    ]


def alarms_of(scored: Scored, predictor: Predictor) -> list[Alarm]:
    """The alarms of a recording that was scored in one go. A window is known at its end, so alarms are timed so."""
    lasts, alarms = np.flatnonzero((scored.run > 0) & (np.append(scored.run[1:], 0) <= scored.run)), []
    for last in lasts[scored.run[lasts] >= predictor.persistence].tolist():
        run = slice(last + 1 - int(scored.run[last]), last + 1)
        time_s = scored.time_s[run]
        alarms.append(
            Alarm(
                time_s=float(time_s[predictor.persistence - 1] + predictor.window_s),
                start_s=float(time_s[0]),
                end_s=float(time_s[-1] + predictor.window_s),
                highest_probability=float(scored.probability[run].max()),
                flags=fault_names(int(np.bitwise_or.reduce(scored.faults[run]))),
            )
        )
    return alarms


def count_flags(faults: Integers) -> dict[str, int]:
    counts = {name: int(np.count_nonzero(faults & bit)) for name, bit in FAULTS.items()}
    return {name: count for name, count in counts.items() if count}


def flag_notes(faults: Integers) -> list[str]:
    return [
        f"{count:,} of {faults.size:,} windows {_MEANINGS[name]}. They are flagged, and never reported as safe."
        for name, count in count_flags(faults).items()
    ]


def model_notes(model: FailureModel) -> list[str]:
    notes = []
    if model.file.manifest["simulated"]:
        notes.append("The model was trained on simulated data, and says nothing of real rock.")
    if model.uses_clock:
        notes.append(
            "The model uses elapsed time, so it holds only for recordings that start with the test, at the loading "
            "rate of its training. `--no-use-clock` trains one that does not."
        )
    return notes


def predict(
    recording: RecordingLike,
    model: ModelLike,
    alarms: AlarmSettings | None = None,
    *,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> FailurePrediction:
    """Score each window from itself and the recording's past. Several channels give one answer."""
    loaded, source = load(read_model(model, "failure")), as_recording(recording, options)
    sound = source.recording
    loaded.require(Signal.of(sound), sound.name)
    scorer = loaded.scorer(len(sound.channels), alarms)
    scored = scorer.feed(Windows(**runner.extract([(source, loaded.measure)])[0]))
    return FailurePrediction(
        result="failure.prediction",
        simulated=sound.simulated or loaded.file.manifest["simulated"],
        inputs=summarise(source.sources),
        settings={**asdict(alarms or AlarmSettings()), "recording": asdict(source.options)},
        notes=[*sound.notes, *flag_notes(scored.faults), *model_notes(loaded)],
        model=loaded.file.summary(),
        verdict=loaded.verdict,
        state=STATES[scored.state.max()],
        threshold=scorer.predictor.threshold,
        persistence=scorer.predictor.persistence,
        flagged=count_flags(scored.faults),
        windows=window_answers(scored),
        alarms=alarms_of(scored, scorer.predictor),
    )
