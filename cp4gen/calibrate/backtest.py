"""A record replayed as it would have been lived."""

import dataclasses
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cp4gen.calibrate.record import Record
from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.sets import NestedSets, PredictionSets
from cp4gen.core.words import counted

if TYPE_CHECKING:
    from cp4gen.calibrate.online import OnlinePredictor


@dataclasses.dataclass(frozen=True, eq=False)
class Backtest:
    """What `Study.backtest` returns, for the cases with an outcome after the tuning steps and the warm-up.

    Its `table` has a row for each of those `cases`: the `time`, `step`, `threshold`, whether it was
    `covered`, and the `volume` of its set among the `sets`. The `predictor` is the state at the record's end,
    to save and go on with.

    Examples
    --------
    >>> import cp4gen
    >>> found = cp4gen.Study(cp4gen.read_sample("seattle_1d")).backtest("date")
    >>> float(found.table["covered"].mean().round(1)), found.predictor.delay
    (0.9, 1)
    """

    cases: Forecasts
    table: pd.DataFrame = dataclasses.field(repr=False)
    sets: PredictionSets
    predictor: "OnlinePredictor"

    @cached_property
    def bounds(self) -> Floats:
        """(n, d, 2): the sets' bounds."""
        return self.sets.bounds()

    def periods(self, most: int = 40) -> pd.DataFrame:
        """Runs of steps, each with its first `time`, its `cases`, `coverage` and `median_volume`.

        There are `most` of them at most, each of about 40 cases or more where the record allows.
        """
        periods = _runs(self.table.sort_values("step", kind="stable"), most).agg(
            time=("time", "first"),
            cases=("step", "size"),
            coverage=("covered", "mean"),
            median_volume=("volume", "median"),
        )
        return pd.DataFrame(periods).reset_index(drop=True)


def replayed(
    predictor: "OnlinePredictor", cases: Forecasts, nested: NestedSets, scored: bool = False
) -> Backtest:
    """`cases` are the predictor's record, and `nested` their fit. `scored` keeps those with an outcome."""
    record = predictor.record
    places = record.places(Record(record.time, record.keys).names_of(cases))
    steps, scores = record.steps[places], record.scores[places]
    tested = np.flatnonzero((steps >= predictor.warm_up) & ~(scored & np.isnan(scores)))
    if not len(tested):
        raise InputError(
            f"The record has {counted(len(predictor.history), 'step')}, too short to test after a warm-up of "
            f"{predictor.warm_up}. Add steps, or shorten the warm-up."
        )
    steps, scores = steps[tested], scores[tested]
    sets = nested[tested].at(thresholds := predictor.history[steps])
    # An outcome beyond the limits scores inf, and is never covered.
    covered = pd.Series((scores <= thresholds) & (scores < np.inf), tested)
    covered = covered.astype("boolean").mask(unknown) if (unknown := np.isnan(scores)).any() else covered
    times = np.array(record.times)[places[tested]]
    columns = {"time": times, "step": steps, "threshold": thresholds, "covered": covered}
    table = pd.DataFrame(columns, tested).assign(volume=sets.rough_volume().values)
    return Backtest(cases[tested], table, sets, predictor)


def summary(predictor: "OnlinePredictor") -> str:
    """A sentence on what the record's own sets covered: overall, and in the worst of up to ten periods."""
    record = predictor.record
    tested = np.flatnonzero((record.steps >= predictor.warm_up) & ~np.isnan(record.scores))
    if not predictor.is_tested:
        return "No case after the warm-up has an outcome yet, so there is no back-test."
    steps, scores = record.steps[tested], record.scores[tested]
    covered = (scores <= predictor.history[steps]) & (scores < np.inf)
    runs = _runs(pd.DataFrame({"step": steps, "covered": covered, "place": tested}), 10)
    periods = runs.agg(coverage=("covered", "mean"), place=("place", "first")).to_numpy()
    worst, place = periods[periods[:, 0].argmin()]
    start = record.times[int(place)]
    overall = f"Back-tested on {counted(len(tested), 'case')}, it covered {covered.mean():.1%}"
    if len(periods) == 1:
        return f"{overall}."
    return f"{overall}, and {worst:.1%} in the worst of {len(periods)} periods, from {start}."


def _runs(table: pd.DataFrame, most: int) -> Any:
    """Grouped into runs of steps, each of about 40 cases or more."""
    steps = table["step"].rank(method="dense") - 1
    count = min(most, max(len(table) // 40, 1), int(steps.max()) + 1)
    return table.groupby(steps * count // (steps.max() + 1))
