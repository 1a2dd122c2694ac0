"""What methods and procedures know of each other."""

from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from cp4gen._arrays import Bools, Floats, Index, Ints
from cp4gen.forecasts import Forecasts


class Volumes(NamedTuple):
    """Each case's volume and its standard error, which is 0 where the volume is exact."""

    values: Floats
    errors: Floats


class PredictionSets(Protocol):
    """One closed set for each of n cases. Empty and unbounded sets are ordinary values."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: Index) -> "PredictionSets": ...

    def contains(self, y: Forecasts | ArrayLike) -> Bools:
        """(n,): whether each case's set holds its row of y (n, d)."""

    def volume(self) -> Floats:
        """(n,), in the data's own units."""

    def volume_error(self) -> Floats:
        """(n,): the standard error of `volume()`."""

    def rough_volume(self) -> Volumes:
        """Cheaper volumes, for when only their mean or median matters."""

    def complexity(self) -> Ints:
        """(n,): the number of distinct non-empty pieces. The whole space is one piece."""

    def regions(self) -> Ints:
        """(n,): the number of separate parts. Pieces that touch or overlap are one part."""

    def bounds(self) -> Floats:
        """(n, d, 2): each output's lowest and highest value in the set; NaN for an empty set."""

    def intervals(self) -> list[Floats]:
        """For one output: each case's disjoint intervals, as rows of (low, high) in order."""

    def interval_count(self) -> Ints:
        """(n,): the number of those intervals."""


class NestedSets(Protocol):
    """For each of n cases, a score whose sublevel sets grow with the threshold."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: Index) -> "NestedSets": ...

    def score(self, y: ArrayLike) -> Floats:
        """(n,): each case's score of its row of y (n, d)."""

    def score_grid(self, points: Floats) -> Floats:
        """(n, P): every case's score of the points (P, d), or of its own points (n, P, d)."""

    def at(self, threshold: ArrayLike) -> PredictionSets:
        """The sets {y : score(y) ≤ threshold}, for one threshold or one for each case."""

    @property
    def limits(self) -> Floats | None:
        """(d, 2): the lowest and highest value that each output can take, or None where any will do."""

    def within(self, limits: Floats | None) -> "NestedSets":
        """The same sets cut to these limits too. A point beyond them scores inf."""


class Method(Protocol):
    """A frozen, hashable recipe that turns ensembles into nested sets. It never sees outcomes."""

    @property
    def name(self) -> str:
        """What screens and reports call it."""

    def __hash__(self) -> int: ...

    def fit(self, ensembles: ArrayLike) -> NestedSets: ...
