"""Search for the smallest sets on a tuning split, and freeze the winner."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from cp4gen._arrays import as_count, as_share
from cp4gen.analysis.candidates import Candidate, Settings, Workshop
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts
from cp4gen.methods.tuned import Tuned

LEAST_CASES = 2
# More cases than this barely change the choice, so an even sample of them stands in.
_MOST_CASES = 5000
_KS = 1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 48

# Three beliefs about the members: all cases are spread alike, each has its own spread, or the errors know best.
_STARTS = (
    Settings(1, shrinkage=6, mix=1, tail=3),
    Settings(1, shrinkage=3, mix=0.02, tail=3),
    Settings(1, shrinkage=3, mix=0.02, residual=0.7, tail=3),
)
_STEPS: dict[str, tuple[float | str, ...]] = {
    "bias": ("none", "mean", "piece"),
    "residual": (0, 0.1, 0.35, 0.7, 1),
    "pull": (0, 0.4, 0.75),
    "tail": (1, 3, 10, math.inf),
    "mix": (0.001, 0.02, 0.3, 1),
    "shrinkage": (0.5, 3, 6, 30),
}
HURDLE = 0.25
PIECE = 0.01


@dataclasses.dataclass(frozen=True, eq=False)
class Tuning:
    """The winning `method`, and a `table` of every candidate from best to worst."""

    method: Tuned
    table: pd.DataFrame = dataclasses.field(repr=False)


def tune(
    forecasts: Forecasts,
    alpha: float = 0.1,
    *,
    max_pieces: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Tuning:
    """Choose K, scaling, shrinkage, tail weight and bias correction for small sets at this alpha.

    Give it a tuning split: calibrating on the same cases would forfeit the guarantee. The result depends
    on the cases and alpha alone. `progress` is called with the share of the work that is done.

    >>> from cp4gen import generate
    >>> tune(generate("modes-2d", cases=250), alpha=0.1).method.name
    'Tuned CP4Gen (K = 3, shrunk, heavy tails)'
    """
    alpha = as_share(alpha, "alpha")
    if not isinstance(forecasts, Forecasts):
        raise InputError("Give the tuning cases as Forecasts(ensembles, observations).")
    cases = forecasts.observed()
    if len(cases) < LEAST_CASES:
        raise InputError(
            f"Tuning needs at least {LEAST_CASES} cases with an outcome, and the tuning split has {len(cases)}. "
            "Give it more cases."
        )
    if len(cases) > _MOST_CASES:
        cases = cases[np.linspace(0, len(cases) - 1, _MOST_CASES).astype(int)]
    n, size, d = cases.ensembles.shape
    most = size if max_pieces is None else min(size, as_count(max_pieces, "max_pieces"))
    ks = [k for k in _KS if k < most] + [most]
    search = _Search(Workshop(cases, ks, alpha), HURDLE * math.sqrt(d / n), progress or (lambda share: None))
    search.run(ks)
    return search.result(size)


class _Search:
    """Climbs K with a few shrunk starts and the plain method, then adjusts the best one setting at a time."""

    def __init__(self, workshop: Workshop, hurdle: float, progress: Callable[[float], object]) -> None:
        self._workshop, self._hurdle, self._progress = workshop, hurdle, progress
        self._tried: dict[Settings, Candidate] = {}

    def run(self, ks: list[int]) -> None:
        starts, worse = list(_STARTS), 0
        for done, k in enumerate(ks):
            if worse < 3 or k == ks[-1]:
                before = self._loss(self._best()) if done else math.inf
                plain = [Settings(k, scaled=False), Settings(k)]
                here = min(
                    self._loss(s._replace(k=k, bias=b)) for s in starts + plain for b in ("none", "mean")
                )
                worse = worse + 1 if here > before else 0
            self._progress(0.8 * (done + 1) / len(ks))
        best = min((s for s in self._tried if s.shrinkage), key=self._loss)
        for _ in range(2):
            for name, values in (_STEPS | {"k": tuple(ks)}).items():
                best = self._adjust(best, name, values)
        self._progress(1.0)

    def result(self, members: int) -> Tuning:
        ranked = sorted(self._tried, key=self._loss)
        rows = []
        for settings in ranked:
            method, volume, pieces = self._tried[settings]
            family = "shrunk" if settings.shrinkage else "PCP" if settings.k >= members else "plain"
            measured = {
                "volume": volume,
                "complexity": pieces,
                "penalised_volume": math.exp(self._loss(settings)),
            }
            rows.append({"family": family, **settings._asdict(), **measured, "method": method})
        return Tuning(self._tried[ranked[0]].method, pd.DataFrame(rows))

    def _best(self) -> Settings:
        return min(self._tried, key=self._loss)

    def _adjust(self, best: Settings, name: str, values: tuple[float | str, ...]) -> Settings:
        """Move one setting for as long as a neighbouring value does better."""
        while True:
            place = values.index(getattr(best, name))
            near = values if name == "bias" else values[max(place - 1, 0) : place + 2]
            better = min([best, *(self._canonical(best._replace(**{name: v})) for v in near)], key=self._loss)
            if better == best:
                return best
            best = better

    def _canonical(self, settings: Settings) -> Settings:
        if settings.k == 1:
            settings = settings._replace(pull=0, bias=settings.bias.replace("piece", "mean"))
        return settings if self._workshop.bias(settings)[0] else settings._replace(bias="none")

    def _loss(self, settings: Settings) -> float:
        """Log volume, plus a hurdle for each departure from the usual settings and a little for pieces."""
        settings = self._canonical(settings)
        if settings not in self._tried:
            self._tried[settings] = self._workshop.candidate(settings)
        departures = 2.0
        if settings.shrinkage:
            departures = min(
                place / 2 + sum(a != b for a, b in zip(settings[3:], start[3:], strict=True))
                for place, start in enumerate(_STARTS)
            )
        departures += settings.bias != "none"
        volume = min(max(self._tried[settings].volume, 1e-300), 1e300)
        return math.log(volume) + self._hurdle * departures + PIECE * math.log(settings.k)
