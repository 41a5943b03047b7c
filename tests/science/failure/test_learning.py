from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from rocksense import InputError
from rocksense.science.failure.analyses import analyse
from rocksense.science.failure.learning import fit_forest, fit_logistic
from rocksense.science.failure.scorer import STATES, Scorer, count_runs
from rocksense.science.failure.settings import TrainSettings
from rocksense.science.failure.specimen import Specimen
from rocksense.science.failure.training import train
from rocksense.science.failure.verdict import _judge, assess, watch
from rocksense.science.failure.windows import Fault, Windows

PAPER = TrainSettings(recipe="paper")


def specimen(seed, *, signal=1.5, channels=1, window_s=0.04, count=None):
    """The load rises evenly to its peak at 90 % of the test. MFCC-6 steps up by ``signal`` at the critical load."""
    random = np.random.default_rng(seed)
    count = count or int(random.integers(80, 300))
    steps = np.arange(count) * 0.04
    if window_s:
        time_s, channel = steps.repeat(channels), np.tile(np.arange(channels), count)
    else:
        time_s, channel = np.sort(random.uniform(0, steps[-1], count)), random.integers(channels, size=count)
    ratio = np.interp(np.arange(count), [0, round(0.9 * count), count], [0, 1, 0.1])
    mfcc = random.normal(0, 0.3, (time_s.size, 12))
    mfcc[:, 5] += signal * (time_s >= steps[np.argmax(ratio >= 0.8)])
    level, none = random.lognormal(-7, 0.3, time_s.size), np.zeros(time_s.size, np.int64)
    windows = Windows(time_s, channel, mfcc, 4 * level, level, level**2, none, none + 1, none + 3)
    return Specimen(f"s{seed}", seed, windows, channels, window_s, steps, ratio, 0.8)


def fitted(specimens, settings):
    return train(specimens, settings, lambda _: None)


@cache
def trained(recipe, window_s=0.04):
    specimens = [specimen(seed, channels=2, window_s=window_s) for seed in range(6)]
    return fitted(specimens, TrainSettings(recipe=recipe, folds=2))


def test_plain_arrays_answer_as_scikit_learn_does():
    random = np.random.default_rng(0)
    features = random.normal([-30, 0, 2], [3, 0.1, 1], (900, 3))
    truth, weights = features[:, 1] * 10 + random.normal(size=900) > 0, random.uniform(0.5, 2, 900)
    line = LogisticRegression(C=np.inf, tol=1e-10, max_iter=5000).fit(features, truth, sample_weight=weights)
    ours = fit_logistic(features, truth, weights).probability(features)
    np.testing.assert_allclose(ours, line.predict_proba(features)[:, 1], atol=1e-4)
    forest = ExtraTreesClassifier(7, min_samples_leaf=3, max_features=0.4, max_depth=64, random_state=1)
    votes = forest.fit(features, truth, sample_weight=weights).predict_proba(features)[:, 1]
    np.testing.assert_allclose(fit_forest(features, truth, weights, 7, 1).probability(features), 0.005 + 0.99 * votes)


@pytest.mark.parametrize("window_s", [0.04, 0.0])
@pytest.mark.parametrize("recipe", ["auto", "paper"])
@given(cuts=st.lists(st.integers(0, 80), max_size=5), seed=st.integers(10, 99))
def test_no_cut_changes_an_earlier_answer_and_a_saved_state_carries_on(recipe, window_s, cuts, seed):
    predictor, rows = trained(recipe, window_s).predictor, specimen(seed, channels=2, window_s=window_s).windows
    rows.faults[30:33] = Fault.SILENCE
    whole, state, parts = Scorer(predictor, 2).feed(rows), None, []
    edges = [0, *sorted(len(rows) * cut // 160 * 2 for cut in cuts), len(rows)]
    for start, stop in pairwise(edges):
        scorer = Scorer(predictor, 2, state)
        parts.append(scorer.feed(rows[start:stop]))
        state = scorer.state
    for name, expected in vars(whole).items():
        np.testing.assert_array_equal(np.concatenate([getattr(part, name) for part in parts]), expected, name)


@given(over=st.lists(st.booleans(), max_size=30), gap=st.integers(0, 30))
def test_a_run_ends_at_a_safe_window_or_a_gap(over, gap):
    time_s = 1 + np.arange(len(over)) + 5.0 * (np.arange(len(over)) >= gap)
    expected, run = [], 3
    for index, each in enumerate(over):
        run = each * (1 if index == gap else run + 1)
        expected.append(run)
    assert count_runs(np.array(over, bool), time_s, 1.0, 3, 0.0).tolist() == expected


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_a_model_that_hears_the_hazard_beats_its_baselines(recipe):
    validation = trained(recipe).validation
    assert validation["verdict"]["outcome"] == "better"
    assert validation["pre_peak_balanced_accuracy"] > 0.88
    assert sorted(name for fold in validation["folds"] for name in fold["specimens"]) == [f"s{n}" for n in range(6)]


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_labels_unrelated_to_the_signal_are_no_better_than_the_baselines(recipe):
    verdict = fitted([specimen(seed, signal=0) for seed in range(8)], TrainSettings(recipe=recipe, folds=2))
    assert verdict.validation["verdict"]["text"].startswith("This model is no better than its baselines")


def test_the_clock_baseline_learns_two_usual_lengths_of_test_as_a_models_trees_would():
    specimens = [specimen(seed, signal=0, count=(50, 300)[seed % 2]) for seed in range(8)]
    found = fitted(specimens, replace(PAPER, folds=2))
    clock = next(each for each in found.validation["contenders"] if each["name"] == "elapsed_time")
    assert clock["pre_peak_balanced_accuracy"] > 0.93  # A line gives about 0.8.
    assert (found.baselines["elapsed_time"].score(np.array([[0.5], [1.6], [5.0], [10.0]])) > 0).tolist() == [0, 1, 0, 1]


def test_a_narrow_interval_shows_which_side_of_zero_it_is_on():
    clock = np.full(4, 0.1 + 0.7)
    narrow = _judge({"model": 0.8 + np.array([0, -0.002, -0.002, 0]), "elapsed_time": clock}, 8)
    assert narrow["text"].endswith("(difference 0, 95 % interval -0.002 to -0.0001).")
    assert _judge({"model": np.full(4, 0.8), "elapsed_time": clock}, 8)["outcome"] == "no_better"


def test_the_interval_of_a_test_that_stayed_safe_holds_its_score():
    early = replace(specimen(0), windows=specimen(0).windows[:20])
    model, _ = assess([early], [np.zeros(20)], [0.5], {}, 5, 0)["contenders"]
    assert model["low"] == model["balanced_accuracy"] == model["high"] == 1


def test_growing_trees_leaves_the_warning_filters_to_other_threads(monkeypatch):
    monkeypatch.setattr("warnings.resetwarnings", pytest.fail)
    assert fit_forest(np.arange(9.0)[:, None], np.arange(9) > 4, np.ones(9), 2, 0).roots.shape == (1, 2)


def test_a_held_out_answer_owes_nothing_to_its_own_labels():
    specimens = [specimen(seed, channels=2) for seed in range(6)]
    specimens[0] = replace(specimens[0], critical_ratio=0.2)
    relabelled = fitted(specimens, TrainSettings(folds=2))
    np.testing.assert_array_equal(relabelled.probabilities[0], trained("auto").probabilities[0])
    assert not np.array_equal(np.concatenate(relabelled.probabilities), np.concatenate(trained("auto").probabilities))


def test_too_few_specimens_is_the_first_sentence():
    validation = fitted([specimen(0), specimen(1)], TrainSettings()).validation
    assert validation["verdict"]["text"].startswith("Too few specimens")
    with pytest.raises(InputError, match="at least two"):
        fitted([specimen(0)], PAPER)
    with pytest.raises(InputError, match="Every window is safe"):
        fitted([replace(each, windows=each.windows[:20]) for each in map(specimen, range(3))], PAPER)


def test_a_higher_hazard_recall_is_met_and_costs_safe_recall():
    specimens = [specimen(seed, signal=0.5) for seed in range(10)]
    usual, keen = (fitted(specimens, replace(PAPER, hazard_recall=recall)).validation for recall in (None, 0.95))
    assert keen["pre_peak"]["recall"]["hazardous"] == pytest.approx(0.95, abs=0.04)
    assert keen["recall"]["safe"] < usual["recall"]["safe"]
    shares = [each["false_alarm_share"] for each in keen["recall_costs"]]
    assert shares == sorted(shares)
    assert shares[-1] > shares[0]


def test_lead_time_and_false_alarms():
    test = specimen(0)
    probability, critical = np.zeros(len(test.windows)), int(test.hazardous.argmax())
    probability[10:14] = probability[20:26] = probability[critical + 2 :] = 1
    seen = watch(test, probability, 0.5, 5)
    assert (seen["warned"], seen["false_alarms"]) == (True, 1)
    assert seen["lead_time_s"] == pytest.approx(test.peak_s - (critical + 7) * 0.04)
    assert not watch(test, 1.0 * ~test.before_peak, 0.5, 5)["warned"]


@pytest.mark.parametrize("window_s", [0.04, 0.0])
@pytest.mark.parametrize(("order", "shift"), [(0, 6.3), (0, -6.3), (2, 2.0)], ids=["+20 dB", "-20 dB", "sensor"])
def test_another_gain_or_sensor_is_never_safe(window_s, order, shift):
    predictor, rows = trained("auto", window_s).predictor, specimen(20, channels=2, window_s=window_s).windows
    assert (Scorer(predictor, 2).feed(rows).faults > 0).mean() < 0.05
    rows.mfcc[:, order] += shift
    assert STATES.index("safe") not in Scorer(predictor, 2).feed(rows).state


def test_a_dead_channel_is_left_out_of_the_answer_and_flags_it():
    rows = specimen(20, channels=2).windows
    rows.faults[1::2], rows.mfcc[1::2] = Fault.DEAD_CHANNEL, -190
    both, alone = (Scorer(trained("auto").predictor, size).feed(part) for size, part in ((2, rows), (1, rows[::2])))
    np.testing.assert_array_equal(both.probability, alone.probability)
    assert STATES.index("safe") not in both.state


def test_a_channel_that_gives_no_more_hits_is_flagged():
    rows = specimen(0, window_s=0.0).windows
    faults = Scorer(trained("paper", 0.0).predictor, 2).feed(rows).faults & Fault.DEAD_CHANNEL
    assert (faults > 0).tolist() == [index >= 199 for index in range(len(rows))]
    assert faults.any()


def test_the_analyses_find_the_one_mfcc_that_matters():
    found = analyse([specimen(seed, signal=1.0) for seed in range(4)], TrainSettings(folds=2), lambda _: None)
    sets = [each["mfccs"] for each in found["combinations"]]
    assert (len(sets), sets[0], len(sets[11]), sets[12]) == (23, [6], 12, sets[11][1:])
    assert found["combinations"][0]["balanced_accuracy"] > 0.9 > 0.6 > found["combinations"][12]["balanced_accuracy"]
    assert found["noise"][0]["accuracy"] == found["validation"]["accuracy"]
    assert abs(found["noise_coefficient"]) < 0.01 * found["coefficients"][5]["coefficient"]
    weights = found["hazard_weights"]
    assert (len(weights), weights[0]["hazard_weight"], weights[-1]["hazard_weight"]) == (30, 0.125, 16)
    assert weights[0]["hazard_recall"] < weights[-1]["hazard_recall"]
    assert weights[0]["safe_recall"] > weights[-1]["safe_recall"]
    assert len(found["stress_bands"]) == 6
    assert found["band_line"]["slope"] > 1
