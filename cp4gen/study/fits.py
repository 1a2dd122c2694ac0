"""Each method's fit of each part: made once, and free of alpha."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats, Ints, spaced
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, has_outcome, outcomes_of
from cp4gen.core.parallel import clock
from cp4gen.core.sets import Method, NestedSets
from cp4gen.core.sets.fitting import fit_cases
from cp4gen.core.times import steps_of
from cp4gen.study.evaluation.noise import VolumeNoise
from cp4gen.study.evaluation.scored_split import ScoredSplit
from cp4gen.study.parts import Part, Parts
from cp4gen.study.store import Store, cached
from cp4gen.study.tuning.search import Tuning, tune

# For each part, a quicker way to the fit that the method itself would give.
Shortcuts = Mapping[Part, Callable[[], NestedSets]]

# A quick study averages volumes over at most this many cases, and fewer where a case is large.
_MOST_MEASURED, _MEASURED_VALUES = 2000, 600_000
_SWAPPED: dict[Part, Part] = {"tuning": "tuning", "calibration": "test", "test": "calibration"}


class Fit(NamedTuple):
    """A part's nested sets, its outcomes' scores, and the seconds that both took."""

    nested: NestedSets
    scores: Floats
    seconds: float


@dataclasses.dataclass(frozen=True, eq=False)
class Fits:
    """Whatever is computed from the parts is cached in `store`, if any, for all who share them."""

    parts: Parts
    store: Store | None
    quick: bool

    @property
    def key(self) -> Hashable:
        return self.parts.key, self.quick

    @property
    def unswapped(self) -> "Fits":
        """Those of the same study before `by_eye`, which has tuned and fitted the same cases already."""
        return dataclasses.replace(self, parts=self.parts.swapped()) if self.parts.by_eye else self

    @cached
    def fit(self, method: Method, part: Part, *, shortcuts: Shortcuts | None = None) -> Fit:
        if self.parts.by_eye and not shortcuts:
            return self.unswapped.fit(method, _SWAPPED[part])
        return self._fit(method, part, shortcuts)

    @cached
    def sampled(self, method: Method, part: Part, *, shortcuts: Shortcuts | None = None) -> ScoredSplit:
        """With the measured cases' sets. The tuning cases calibrate themselves."""
        cases = self.measured_cases(part)
        whole = len(cases) == len(self.parts[part])
        # A sweep of large data would push everything else out of the store.
        fit = self.fit if whole or shortcuts is None else self._fit
        last = fit(method, part, shortcuts=shortcuts)
        first = last if part == "tuning" else fit(method, "calibration", shortcuts=shortcuts)
        nested = last.nested if whole else last.nested[cases]
        clusters = self.parts.clusters if part == "test" else None
        d, dealt = len(self.parts.data.outputs), part == "test" and self.parts.is_dealt
        return ScoredSplit(first.scores, last.scores, nested, d, clusters, cases, dealt)

    @cached
    def measure(
        self, method: Method, alpha: float, part: Part, *, shortcuts: Shortcuts | None = None
    ) -> dict[str, float]:
        return self.sampled(method, part, shortcuts=shortcuts).measure(alpha)

    @cached
    def volume_noise(self, method: Method, alpha: float) -> VolumeNoise:
        return VolumeNoise.of(self.sampled(method, "test"), alpha)

    @cached
    def after_tuning(self, method: Method, time: str) -> tuple[Forecasts, Fit]:
        """The cases later than every tuning case, and their fit. A score is NaN where there is no outcome."""
        steps = steps_of(self.parts.data.column(time))
        cases = self.parts.data[steps > steps[self.parts.roles == "tuning"].max(initial=-1)]
        if not (known := has_outcome(cases)).any():
            raise InputError(
                f"The tuning cases take up every value of {time}. Choose another column, or tune on fewer."
            )
        nested, scores = fit_cases(method, cases), np.full(len(cases), np.nan)
        scores[known] = nested[known].score(outcomes_of(cases.observed()))
        return cases, Fit(nested, scores, math.nan)

    def measured_cases(self, part: Part = "test") -> Ints:
        """The cases that volume and complexity are averaged over."""
        count, members, d = self.parts[part].ensembles.shape
        return spaced(count, most_measured(members, d) if self.quick else count)

    @cached
    def tuning(
        self, alpha: float, using: tuple[str, ...], *, progress: Callable[[float], object] | None = None
    ) -> Tuning:
        transform, lower, upper = dataclasses.astuple(self.parts.space)
        return tune(
            self.parts.tuning,
            alpha,
            progress=progress,
            using=using,
            time=self.parts.splitting.order or None,
            transform=transform,
            lower=lower,
            upper=upper,
        )

    @cached
    def tuned(self, alpha: float, using: tuple[str, ...], k: int) -> Method:
        return self.tuning(alpha, using).at(k)

    def _fit(self, method: Method, part: Part, shortcuts: Shortcuts | None) -> Fit:
        cases = self.parts[part]
        if not shortcuts:
            fit_cases(method, cases[:1])  # loads the kernels, off the clock
        start = clock()
        nested = shortcuts[part]() if shortcuts else fit_cases(method, cases)
        return Fit(nested, nested.score(outcomes_of(cases)), clock() - start)


def most_measured(members: int, d: int) -> int:
    return int(np.clip(_MEASURED_VALUES // (members * d**2), 50, _MOST_MEASURED))
