"""Fitting classifiers with scikit-learn, and handing them on as plain arrays."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier

from rocksense.science.failure.classifier import Classifier
from rocksense.science.failure.specimen import Specimen
from rocksense.science.recording import Flags, Floats, Integers

#: Windows after the peak are hazardous too, but a warning then is useless: together they get this share of weight.
_AFTER_PEAK_SHARE = 0.2
_LEAF_SHARE = 0.003

# Classes that a line separates have no finite unpenalised optimum, and the last step is as good as any.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model")


@dataclass(frozen=True)
class Rows:
    """The windows of several specimens, end to end."""

    features: Floats
    hazardous: Flags
    before_peak: Flags
    audible: Flags
    group: Integers

    @classmethod
    def of(cls, specimens: Sequence[Specimen], features: Callable[[Specimen], Floats]) -> "Rows":
        parts = [
            (features(each), each.hazardous, each.before_peak, each.audible, np.full(len(each.windows), each.group))
            for each in specimens
        ]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def __len__(self) -> int:
        return len(self.group)

    def __getitem__(self, rows: NDArray[Any]) -> "Rows":
        return Rows(**{name: array[rows] for name, array in vars(self).items()})

    def thinned(self, most: int, seed: int) -> "Rows":
        """No more than ``most`` rows, drawn at random and kept in order."""
        if len(self) <= most:
            return self
        return self[np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False))]

    @property
    def decisive(self) -> Flags:
        """The rows before the peak, or all of them where those hold one class only."""
        return self.before_peak if np.unique(self.hazardous[self.before_peak]).size == 2 else np.ones(len(self), bool)

    def weights(self, hazard_weight: float | None) -> Floats:
        """Hazard weighted as given, or with None, the classes balanced before the peak."""
        if hazard_weight is not None:
            return np.where(self.hazardous, hazard_weight, 1.0)
        kind = self.hazardous * (2 - self.decisive)
        weights: Floats = (np.array([1, 1, _AFTER_PEAK_SHARE]) / np.maximum(np.bincount(kind, minlength=3), 1))[kind]
        return weights / float(weights.mean())


def assign_folds(group: Integers, folds: int, seed: int) -> Integers:
    """A fold for each element, dealing out whole groups at random."""
    groups, index = np.unique(group, return_inverse=True)
    return (np.random.default_rng(seed).permutation(groups.size) % folds)[index]


def fit_logistic(features: Floats, hazardous: Flags, weights: Floats, strength: float = np.inf) -> Classifier:
    """Logistic regression by L-BFGS with scikit-learn's C = ``strength``, for features in their own units.

    It is fitted on z-scores, which changes nothing in the unpenalised optimum but reaches it in fewer steps.
    """
    if hazardous.all() or not hazardous.any():
        odds = (hazardous.sum() + 1) / (np.count_nonzero(~hazardous) + 1)
        return Classifier(np.append(np.zeros(features.shape[1]), np.log(odds)))
    centre, spread = features.mean(axis=0), features.std(axis=0)
    spread[spread <= 1e-9 * np.abs(centre)] = np.inf
    model = LogisticRegression(C=strength, max_iter=500, tol=1e-6 if np.isinf(strength) else 1e-3)
    model.fit((features - centre) / spread, hazardous, sample_weight=weights)
    slopes = model.coef_[0] / spread
    return Classifier(np.append(slopes, model.intercept_[0] - slopes @ centre))


def fit_forest(features: Floats, hazardous: Flags, weights: Floats, trees: int, seed: int) -> Classifier:
    """Extremely randomised trees, with leaves too large to learn single windows.

    They are those of ``ExtraTreesClassifier``, grown one by one. That class empties the process's warning filters
    around each tree and then puts them back, which loses them when folds are fitted in threads.
    """
    if hazardous.all() or not hazardous.any():
        return fit_logistic(features, hazardous, weights)
    leaf = max(3, round(_LEAF_SHARE * len(features)))
    columns, roots, nodes, values, root = np.asfortranarray(features, np.float32), [], [], [], 0
    for own_seed in np.random.RandomState(seed).randint(2**31 - 1, size=trees).tolist():
        grower = ExtraTreeClassifier(min_samples_leaf=leaf, max_features=0.4, max_depth=64, random_state=own_seed)
        tree = grower.fit(columns, hazardous, sample_weight=weights, check_input=False).tree_
        is_leaf = tree.children_left < 0
        roots.append(root)
        splits = np.column_stack([tree.feature, tree.children_left + root, tree.children_right + root])
        nodes.append(np.where(is_leaf[:, None], -1, splits))
        values.append(np.where(is_leaf, tree.value[:, 0, 1], tree.threshold))
        root += tree.node_count
    arrays = np.array([roots], np.int64), np.concatenate(nodes).astype(np.int64), np.concatenate(values)
    return Classifier(np.zeros(features.shape[1] + 1), *arrays)


def widen(classifier: Classifier, columns: Integers, width: int) -> Classifier:
    """The same classifier for rows of ``width`` features, of which it was fitted on ``columns``."""
    weights, nodes = np.zeros(width + 1), classifier.nodes.copy()
    weights[np.append(columns, width)] = classifier.weights
    nodes[:, 0] = np.append(columns, -1)[nodes[:, 0]]
    return Classifier(weights, classifier.roots, nodes, classifier.values)


def add_up(classifiers: Sequence[Classifier]) -> Classifier:
    """One classifier whose score is the sum of these. Their forests must be of one size."""
    weights, forests = (
        np.sum([each.weights for each in classifiers], axis=0),
        [each for each in classifiers if each.roots.size],
    )
    if not forests:
        return Classifier(weights)
    firsts = np.cumsum([0, *(len(each.nodes) for each in forests[:-1])])
    return Classifier(
        weights,
        np.concatenate([each.roots + first for each, first in zip(forests, firsts, strict=True)]),
        np.concatenate([each.nodes + np.array([0, first, first]) for each, first in zip(forests, firsts, strict=True)]),
        np.concatenate([each.values for each in forests]),
    )


def held_out(rows: Rows, fold: Integers, fit: Callable[[Rows], Classifier]) -> Floats:
    """Each row's score from a classifier that saw no row of its fold."""
    scores = np.empty(len(rows))
    for held in np.unique(fold):
        scores[fold == held] = fit(rows[(fold != held) & rows.audible]).score(rows.features[fold == held])
    return scores
