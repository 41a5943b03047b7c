import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from rocksense import InputError, ProbitGPClassifier
from rocksense.science.crack import expectation_propagation


@pytest.fixture(params=["gpc-5d.json", "gpc-512d.json"])
def gpml(request):
    """Results of GPML 4.2 (Rasmussen and Nickisch); each file's `about` says how they were made."""
    return json.loads((Path(__file__).parents[2] / "reference" / request.param).read_text())


def test_matches_gpml_at_fixed_settings(gpml):
    for case in gpml["fixed"]:
        fitted = ProbitGPClassifier(*case["hyp"], optimize=False).fit(gpml["X"], gpml["y"])
        mean, variance = fitted.latent_mean_and_variance(gpml["X_test"])
        assert -fitted.log_marginal_likelihood_value_ == pytest.approx(case["nlZ"], abs=1e-5)
        assert -fitted.log_marginal_likelihood_gradient_ == pytest.approx(case["dnlZ"], abs=1e-5)
        assert mean == pytest.approx(case["latent_mean"], abs=1e-5)
        assert variance == pytest.approx(case["latent_var"], abs=1e-5)
        assert fitted.predict_proba(gpml["X_test"])[:, 1] == pytest.approx(case["p_plus"], abs=1e-5)


def test_optimises_as_well_as_gpml_within_thirty_evaluations(gpml, monkeypatch):
    tried, fit = set(), expectation_propagation.fit
    monkeypatch.setattr(expectation_propagation, "fit", lambda *args, **more: tried.add(args[2:]) or fit(*args, **more))
    fitted = ProbitGPClassifier().fit(gpml["X"], gpml["y"])
    assert -fitted.log_marginal_likelihood_value_ <= gpml["worst_nlZ_after_30_evaluations"]
    assert 1 < len(tried) <= 30


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learns_conventions():
    results = check_estimator(ProbitGPClassifier(optimize=False), on_fail=None)
    assert len(results) > 40
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


@given(st.integers(0, 99), st.sampled_from([1e-3, 1, 1e3]), st.floats(-4, 4), st.floats(-2, 6))
def test_swapping_labels_mirrors_probabilities_even_with_contradicting_copies(seed, spread, log_length, log_scale):
    inputs = spread * np.random.default_rng(seed).normal(size=(12, 3))
    inputs[1] = inputs[0]
    labels = np.arange(12) % 2
    one, other = (ProbitGPClassifier(log_length, log_scale, False).fit(inputs, each) for each in (labels, 1 - labels))
    assert one.predict_proba(inputs) == pytest.approx(other.predict_proba(inputs)[:, ::-1], abs=1e-6)


def test_one_class_is_refused():
    with pytest.raises(InputError, match="one class"):
        ProbitGPClassifier().fit([[0.0], [1.0]], ["a", "a"])
