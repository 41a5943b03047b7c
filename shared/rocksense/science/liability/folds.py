"""Stratified folds that also serve a grade with fewer rows than there are folds, as the grade none often has."""

import numpy as np

from rocksense.science.liability.standard import Codes


def deal_folds(grades: Codes, folds: int, seed: int) -> Codes:
    """The fold of each row. Rows are shuffled, sorted by grade and dealt round like cards."""
    shuffled = np.random.default_rng(seed).permutation(len(grades))
    fold = np.empty(len(grades), np.int64)
    fold[shuffled[np.argsort(grades[shuffled], kind="stable")]] = np.arange(len(grades)) % folds
    return fold
