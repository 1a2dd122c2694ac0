"""Borrowed members: pieces fitted to a case's members together with those of tuning cases that look alike."""

import hashlib
import math
from functools import cached_property, partial
from typing import NamedTuple

import attrs
import numpy as np

from cp4gen.core.arrays import Floats, Ints, as_count, as_floats, frozen
from cp4gen.core.errors import InputError
from cp4gen.core.kernels.borrowing import nearest_cases, pool, pooled_mixture, signatures
from cp4gen.core.kernels.clustering import lloyd, seed_centres
from cp4gen.core.kernels.sorting import sort_members
from cp4gen.core.methods.learned import check_outputs
from cp4gen.core.methods.members import Members, members_of, with_means
from cp4gen.core.parallel import map_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Ellipsoids

# Student's degrees of freedom, so that a light piece does not vanish at once as the threshold falls.
TAIL = 6.0
# K-means on this many borrowed members and the case's own starts EM.
_STARTERS = 96
# EM takes about this many steps over K: a few pieces have far to move, and many start where they belong.
_STEPS, _MOST_STEPS = 40, 10


@saved_as("library")
@attrs.frozen(eq=False, repr=False, slots=False)
class Library:
    """Tuning cases' `members` (L, m, d), and how to tell which of them a new ensemble looks like.

    Members are measured from `origin` (d,), or from their own case's mean where that is None. A
    signature is the members' mean nearness to the `landmarks` (d, F), in `units`, times `projection` (F, R).
    """

    members: Floats
    origin: Floats | None
    units: Floats
    landmarks: Floats
    projection: Floats

    def __attrs_post_init__(self) -> None:
        arrays = {name: frozen(as_floats(a, name).copy()) for name, a in vars(self).items() if a is not None}
        vars(self).update(arrays)
        if not (
            all(array.size and np.isfinite(array).all() for array in arrays.values())
            and (self.members.ndim, self.landmarks.ndim, self.projection.ndim) == (3, 2, 2)
            and self.landmarks.shape == (self.members.shape[2], len(self.projection))
            and self.units.shape == arrays.get("origin", self.units).shape == self.members.shape[2:]
            and self.units.min() > 0
        ):
            raise InputError("The library of members is not one that cp4gen.tune made. Tune again.")

    def __len__(self) -> int:
        return len(self.members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        return f"Library({len(self)} cases of {self.members.shape[1]} members, {self._digest[:16]})"

    def origins(self, members: Members) -> Floats:
        check_outputs(len(self.units), members.means.shape[1])
        return members.means if self.origin is None else np.broadcast_to(self.origin, members.means.shape)

    def nearest(self, members: Members, most: int, barred: Ints | None = None) -> Ints:
        """(n, most): the cases most like each of these, but for a `barred` range (n, 2); −1 for none."""
        own = self._signatures(members.values, members.counts, self.origins(members))
        barred = np.zeros((len(own), 2), np.int64) if barred is None else barred
        return nearest_cases(own, self._catalogue, barred, most)

    def _signatures(self, values: Floats, counts: np.ndarray, origins: Floats) -> Floats:
        return signatures(
            values, counts, origins, self.units, self.landmarks.astype(np.float32), self.projection
        )

    @cached_property
    def _catalogue(self) -> Floats:
        size, each, d = self.members.shape
        return self._signatures(self.members, np.full(size, each, np.int32), np.zeros((size, d))).T.copy()

    @cached_property
    def _digest(self) -> str:
        arrays = attrs.astuple(self)
        content = (repr(a.shape).encode() + a.tobytes() for a in arrays if a is not None)
        return hashlib.sha256(b"".join(content)).hexdigest()


class Pooled(NamedTuple):
    """Gaussians fitted to pooled members, with covariances in scaled units and no nugget yet."""

    weights: Floats
    centres: Floats
    covariances: Floats
    assignments: np.ndarray

    def sets(self, units: Floats, nugget: float) -> Ellipsoids:
        d = len(units)
        # The sums were in float32, so a flat piece may be a little short of positive definite.
        steadied = self.covariances * (1 + 1e-5 * d * np.eye(d)) + nugget * np.eye(d)
        factors = np.linalg.cholesky(steadied) * units[:, None]
        with np.errstate(divide="ignore"):
            roots = np.log(np.diagonal(factors, axis1=2, axis2=3) * math.sqrt(math.tau))
            offsets = roots.sum(axis=2) - np.log(self.weights)
        return Ellipsoids(self.centres, factors, offsets, TAIL, self.assignments)


@saved_as("borrowing")
@attrs.frozen
class Borrowing:
    """Each case borrows the members of the `cases` cases in the `library` that are most like it."""

    library: Library
    cases: int

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.library, Library) or as_count(self.cases, "The cases") > len(self.library):
            raise InputError("The borrowing is not one that cp4gen.tune made. Tune again.")

    def lent(self, ensembles: Floats) -> Floats:
        """(n, cases × m, d): the members that each case borrows."""
        members = members_of(ensembles)
        chosen = self.library.members[self.library.nearest(members, self.cases)]
        offsets = chosen.reshape(len(chosen), -1, chosen.shape[3])
        return np.asarray(offsets + self.library.origins(members)[:, None])

    def fit(self, ensembles: Floats, k: int, units: Floats, chosen: Ints | None = None) -> Pooled:
        """`chosen` (n, cases) are the analogues, where the search for them has been made already."""
        _, size, d = ensembles.shape
        seconds = 1e-9 * (size + self.cases * self.library.members.shape[1]) * d * (_STEPS + 2 * k)
        arrays = [ensembles] if chosen is None else [ensembles, chosen]
        return Pooled(*map_cases(partial(self._fit, k, units), arrays, seconds))

    def _fit(
        self, k: int, units: Floats, ensembles: Floats, chosen: Ints | None = None
    ) -> tuple[np.ndarray, ...]:
        values, origin, counts = sort_members(ensembles)
        members = with_means(values, counts)
        chosen = self.library.nearest(members, self.cases) if chosen is None else chosen
        pooled, totals = pool(values, counts, self.library.origins(members), self.library.members, chosen)
        labelled = np.minimum(totals, counts + _STARTERS)
        points, seeds = seed_centres(pooled[:, : ensembles.shape[1] + _STARTERS], labelled, units[None], k)
        labels = lloyd(points, labelled, seeds, k)
        steps = min(max(_STEPS // k, 1), _MOST_STEPS if k > 1 else 1)
        return pooled_mixture(pooled, totals, counts, origin, labels, labelled, units, k, steps)
