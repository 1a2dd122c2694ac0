"""What all sets that a threshold picks have in common: indexing, membership by the score, and decisions."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import (
    Bools,
    Floats,
    Index,
    Ints,
    as_floats,
    as_outcomes,
    as_positive,
    case_index,
    check_one_output,
)
from cp4gen.core.axes import by_name
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.longitudes import beside, longitudes_in, near_cut, unwrapped
from cp4gen.core.schema import Schema
from cp4gen.core.sets.protocols import NestedSets, Volumes
from cp4gen.core.sets.volume import TOLERANCE

if TYPE_CHECKING:
    from cp4gen.core.sets.operations import Operations


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class PredictionSets(ABC):
    """One closed set for each of n cases: what `predict_set` and `NestedSets.at` return.

    They are the points of `nested` that score at most `thresholds` (n,). Sets have `len` and indexing, and
    empty and unbounded ones are ordinary values.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> sets = PCP().fit([[0, 10], [5, 6]]).at(1)
    >>> sets.contains([5, 5]), sets.volume(), sets[1].intervals()
    (array([False,  True]), array([4., 3.]), [array([[4., 7.]])])
    """

    nested: NestedSets
    thresholds: Floats
    schema: Schema | None = None  # the predictor's
    _name: str = ""  # the method's, for a figure
    _measured: dict[float, Volumes] = dataclasses.field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.nested)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.nested._size})"

    def __getitem__(self, index: Index) -> Self:
        thresholds = self.thresholds[case_index(index, len(self))]
        return dataclasses.replace(self, nested=self.nested[index], thresholds=thresholds)

    def contains(self, y: Forecasts | ArrayLike) -> Bools:
        """(n,): whether each case's set holds its outcome, from a `Forecasts` or an array (n, d).

        Outcomes are in the data's units. A `Forecasts` or a frame is matched by its outputs' names. A single
        set, such as `sets[0]`, can be asked about any number of points (P, d).
        """
        if isinstance(y, Forecasts):
            y = outcomes_of(self.schema.align(y) if self.schema else y)
        scores = self._scores(self._beside(as_floats(by_name(y, self._outputs), "outcomes")))
        # Only points beyond the limits score inf, and not even an infinite threshold takes them in.
        return np.asarray((scores <= self.thresholds) & ((scores < np.inf) | (self.nested.limits is None)))

    def volume(self, tolerance: float = TOLERANCE) -> Floats:
        """(n,): each set's volume, with overlaps counted once.

        It is exact in 1-d, for boxes, and for ellipsoids in 2-d. Otherwise it is sampled without bias, to a
        standard error of about `tolerance` of itself.
        """
        return self._volumes(as_positive(tolerance, "The tolerance")).values.copy()

    def volume_error(self, tolerance: float = TOLERANCE) -> Floats:
        """(n,): the standard error of `volume(tolerance)`."""
        return self._volumes(as_positive(tolerance, "The tolerance")).errors.copy()

    def rough_volume(self) -> Volumes:
        """Cheaper volumes (n,) and their errors, for when only their mean or median matters."""
        return self._volumes(math.inf)

    def complexity(self) -> Ints:
        """(n,): the number of distinct non-empty pieces. A set without simpler ones counts its regions."""
        return self.regions()

    @abstractmethod
    def regions(self) -> Ints:
        """(n,): the number of separate parts. Pieces that touch or overlap are one part."""

    @abstractmethod
    def bounds(self) -> Floats:
        """(n, d, 2): each output's lowest and highest value in the set; NaN for an empty set."""

    def intervals(self) -> list[Floats]:
        """For one output: each case's disjoint intervals, as an array (count, 2) of ends in order."""
        check_one_output(self.dimensions)
        return self._intervals()

    def interval_count(self) -> Ints:
        """(n,): for one output, the number of disjoint intervals."""
        return np.array([len(rows) for rows in self.intervals()], np.int64)

    @property
    def dimensions(self) -> int:
        """The number of outputs."""
        return self.nested._shape[-1]

    def support(self, w: ArrayLike) -> Floats:
        """(n,): the largest w·y in each set, for w (d,) or (n, d); −inf for an empty set.

        A total ranges from `-support(-w)` to `support(w)`. Like `distance` and `clearance`, this is in the
        data's units, and where it is not exact it errs on the safe side, by 1% of the set's width or less.
        """
        cases, rows = self._asked(w, "weights")
        return np.asarray(self._operations.support(cases, rows)[0])

    def distance(self, points: ArrayLike) -> Floats:
        """(n,): from a point (n, d) to each set; 0 inside, inf if it is empty. One set takes any number."""
        cases, rows = self._asked(points, "points")
        found = np.zeros(len(cases))
        outside = slice(None) if self._operations.is_plain else ~self.contains(rows)
        found[outside] = self._operations.distance(cases[outside], self._beside(rows)[outside])
        return found

    def clearance(self, path: ArrayLike) -> Floats:
        """(n,): the least distance from the polyline (P, d) to each set; 0 where it touches."""
        corners = self._rows(path, "path")
        if not len(corners):
            raise InputError("The path has no points.")
        if not near_cut(corners, self._outputs):
            return self._operations.clearance(corners)
        turn = 360.0 * np.isin(np.arange(self.dimensions), longitudes_in(self._outputs))
        path = unwrapped(corners[None], self._outputs)[0]
        return np.asarray(np.min([self._operations.clearance(path + i * turn) for i in (-1, 0, 1)], axis=0))

    def project(self, outputs: Sequence[int | str]) -> "PredictionSets":
        """The sets' projections onto these outputs, given by name or position."""
        from cp4gen.core.sets.operations import projected

        names = self._outputs
        known = {key: j for keys in (range(self.dimensions), names) for j, key in enumerate(keys)}
        wanted = np.atleast_1d(np.array(outputs, dtype=object)).tolist()
        shown = [known.get(each, -1) if np.isscalar(each) else -1 for each in wanted]
        if min(shown, default=-1) < 0 or len(set(shown)) < len(shown):
            raise InputError(f"Give different outputs from among {list(known)}, not {outputs!r}.")
        kept = tuple(names[j] for j in shown) if names else None
        schema = self.schema and attrs.evolve(self.schema, dimensions=len(shown), outputs=kept)
        seen: Self = projected(self, shown)
        return dataclasses.replace(seen, schema=schema, _name=self._name)

    def to_shapely(self) -> list[Any]:
        """For two outputs: a shapely MultiPolygon round each set, or None for an unbounded one."""
        if self.dimensions != 2:
            raise InputError(f"Polygons need 2 outputs, not {self.dimensions}. Choose two with project().")
        return [self._operations.outline(case) for case in range(len(self))]

    @abstractmethod
    def _intervals(self) -> list[Floats]: ...

    @abstractmethod
    def _measure(self, tolerance: float) -> Volumes:
        """An infinite `tolerance` asks for rough volumes."""

    def _volumes(self, tolerance: float) -> Volumes:
        if tolerance not in self._measured:
            self._measured[tolerance] = self._measure(tolerance)
        return self._measured[tolerance]

    @cached_property
    def _operations(self) -> "Operations":
        from cp4gen.core.sets.operations import Operations  # which imports every kind of set

        return Operations(self)

    @property
    def _outputs(self) -> tuple[str, ...]:
        return (self.schema and self.schema.outputs) or ()

    def _beside(self, y: Floats) -> Floats:
        """With longitudes on the same turn of the globe as their sets."""
        if y.shape[-1:] == (len(self._outputs),) and len(self) in (1, len(y)) and near_cut(y, self._outputs):
            return beside(np.atleast_2d(y), self.bounds()[:, :, 0], self._outputs)
        return y

    def _rows(self, values: ArrayLike, name: str) -> Floats:
        given, d = as_floats(by_name(values, self._outputs), name), self.dimensions
        fits = given.ndim <= 2 and (given.shape[-1:] == (d,) or (d == 1 and given.ndim < 2))
        if not fits or not np.isfinite(given).all():
            raise InputError(
                f"The {name} must be finite, with {d} numbers a row; the shape is {given.shape}."
            )
        return given.reshape(-1, d)

    def _asked(self, values: ArrayLike, name: str) -> tuple[Ints, Floats]:
        """Each question's case and row. One row serves every set, and one set serves every row."""
        rows = self._rows(values, name)
        if len(rows) != len(self) and 1 not in (len(rows), len(self)):
            raise InputError(
                f"Give one row of {name}, or one for each of the {len(self)} sets, not {len(rows)}."
            )
        cases = np.zeros(len(rows), np.int64) if len(self) == 1 else np.arange(len(self))
        return cases, np.broadcast_to(rows, (len(cases), self.dimensions))

    def _scores(self, y: Floats) -> Floats:
        if len(self) == 1 and y.ndim and len(y) > 1:
            d = self.dimensions
            if y.shape[1:] == (d,) or y.ndim == d == 1:
                return np.asarray(self.nested.score_grid(as_outcomes(y, (len(y), d)))[0])
        return self.nested.score(y)
