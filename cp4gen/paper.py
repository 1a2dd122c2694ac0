"""The interface of the CP4Gen authors' listing, on our core: change a script's import and it runs.

It keeps their conventions, including two that the rest of cp4gen avoids: an interpolated quantile,
which under-covers, and a volume estimator that stops at a box around the members.

`DEFAULT_NUGGET`, 1e-6, is added to the diagonal of every covariance. A function that you add to
`MIXTURE_FITTERS` is called with an ensemble and k, and returns what `fit_KMeans` does.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Ints, as_count, as_ensembles, as_floats, as_outcomes
from cp4gen.core.errors import InputError
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen
from cp4gen.core.sets import Ellipsoids

__all__ = ["DEFAULT_NUGGET", "MIXTURE_FITTERS", "CPGen", "fit_EM", "fit_KMeans", "score_fun_KMeans"]

DEFAULT_NUGGET = NUGGET
_Mixture = tuple[Floats, Floats, Floats]
_PADDING, _GRID = 0.2, 100


def fit_KMeans(y_ens: ArrayLike, k: int, eps: float = DEFAULT_NUGGET) -> _Mixture:
    """Fit `k` Gaussians to one ensemble (M, d) by K-means, adding the nugget `eps` to every diagonal.

    Returns means (K, d), covariances (K, d, d) and weights (K,). Empty clusters are left out, so K may be
    less than `k`.

    Examples
    --------
    >>> means, covariances, weights = fit_KMeans([[0], [2], [10], [12]], k=2)
    >>> np.sort(means.ravel()), covariances.ravel().round(3), weights.round(3)
    (array([ 1., 11.]), array([2., 2.]), array([0.5, 0.5]))
    """
    return _mixture(CP4Gen(k, "kmeans", eps), y_ens)


def fit_EM(y_ens: ArrayLike, k: int, eps: float = DEFAULT_NUGGET) -> _Mixture:
    """As `fit_KMeans`, but by maximum likelihood: EM, started from K-means. The nugget is added once.

    Examples
    --------
    >>> means, covariances, weights = fit_EM([[0], [2], [10], [12]], k=2)
    >>> covariances.ravel().round(3)
    array([1., 1.])
    """
    return _mixture(CP4Gen(k, "em", eps), y_ens)


MIXTURE_FITTERS: dict[str, Callable[..., Any]] = {"kmeans": fit_KMeans, "em": fit_EM}


def score_fun_KMeans(y: ArrayLike, means: ArrayLike, covariances: ArrayLike, weights: ArrayLike) -> float:
    """Minus the log of the largest weighted density at a point (d,), among Gaussians from `fit_KMeans`.

    Examples
    --------
    >>> round(score_fun_KMeans([0], means=[[0]], covariances=[[[1]]], weights=[1]), 4)
    0.9189
    """
    return float(_nested([(means, covariances, weights)]).score(np.reshape(y, (1, -1)))[0])


class CPGen:
    """CP4Gen and its calibration in one object, as in the listing.

    `args` has `coverage`, and may have `volume_method` ("paper" or "exact") and `mc_points`, the number of
    points with which "paper" samples a volume above 2-d. `k` is the number of clusters, and `fit_mixture` a
    name in `MIXTURE_FITTERS`.

    Examples
    --------
    >>> from types import SimpleNamespace
    >>> model = CPGen(SimpleNamespace(coverage=0.9), k=1)
    >>> model.fit([[-1, 0, 1]] * 11, np.arange(11))
    >>> scores, volumes, pieces, intervals = model.predict([[-1, 0, 1]], [0])
    >>> volumes.round(3)
    array([18.])
    """

    def __init__(self, args: Any, k: int, fit_mixture: str = "kmeans") -> None:
        self.args, self.k, self.coverage = args, k, args.coverage
        self.volume_method = getattr(args, "volume_method", "paper")
        self.mc_points = getattr(args, "mc_points", None)
        if fit_mixture not in MIXTURE_FITTERS:
            raise InputError(f"fit_mixture must be one of {list(MIXTURE_FITTERS)}, not {fit_mixture!r}.")
        if self.volume_method not in ("paper", "exact"):
            raise InputError(f"volume_method must be 'paper' or 'exact', not {self.volume_method!r}.")
        if not 0 <= self.coverage <= 1:
            raise InputError(f"coverage must be a share such as 0.9, not {self.coverage!r}.")
        self.fit_mixture = MIXTURE_FITTERS[fit_mixture]

    def fit(self, Y_ens: ArrayLike, Y: ArrayLike) -> None:
        """Calibrate on members (n, M, d) and outcomes (n, d).

        It sets `calib_scores`, and `quant_score`, their interpolated quantile.
        """
        members = as_ensembles(Y_ens)
        self.calib_scores = self._fit(members).score(as_outcomes(Y, members.shape))
        self.quant_score = np.quantile(self.calib_scores, self.coverage)

    def predict(self, Y_ens: ArrayLike, Y: ArrayLike) -> tuple[Floats, Floats, Ints, Ints]:
        """The test cases' scores, volumes, pieces and disjoint intervals, each (n,).

        A case is covered if its score is at most `quant_score`. Above 1-d the intervals are 0.
        """
        members = as_ensembles(Y_ens)
        n, _, d = members.shape
        nested = self._fit(members)
        scores, sets = nested.score(as_outcomes(Y, members.shape)), nested.at(self.quant_score)
        volumes = sets.volume() if d == 1 or self.volume_method == "exact" else self._boxed(nested, members)
        return scores, volumes, sets.complexity(), sets.interval_count() if d == 1 else np.zeros(n, np.int64)

    def _fit(self, members: Floats) -> Ellipsoids:
        if self.fit_mixture in (fit_KMeans, fit_EM):
            return CP4Gen(self.k, "em" if self.fit_mixture is fit_EM else "kmeans", NUGGET).fit(members)
        return _nested([self.fit_mixture(ensemble, self.k) for ensemble in members])

    def _boxed(self, nested: Ellipsoids, members: Floats) -> Floats:
        """The share of a padded box that the set fills, times the box's volume."""
        n, _, d = members.shape
        if d == 2:
            unit = np.stack(np.meshgrid(*[np.linspace(0, 1, _GRID)] * 2), axis=-1).reshape(-1, 2)
        else:
            count = (10**6 if d == 3 else 500_000) if self.mc_points is None else int(self.mc_points)
            unit = np.random.default_rng(0).random((as_count(count, "mc_points"), d))
        low, high = np.nanmin(members, axis=1), np.nanmax(members, axis=1)
        corners, sides = low - _PADDING * (high - low), (1 + 2 * _PADDING) * (high - low)
        inside = [nested[i].score_grid(corners[i] + sides[i] * unit) <= self.quant_score for i in range(n)]
        return np.asarray(np.array([hits.mean() for hits in inside]) * sides.prod(axis=1))


def _mixture(method: CP4Gen, y_ens: ArrayLike) -> _Mixture:
    nested = method.fit(as_floats(y_ens, "ensemble")[None])
    used = np.isfinite(nested.offsets[0])
    return nested.centres[0, used], nested.shapes[0, used], nested.weights[0, used]


def _nested(mixtures: list[tuple[ArrayLike, ArrayLike, ArrayLike]]) -> Ellipsoids:
    """Gaussians given by their covariances, one (means, covariances, weights) for each case."""
    n, slots = len(mixtures), max(np.size(weights) for _, _, weights in mixtures)
    d = np.size(mixtures[0][0]) // np.size(mixtures[0][2])
    centres, shares = np.zeros((n, slots, d)), np.zeros((n, slots))
    shapes = np.tile(np.eye(d), (n, slots, 1, 1))
    for case, (means, covariances, weights) in enumerate(mixtures):
        k = np.size(weights)
        centres[case, :k], shapes[case, :k] = np.reshape(means, (k, d)), np.reshape(covariances, (k, d, d))
        shares[case, :k] = weights
    # Rounding can cost a formed covariance its nugget, so its roots come from floored eigenvalues.
    units = np.sqrt(np.diagonal(shapes, axis1=-2, axis2=-1))
    values, vectors = np.linalg.eigh(shapes / units[..., None] / units[..., None, :])
    roots = units[..., None] * vectors * np.sqrt(np.maximum(values, np.finfo(float).eps))[..., None, :]
    factors = np.linalg.qr(roots.mT).R.mT
    diagonals = np.diagonal(factors, axis1=-2, axis2=-1)
    with np.errstate(divide="ignore"):
        offsets = np.log(np.abs(diagonals) * np.sqrt(2 * np.pi)).sum(axis=-1) - np.log(shares)
    return Ellipsoids(centres, factors * np.sign(diagonals)[..., None, :], offsets)
