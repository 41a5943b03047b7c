"""Training a crack model with its validation, and scoring one on other clips."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from rocksense.errors import InputError
from rocksense.formats.model_file import ModelFile, ModelLike
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.tables.options import TableOptions
from rocksense.science.crack import classifier
from rocksense.science.crack.features import view_lengths
from rocksense.science.crack.folds import choose_folds
from rocksense.science.crack.settings import ClipSettings, EventSettings, Recipe, StorySettings, TrainSettings
from rocksense.science.recording import Flags, Integers
from rocksense.science.scores import score
from rocksense.workflows.crack.events import recipe_for
from rocksense.workflows.crack.extractions import at_rate, clip_at
from rocksense.workflows.crack.labelled import ClipsLike, Labelled, Listing, gather, list_clips
from rocksense.workflows.crack.model import CrackModel, build, load, verdicts
from rocksense.workflows.crack.results import (
    CrackEvaluation,
    CrackTraining,
    CrackValidation,
    Fold,
    JudgedClip,
    TypicalClip,
    Verdict,
)
from rocksense.workflows.crack.viewing import spectrogram_of
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.inputs import fingerprint, summarise

_UNCERTAIN_WITHIN = StorySettings().uncertain_within
_MOST_KEPT_NOTES = 100
#: The running share and the takeover follow the other label, so these must never be it.
_TENSILE = ("tensile", "tension", "张拉", "拉伸", "张性", "张拉裂纹")


def _two_labels(labels: Sequence[str], listing: Listing) -> list[str]:
    """The positive label, then the other."""
    distinct = sorted(set(labels), key=lambda label: (label.casefold() not in _TENSILE, label))
    if len(distinct) > 2:
        named = ", ".join(map(repr, distinct[:6]))
        raise InputError(
            f"A model tells two labels apart, and the clips have {len(distinct)}: {named}.", code="many_classes"
        )
    if len(distinct) < 2:
        silent = "".join(f" {note}" for note in listing.notes[-3:] if note.startswith("No events"))
        have = f"one class only, {distinct[0]!r}" if distinct else "none"
        raise listing.refuse(f"Training needs clips of two classes, and there is {have}.{silent}", "one_class")
    return distinct


def _numbered(keys: Sequence[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _groupings(labelled: Labelled, hashes: Sequence[str]) -> dict[str, Integers]:
    """Copies of a file are one recording, and a recording with no specimen named is a specimen of its own.

    Specimens that share a clip are one, whatever they are called.
    """
    recordings = [hashes[index] for index in labelled.source]
    clips = _numbered(list(zip(recordings, labelled.rows["start"].tolist(), strict=True)))
    names = [name and name.casefold() for name in labelled.specimens]
    named = {each: name for each, name in zip(recordings, names, strict=True) if name}
    specimens = _numbered([name or named.get(each, each) for each, name in zip(recordings, names, strict=True)])
    holds = csr_array((np.ones(len(clips)), (specimens, clips)))
    merged = connected_components(holds @ holds.T)[1][specimens]
    return {**({"specimens": merged} if named else {}), "recordings": _numbered(recordings), "clips": clips}


def _judged(listing: Listing, labelled: Labelled, judged: Sequence[Verdict]) -> list[JudgedClip]:
    names, rows = [sound.name for sound in listing.sounds], labelled.rows
    return [
        {
            "recording": names[labelled.source[index]],
            "time_s": float(rows["time_s"][index]),
            "start_s": float(rows["start_s"][index]),
            "true_label": labelled.labels[index],
            **verdict,
            "clipped": bool(rows["clipped"][index]),
            "padded": bool(rows["padded"][index]),
        }
        for index, verdict in enumerate(judged)
    ]


def _typical(listing: Listing, labelled: Labelled, model: CrackModel, of_class: Flags) -> TypicalClip:
    """The clip nearest its class's mean."""
    candidates = np.flatnonzero(of_class)[:: max(1, int(of_class.sum()) // 2000)]
    scaled = labelled.rows["features"][candidates] * model.classifier.likeness_scale
    index = int(candidates[np.argmin(((scaled - scaled.mean(axis=0)) ** 2).sum(axis=1))])
    sound, rows = listing.sounds[labelled.source[index]], labelled.rows
    clip = clip_at(sound, int(rows["start"][index]), model.recipe, int(rows["channel"][index]))
    return TypicalClip(
        recording=sound.name, start_s=float(rows["start_s"][index]), spectrogram=spectrogram_of(clip, model.recipe)
    )


def _with_lead(recipe: Recipe, labelled: Labelled) -> Recipe:
    """Where the user cut every clip, later events are cut to begin as theirs do."""
    if labelled.detected:
        return recipe
    return replace(recipe, lead_samples=int(np.quantile(labelled.rows["quiet_samples"], 0.25)))


def _kept_notes(listing: Listing) -> list[str]:
    """For the model's file. Each recording may add notes, and those on the whole training come last."""
    errors = len(listing.problems)
    notes = [f"Faults in the clips: {errors:,}. What they touch was not learned from."] * bool(errors)
    if (more := len(listing.notes) - _MOST_KEPT_NOTES) > 0:
        notes.append(f"The training gave {more:,} more notes on single recordings.")
    return notes + listing.notes[-_MOST_KEPT_NOTES:]


def train(
    clips: ClipsLike,
    settings: TrainSettings | None = None,
    clip: ClipSettings | None = None,
    events: EventSettings | None = None,
    *,
    table: TableOptions | None = None,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> tuple[ModelFile, CrackTraining]:
    """Train on a CLIPS table, or on its rows. Every scale and setting is learned anew inside each fold."""
    settings, events = settings or TrainSettings(), events or EventSettings()
    listing = list_clips(clips, table, options)
    if len(listing.labels) < 2 or not any(row.corrects for rows in listing.rows.values() for row in rows):
        _two_labels(listing.labels, listing)  # Refuse now what the slow pass could not mend.
    recipe = recipe_for(listing.sounds, clip or ClipSettings(), settings.recipe)
    labelled = gather(listing, recipe, events, runner)
    labels = _two_labels(labelled.labels, listing)
    features, positive = labelled.rows["features"], np.array(labelled.labels) == labels[0]
    counts = {labels[0]: int(positive.sum()), labels[1]: int((~positive).sum())}
    training_files = fingerprint(listing.files)
    hash_of = dict(zip(dict.fromkeys(listing.files), training_files, strict=True))
    groupings = _groupings(labelled, [hash_of[source.sources[0]]["sha256"] for source in listing.rows])
    if not (chosen := choose_folds(positive, groupings, settings.seed)):
        have = " and ".join(f"{count} of {label!r}" for label, count in counts.items())
        raise listing.refuse(f"Training needs two different clips of each class, and has {have}.", "too_few_clips")
    (held_out, fold_of), (coarsest, groups) = chosen, next(iter(groupings.items()))

    judged: dict[int, Verdict] = {}
    folds, views, fold_count = [], view_lengths(recipe), int(fold_of.max()) + 1
    for fold in range(fold_count):
        runner.progress("Validating", fold / (fold_count + 1))
        inside, outside = fold_of != fold, np.flatnonzero(fold_of == fold)
        trained = classifier.train(features[inside], positive[inside], groups[inside], views, settings.seed)
        judged.update(
            zip(outside.tolist(), verdicts(trained, labels, features[outside], _UNCERTAIN_WITHIN), strict=True)
        )
        right = [judged[index]["label"] == labelled.labels[index] for index in outside.tolist()]
        folds.append(Fold(fold=fold + 1, clips=len(right), accuracy=float(np.mean(right))))
    runner.progress("Validating", fold_count / (fold_count + 1))
    in_order = [judged[index] for index in range(len(positive))]
    validation: CrackValidation = {
        **score(~positive, [each["label"] != labels[0] for each in in_order], labels),
        "held_out": held_out,
        "optimistic": held_out != coarsest,
        "mean_fold_accuracy": float(np.mean([fold["accuracy"] for fold in folds])),
    }
    notes = listing.notes
    if validation["optimistic"]:
        notes.append(
            f"The score is optimistic: there are too few {coarsest} to hold any out, so the folds hold out {held_out}. "
            "Record at least two specimens of each class."
        )
    if len(positive) > classifier.MAX_KEPT:
        notes.append(
            f"The model keeps {classifier.MAX_KEPT:,} of the {len(positive):,} clips, drawn evenly from the classes "
            f"and {coarsest}. The validation scores them all."
        )
    simulated = any(sound.simulated for sound in listing.sounds)
    file = build(
        _with_lead(recipe, labelled),
        classifier.train(features, positive, groups, views, settings.seed),
        labels,
        training_files=training_files,
        seed=settings.seed,
        validation={**validation, "folds": folds, "notes": _kept_notes(listing)},
        simulated=simulated,
    )
    model = load(file)
    return file, CrackTraining(
        result="crack.training",
        model=file.summary(),
        positive_label=labels[0],
        counts=counts,
        validation=validation,
        folds=folds,
        clips=_judged(listing, labelled, in_order),
        typical={
            labels[0]: _typical(listing, labelled, model, positive),
            labels[1]: _typical(listing, labelled, model, ~positive),
        },
        simulated=simulated,
        inputs=summarise([*listing.tables, *listing.files]),
        settings=asdict(settings) | recipe.summary() | asdict(events),
        notes=notes,
        errors=listing.errors,
    )


def evaluate(
    clips: ClipsLike,
    model: ModelLike | CrackModel,
    events: EventSettings | None = None,
    *,
    table: TableOptions | None = None,
    options: RecordingOptions | None = None,
    runner: Runner = LOCAL,
) -> CrackEvaluation:
    """Score a model on labelled clips. Uncertain and unfamiliar ones count, by their probability."""
    model, events = load(model), events or EventSettings()
    labels = [model.positive_label, model.other_label]
    listing = list_clips(clips, table, options, known=labels)
    if strange := [label for label in listing.labels if label not in labels]:
        raise InputError(
            f"The model knows the labels {labels[0]!r} and {labels[1]!r}, and not {strange[0]!r}.", code="unknown_label"
        )
    for sound in listing.sounds:
        at_rate(sound, model.recipe)
    labelled = gather(listing, model.recipe, events, runner)
    if not labelled.labels:
        raise listing.refuse("No events were found in the labelled recordings.", "no_clips")
    judged = model.judge(labelled.rows["features"], _UNCERTAIN_WITHIN)
    trained_on = {each["sha256"] for each in model.file.manifest["training_files"]}
    if seen := [each["name"] for each in fingerprint(listing.files) if each["sha256"] in trained_on]:
        listing.notes.append(f"The score is optimistic: the model was trained on {', '.join(seen[:5])}.")
    truth, answers = (
        [label != labels[0] for label in each] for each in (labelled.labels, [v["label"] for v in judged])
    )
    return {
        "result": "crack.evaluation",
        "model": model.file.summary(),
        "optimistic": bool(seen),
        "seen_in_training": seen,
        "positive_label": labels[0],
        **score(truth, answers, labels),
        "clips": _judged(listing, labelled, judged),
        "simulated": model.file.manifest["simulated"] or any(sound.simulated for sound in listing.sounds),
        "inputs": summarise([*listing.tables, *listing.files]),
        "settings": model.recipe.summary() | asdict(events),
        "notes": listing.notes,
        "errors": listing.errors,
    }
