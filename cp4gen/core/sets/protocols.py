"""What methods and procedures know of each other."""

import dataclasses
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Index, as_outcomes, case_index
from cp4gen.core.sets.limits import tightest
from cp4gen.core.words import counted

if TYPE_CHECKING:
    from cp4gen.core.sets.thresholded import PredictionSets


class Volumes(NamedTuple):
    """What `rough_volume` returns: each case's volume (n,) and its standard error, which is 0 where exact.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> PCP().fit([[0, 10]]).at(1).rough_volume()
    Volumes(values=array([4.]), errors=array([0.]))
    """

    values: Floats
    errors: Floats


class NestedSets(ABC):
    """For each of n cases, a score whose sublevel sets grow with the threshold: what `Method.fit` returns.

    Nested sets have `len` and indexing. `limits` (d, 2) holds each output's lowest and highest value, to
    which the sets are cut, or is None where any will do.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> nested = PCP().fit([[0, 10]])
    >>> nested.score([3]), nested.at(2).contains([3]), nested.at(3).contains([3])
    (array([3.]), array([False]), array([ True]))
    """

    limits: Floats | None

    def __len__(self) -> int:
        return self._shape[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._size})"

    def __getitem__(self, index: Index) -> Self:
        return self._take(case_index(index, len(self)))

    def score(self, y: ArrayLike) -> Floats:
        """(n,): each case's score of its own outcome (n, d). The lower, the more it is like the members."""
        return self.score_grid(as_outcomes(y, self._shape)[:, None])[:, 0]

    @abstractmethod
    def score_grid(self, points: Floats) -> Floats:
        """(n, P): every case's score of the points (P, d), or of its own among (n, P, d)."""

    @abstractmethod
    def at(self, threshold: ArrayLike) -> "PredictionSets":
        """The sets {y : score(y) ≤ threshold}, for one threshold or one for each case."""

    def within(self, limits: Floats | None) -> Self:
        """The same sets cut to these limits (d, 2) too, if any. A point beyond them scores inf."""
        return dataclasses.replace(self, limits=tightest(self.limits, limits))  # type: ignore[type-var]

    @abstractmethod
    def _take(self, cases: Index) -> Self:
        """`cases` keeps the case axis."""

    @property
    @abstractmethod
    def _shape(self) -> tuple[int, ...]:
        """It starts with the number of cases, and ends with that of the outputs."""

    @property
    def _size(self) -> str:
        return f"{counted(len(self), 'case')}, {counted(self._shape[-1], 'output')}"


class Method(Protocol):
    """A frozen, hashable rule that turns ensembles into nested sets. It never sees outcomes.

    `CP4Gen`, its rivals and their wrappers follow this protocol, and every procedure takes it.

    Examples
    --------
    >>> from cp4gen import PCP, Box
    >>> {method.name: method.fit([[0, 10]]).score([5]) for method in (PCP(), Box())}
    {'PCP': array([5.]), 'Box': array([-4.5])}
    """

    @property
    def name(self) -> str:
        """What screens and reports call it."""

    def __hash__(self) -> int: ...

    def fit(self, ensembles: ArrayLike) -> NestedSets:
        """Turn each case's members (n, M, d), or (n, M) for one output, into a score of any outcome.

        A member with a NaN is left out. A method that is `using` labels or features takes a `Forecasts`.
        """
