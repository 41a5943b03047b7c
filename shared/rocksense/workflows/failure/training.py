"""Work on labelled specimens: training, evaluating, the paper's analyses, and aligning clocks."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from rocksense.formats.model_file import ModelFile, ModelLike, read_model
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.tables.options import ListOptions, LoadLogOptions
from rocksense.science.failure.results import Replay
from rocksense.science.failure.settings import ClockSettings, FeatureSettings, TrainSettings
from rocksense.science.failure.verdict import BASELINES, assess
from rocksense.science.hits.features import to_decibels
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.failure.measuring import Measure, Signal
from rocksense.workflows.failure.model import build, load
from rocksense.workflows.failure.prediction import count_flags, flag_notes, model_notes
from rocksense.workflows.failure.results import (
    FailureAlignment,
    FailureAnalysis,
    FailureEvaluation,
    FailureTraining,
    Picture,
    Proposal,
)
from rocksense.workflows.failure.specimens import (
    Reading,
    SpecimenInput,
    SpecimensLike,
    as_specimens,
    label,
    read_tests,
    sources_of,
)
from rocksense.workflows.inputs import summarise

_PICTURE_POINTS = 1000


def _plan(
    specimens: Sequence[SpecimenInput], features: FeatureSettings, settings: TrainSettings
) -> tuple[Signal, Measure]:
    first, *others = (each.recording.recording for each in specimens)
    signal = Signal.of(first)
    for other in others:
        signal.require(Signal.of(other), other.name, first.name)
    return signal, replace(Measure.plan(signal, features), classic=True, hit_threshold_db=settings.hit_threshold_db)


def _simulated(tests: Sequence[Reading]) -> bool:
    return any(test.given.recording.recording.simulated or test.log.simulated for test in tests)


def _stated(specimens: Sequence[SpecimenInput], **groups: Any) -> dict[str, Any]:
    """The settings of a run, with the reading options of its first specimen."""
    groups |= {"recording": specimens[0].recording.options, "load_log": specimens[0].load_options}
    return {name: asdict(group) for name, group in groups.items()}


def train(
    specimens: SpecimensLike,
    settings: TrainSettings | None = None,
    features: FeatureSettings | None = None,
    clock: ClockSettings | None = None,
    *,
    table: ListOptions | None = None,
    options: RecordingOptions | None = None,
    load_options: LoadLogOptions | None = None,
    runner: Runner = LOCAL,
) -> tuple[ModelFile, FailureTraining]:
    """Train on a SPECIMENS table or a list of specimens, with nested validation by specimen and a verdict."""
    given, errors = as_specimens(specimens, options, load_options, table, least=2)
    settings, features = settings or TrainSettings(), features or FeatureSettings()
    signal, measure = _plan(given, features, settings)
    tests, files = read_tests(given, measure, runner)
    labelled, clocks, notes = label(tests, measure.window / signal.sample_rate_hz, settings.critical_ratio, clock)

    from rocksense.science.failure import training

    trained = training.train(labelled, settings, partial(runner.progress, "Training"))
    predictor = trained.predictor
    kept = {"training": asdict(settings), "features": asdict(features), "chosen": trained.chosen}
    file = build(predictor, trained.baselines, measure, signal, kept, trained.validation, files, _simulated(tests))
    if silent := sum(int((~each.audible).sum()) for each in labelled):
        notes.append(f"{silent:,} windows of digital silence or a dead channel are scored, but were not learnt from.")
    return file, FailureTraining(
        result="failure.training",
        simulated=_simulated(tests),
        inputs=summarise(sources_of(given)),
        errors=errors,
        settings=_stated(given, training=settings, features=features),
        notes=notes + model_notes(load(file)),
        model=file.summary(),
        chosen=trained.chosen,
        threshold=predictor.threshold,
        persistence=predictor.persistence,
        clocks=clocks,
        validation=trained.validation,
    )


def evaluate(
    specimens: SpecimensLike,
    model: ModelLike,
    clock: ClockSettings | None = None,
    *,
    table: ListOptions | None = None,
    options: RecordingOptions | None = None,
    load_options: LoadLogOptions | None = None,
    runner: Runner = LOCAL,
) -> FailureEvaluation:
    """Score a model, beside the baselines that were trained with it, on every window of these specimens."""
    loaded = load(read_model(model, "failure"))
    given, errors = as_specimens(specimens, options, load_options, table)
    for sound in (each.recording.recording for each in given):
        loaded.require(Signal.of(sound), sound.name)
    settings, predictor = loaded.settings, loaded.predictor
    tests, _ = read_tests(
        given, replace(loaded.measure, classic=True, hit_threshold_db=settings.hit_threshold_db), runner
    )
    labelled, clocks, notes = label(tests, predictor.window_s, settings.critical_ratio, clock)
    scored = [loaded.scorer(each.channels).feed(each.windows) for each in labelled]
    probabilities, faults = [each.row_probability for each in scored], np.concatenate([each.faults for each in scored])
    baselines = {
        name: np.concatenate([loaded.baselines[name].score(features(each)) >= 0 for each in labelled])
        for name, features in BASELINES.items()
    }
    thresholds = [predictor.threshold] * len(labelled)
    assessment = assess(labelled, probabilities, thresholds, baselines, predictor.persistence, settings.seed)
    known = {each["sha256"] for each in loaded.file.manifest["training_files"]}
    if seen := [test.given.name for test in tests if known.intersection(test.hashes)]:
        verdict = assessment["verdict"]
        verdict["outcome"] = "not_held_out"
        verdict["text"] = (
            f"These scores are not held out: {len(seen)} of the {len(tests)} specimens were in the model's training, "
            f"which flatters it. Its own validation said: {loaded.verdict}"
        )
        notes.append(f"In the model's training, so not held out: {', '.join(seen)}.")
    courses = []
    for each, probability in zip(labelled, probabilities, strict=True):
        time_s, stress, thinned = each.outline(probability)
        courses.append(
            Replay(
                specimen=each.name,
                critical_s=each.critical_s,
                peak_s=each.peak_s,
                time_s=time_s,
                stress_state=stress,
                probability=thinned,
            )
        )
    return FailureEvaluation(
        result="failure.evaluation",
        simulated=_simulated(tests) or loaded.file.manifest["simulated"],
        inputs=summarise(sources_of(given)),
        errors=errors,
        settings=_stated(given),
        notes=notes + flag_notes(faults) + model_notes(loaded),
        model=loaded.file.summary(),
        threshold=predictor.threshold,
        seen_in_training=seen,
        flagged=count_flags(faults),
        clocks=clocks,
        courses=courses,
        **assessment,
    )


def analyse(
    specimens: SpecimensLike,
    settings: TrainSettings | None = None,
    features: FeatureSettings | None = None,
    clock: ClockSettings | None = None,
    *,
    table: ListOptions | None = None,
    options: RecordingOptions | None = None,
    load_options: LoadLogOptions | None = None,
    runner: Runner = LOCAL,
) -> FailureAnalysis:
    """Every analysis of the paper, on these specimens. It always uses the paper recipe."""
    given, errors = as_specimens(specimens, options, load_options, table, least=2)
    settings, features = replace(settings or TrainSettings(), recipe="paper"), features or FeatureSettings()
    signal, measure = _plan(given, features, settings)
    tests, _ = read_tests(given, measure, runner)
    labelled, clocks, notes = label(tests, measure.window / signal.sample_rate_hz, settings.critical_ratio, clock)

    from rocksense.science.failure import analyses

    notes.append(
        "The combinations are ranked on all specimens, so the smaller ones' held-out scores are a little kind."
    )
    return FailureAnalysis(
        result="failure.analysis",
        simulated=_simulated(tests),
        inputs=summarise(sources_of(given)),
        errors=errors,
        settings=_stated(given, training=settings, features=features),
        notes=notes,
        clocks=clocks,
        **analyses.analyse(labelled, settings, partial(runner.progress, "Analyses")),
    )


def _picture(test: Reading) -> Picture:
    rows, log_s = test.windows, test.log.time_s()
    parts = np.array_split(np.arange(len(rows)), min(_PICTURE_POINTS, len(rows)))
    loudest = [part[rows.peak[part].argmax()] for part in parts]
    logged = np.unique(np.linspace(0, log_s.size - 1, _PICTURE_POINTS).round().astype(np.int64))
    return Picture(
        sound_time_s=rows.time_s[loudest].round(3).tolist(),
        sound_db=to_decibels(np.maximum(rows.peak[loudest], 1e-9)).round(1).tolist(),
        load_time_s=log_s[logged].round(3).tolist(),
        stress_state=test.ratio[logged].round(4).tolist(),
    )


def align(
    specimens: SpecimensLike,
    features: FeatureSettings | None = None,
    *,
    table: ListOptions | None = None,
    options: RecordingOptions | None = None,
    load_options: LoadLogOptions | None = None,
    runner: Runner = LOCAL,
) -> FailureAlignment:
    """Propose each specimen's clock offset from its fracture, whether or not it has one already."""
    given, errors = as_specimens(specimens, options, load_options, table)
    features = features or FeatureSettings()
    tests, _ = read_tests(given, _plan(given, features, TrainSettings())[1], runner)
    proposals = [
        Proposal(
            specimen=test.given.name,
            clock_offset_s=found.offset_s,
            confidence=found.confidence,
            sure=found.sure,
            burst_s=found.burst_s,
            drop_s=found.drop_s,
            given_offset_s=test.given.clock_offset_s,
        )
        for test in tests
        for found in [test.propose()]
    ]
    unsure = ", ".join(each["specimen"] for each in proposals if not each["sure"])
    return FailureAlignment(
        result="failure.alignment",
        simulated=_simulated(tests),
        inputs=summarise(sources_of(given)),
        errors=errors,
        settings=_stated(given, features=features),
        notes=[f"Unsure of {unsure}. Check the picture, and give the offset as clock_offset_s."] if unsure else [],
        specimens=proposals,
        pictures=[_picture(test) for test in tests],
    )
