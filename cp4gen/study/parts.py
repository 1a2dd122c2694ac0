"""The data in its three parts."""

import dataclasses
from collections.abc import Hashable
from functools import cached_property
from typing import Literal

import numpy as np

from cp4gen.core.arrays import Ints, spaced
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.methods.space import Space
from cp4gen.core.splitting import Splitting, clusters_of, numbered, split_cases
from cp4gen.study.evaluation.clusters import CaseClusters

Part = Literal["tuning", "calibration", "test"]


@dataclasses.dataclass(frozen=True, eq=False)
class Parts:
    """All in the data's units. `positions` say where the parts' cases are in `observed`."""

    data: Forecasts
    observed: Forecasts
    splitting: Splitting
    shares: tuple[float, ...]
    space: Space
    positions: tuple[Ints, ...]
    tuning: Forecasts
    calibration: Forecasts
    test: Forecasts
    # As in a recipe.
    pooled: bool = False
    by_eye: bool = False

    @classmethod
    def of(
        cls, data: Forecasts, splitting: Splitting, shares: tuple[float, ...], space: Space, kept: float = 1
    ) -> "Parts":
        """`kept` is the share of each part's cases that are used."""
        space.working(data)  # refuses what the transforms or the limits rule out
        whole = split_cases(observed := data.observed(), shares, splitting)
        positions = tuple(cases[spaced(len(cases), max(2, round(kept * len(cases))))] for cases in whole)
        tuning, calibration, test = (observed[each] for each in positions)
        return cls(data, observed, splitting, shares, space, positions, tuning, calibration, test)

    @classmethod
    def given(cls, calibration: Forecasts, test: Forecasts) -> "Parts":
        """Parts that the caller made. The calibration cases also stand for the data and the tuning cases."""
        splitting, space = Splitting(None, False, None, 0, 0), Space.of(calibration)
        return cls(calibration, calibration, splitting, (), space, (), calibration, calibration, test)

    def swapped(self) -> "Parts":
        """With the test cases to calibrate, and the calibration cases to test."""
        first, second, third = self.positions
        return dataclasses.replace(
            self,
            positions=(first, third, second),
            calibration=self.test,
            test=self.calibration,
            by_eye=not self.by_eye,
        )

    @property
    def key(self) -> Hashable:
        return self.data.digest, self.splitting, self.shares, self.space, self.pooled, self.by_eye

    @property
    def is_dealt(self) -> bool:
        """Whether chance divides the cases, so that another seed gives another split."""
        return bool(self.positions) and not (self.splitting.order or self.splitting.named)

    @cached_property
    def new(self) -> Forecasts:
        return self.data[~has_outcome(self.data)] if len(self.observed) else self.data

    @cached_property
    def scale(self) -> tuple[float, ...]:
        """Each output's spread on the tuning cases, in working units."""
        return tuple(self.space.working(self.tuning).scale().tolist())

    @cached_property
    def clusters(self) -> CaseClusters | None:
        """The calibration and test cases that share their luck: those of one group, or of one time."""
        if (numbers := clusters_of(self.observed, self.splitting)) is None:
            return None
        if not (len(self.calibration) and len(self.test)):
            return None
        calibration, test = (numbered(numbers[each]) for each in self.positions[1:])
        return CaseClusters(calibration, test, weighed=bool(self.splitting.groups) and not self.pooled)

    @cached_property
    def numbering(self) -> Ints:
        """The row in `data` of each case as screens number them: test, new, calibration, tuning, left out."""
        known = has_outcome(self.data)
        tuning, calibration, test = (np.flatnonzero(known)[cases] for cases in self.positions)
        used = np.concatenate([test, np.flatnonzero(~known), calibration, tuning])
        return np.append(used, np.setdiff1d(np.arange(len(known)), used))

    @cached_property
    def roles(self) -> np.ndarray:
        """(n,): the part that each case of `data` is in, or "new" or "left out"."""
        sizes = [len(self.test), len(self.new), len(self.calibration), len(self.tuning)]
        names = np.repeat(
            ["test", "new", "calibration", "tuning", "left out"], [*sizes, len(self.data) - sum(sizes)]
        )
        return np.asarray(names[np.argsort(self.numbering)])

    def __getitem__(self, part: Part) -> Forecasts:
        return {"tuning": self.tuning, "calibration": self.calibration, "test": self.test}[part]
