"""CP4Gen: cluster the members into K Gaussians and score by the dominant one."""

from collections.abc import Iterable
from functools import partial

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Scale, as_ensembles, as_k, as_nugget, as_scale, units_of
from cp4gen.core.fitters import as_fitter, fitter_of
from cp4gen.core.fitters.estimator import Estimator
from cp4gen.core.fitters.seeding import Mixtures, Seeded, seed
from cp4gen.core.parallel import map_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Ellipsoids

# The published nugget, and the share of a case's own variance that is taken where none is given.
NUGGET, _OWN_NUGGET = 1e-6, 0.03


@saved_as("cp4gen")
@attrs.frozen
class CP4Gen:
    """Sets that are unions of at most `k` ellipsoids.

    Each case's members are clustered into Gaussians. The score is minus the log of the largest of their
    weighted densities.

    Parameters
    ----------
    k : int
        The number of clusters. Once it reaches the number of members, each member is a piece.
    fitter : "kmeans", "em", or a scikit-learn clusterer or mixture
        A copy of an estimator is fitted to each case, with K as its `n_clusters` or `n_components`. Such a
        calibration cannot be saved.
    nugget : float, optional
        Added to the diagonal of every covariance. The published one is 1e-6, and `choose_nugget` picks one.
        By default each case is fitted in units of its own members' spread, with a nugget of 0.03.
    scale : array of shape (d,), optional
        One unit for each output, in which members are clustered and a given nugget is measured.

    Examples
    --------
    >>> nested = CP4Gen(k=1, nugget=1e-6).fit([[[0, 0], [100, 0]]])
    >>> nested.score([[50, 0]]).round(4)
    array([-0.8113])
    """

    k: int = attrs.field(converter=as_k)
    fitter: str | Estimator = attrs.field(default="kmeans", converter=as_fitter)
    nugget: float | None = attrs.field(default=None, converter=as_nugget)
    scale: Scale = attrs.field(default=None, converter=as_scale)

    @property
    def name(self) -> str:
        """What screens and reports call it, with its K and fitter."""
        return f"CP4Gen (K = {self.k}, {fitter_of(self.fitter).title})"

    def fit(self, ensembles: ArrayLike) -> Ellipsoids:
        """Cluster each case's members. A case's sets depend on its own members alone."""
        members = as_ensembles(ensembles)
        return _gaussians(map_cases(partial(_seed_and_fit, self), [members], _seconds(self, members)))


class Series:
    """Ensembles made ready once, to be fitted at many K. Each fit equals `CP4Gen.fit` at that K."""

    def __init__(self, method: CP4Gen, ensembles: Floats, ks: Iterable[int]) -> None:
        self._method = method
        _, size, d = ensembles.shape
        most = max((k for k in ks if k < size), default=0)
        prepare = partial(seed, scale=method.scale, own=method.nugget is None, most=most)
        self._seeded = Seeded(*map_cases(prepare, [ensembles], 6e-9 * size * d * (most + 1)))

    def seconds(self, k: int) -> float:
        """A rough guess at the time that `fit(k)` takes."""
        return len(self._seeded.members) * _seconds(attrs.evolve(self._method, k=k), self._seeded.members)

    def fit(self, k: int, nugget: float | None = None) -> Ellipsoids:
        method = attrs.evolve(self._method, k=k, nugget=nugget or self._method.nugget)
        seconds = _seconds(method, self._seeded.members)
        return _gaussians(map_cases(partial(_fit, method), self._seeded, seconds))


def _seconds(method: CP4Gen, ensembles: Floats) -> float:
    _, size, d = ensembles.shape
    return float(fitter_of(method.fitter).seconds * size * d * (1 + (method.k if method.k < size else 0)))


def _seed_and_fit(method: CP4Gen, ensembles: Floats) -> Mixtures:
    return _fit(method, *seed(ensembles, method.scale, method.nugget is None, method.k))


def _fit(method: CP4Gen, *arrays: np.ndarray) -> Mixtures:
    seeded = Seeded(*arrays)
    _, size, d = seeded.members.shape
    found = fitter_of(method.fitter).fit(seeded, min(method.k, size), method.nugget or _OWN_NUGGET)
    if method.nugget is None and (balls := seeded.counts <= method.k).any():
        # Where each member is a piece, all cases share one radius, so that it is still PCP.
        found.factors[balls] = np.diag(units_of(method.scale, d))
        found.offsets[balls[:, None] & (found.offsets < np.inf)] = 0
    return found


def _gaussians(arrays: tuple[np.ndarray, ...]) -> Ellipsoids:
    centres, factors, offsets, assignments = arrays
    return Ellipsoids(centres, factors, offsets, assignments=assignments)
