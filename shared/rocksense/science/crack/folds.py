"""Five folds that hold out whole specimens or recordings, where there are enough of them."""

from collections.abc import Mapping

import numpy as np

from rocksense.science.recording import Flags, Integers

FOLDS = 5


def deal(positive: Flags, groups: Integers, seed: int) -> Integers | None:
    """Each clip's fold, with groups whole and classes spread; None if some fold would train on one class."""
    _, groups = np.unique(groups, return_inverse=True)
    share = np.bincount(groups, positive) / np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(share))
    fold_of_group = np.empty(len(share), np.int64)
    fold_of_group[shuffled[np.argsort(share[shuffled], kind="stable")]] = np.arange(len(share)) % FOLDS
    folds = fold_of_group[groups]
    return folds if len(set(folds[positive])) > 1 and len(set(folds[~positive])) > 1 else None


def choose_folds(positive: Flags, groupings: Mapping[str, Integers], seed: int) -> tuple[str, Integers] | None:
    """Folds by the first of ``groupings``, from coarse to fine, that allows them."""
    for name, groups in groupings.items():
        if (folds := deal(positive, groups, seed)) is not None:
            return name, folds
    return None
