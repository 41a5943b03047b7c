"""The paper's Gaussian process classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rocksense.errors import InputError, LimitError
from rocksense.science.crack import expectation_propagation
from rocksense.science.recording import Floats

MAX_ROWS = 10_000


class ProbitGPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two classes by a zero-mean Gaussian process: arcsine kernel, probit likelihood, expectation propagation.

    ``log_length`` and ``log_scale`` are ln ℓ and ln s, as in GPML's covNNone. With ``optimize`` they are the start
    of at most 30 evaluations of the marginal likelihood. Inputs are used as given, without scaling.

    After ``fit``: ``classes_``, ``log_length_``, ``log_scale_``, ``log_marginal_likelihood_value_`` and its slope in
    the two settings, ``log_marginal_likelihood_gradient_``.
    """

    def __init__(self, log_length: float = -2.0, log_scale: float = 2.0, optimize: bool = True) -> None:
        self.log_length = log_length
        self.log_scale = log_scale
        self.optimize = optimize

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=np.float64, copy=True)
        check_classification_targets(labels)
        classes, indexes = np.unique(labels, return_inverse=True)
        if len(classes) == 1:
            raise InputError("Two classes are needed, and y holds one class only.", code="one_class")
        if len(classes) > 2:
            raise InputError(f"Only binary classification is supported, and y holds {len(classes)} classes.")
        if len(inputs) > MAX_ROWS:
            raise LimitError(f"An exact Gaussian process takes at most {MAX_ROWS:,} rows, and X has {len(inputs):,}.")
        start = float(self.log_length), float(self.log_scale)
        if not all(abs(setting) <= 12 for setting in start):
            raise InputError("log_length and log_scale are natural logarithms, from -12 to 12.")
        signs = 2.0 * indexes - 1
        if self.optimize:
            fit = expectation_propagation.optimise(inputs, signs, start)
        else:
            fit = expectation_propagation.fit(inputs, signs, *start)
        self.classes_ = classes
        self.posterior_ = fit.posterior
        self.log_length_, self.log_scale_ = fit.posterior.log_length, fit.posterior.log_scale
        self.log_marginal_likelihood_value_, self.log_marginal_likelihood_gradient_ = -fit.nlz, -fit.gradient
        fit.posterior.factor  # noqa: B018 (factorised now, so that predicting changes nothing)
        return self

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs: Floats = validate_data(self, X, dtype=np.float64, reset=False)
        return inputs

    def latent_mean_and_variance(self, X: ArrayLike) -> tuple[Floats, Floats]:
        inputs = self._checked(X)
        return self.posterior_.latent(inputs)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shape (rows, 2), in the order of ``classes_``."""
        inputs = self._checked(X)
        second = self.posterior_.probability(inputs)
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        second = self.predict_proba(X)[:, 1] >= 0.5
        labels: NDArray[Any] = self.classes_[second.astype(int)]
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
