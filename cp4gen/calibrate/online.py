"""Online conformal prediction: a threshold that keeps up with the forecasts' errors."""

import math
from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np
import pandas as pd
from attrs.validators import instance_of
from numpy.typing import ArrayLike

from cp4gen.calibrate.backtest import replayed, summary
from cp4gen.calibrate.case_keys import key_columns, times_of
from cp4gen.calibrate.changes import in_words
from cp4gen.calibrate.guarantee import Guarantee, percent
from cp4gen.calibrate.pending import Case, Pending
from cp4gen.calibrate.predictor import CoveragePredictor
from cp4gen.calibrate.procedure import Procedure, refuse_if_seen, scores_of
from cp4gen.calibrate.record import Name, Record, step_numbers
from cp4gen.calibrate.tracking import PATIENCE, STRATEGIES, replay
from cp4gen.core.arrays import Floats, as_count, as_positive
from cp4gen.core.errors import InputError, question, warn
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.methods.space import as_asked
from cp4gen.core.saving import saved_as
from cp4gen.core.schema import Schema
from cp4gen.core.sets.fitting import columns_used, fit_cases
from cp4gen.core.words import counted

# A long-run guarantee says nothing of fewer steps than this.
_LEAST_STEPS = 16
# A case's members are kept for this many steps after its outcome is due, since outcomes get revised.
_REVISED_STEPS = 4
# By default the warm-up ends once this many misses are expected among the cases that are known.
_WARM_MISSES = 3


def _as_strategy(strategy: str) -> str:
    if strategy not in list(STRATEGIES):
        raise InputError(f"The strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}.")
    return strategy


def _as_window(window: int | None) -> int | None:
    return None if window is None else as_count(window, "The window")


def _as_rate(rate: float | None) -> float | None:
    return None if rate is None else as_positive(rate, "The rate")


@attrs.frozen
class OnlineConformal(Procedure):
    """Calibrates any method on a record through time, and moves the threshold as outcomes arrive.

    The cases need not be exchangeable. In return the guarantee is about the long run, not about any one case.

    Parameters
    ----------
    method, alpha
        As for `SplitConformal`. Choose the method on cases earlier than the record, or within its warm-up.
    strategy : {"steered", "window", "adaptive", "tracking", "frozen"}
        "steered" takes a quantile of the recent scores, at a level that the misses so far steer. It needs no
        tuning, and its sets are finite. "window" is split conformal on the recent scores, and "frozen" on
        those of the warm-up. "adaptive" is Gibbs and Candès' adaptive conformal inference, whose sets can be
        the whole space. "tracking" is Angelopoulos, Candès and Tibshirani's quantile tracking.
    window : int, optional
        How many steps are recent. By default the fewest that hold 12 / alpha outcomes.
    rate : float, optional
        How far a step's misses move the level (γ for "adaptive", or its log for "steered") or the threshold
        (η for "tracking"). By default it follows the cases a step, the delay and the warm-up's scores.

    Examples
    --------
    >>> import cp4gen
    >>> weather = cp4gen.read_sample("seattle_1d")
    >>> table = OnlineConformal(cp4gen.CP4Gen(1), 0.1).backtest(weather, time="date", delay=1, warm_up=60)
    >>> len(table), float(table["covered"].mean().round(2))
    (669, 0.9)
    """

    strategy: str = attrs.field(default="steered", converter=_as_strategy)
    window: int | None = attrs.field(default=None, converter=_as_window)
    rate: float | None = attrs.field(default=None, converter=_as_rate)

    def backtest(
        self,
        forecasts: Forecasts,
        time: str | None = None,
        delay: int | None = None,
        warm_up: int | None = None,
    ) -> pd.DataFrame:
        """Replay the record as it would have been lived: no set depends on an outcome that came later.

        Parameters
        ----------
        forecasts : Forecasts
            In any order. A case without an outcome gets a set, and teaches nothing.
        time : str, optional
            A column of dates or numbers; by default the data's dates. A step is a distinct value of it.
        delay : int, optional
            Step t's outcomes are known from step t + `delay`. By default one step more than the data's lead.
        warm_up : int, optional
            The first steps, which get no sets. By default until 3 / alpha cases' outcomes are due.

        Returns
        -------
        DataFrame
            A row for each case after the warm-up, in the data's order and indexed by its position: the
            time, `threshold`, `covered` and `volume`. `attrs["guarantee"]` says what is guaranteed.
        """
        predictor = self.conformalize(forecasts, time, delay, warm_up)
        found = replayed(predictor, forecasts, fit_cases(predictor.method, forecasts))
        table = forecasts.column(predictor.record.time).iloc[found.table.index].to_frame()
        table = table.join(found.table[["threshold", "covered"]]).assign(volume=found.sets.volume())
        table.attrs["guarantee"] = str(predictor.guarantee)
        warn(predictor.too_short)
        return table

    def conformalize(
        self,
        forecasts: Forecasts,
        time: str | None = None,
        delay: int | None = None,
        warm_up: int | None = None,
    ) -> "OnlinePredictor":
        """Start from the record so far. It takes what `backtest` does, and gives its sets from then on."""
        if not isinstance(forecasts, Forecasts) or not has_outcome(forecasts).any():
            raise InputError("Give the record as Forecasts with some outcomes, and a column for the time.")
        procedure = attrs.evolve(self, method=as_asked(self.method, forecasts))
        scores = scores_of(procedure.method, forecasts)
        state = started(procedure, forecasts, scores, time, delay, warm_up, after_tuning=False)
        # Steering makes up for tuning cases in the warm-up, if their outcomes are known by its end.
        known = state.warm_up - state.delay if self.strategy not in ("frozen", "window") else -1
        refuse_if_seen(self.method, forecasts[step_numbers(times_of(forecasts, state.record.time)) > known])
        return state


@saved_as("online-state")
@attrs.frozen(eq=False, slots=False)
class OnlinePredictor(CoveragePredictor):
    """What `OnlineConformal.conformalize` returns: the record so far, from which every threshold follows.

    Attributes
    ----------
    alpha, strategy, window, rate, delay, warm_up
        As for `OnlineConformal` and its `backtest`.
    record
        Each case's time, labels and score.
    pending
        The members and outcomes of the cases whose outcomes may still come or be revised. `holds` says which.
    patience
        How many steps' misses it takes to leave the static threshold.
    start
        Where earlier cases tuned the method, the record's first time. Those cases never join it.

    Examples
    --------
    >>> import cp4gen
    >>> weather = cp4gen.read_sample("seattle_1d")
    >>> predictor = cp4gen.OnlineConformal(cp4gen.PCP()).conformalize(weather[:700], time="date")
    >>> predictor.update(weather[700:728]).predict_set(weather[728]).bounds().shape
    (1, 1, 2)
    """

    strategy: str = attrs.field(converter=_as_strategy)
    window: int | None = attrs.field(converter=_as_window)
    rate: float | None = attrs.field(converter=_as_rate)
    delay: int
    warm_up: int
    record: Record = attrs.field(validator=instance_of(Record), repr=False)
    pending: Pending = attrs.field(default=Pending(), validator=instance_of(Pending), repr=False)
    patience: int = attrs.field(default=PATIENCE, validator=instance_of(int))
    start: str | None = None

    def __attrs_post_init__(self) -> None:
        if as_count(self.warm_up, "The warm-up") < as_count(self.delay, "The delay"):
            raise InputError(
                f"No outcome is known before step {self.delay}, so the warm-up cannot be shorter."
            )

    @property
    def history(self) -> Floats:
        """(steps,): the threshold of each step of the record, from the earliest."""
        return self._replayed[:-1]

    @property
    def threshold(self) -> float:
        """That of the step after the record's last, which cases without a time get."""
        return float(self._replayed[-1])

    @cached_property
    def _replayed(self) -> Floats:
        steps = np.append(self.record.steps, self.record.steps.max(initial=-1) + 1)
        settings = self.alpha, self.strategy, self.delay, self.warm_up, self.window, self.rate, self.patience
        return replay(steps, np.append(self.record.scores, np.nan), *settings)

    @property
    def is_tested(self) -> bool:
        """Whether any case after the warm-up has an outcome, so that there is a back-test."""
        return not np.isnan(self.record.scores[self.record.steps >= self.warm_up]).all()

    @property
    def too_short(self) -> str:
        """Why the record can guarantee nothing yet, or "" where it can."""
        steps, scored = len(self.history), np.unique(self.record.steps[~np.isnan(self.record.scores)])
        corrections = int(np.sum((scored >= self.warm_up) & (scored < steps - self.delay)))
        if self.strategy == "frozen" or (steps >= _LEAST_STEPS and corrections >= PATIENCE):
            return ""
        return (
            f"The record is too short to guarantee anything: in its {counted(steps, 'step')}, the misses can "
            f"correct the threshold {counted(corrections, 'time')}."
        )

    @property
    def guarantee(self) -> Guarantee:
        """What is guaranteed in the long run, if anything is yet, and what the record's sets covered."""
        rule, scored = STRATEGIES[self.strategy], int(np.sum(~np.isnan(self.record.scores)))
        target = percent(1 - self.alpha)
        if self.basis.flaw:
            return self.basis.guarantee("", target, scored)
        if self.too_short:
            return Guarantee(f"The target is {target}. {self.too_short} {summary(self)}", scored, "")
        claim = rule.claim.format(miss=percent(self.alpha), target=target)
        return Guarantee(f"{claim} {summary(self)}", scored, rule.assumption)

    def waiting(self, more: Forecasts | None = None) -> Forecasts:
        """The cases whose outcomes may still come or be revised, and any `more` of the record's."""
        held = {case.name: case for case in self.pending.cases}
        if more is not None and len(more := self._joining(more)):
            held = self.pending.with_cases(more, self.record.names_of(more), self.record)
        if not held:
            raise InputError("The state keeps no forecasts. Give them together with their outcomes, once.")
        return self.pending.forecasts(list(held.values()), self.record, self.schema.outputs)

    @property
    def holds(self) -> str:
        """A sentence on the data that a saved state holds."""
        kept = (
            f", and the members and outcomes of {counted(len(self.pending.cases), 'case')} whose outcomes "
            "may still come or be revised"
        )
        own = f"The saved state holds each case's labels and score{kept * bool(self.pending.cases)}."
        return f"{own} {super().holds}".strip()

    def update(self, cases: Forecasts, far_dates: bool = False) -> "OnlinePredictor":
        """A new predictor, with these forecasts and the outcomes that have arrived.

        The `cases` need the record's time and labels, however they are spelled. Those that it has change
        nothing, but a revised outcome replaces the old one. `read_outcomes` reads outcomes that come alone. A
        time that lies most of a year or more from the record's is a question, unless you allow `far_dates`.
        """
        if not len(cases := self._joining(cases)):
            return self
        if not far_dates and (far := self.record.far_off(times_of(cases, self.record.time))):
            span = f"{self.record.times[0]} to {self.record.times[-1]}"
            cause = f"{self.record.time} {far} lies far from the record, which runs from {span}."
            raise question(cause, "Correct it, or confirm it", "far_dates")
        refuse_if_seen(
            self.method, cases[[name not in self.record.by_name for name in self.record.names_of(cases)]]
        )
        return self._with(cases)

    def withdraw(self, where: Mapping[str, object], outcomes_only: bool = False) -> "OnlinePredictor":
        """A new predictor, as if some cases, or with `outcomes_only` just their outcomes, had never come.

        `where` gives values of the time or of labels, such as `{"date": "2025-01-11", "site": "north"}`.
        """
        gone = {self.record.cases[place] for place in np.flatnonzero(self.record.matching(where))}
        if outcomes_only:
            scores = self.record.by_name | dict.fromkeys(gone, math.nan)
        else:
            scores = {name: score for name, score in self.record.by_name.items() if name not in gone}
        if np.isnan(list(scores.values())).all():
            raise InputError("That would leave the record without an outcome. Calibrate afresh instead.")
        return self._of(scores, {case.name: case.without(case.name in gone) for case in self.pending.cases})

    def follows_tuning(self, cases: Forecasts) -> np.ndarray:
        """(n,): whether each case is late enough to join the record."""
        if self.start is None:
            return np.ones(len(cases), bool)
        steps = step_numbers([self.start, *times_of(cases, self.record.time)])
        return np.asarray(steps[1:] >= steps[0])

    def news(self, earlier: "OnlinePredictor") -> str:
        """In words, what has changed since an `earlier` state."""
        return in_words(earlier, self)

    def overdue(self) -> str:
        """A warning if the latest step that should have outcomes has none, or if a time looks mistyped."""
        if far := self.record.far_off():
            return f"{self.record.time} {far} lies far from the others. If it is a typo, withdraw it."
        due = np.flatnonzero(self.record.steps == len(self.history) - self.delay - 1)
        if not len(due) or not np.isnan(self.record.scores[due]).all():
            return ""
        kept = self.record.cases[due[0]] in {case.name for case in self.pending.cases}
        return (
            f"No outcome has come for {self.record.times[due[0]]}, so the threshold is not keeping up. "
            + ("Give its outcomes." if kept else "Give those forecasts again, with their outcomes.")
        )

    def _rule(self, cases: Forecasts, features: ArrayLike | None) -> Floats | float:
        """That of each case's step, once these cases are added."""
        if self.record.time not in (*cases.labels, *cases.features):
            return self.threshold
        late = self.follows_tuning(cases)
        updated, thresholds = self._with(cases[late]), np.full(len(cases), np.inf)
        steps = dict(zip(updated.record.times, updated.record.steps.tolist(), strict=True))
        thresholds[late] = updated.history[[steps[time] for time in times_of(cases[late], self.record.time)]]
        return thresholds

    def _joining(self, cases: Forecasts) -> Forecasts:
        if not isinstance(cases, Forecasts):
            raise InputError(f"An online calibration needs Forecasts with the column {self.record.time}.")
        return self.match(cases)[self.follows_tuning(cases)]

    def _with(self, cases: Forecasts) -> "OnlinePredictor":
        if not len(cases):
            return self
        names = self.record.names_of(cases)
        held, scores = self.pending.with_cases(cases, names, self.record), dict(self.record.by_name)
        before = {case.name: case for case in self.pending.cases}
        # An outcome that turns out to be a missing-value code takes its score with it.
        scores |= {name: math.nan for name, case in before.items() if case.is_known > held[name].is_known}
        changed = [held[name] for name in dict.fromkeys(names) if not held[name].is_like(before.get(name))]
        scores = dict.fromkeys(names, math.nan) | scores
        if known := [case for case in changed if case.is_known]:
            found = scores_of(self.method, self.pending.forecasts(known, self.record, self.schema.outputs))
            scores |= zip((case.name for case in known), found.tolist(), strict=True)
        return self._of(scores, held)

    def _of(self, scores: Mapping[Name, float], held: Mapping[Name, Case]) -> "OnlinePredictor":
        record = self.record.with_scores(scores)
        names = (record.cases[place] for place in np.flatnonzero(_is_open(record, self.delay)))
        pending = attrs.evolve(self.pending, cases=tuple(held[name] for name in names if name in held))
        return attrs.evolve(self, record=record, pending=pending)


def _is_open(record: Record, delay: int) -> np.ndarray:
    """(n,): whether each case's outcome may still come or be revised."""
    return np.asarray(np.isnan(record.scores) | (record.steps >= record.steps.max() - delay - _REVISED_STEPS))


def started(
    procedure: OnlineConformal,
    cases: Forecasts,
    scores: Floats,
    time: str | None,
    delay: int | None,
    warm_up: int | None,
    after_tuning: bool = True,
) -> OnlinePredictor:
    """The predictor of cases that are scored already."""
    if (time := time or next(iter(cases.dates), None)) is None:
        raise InputError("The data has no column of dates. Name the column that holds the time.")
    times_of(cases, time)  # refuses what is no time
    names = (empty := Record(time, key_columns(cases, time))).names_of(cases)
    record = empty.with_scores(dict(zip(names, scores.tolist(), strict=True)))
    delay = as_count(cases.lead.steps(cases.column(time)) + 1 if delay is None else delay, "The delay")
    if warm_up is None:
        needed, sizes = math.ceil(_WARM_MISSES / procedure.alpha), np.bincount(record.steps)
        # On a short record, the steps to come are taken to be like its last.
        warm_up = int(np.searchsorted(np.pad(sizes, (0, needed), "edge").cumsum(), needed)) + delay
    pending = Pending.like(cases, record, columns_used(procedure.method))
    kept = np.flatnonzero(_is_open(record, delay)[record.places(names)])
    state = OnlinePredictor(
        schema=Schema.of(cases),
        delay=delay,
        warm_up=warm_up,
        record=record,
        pending=pending,
        start=record.times[0] if after_tuning else None,
        **attrs.asdict(procedure, recurse=False),
    )
    return state._of(record.by_name, pending.with_cases(cases[kept], [names[j] for j in kept], record))
