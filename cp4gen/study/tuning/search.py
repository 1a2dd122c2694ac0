"""Search for the smallest sets on a tuning split, and fix the winner."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from cp4gen.core.arrays import as_columns, as_count, as_share
from cp4gen.core.errors import InputError
from cp4gen.core.fingerprints import sample_of
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.methods.bounded import Limit
from cp4gen.core.methods.members import members_of
from cp4gen.core.methods.space import Space
from cp4gen.core.methods.trust import log_spreads
from cp4gen.core.methods.tuned import Tuned
from cp4gen.core.sets import Method
from cp4gen.study.tuning.candidates import CandidateBuilder, Settings
from cp4gen.study.tuning.cases import evidence_in, in_time_order, is_brief, without_wild
from cp4gen.study.tuning.estimate import VolumeEstimator
from cp4gen.study.tuning.evening import SpreadRegression
from cp4gen.study.tuning.families import Search, families
from cp4gen.study.tuning.nugget import choose_nugget

LEAST_CASES = 2
# From fewer cases than this, the winner is often larger than PCP on new ones.
_ENOUGH_CASES = 20


@dataclasses.dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` found.

    Attributes
    ----------
    method : Method
        The winner, which any procedure can calibrate and save.
    table : DataFrame
        Every candidate from best to worst: its `family` and settings, its mean `volume` and `complexity`
        on the cases that validated it, its `typical_volume` (the square of the mean square root), the
        `penalised_volume` that is made from that and ranks it, and its `method`.
    k : int
        The most pieces that the winner's sets have.
    time : str, True or None
        The order in which later cases validated what earlier ones taught; None where each case was left
        out alone.

    Examples
    --------
    >>> from cp4gen import generate
    >>> result = tune(generate("modes-2d", cases=250))
    >>> result.k, result.table.family[0], result.time
    (3, 'borrowed', None)
    """

    method: Method
    table: pd.DataFrame = dataclasses.field(repr=False)
    k: int
    time: str | bool | None
    _winner: Settings = dataclasses.field(repr=False)
    _search: Search = dataclasses.field(repr=False)
    _finish: Callable[[Callable[..., Tuned]], Method] = dataclasses.field(repr=False)

    def at(self, k: int) -> Method:
        """The winner's family with at most `k` pieces. What depends on K is learned again."""
        if as_count(k, "K") == self.k:
            return self.method
        method, _ = self._search.candidate(self._winner._replace(k=k))
        self._search.builder.forget_fits()
        return self._finish(method)


def tune(
    forecasts: Forecasts,
    alpha: float = 0.1,
    *,
    max_pieces: int | None = None,
    progress: Callable[[float], object] | None = None,
    using: str | Sequence[str] | None = None,
    time: str | bool | None = None,
    transform: str | Sequence[str | None] | None = None,
    lower: Limit = None,
    upper: Limit = None,
) -> Tuning:
    """Find the method with the smallest sets at this alpha that cover narrow and wide ensembles alike.

    Four families compete: plain CP4Gen with a chosen nugget; clusters with shrunk shapes; shapes learned
    from the outcomes' errors; and members borrowed from tuning cases whose ensembles look alike. Each
    may also correct a bias, and each learns how far to trust the ensemble's spread. Candidates are validated
    on cases that lent them no members and taught them no correction. The search draws nothing at random.
    Under 20 cases cannot show that anything beats PCP, so they give PCP.

    No calibration leaves one of the winner's sets empty. For that to hold within limits, give them here.

    Parameters
    ----------
    forecasts : Forecasts
        The tuning cases: calibrating on the same ones would forfeit the guarantee. Cases without an
        outcome are left out, and so is one with a wild value, such as a fill value of 1e20.
    alpha : float
        The share of outcomes that the sets may miss.
    max_pieces : int, optional
        The largest K to try. By default, the number of members.
    progress : callable, optional
        Called with the share of the work that is done.
    using : str or sequence of str, optional
        Labels and features from which to learn bias and spread: a name gives each site its own
        correction, a date gives the season and the time of day, and a number gives a curve. A column that
        does not help is ignored, but the method then needs `Forecasts` with all of them.
    time : str or bool, optional
        The column of dates or numbers that orders the cases, so that later ones validate what earlier ones
        taught. By default the first label of dates, if it varies. Without `using`, a bias is learned only
        from ten times or more, a lead apart. True takes the cases' own order, and False leaves each case
        out alone.
    transform, lower, upper : optional
        As for `Transformed` and `Bounded`. The search runs in working units and measures sets within the
        limits, and the winner comes back wrapped.

    Returns
    -------
    Tuning
        With the winning `method`, and a `table` of all the candidates.

    Examples
    --------
    >>> import cp4gen
    >>> tuning, calibration, test = cp4gen.generate("arc").split(0.25, 0.4, 0.35)
    >>> methods = tune(tuning).method, cp4gen.PCP(tuning.scale())
    >>> tuned, pcp = (cp4gen.SplitConformal(m).conformalize(calibration).predict_set(test) for m in methods)
    >>> bool(tuned.volume().mean() < 0.75 * pcp.volume().mean())
    True
    """
    alpha = as_share(alpha, "alpha")
    if not isinstance(forecasts, Forecasts):
        raise InputError("Give the tuning cases as Forecasts(ensembles, observations).")
    space = Space.of(forecasts, transform, lower, upper)
    cases = space.working(forecasts).observed()
    if len(cases) < LEAST_CASES:
        raise InputError(
            f"Tuning needs at least {LEAST_CASES} cases with an outcome, but the tuning split has "
            f"{len(cases)}. Give it more cases."
        )
    size, limits = cases.ensembles.shape[1], space.working_limits
    most = size if max_pieces is None else min(size, as_count(max_pieces, "max_pieces"))
    if time is None:
        time = next((name for name in cases.dates[:1] if cases.column(name).nunique() > 1), None)
    cases, cuts = in_time_order(without_wild(cases), time)
    builder = CandidateBuilder(cases, cuts, as_columns(using), limits, is_brief(cases, time))
    validation = cases[builder.validation]
    nugget = choose_nugget(validation, alpha, scale=builder.scale, limits=limits)
    estimator = VolumeEstimator(outcomes_of(validation), alpha, limits)
    spreads = log_spreads(members_of(validation.ensembles), builder.scale)
    too_few = len(cases) < _ENOUGH_CASES and most == size
    regression = SpreadRegression(np.zeros_like(spreads) if too_few else spreads, alpha)
    evidence = evidence_in(validation, time if cuts else None)
    search = Search(
        families(nugget), builder, partial(estimator.evened, regression=regression), most, evidence
    )
    if too_few:
        search.loss(Settings(size, nugget=nugget))  # PCP is the only candidate
    else:
        for share in search.run():
            if progress:
                progress(share)
    builder.forget_fits()
    ranked, finish = sorted(search.tried, key=search.loss), partial(_finished, space, sample_of(forecasts))
    table = pd.DataFrame(
        {
            "family": each.family(size),
            **each._asdict(),
            **search.tried[each][1]._asdict(),
            "penalised_volume": math.exp(search.loss(each)),
            "method": finish(search.tried[each][0]),
        }
        for each in ranked
    )
    return Tuning(table.method[0], table, ranked[0].k, time if cuts else None, ranked[0], search, finish)


def _finished(space: Space, seen: tuple[int, ...], method: Callable[..., Tuned]) -> Method:
    limits = space.working_limits
    lower, upper = (None, None) if limits is None else limits.T
    return space.wrap(method(lower=lower, upper=upper, seen=seen))
