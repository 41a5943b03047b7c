import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from rocksense import liability
from rocksense.science.liability import search, validation
from rocksense.science.liability.folds import deal_folds
from rocksense.science.liability.methods import Tuning
from rocksense.science.liability.smo import held_out_decisions
from rocksense.science.liability.standard import median_grade
from rocksense.science.liability.svm import duel_probabilities, duel_winner
from rocksense.science.liability.svm_fit import PRESETS, fit_svm
from rocksense.workflows.liability.labelled import read_labelled
from rocksense.workflows.liability.settings import Labels

ROWS = read_labelled(None, Labels(), None, to_learn=True)
VALUES, GRADES = ROWS.values, ROWS.grades
QUICK = Tuning(population=5, iterations=4, repeats=1)


def svc(cost, degree, gamma):
    return SVC(
        C=cost, kernel="poly" if degree else "rbf", degree=degree, gamma=gamma, coef0=1, decision_function_shape="ovo"
    )


@pytest.mark.parametrize(("cost", "degree", "gamma"), [(0.1, 0, 1.0), (100.0, 0, 2.0), (10.0, 1, 1.0), (5.0, 3, 1.0)])
def test_the_searchs_solver_agrees_with_scikit_learn(cost, degree, gamma):
    fold = deal_folds(GRADES, 5, 0)
    scaled = np.array([MinMaxScaler().fit(VALUES.T[fold != each]).transform(VALUES.T) for each in range(5)])
    peer = make_pipeline(MinMaxScaler(), svc(cost, degree, gamma))
    theirs = cross_val_predict(peer, VALUES.T, GRADES, cv=PredefinedSplit(fold), method="decision_function")
    assert np.allclose(held_out_decisions(scaled, GRADES, fold, cost, degree, gamma).T, theirs, atol=0.02)


@pytest.mark.parametrize("method", PRESETS)
def test_a_saved_preset_decides_as_scikit_learns_on_z_scores(method):
    scaled = (VALUES.T - VALUES.mean(axis=1)) / VALUES.std(axis=1, ddof=1)
    peer, model = svc(1, *PRESETS[method]).fit(scaled, GRADES), fit_svm(VALUES, GRADES, method, QUICK).model
    assert np.allclose(model.decisions(VALUES).T, peer.decision_function(scaled), atol=0.02, rtol=0.005)
    assert (median_grade(model.probabilities(VALUES)) == peer.predict(scaled)).all()


def test_the_median_the_likeliest_grade_and_the_duels_winner_are_one():
    decisions = np.random.default_rng(0).normal(0, [[1], [0.01], [5]], (3, 20_000))
    probabilities = duel_probabilities(decisions, 0.5)
    assert probabilities.min() >= 0
    assert np.allclose(probabilities.sum(axis=0), 1)
    assert (median_grade(probabilities) == duel_winner(decisions)[0]).all()
    assert (probabilities.argmax(axis=0) == duel_winner(decisions)[0]).all()


@pytest.mark.parametrize("swarm", [search.grey_wolves, search.particle_swarm])
def test_a_swarm_finds_a_hill_and_repeats_under_its_seed(swarm):
    def run(seed):
        found = search.Search(lambda point: -float(((point - [1.0, -0.5]) ** 2).sum()))
        swarm(found, np.array([[-2.0, -2], [3, 2]]), 10, 30, np.random.default_rng(seed))
        return found

    found = run(1)
    assert found.best == pytest.approx([1, -0.5], abs=0.05)
    assert (found.evaluations, len(found.curve)) == (310, 31)
    assert found.curve == sorted(found.curve) == run(1).curve != run(2).curve


def test_the_grid_does_at_least_as_well_as_the_preset_on_its_own_folds():
    tuned = fit_svm(VALUES, GRADES, "coarse-gaussian-svm", Tuning(grid_search=True))
    assert tuned.search.evaluations == 40
    assert tuned.cost > 1
    assert tuned.search.curve[-1] > 0.93


@pytest.mark.parametrize("method", ["monotone", "gwo-svm"])
def test_no_held_out_row_reaches_training_or_tuning(method, monkeypatch):
    seen, fit = [], validation.fit
    monkeypatch.setattr(validation, "fit", lambda values, *rest: seen.append(values) or fit(values, *rest))
    validation.held_out_grades(VALUES, GRADES, method, QUICK)
    fold = deal_folds(GRADES, 5, 0)
    assert {each.tobytes() for each in seen} == {VALUES[:, fold != each].tobytes() for each in range(5)}


def test_shuffled_grades_score_no_better_than_chance():
    shuffled = np.random.default_rng(0).permutation(GRADES)
    assert (validation.held_out_grades(VALUES, shuffled, "gwo-svm", QUICK) == shuffled).mean() < 0.62


def test_threads_change_nothing(monkeypatch):
    answers = []
    for threads in "14":
        monkeypatch.setenv("ROCKSENSE_THREADS", threads)
        answers.append(validation.held_out_grades(VALUES, GRADES, "apso-svm", QUICK))
    assert np.array_equal(*answers)


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    predicted = np.where(random.random(95) < 0.3, random.integers(0, 3, 95), GRADES)
    scores = validation.score_grades(GRADES, predicted[None])
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(GRADES, predicted, average="macro")
    assert scores["macro_f1"] == pytest.approx(f1)
    assert scores["paper_f1"] == pytest.approx(2 / (1 / precision + 1 / recall))
    assert scores["kappa"] == pytest.approx(metrics.cohen_kappa_score(GRADES, predicted))
    assert scores["confusion"] == metrics.confusion_matrix(GRADES, predicted, labels=[2, 1, 0]).tolist()


def test_folds_share_out_each_grade():
    fold = deal_folds(GRADES, 5, 3)
    assert all(np.ptp(np.bincount(fold[each == GRADES], minlength=5)) <= 1 for each in range(3))


@pytest.mark.parametrize("method", ["monotone", "linear-svm"])
def test_the_estimator_works_in_scikit_learns_own_validation(method):
    estimator, words = liability.LiabilityClassifier(method), np.array(["none", "weak", "strong"])[GRADES]
    predicted = cross_val_predict(estimator, VALUES.T, words)
    assert (predicted == words).mean() > 0.9
    chances = estimator.fit(VALUES.T, words).predict_proba(VALUES.T)
    assert (estimator.classes_[chances.argmax(axis=1)] == estimator.predict(VALUES.T)).all()
