"""The liability models as a scikit-learn estimator, for pipelines and for scikit-learn's own validation tools."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rocksense.errors import InputError
from rocksense.science.liability.methods import METHODS, Method, Tuning
from rocksense.science.liability.standard import GRADES, Floats, median_grade
from rocksense.science.liability.validation import fit


class LiabilityClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Rows are DT in ms, WET, KE and RC in MPa, unscaled; labels are "strong", "weak" and "none".

    Predictions are raw: unlike ``grade``, an SVM here answers however far out a row lies.
    """

    def __init__(self, method: Method = "monotone", tuning: Tuning | None = None) -> None:
        self.method = method
        self.tuning = tuning

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        if self.method not in METHODS:
            raise InputError(f"method is one of: {', '.join(METHODS)}.", code="bad_setting")
        if rows.shape[1] != 4 or not set(labels) <= set(GRADES):
            raise InputError("X needs the four indices as its columns, and y the words strong, weak and none.")
        self.classes_ = np.sort(GRADES)
        grades = np.array([GRADES.index(label) for label in labels])
        self.model_ = fit(rows.T, grades, self.method, self.tuning or Tuning()).model
        return self

    def _probabilities(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.model_.probabilities(validate_data(self, X, dtype=np.float64, reset=False).T)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """One column for each of ``classes_``."""
        return self._probabilities(X)[np.argsort(GRADES)].T

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The median grade, which unlike the likeliest cannot fall as both tails rise."""
        return np.array(GRADES)[median_grade(self._probabilities(X))]
