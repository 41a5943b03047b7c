"""The scikit-learn estimator, under the public name ``rocksense.liability.LiabilityClassifier``."""

from rocksense.science.liability.estimator import LiabilityClassifier

__all__ = ["LiabilityClassifier"]
