import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocksense.science.crack import classifier
from rocksense.science.crack.folds import deal


def two_views(count, seed):
    """The class shows in a few features of the second view alone."""
    positive = np.arange(count) % 2 == 0
    features = np.random.default_rng(seed).normal(size=(count, 120)).astype(np.float32)
    features[positive, 100:105] += 2.5
    return features, positive


def test_the_telling_view_is_found_and_a_stray_clip_is_unfamiliar():
    model = classifier.train(*two_views(40, 0), np.zeros(40, int), [100, 20], 0)
    features, positive = two_views(200, 1)
    probability, novelty = model.judge(features)
    assert np.mean((probability >= 0.5) == positive) > 0.95
    assert novelty.max() < 1
    features[:, :50] += 4
    assert model.judge(features)[1].min() > 1


def test_random_labels_leave_most_answers_unsure():
    features = np.random.default_rng(0).normal(size=(260, 120)).astype(np.float32)
    model = classifier.train(features[:60], np.arange(60) % 2 == 0, np.zeros(60, int), [100, 20], 0)
    assert np.median(np.abs(model.judge(features[60:])[0] - 0.5)) < 0.15


@pytest.mark.parametrize("views", [[8], [4, 4]])
def test_identical_clips_give_even_odds(views):
    features = np.ones((6, 8), np.float32)
    model = classifier.train(features, np.arange(6) < 3, np.zeros(6, int), views, 0)
    assert model.judge(features)[0] == pytest.approx(0.5, abs=1e-3)


def test_a_large_set_is_thinned_without_losing_its_rare_class_or_specimen(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_KEPT", 60)
    features, _ = two_views(5000, 0)
    positive, groups = np.arange(5000) < 20, (np.arange(5000) >= 4995).astype(int)
    kept = {row.tobytes() for row in classifier.train(features, positive, groups, [100, 20], 0).features}
    assert len(kept) == 60
    assert {row.tobytes() for row in features[positive | (groups == 1)]} <= kept


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=1, max_size=40), st.integers(0, 9))
def test_folds_keep_groups_whole_and_train_on_both_classes(clips, seed):
    positive, groups = map(np.array, zip(*clips, strict=True))
    folds = deal(positive, groups, seed)
    if min(len(set(groups[positive])), len(set(groups[~positive]))) < 2:
        assert folds is None
    elif not set(groups[positive]) & set(groups[~positive]):
        assert folds is not None
    if folds is not None:
        assert all(len(set(folds[groups == group])) == 1 for group in groups)
        assert all(len(set(positive[folds != fold])) == 2 for fold in folds)
