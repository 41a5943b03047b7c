"""The analyses of the paper's sections 4 and 5. Where it reports one fold, these pool all the held-out folds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from rocksense.science.failure.classifier import logistic
from rocksense.science.failure.learning import Rows, fit_logistic, held_out
from rocksense.science.failure.mfcc import COEFFICIENTS
from rocksense.science.failure.results import (
    Analyses,
    Coefficient,
    Combination,
    Course,
    Line,
    StressBand,
    Trial,
    WeightTrial,
)
from rocksense.science.failure.settings import TrainSettings
from rocksense.science.failure.specimen import CLASSES, Specimen
from rocksense.science.failure.training import fold_specimens, split, train
from rocksense.science.recording import Floats
from rocksense.science.scores import score

HAZARD_WEIGHTS = np.geomspace(0.125, 16, 30)
_BAND_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9)
_BANDS = ("<0.5", "0.5–0.6", "0.6–0.7", "0.7–0.8", "0.8–0.9", "0.9–1.0")
_TRIALS = 2 * COEFFICIENTS - 1 + 3 + len(HAZARD_WEIGHTS)


def _correlation(first: Floats, second: Floats) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if first.size > 1 and np.ptp(first) and np.ptp(second) else None


def _coefficients(rows: Rows, weights: Floats, stress: Floats) -> list[Coefficient]:
    mfcc, hazardous = rows.features, rows.hazardous
    importance = np.abs(weights * (mfcc - mfcc.mean(axis=0))).mean(axis=0)  # Eq. 13
    printed = np.abs(weights * (mfcc[hazardous].mean(axis=0) - mfcc[~hazardous].mean(axis=0) - mfcc.mean(axis=0)))
    ranks = np.argsort(np.argsort(-importance, kind="stable"))
    return [
        Coefficient(
            mfcc=order + 1,
            coefficient=float(weights[order]),
            importance=float(importance[order]),
            importance_eq14=float(printed[order]),
            rank=int(ranks[order]) + 1,
            correlation=_correlation(mfcc[rows.before_peak, order], stress[rows.before_peak]),
        )
        for order in range(COEFFICIENTS)
    ]


def _stress_bands(stress: Floats, probability: Floats) -> tuple[list[StressBand], Line | None]:
    bands, band = [], np.digitize(stress, _BAND_EDGES)
    for index in np.unique(band):
        inside = probability[band == index]
        p05, p25, median, p75, p95 = np.quantile(inside, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist()
        bands.append(
            StressBand(
                band=_BANDS[index],
                windows=inside.size,
                stress_state=round(0.45 + 0.1 * int(index), 2),
                mean=float(inside.mean()),
                p05=p05,
                p25=p25,
                median=median,
                p75=p75,
                p95=p95,
            )
        )
    if len(bands) < 2:
        return bands, None
    states, means = np.array([(each["stress_state"], each["mean"]) for each in bands]).T
    slope, intercept = np.polyfit(states, means, 1).tolist()
    return bands, Line(slope=slope, intercept=intercept, correlation=_correlation(states, means))


def _course(specimen: Specimen, probability: Floats, by_weight: Floats) -> Course:
    rows, stress, heard = specimen.windows, specimen.stress_state, specimen.audible
    time_s, states, probabilities, *others = specimen.outline(probability, rows.mfcc, by_weight)
    early = heard & specimen.before_peak
    return Course(
        specimen=specimen.name,
        critical_s=specimen.critical_s,
        peak_s=specimen.peak_s,
        time_s=time_s,
        stress_state=states,
        probability=probabilities,
        mfcc=others[:COEFFICIENTS],
        correlations=[_correlation(column, stress[early]) for column in rows.mfcc[early].T],
        probability_map=others[COEFFICIENTS:],
    )


def analyse(specimens: Sequence[Specimen], settings: TrainSettings, progress: Callable[[float], None]) -> Analyses:
    """Run every analysis on the paper recipe, whichever recipe ``settings`` names."""
    settings = replace(settings, recipe="paper")
    trained = train(specimens, settings, lambda _: progress(0.0))
    rows = Rows.of(specimens, lambda each: each.windows.mfcc)
    fold = np.repeat(fold_specimens(specimens, settings), [len(each.windows) for each in specimens])
    stress = np.concatenate([each.stress_state for each in specimens])
    usual_weight, done = settings.hazard_weight or 1.0, iter(range(_TRIALS))

    def attempt(name: str, features: Floats, weight: float = usual_weight) -> tuple[Trial, Floats]:
        progress(next(done) / _TRIALS)
        scores = held_out(
            replace(rows, features=features),
            fold,
            lambda part: fit_logistic(part.features, part.hazardous, part.weights(weight)),
        )
        found = score(rows.hazardous, scores >= 0, CLASSES)
        trial = Trial(
            name=name,
            accuracy=found["accuracy"],
            balanced_accuracy=found["balanced_accuracy"],
            safe_recall=found["recall"]["safe"],
            hazard_recall=found["recall"]["hazardous"],
        )
        return trial, logistic(scores)

    weights, heard = trained.predictor.classifier.weights, rows.audible
    coefficients = _coefficients(rows[heard], weights[:COEFFICIENTS], stress[heard])
    order = [each["mfcc"] for each in sorted(coefficients, key=lambda each: each["rank"])]
    # Table 5: add MFCCs from the most important, then take them away in the same order.
    sets = [order[:size] for size in range(1, COEFFICIENTS + 1)] + [order[cut:] for cut in range(1, COEFFICIENTS)]
    noisy = np.column_stack([rows.features, np.random.default_rng(settings.seed).normal(10, 10, len(rows))])
    classic = np.concatenate([each.classic for each in specimens])
    with threadpool_limits(1, "blas"):
        combinations = [
            Combination(**attempt(str(number), rows.features[:, np.array(mfccs) - 1])[0], mfccs=mfccs)
            for number, mfccs in enumerate(sets, 1)
        ]
        with_noise = attempt("12 MFCCs and noise", noisy)[0]
        noise_fit = fit_logistic(noisy[heard], rows.hazardous[heard], rows[heard].weights(usual_weight))
        rivals = [
            attempt("Hits, counts and amplitude of the window", classic[:, :3])[0],
            attempt("Hits and counts so far, and amplitude", classic[:, 2:])[0],
        ]
        weighted = [attempt(f"{weight:.3g}", rows.features, weight) for weight in HAZARD_WEIGHTS.tolist()]
    twelve = combinations[COEFFICIENTS - 1]
    plain = Trial(
        name="12 MFCCs",
        accuracy=twelve["accuracy"],
        balanced_accuracy=twelve["balanced_accuracy"],
        safe_recall=twelve["safe_recall"],
        hazard_recall=twelve["hazard_recall"],
    )
    early = rows.before_peak & heard
    bands, line = _stress_bands(stress[early], np.concatenate(trained.probabilities)[early])
    maps = split(np.column_stack([probability for _, probability in weighted]), specimens)
    return Analyses(
        validation=trained.validation,
        intercept=float(weights[-1]),
        coefficients=coefficients,
        stress_bands=bands,
        band_line=line,
        combinations=combinations,
        noise=[plain, with_noise],
        noise_coefficient=float(noise_fit.weights[-2]),
        rivals=[plain, *rivals],
        hazard_weights=[
            WeightTrial(**trial, hazard_weight=weight)
            for (trial, _), weight in zip(weighted, HAZARD_WEIGHTS.tolist(), strict=True)
        ],
        courses=[_course(*each) for each in zip(specimens, trained.probabilities, maps, strict=True)],
    )
