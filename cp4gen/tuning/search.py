"""Search for the smallest sets on a tuning split, and freeze the winner."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from cp4gen._arrays import as_count, as_share
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.methods.bounded import Limit
from cp4gen.methods.space import Space
from cp4gen.methods.tuned import Tuned
from cp4gen.sets import Method
from cp4gen.tuning.candidates import CandidateBuilder, Settings
from cp4gen.tuning.estimate import Estimate, VolumeEstimator

LEAST_CASES = 2
# More cases than this barely change the choice, so an even sample of them stands in.
_MOST_CASES = 5000
_KS = 1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 48

# Where the search starts, and how many hurdles each must clear: the members are spread alike in all
# cases; each case has a spread of its own; the outcomes' errors know better than the members;
# the members are spread too widely.
_STARTS = {
    Settings(1, shrinkage=6, mix=1, tail=6): 0.0,
    Settings(1, shrinkage=3, tail=6): 0.5,
    Settings(1, shrinkage=3, residual=0.7, tail=6): 2.0,
    Settings(1, shrinkage=6, mix=1, residual=0.7, pull=0.75): 0.5,
}
_PLAIN_HURDLES = 1.5
_STEPS: dict[str, tuple[float | str, ...]] = {
    "bias": ("none", "mean", "piece"),
    "residual": (0, 0.1, 0.35, 0.7, 1),
    "pull": (0, 0.4, 0.75),
    "tail": (0.5, 2, 6, math.inf),
    "mix": (0, 0.02, 0.3, 1),
    "shrinkage": (0.5, 3, 6, 30),
}
# A hurdle, in standard errors of the log volume. Candidates share their cases, so most of that error cancels.
_HURDLE = 0.25
# Candidates are ranked this many of their own standard errors above their volume: steady ones go first.
_CAUTION = 0.5
# Twice the pieces must save 1.4% of the volume.
_PIECE_PRICE = 0.02
# The climb stops after this many Ks in a row have brought nothing.
_PATIENCE = 3


@dataclasses.dataclass(frozen=True, eq=False)
class Tuning:
    """The winning `method`, and a `table` of every candidate from best to worst."""

    method: Method
    table: pd.DataFrame = dataclasses.field(repr=False)
    k: int
    _family: Callable[[int], Method] = dataclasses.field(repr=False)

    def at(self, k: int) -> Method:
        """The winner's family with at most k pieces. What depends on K is learned again."""
        return self.method if k == self.k else self._family(as_count(k, "K"))


def tune(
    forecasts: Forecasts,
    alpha: float = 0.1,
    *,
    max_pieces: int | None = None,
    progress: Callable[[float], object] | None = None,
    transform: str | Sequence[str | None] | None = None,
    lower: Limit = None,
    upper: Limit = None,
) -> Tuning:
    """Choose K, scaling, shrinkage, tail weight and bias correction for small sets at this alpha.

    Give it a tuning split: calibrating on the same cases would forfeit the guarantee. The search draws
    nothing at random. `progress` is called with the share of the work that is done.

    >>> from cp4gen import generate
    >>> tune(generate("modes-2d", cases=250), alpha=0.1, max_pieces=3).method.k
    3
    """
    alpha = as_share(alpha, "alpha")
    if not isinstance(forecasts, Forecasts):
        raise InputError("Give the tuning cases as Forecasts(ensembles, observations).")
    space = Space.of(len(forecasts.outputs), transform, lower, upper)
    cases = space.working(forecasts).observed()
    if len(cases) < LEAST_CASES:
        raise InputError(
            f"Tuning needs at least {LEAST_CASES} cases with an outcome, but the tuning split has "
            f"{len(cases)}. Give it more cases."
        )
    if len(cases) > _MOST_CASES:
        cases = cases[np.linspace(0, len(cases) - 1, _MOST_CASES).astype(int)]
    size = cases.ensembles.shape[1]
    most = size if max_pieces is None else min(size, as_count(max_pieces, "max_pieces"))
    ks = [k for k in _KS if k < most] + [most]
    search = _Search(
        CandidateBuilder(cases, ks), VolumeEstimator(outcomes_of(cases), alpha, space.working_limits)
    )
    for share in search.run(ks):
        if progress:
            progress(share)
    return search.result(cases, space)


class _Search:
    """Climbs K with the starts and the plain method, then adjusts the best start one setting at a time."""

    def __init__(self, builder: CandidateBuilder, estimator: VolumeEstimator) -> None:
        self._builder, self._estimator = builder, estimator
        self._tried: dict[Settings, tuple[Tuned, Estimate]] = {}
        self._hurdle = 0.0

    def run(self, ks: list[int]) -> Iterator[float]:
        """Search, yielding the share of the work that is done."""
        least, idle, bias = math.inf, 0, "mean"
        for done, k in enumerate(ks):
            if idle < _PATIENCE or k == ks[-1]:
                starts = [Settings(1), *(_STARTS if idle < _PATIENCE else [])]
                # Only the best at this K is tried both with and without the bias; the next K inherits that.
                leader = min((start._replace(k=k, bias=bias) for start in starts), key=self._loss)
                leader = self._adjust(leader, "bias", ("none", "mean"))
                here, bias = min(self._loss(leader), self._loss(Settings(k, scaled=False))), leader.bias
                least, idle = (here, 0) if here < least else (least, idle + 1)
            yield 0.8 * (done + 1) / len(ks)
        leaders = sorted(self._tried, key=self._loss)[:10]
        self._hurdle = _HURDLE * float(np.median([self._tried[s][1].noise for s in leaders]))
        best = min((s for s in self._tried if s.shrinkage), key=self._loss)
        for share in (0.9, 1.0):
            for name, values in (_STEPS | {"k": tuple(k for k in ks if k <= _KS[-1])}).items():
                best = self._adjust(best, name, values)
            yield share

    def result(self, cases: Forecasts, space: Space) -> Tuning:
        ranked, members = sorted(self._tried, key=self._loss), cases.ensembles.shape[1]
        rows = [
            {
                "family": "shrunk" if s.shrinkage else "PCP" if s.k >= members else "plain",
                **s._asdict(),
                "volume": self._tried[s][1].volume,
                "complexity": self._tried[s][1].complexity,
                "noise": self._tried[s][1].noise,
                "penalised_volume": math.exp(self._loss(s)),
                "method": space.wrap(self._tried[s][0]),
            }
            for s in ranked
        ]

        def family(k: int) -> Method:
            return space.wrap(CandidateBuilder(cases, [k]).build(ranked[0]._replace(k=k))[0])

        return Tuning(space.wrap(self._tried[ranked[0]][0]), pd.DataFrame(rows), ranked[0].k, family)

    def _adjust(self, best: Settings, name: str, values: tuple[float | str, ...]) -> Settings:
        """Move one setting for as long as a neighbouring value does better."""
        while getattr(best, name) in values:
            place = values.index(getattr(best, name))
            near = values if name == "bias" else values[max(place - 1, 0) : place + 2]
            moves = [self._canonical(best._replace(**{name: value})) for value in near]  # type: ignore[arg-type]
            better = min([best, *moves], key=self._loss)
            if better == best:
                break
            best = better
        return best

    def _canonical(self, settings: Settings) -> Settings:
        """One spelling for settings that give the same method."""
        if settings.k == 1:
            settings = settings._replace(pull=0, bias=settings.bias.replace("piece", "mean"))
        return settings if self._builder.bias(settings)[0] else settings._replace(bias="none")

    def _loss(self, settings: Settings) -> float:
        """A cautious log volume, plus a hurdle for each departure from a start and a little for pieces."""
        settings = self._canonical(settings)
        if settings not in self._tried:
            method, nested = self._builder.build(settings)
            self._tried[settings] = method, self._estimator.estimate(nested)
        hurdles = _PLAIN_HURDLES
        if settings.shrinkage:
            hurdles = min(
                first + sum(a != b for a, b in zip(settings[3:], start[3:], strict=True))
                for start, first in _STARTS.items()
            )
        hurdles += settings.bias != "none"
        volume, _, noise = self._tried[settings][1]
        return (
            math.log(max(volume, 1e-250) if volume < 1e250 else 1e250)
            + _CAUTION * noise
            + min(self._hurdle, 1) * hurdles
            + _PIECE_PRICE * math.log(settings.k)
        )
