"""The Compare page's entrants and their kept fits. Only new data, splits or settings fit anything."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import streamlit as st

from cp4gen._arrays import Ints, spaced
from cp4gen.datasets.generators import GENERATORS
from cp4gen.evaluation.compare import ORACLE, Comparison, Run, run
from cp4gen.evaluation.oracle import Oracle, ScoredOracle
from cp4gen.evaluation.sweep import k_grid
from cp4gen.fitters import FITTERS
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.methods import METHODS, CP4Gen
from cp4gen.sets import Method
from cp4gen.study.specs import Adjusted, Entrant, TunedFor
from cp4gen.tuning.search import LEAST_CASES
from cp4gen.ui import cache, tuning
from cp4gen.ui.study import Study

TUNED = "Tuned"
SPLITS, _MANY_MEMBERS = 10, 200
# Large data is compared on a sample of its cases: at most this many, and fewer where a case is large.
_MOST_CASES, _LEAST_CASES, _MOST_VALUES = 3000, 300, 600_000
# Volumes are averaged over this many test cases a split, or fewer where members are many.
_MEASURED, _MEASURED_VALUES = 400, 40_000
_CURVE_KS = 8


def label_of(method: Method) -> str:
    """A method's name without its K, which the link keeps."""
    return f"CP4Gen {FITTERS[method.fitter].title}" if isinstance(method, CP4Gen) else method.name


@dataclasses.dataclass(frozen=True)
class Contest:
    """`corrected` gives every method a bias correction. The tuned method is tuned for `tuned_for`."""

    study: Study
    corrected: bool
    tuned_for: float

    @property
    def entrants(self) -> dict[str, Entrant]:
        """Every method that this data and split allow, by label."""
        study, found = self.study, dict[str, Entrant]()
        if len(study.parts.tuning) >= LEAST_CASES:
            found[TUNED] = TunedFor(self.tuned_for)
        for key, build in METHODS.items():
            if study.members > 1 or key != "cp2-pcp":
                method = build(study.plain.k, None)
                found[label_of(method)] = self._adjusted(method)
        return found

    def along_k(self) -> dict[int, Entrant]:
        """Plain CP4Gen, with the sidebar's fitter, at a few Ks."""
        ks = [k for k in k_grid(min(self.study.members, 30), _CURVE_KS) if k < self.study.members]
        return {k: self._adjusted(dataclasses.replace(self.study.plain, k=k)) for k in ks}

    def method(self, label: str) -> Method:
        """The entrant as the sidebar's split makes it."""
        study, entrant = self.study, self.entrants[label]
        if isinstance(entrant, TunedFor):
            return tuning.tuned_method(study, entrant.alpha)
        return study.cached("entrant", entrant, compute=lambda: entrant.build(study.parts.tuning))

    @property
    def splits(self) -> int:
        """Time has only one order, and some rivals cost the square of the members."""
        if self.study.parts.splitting.order:
            return 1
        return SPLITS if self.study.members <= _MANY_MEMBERS else SPLITS // 2

    @property
    def cases(self) -> int:
        """How many cases each split divides."""
        return sum(map(len, self._positions(0)))

    def compare(self, entrants: dict[str, Entrant], alpha: float, splits: int | None = None) -> Comparison:
        """The entrants at alpha, with the oracle where the truth is known."""
        study, numbers = self.study, range(self.splits)[:splits]
        everyone: dict[str, Entrant | None] = dict(entrants)
        if study.dataset.generator and not study.parts.data.log_scale:
            everyone[ORACLE] = None
        bar, rows = st.empty(), {label: list[dict[str, float]]() for label in everyone}
        for number in numbers:
            for label, entrant in everyone.items():
                if cache.peek((study.parts.key, "run", entrant, number)) is None:
                    bar.progress(number / len(numbers), f"Fitting split {number + 1} of {len(numbers)}…")
                rows[label].append(self._row(entrant, number, alpha))
        bar.empty()
        sizes = [len(part) for part in self._positions(0)]
        return Comparison.of(rows, max(sizes[1:]) / sum(sizes))

    def _adjusted(self, method: Method) -> Adjusted:
        plain = self.study.plain
        if isinstance(method, CP4Gen):
            method = dataclasses.replace(method, nugget=plain.nugget, scale=None)
        return Adjusted(method, plain.scale is not None, self.corrected)

    def _row(self, entrant: Entrant | None, number: int, alpha: float) -> dict[str, float]:
        def measure() -> dict[str, float]:
            kept = self.study.cached("run", entrant, number, compute=lambda: self._run(entrant, number))
            return kept.measure(alpha)

        return self.study.cached("run row", entrant, number, alpha, compute=measure)

    def _run(self, entrant: Entrant | None, number: int) -> Run:
        study, positions = self.study, self._positions(number)
        if entrant is None:
            oracle, known = study.cached("oracle", compute=self._oracle)
            return Run(ScoredOracle(*(oracle[np.searchsorted(known, cases)] for cases in positions[1:])))
        tune_on, calibration, test = (study.parts.observed[cases] for cases in positions)
        most = int(np.clip(_MEASURED_VALUES // (study.members * study.dimensions), 25, _MEASURED))
        return run(entrant.build(tune_on), calibration, test, most)

    def _oracle(self) -> tuple[Oracle, Ints]:
        """The oracle of every case that some split uses, and those cases."""
        used = np.unique(np.concatenate([part for n in range(self.splits) for part in self._positions(n)]))
        data, generator = self.study.parts.observed[used], GENERATORS[str(self.study.dataset.generator)]
        return Oracle.of(generator.truth, data.features["x"].to_numpy(), outcomes_of(data)), used

    def _positions(self, number: int) -> Sequence[Ints]:
        """Split 0 is the sidebar's, and the others follow its seed."""
        parts = self.study.parts

        def divide() -> Sequence[Ints]:
            splitting = dataclasses.replace(parts.splitting, seed=parts.splitting.seed + number)
            share = min(1, _room(parts.observed) / len(parts.observed))
            return [_evenly(cases, share) for cases in splitting.positions(parts.observed)]

        return self.study.cached("positions", number, compute=divide)


def _room(data: Forecasts) -> int:
    _, members, d = data.ensembles.shape
    return int(np.clip(_MOST_VALUES // (members * d), _LEAST_CASES, _MOST_CASES))


def _evenly(cases: Ints, share: float) -> Ints:
    return cases[spaced(len(cases), max(LEAST_CASES, round(share * len(cases))))]
