"""A predictor applied to some cases, in the data's own units. Any predictor and any kind of set will do."""

import dataclasses
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_outcomes
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.schema import Schema
from cp4gen.core.sets import Ellipsoids, Method, NestedSets, PredictionSets
from cp4gen.core.sets.boxes import Boxes
from cp4gen.core.sets.fitting import name_of
from cp4gen.core.sets.transforms import Transforms, in_working_units
from cp4gen.core.words import counted

if TYPE_CHECKING:
    from cp4gen.calibrate.predictor import Predictor


@dataclasses.dataclass(frozen=True, eq=False)
class Prediction:
    """What `Predictor.predict` returns. `data` has the predictor's outputs, in their order.

    Examples
    --------
    >>> from cp4gen import PCP, SplitConformal
    >>> predictor = SplitConformal(PCP(), alpha=0.25).conformalize([[0], [0], [0]], [2, -3, 1])
    >>> predictor.predict(Forecasts([[0], [0]], [1, 4])).covered
    [True, False]
    """

    predictor: "Predictor"
    data: Forecasts
    nested: NestedSets
    thresholds: Floats

    @cached_property
    def sets(self) -> PredictionSets:
        """`nested` at the `thresholds`."""
        return labelled(self.nested.at(self.thresholds), self.predictor.method, self.predictor.schema)

    @property
    def warnings(self) -> list[str]:
        """What the user of these sets should know."""
        found = []
        if empty := empty_sets(self.sets):
            found.append(f"{empty} Even(method), or --even, sizes each set by its own members.")
        if whole := np.count_nonzero(self.thresholds == np.inf):
            found.append(
                f"The set is the whole space for {whole:,} of {counted(len(self.data), 'case')}, since too "
                f"few calibration cases are like them. The first is case {self.thresholds.argmax() + 1}."
            )
        return found

    @property
    def transforms(self) -> Transforms:
        """Those of the working units, in which pieces and volumes are."""
        return in_working_units(self.nested, len(self.data.outputs))[1]

    @cached_property
    def bounds(self) -> Floats:
        """(n, d, 2)."""
        return self._ranges(self.sets.bounds())

    @cached_property
    def intervals(self) -> list[Floats] | None:
        """Each case's intervals, where there is one output."""
        return [self._ranges(rows) for rows in self.sets.intervals()] if len(self.data.outputs) == 1 else None

    @property
    def outcomes(self) -> Floats | None:
        """(n, d), or None if no case has one."""
        return self.data.observations if has_outcome(self.data).any() else None

    @cached_property
    def covered(self) -> list[bool | None]:
        """Whether each case's set holds its outcome; None where that is not known."""
        if self.data.observations is None:
            return [None] * len(self.data)
        inside = self.sets.contains(np.nan_to_num(self.data.observations)).tolist()
        return [hit if known else None for hit, known in zip(inside, has_outcome(self.data), strict=True)]

    @property
    def p_values(self) -> Floats:
        """(n,): what the predictor's `p_values` gives, from the fit at hand."""
        scores, known = np.full(len(self.data), np.nan), has_outcome(self.data)
        if self.data.observations is not None:
            scores[known] = self.nested[known].score(self.data.observations[known])
        return self.predictor._p_values(self.data, scores, None)

    @cached_property
    def ellipsoids(self) -> tuple[Floats, Floats, Floats] | None:
        """Centres, shapes and radii in working units, or None for other sets, such as boxes."""
        sets: Any = getattr(self.sets, "working", self.sets)
        return (sets.centres, sets.shapes, sets.radii) if hasattr(sets, "radii") else None

    def holds(self, case: int, point: ArrayLike) -> bool:
        """Whether one case's set holds a point."""
        y = as_outcomes(point, (1, len(self.data.outputs)))
        return bool(self.sets[case].contains(y)[0] and not (y < self.bounds[case, :, 0]).any())

    def _ranges(self, ends: Floats) -> Floats:
        """A transformed output is never negative, so a range across 0 starts there."""
        transformed = np.array([[bool(name)] for name in self.transforms])
        return np.where(transformed & (ends[..., 1:] >= 0), ends.clip(0), ends)


def labelled(sets: PredictionSets, method: Method, schema: Schema) -> PredictionSets:
    """The sets with the schema by which `contains` matches a `Forecasts`, and their method's name."""
    if not isinstance(sets, PredictionSets):
        return sets
    return dataclasses.replace(sets, schema=schema, _name=name_of(method))


def empty_sets(sets: PredictionSets) -> str:
    """A sentence on how many of the sets are empty, or "" if none is or if only a search could tell."""
    if not isinstance(getattr(getattr(sets, "working", sets), "nested", None), Ellipsoids | Boxes):
        return ""
    return empty_in_words(int(np.count_nonzero(sets.complexity() == 0)), len(sets))


def empty_in_words(count: int, sets: int) -> str:
    verb = "is empty, so it misses its outcome" if count == 1 else "are empty, so they miss their outcomes"
    return f"{count:,} of {counted(sets, 'set')} {verb} for certain." if count else ""
