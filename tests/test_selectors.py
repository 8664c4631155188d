import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import kentropy as ke

X = np.random.default_rng(0).normal(size=(40, 3))
JOBS = [(ke.DiverseSelector, ke.diverse), (ke.CoresetSelector, ke.coreset)]


@parametrize_with_checks([ke.DiverseSelector(), ke.CoresetSelector()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("selector", "job"), JOBS)
def test_a_selector_gives_its_functions_rows_and_weights(selector, job):
    fitted, selection = selector(4).fit(X, keep=[7]), job(X, 4, keep=[7])
    expected = dict(zip(selection.indices, selection.weights, strict=True))
    assert dict(zip(fitted.indices_, fitted.weights_, strict=True)) == expected
    assert np.flatnonzero(fitted.get_support()).tolist() == sorted(expected)
    fitted = selector(4, kernel="laplace").fit(X)
    np.testing.assert_allclose(fitted.transform(X), cdist(X, X[fitted.indices_]), atol=1e-12)
    np.testing.assert_array_equal(fitted.predict(X), cdist(X, X[fitted.indices_]).argmin(axis=1))


def test_resampling_a_mixed_frame_keeps_its_index_and_labels():
    frame = pd.DataFrame({"size": X[:, 0], "kind": list("ab") * 20}, index=np.arange(40)[::-1])
    frame.iloc[3, 0] = np.nan
    selector = ke.CoresetSelector(4)
    rows, labels = selector.fit_resample(frame, frame["kind"])
    pd.testing.assert_frame_equal(rows, frame.iloc[selector.indices_])
    assert labels.tolist() == rows["kind"].tolist()
    assert selector.predict(rows).tolist() == [0, 1, 2, 3]
    assert selector.score(frame) == pytest.approx(-selector.selection_.cross_entropy)


def test_selectors_take_texts_and_sit_in_pipelines():
    texts = ["red apple pie", "green apple tart", "fast red car", "slow blue car", "apple cake", "car race"]
    labels = [0, 0, 1, 1, 0, 1]
    selector = ke.CoresetSelector(2, kernel=ke.Tfidf()).fit(texts)
    assert np.take(labels, selector.indices_[selector.predict(["an apple", "a car"])]).tolist() == [0, 1]
    model = make_pipeline(TfidfVectorizer(), ke.DiverseSelector(6), LogisticRegression(C=100))
    assert model.fit(texts, labels).predict(texts).tolist() == labels


def test_graphs_need_no_kernel():
    graphs = [nx.path_graph(5), nx.path_graph(6), nx.complete_graph(5), nx.star_graph(5)]
    assert ke.DiverseSelector(3).fit(graphs).get_support()[2:].all()


@pytest.mark.parametrize("name", ["precomputed", "distances"])
def test_a_matrix_has_a_column_for_each_fitted_row(name):
    convert = (lambda D: np.exp(-D)) if name == "precomputed" else (lambda D: D)
    train, test = X[:28], X[28:]
    fitted = ke.CoresetSelector(4, kernel=name).fit(convert(cdist(train, train)))
    given, chosen = convert(cdist(test, train)), train[fitted.indices_]
    np.testing.assert_allclose(fitted.transform(given), cdist(test, chosen), atol=1e-12)
    np.testing.assert_array_equal(fitted.predict(given), cdist(test, chosen).argmin(axis=1))
    kernel = ke.Laplace(fitted.kernel_.scale)
    expected = -ke.cross_entropy(test, chosen, kernel=kernel, y_weights=fitted.weights_)
    assert fitted.score(given) == pytest.approx(expected)
    assert np.isfinite(cross_val_score(fitted, convert(cdist(X, X)), cv=2, error_score="raise")).all()
    with pytest.raises(ValueError, match="expecting 28 features"):
        fitted.predict(given[:, :5])


@pytest.mark.parametrize("kernel", [None, "laplace", ke.Laplace(7.0)])
def test_a_grid_search_sets_the_scale_of_a_copy_of_the_kernel(kernel):
    model = make_pipeline(ke.CoresetSelector(4, kernel=kernel, method="fast"), LogisticRegression())
    search = GridSearchCV(model, {"coresetselector__kernel__scale": [0.5, 2]}, cv=2, error_score="raise")
    search.fit(X, X[:, 0] > 0)
    assert [search.best_estimator_[0].kernel_.scale] == list(search.best_params_.values())
    assert getattr(kernel, "scale", 7.0) == 7.0


def test_imbalanced_learns_pipeline_trains_on_just_the_picks():
    pipeline, y = pytest.importorskip("imblearn.pipeline"), X[:, 0] > 0.5
    model = pipeline.make_pipeline(ke.Resampler(ke.DiverseSelector(10, quotas="equal")), LogisticRegression())
    rows = ke.diverse(X, 10, groups=y, quotas="equal").indices
    expected = LogisticRegression().fit(X[rows], y[rows]).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected)


def test_a_resampler_is_a_sampler_and_no_transformer_and_can_balance_the_classes():
    sampler, y = ke.Resampler(ke.DiverseSelector(quotas="equal")), np.arange(40) < 8
    rows, labels = clone(sampler).set_params(selector__n=0.25).fit_resample(X, y)
    assert rows.shape == (10, 3) and labels.sum() == 5
    assert not hasattr(sampler, "transform") and not hasattr(sampler, "fit_transform")
