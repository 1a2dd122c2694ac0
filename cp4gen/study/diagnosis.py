"""How the raw ensemble, and a study's sets as a whole, stand against the outcomes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen.calibrate.backtest import Backtest
from cp4gen.calibrate.predictor import Predictor
from cp4gen.calibrate.tracking import STRATEGIES
from cp4gen.calibrate.variables import texts
from cp4gen.core.arrays import Floats
from cp4gen.core.forecasts import Forecasts
from cp4gen.study import diagnostics, outputs
from cp4gen.study.aspect import Aspect
from cp4gen.study.evaluation import data_checks, intervals
from cp4gen.study.shift import shift_warning
from cp4gen.study.store import cached, cached_call


class Overall(NamedTuple):
    """Coverage against its target, and over so many `repeats` of the split. Scores may be `tied`."""

    curve: pd.DataFrame
    splits: pd.DataFrame
    repeats: int
    tied: bool


class Diagnosis(Aspect):
    @cached
    def overall(self) -> Overall:
        """The calibration and test scores, dealt again with no refitting."""
        study, clusters = self.study, self.study.parts.clusters
        known, new = study.scores("calibration"), study.scores()
        repeats = int(np.clip(5_000_000 // (len(known) + len(new)), 200, 2000))
        return Overall(
            diagnostics.coverage_curve(known, new, clusters=clusters),
            diagnostics.coverage_over_splits(known, new, study.alpha, repeats, clusters=clusters),
            repeats,
            bool(np.count_nonzero(known == study.threshold) > 1),
        )

    def typical_case(self) -> int:
        """Of the test cases covered at K = 1, the study's K and by PCP, that with the most typical sizes."""
        studies = self.study.replace(k=1), self.study, self.study.pcp
        sizes = np.log([each.sets.rough_volume().values for each in studies])
        strays = np.abs(sizes - np.median(sizes, axis=1, keepdims=True)).sum(axis=0)
        return int(np.where(np.all([each.covered for each in studies], axis=0), strays, np.inf).argmin())

    def ranks(self, output: int) -> pd.DataFrame:
        """The rank histogram of the outcomes among their members."""
        return cached_call(self.store, intervals.rank_histogram, self.study.observed, output)

    def members(self, output: int, first: int | None = None) -> pd.DataFrame:
        """The members' `low`, `mean` and `high` beside the `outcome`, for a sample or the `first` cases."""
        if first is None:
            return data_checks.against_outcomes(self.study.data, output)
        return data_checks.against_outcomes(self.study.data[:first], output, first)

    @property
    def lowest(self) -> Floats:
        """(d,): each output's least member or outcome."""
        return cached_call(self.store, _lowest, self.study.data)

    @property
    def means(self) -> Floats:
        """(n, d): each test case's ensemble mean."""
        return cached_call(self.store, _means, self.study.test)

    def largest_set(self) -> int:
        """The test case whose set has the most volume."""
        sets = self.study.sets
        leaders = np.argsort(-sets.rough_volume().values, kind="stable")[:30]
        return int(leaders[sets[leaders].volume().argmax()])

    @cached
    def against_ensemble(self, name: str) -> pd.DataFrame:
        """`against_ensemble`'s table for the study's method, under this name, and for PCP."""
        study = self.study
        return _with_gaps(outputs.against_ensemble(study, {name: study.recipe, "PCP": study.pcp.recipe}))

    @cached
    def backtest_against_ensemble(
        self, time: str, delay: int | None, warm_up: int | None, strategy: str
    ) -> pd.DataFrame:
        """The same through time, for a static threshold and an online one."""
        studies, bounds = [outputs.alone(self.study, j) for j in range(self.study.dimensions)], {}
        for name in "frozen", strategy:
            found = [each.backtest(time, delay, warm_up, name) for each in studies]
            bounds[STRATEGIES[name].title] = np.concatenate([each.bounds for each in found], axis=1)
        cases, steps = found[0].cases, found[0].table["step"].to_numpy()
        return _with_gaps(intervals.interval_table(cases, bounds, self.study.alpha, steps))

    def severe(self, cases: Forecasts) -> list[data_checks.Finding]:
        """The findings that would make the sets of other cases useless."""
        found = cached_call(self.store, data_checks.findings, cases)
        return [each for each in found if each.kind in data_checks.SEVERE]

    def shift(self, predictor: Predictor, cases: Forecasts) -> str:
        """A warning if these cases' outcomes score unlike the calibration's, or else ""."""
        return cached_call(self.store, shift_warning, predictor, cases)

    @staticmethod
    def summary(backtest: Backtest) -> dict[str, float]:
        """The `coverage`, that of the `worst` period, the median `volume`, and the share `whole`."""
        table = backtest.table
        return {
            "coverage": table["covered"].mean(),
            "worst": backtest.periods()["coverage"].min(),
            "volume": table["volume"].median(),
            "whole": (table["threshold"] == np.inf).mean(),
        }

    @staticmethod
    def sites(labels: pd.DataFrame) -> "pd.Series[str]":
        """Each case's name by those of these labels that vary. It is empty if none does."""
        varied = (texts(labels[name]) for name in labels if labels[name].nunique() > 1)
        return pd.Series(map(", ".join, zip(*varied, strict=True)), dtype=str)


def _with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """`gap` is the interval score less the raw ensemble's."""
    return table.assign(gap=table["interval_score"] - intervals.raw_scores(table))


def _lowest(data: Forecasts) -> Floats:
    lowest = np.nanmin(data.ensembles, axis=(0, 1))
    outcomes = lowest if data.observations is None else np.fmin.reduce(data.observations)
    return np.asarray(np.fmin(lowest, outcomes))


def _means(data: Forecasts) -> Floats:
    return np.asarray(np.nanmean(data.ensembles, axis=1))
