"""scikit-learn's estimators as fitters, families in a sweep, and C-PCP against its definition."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.preprocessing import StandardScaler

import cp4gen
from cp4gen import CPCP, CP4Gen, InputError

DATA = cp4gen.generate("modes-2d", 60, 20)
BLOBS = np.random.default_rng(0).normal(size=(4, 20, 2)) + np.repeat([[0, 0], [30, 0]], 10, axis=0)


@pytest.mark.parametrize("model", [AgglomerativeClustering(7), KMeans(), DBSCAN(eps=5)], ids=repr)
def test_a_clusterer_that_finds_the_same_clusters_gives_the_same_sets(model):
    y = BLOBS[:, 0] + 1
    assert CP4Gen(2, model, 1e-6).fit(BLOBS).score(y) == pytest.approx(
        CP4Gen(2, nugget=1e-6).fit(BLOBS).score(y)
    )
    assert CP4Gen(2, model) == CP4Gen(2, model) != CP4Gen(2, DBSCAN(eps=1))
    assert CP4Gen(2, model).name == f"CP4Gen (K = 2, {type(model).__name__})"


@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_a_mixture_gives_its_own_gaussians(kind):
    scale, members = np.array([2, 0.5]), BLOBS[0][np.argsort(BLOBS[0, :, 0])]
    model = GaussianMixture(2, covariance_type=kind, random_state=0)
    nested = CP4Gen(2, model, 1e-12, scale).fit([members])
    # The components are far apart, so the largest is all of the density.
    expected = np.log(scale.prod()) - model.fit(members / scale).score_samples(members / scale)
    assert nested.score_grid(members)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("model", [KMeans(), BayesianGaussianMixture(), DBSCAN(eps=0.05)], ids=repr)
def test_a_case_depends_on_its_own_members_alone(model):
    members, y = DATA.ensembles[:6].copy(), DATA.observations[:6]
    members[0], members[1, 3:], members[2, 2:] = 0, members[1, 0], np.nan
    scores = CP4Gen(4, model).fit(members).score(y)
    assert np.isfinite(scores).all()
    assert np.array_equal(CP4Gen(4, model).fit(members[::-1, ::-1]).score(y[::-1])[::-1], scores)


@pytest.mark.parametrize("fitter", [KMeans, StandardScaler(), "ward", 3])
def test_what_is_no_fitter_is_refused(fitter):
    with pytest.raises(InputError, match="The fitter must be"):
        CP4Gen(2, fitter)


def test_a_sweep_takes_an_estimator_or_any_family():
    parts, ward = DATA.split(0.5, 0.5), AgglomerativeClustering()
    table = cp4gen.sweep_k(*parts, [1, 3], fitter=ward)
    assert table.equals(cp4gen.sweep_k(*parts, [1, 3], family=lambda k: CP4Gen(k, ward)))

    def kth(k):
        return cp4gen.FromScore(lambda m, p: np.sort(cdist(p, m))[:, k - 1])

    table = cp4gen.sweep_k(*parts, [1, 3], family=kth)
    pcp = cp4gen.SplitConformal(cp4gen.PCP()).conformalize(parts[0])
    assert table.threshold[0] == pytest.approx(pcp.threshold) and table.threshold[1] > table.threshold[0]


def test_c_pcp_is_the_published_score_with_its_ties_broken():
    nested = CPCP().fit(DATA.ensembles)
    points = np.random.default_rng(0).normal(size=(200, 2)) * DATA.scale() + DATA.observations[0]
    for members, centres, scores in zip(
        DATA.ensembles, nested.inner.centres, nested.score_grid(points), strict=True
    ):
        gaps = cdist(members, centres).min(axis=1)
        assert np.count_nonzero(gaps) == 10
        published = stats.ecdf(gaps[gaps > 0]).cdf.evaluate(cdist(points, centres).min(axis=1))
        assert np.minimum(np.floor(10 * scores), 10) / 10 == pytest.approx(published)


def test_c_pcps_halves_act_as_independent_samples():
    """An outcome that is like the members then has a uniform rank, however wide they are."""
    random = np.random.default_rng(0)
    draws = random.normal(size=(4000, 21)) * random.uniform(1, 100, (4000, 1))
    ranks = np.minimum(10 * CPCP().fit(draws[:, 1:]).score(draws[:, 0]), 10).astype(int)
    assert stats.chisquare(np.bincount(ranks)).pvalue > 0.01
