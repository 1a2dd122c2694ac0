"""Coverage within groups of test cases, before and after Mondrian or other conditional calibration."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen.calibrate.conditional import ConditionalPredictor
from cp4gen.calibrate.feature_map import FeatureMap
from cp4gen.calibrate.variables import number_columns, quantile_edges, variable
from cp4gen.core.arrays import Bools, Floats
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.study import diagnostics
from cp4gen.study.aspect import Aspect
from cp4gen.study.diagnostics.slab import ranked_features
from cp4gen.study.diagnostics.strata import as_groups, binned, periods
from cp4gen.study.store import cached, cached_call

SIZE, MOST_GROUPS, OTHERS = "set size", 100, "(all others)"


class Grouping(NamedTuple):
    """`split` puts the test cases in so many bins, or in groups of its own unless it is `binned`.

    `column` is the nearest thing to it that is known when a set is made.
    """

    split: Callable[[int], "pd.Categorical[str]"]
    column: str
    binned: bool = True


class Conditional(NamedTuple):
    """A conditional calibration, the test cases' `thresholds`, and their groups `before` and `after` it.

    The tables are `coverage_by`'s, with each group's mean `volume`. `failed` counts the groups that are
    short afterwards, or that it has itself taken clearly below the target.
    """

    predictor: ConditionalPredictor
    thresholds: Floats
    before: pd.DataFrame
    after: pd.DataFrame
    failed: int


class Groups(Aspect):
    @property
    def groupings(self) -> dict[str, Grouping]:
        """By name. The first is wet against dry where many outcomes are zero, or else the set's size."""
        study, test, found = self.study, self.study.test, dict[str, Grouping]()
        outcomes = dict(zip(test.outputs, outcomes_of(test).T, strict=True))
        for name, values in outcomes.items():
            if 0.2 <= np.mean(values == 0) < 1:
                zeros = partial(_zero_or_not, values)
                found[f"outcome of {name}: zero or not"] = Grouping(zeros, f"ensemble mean of {name}", False)
        found[SIZE] = Grouping(self._by_size, f"ensemble spread of {test.outputs[0]}")
        for name in cached_call(self.store, _categories, study.observed):
            found[name] = Grouping(partial(_largest_groups, test, name), name, False)
        for name in study.data.dates:
            found[name] = Grouping(partial(periods, test, name), name)
        for name in number_columns(test):
            found.setdefault(name, Grouping(partial(self._by_number, name), name))
        for name, values in outcomes.items():
            found[f"outcome of {name}"] = Grouping(partial(binned, values), f"ensemble mean of {name}")
        return found

    def coverage(self, by: str, bins: int) -> pd.DataFrame:
        """`coverage_by` one of the `groupings`. `attrs["pooled"]` says whether small groups were joined."""
        table = self._table(self.study.covered, self.groupings[by].split(bins), len(self.study.calibration))
        table.attrs["pooled"] = OTHERS in set(table["group"])
        return table

    @cached
    def slab(self) -> tuple[pd.DataFrame, str]:
        """Coverage in and outside the worst slab, on held-out cases, and the feature it mostly runs along."""
        study = self.study
        slab = diagnostics.worst_slab(study.covered, ranked_features(study.test))
        sides = pd.Index(["in the worst slab", "outside the worst slab"])
        groups = pd.Categorical.from_codes(~slab.held_out["inside"].to_numpy() * 1, sides)
        table = diagnostics.coverage_by(slab.held_out["covered"], groups, study.alpha, len(study.calibration))
        return table, str(slab.direction.abs().idxmax())

    @property
    def columns(self) -> tuple[list[str], list[str]]:
        """What a threshold can vary by: numbers without gaps, and categories that the parts share."""
        data, whole = self.study.observed, self.study.splitting.groups
        gaps = [name for name, values in data.features.items() if not np.isfinite(values).all()]
        return (
            [name for name in number_columns(data) if name not in gaps],
            [name for name in cached_call(self.store, _categories, data) if name != whole],
        )

    def features(self, kind: str, columns: Sequence[str], count: int = 0) -> FeatureMap:
        """A `FeatureMap`, with any bins or knots at `count` quantiles of cases that do not calibrate."""
        if kind == "bins":
            return FeatureMap(kind, columns, quantile_edges(self._usual(columns[0]), count))
        if kind == "spline":
            knots = np.quantile(self._usual(columns[0]), np.linspace(0.05, 0.95, count), method="nearest")
            return FeatureMap(kind, columns, np.unique(knots).tolist())
        return FeatureMap(kind, columns)

    @cached
    def conditional(self, features: FeatureMap, shown: tuple[str, int] | None = None) -> Conditional:
        """Measured in the groups of the features' first column, or by a grouping with so many bins."""
        study = self.study
        predictor, values = study.conditional(features), variable(study.test, features.columns[0])
        if shown:
            groups = self.groupings[shown[0]].split(shown[1])
        elif features.kind == "groups":
            groups = _largest_groups(study.test, features.columns[0], 0)
        else:
            groups = binned(values, 5, features.knots if features.kind == "bins" else None)
        thresholds, groups = predictor.thresholds(study.test), groups.remove_unused_categories()
        # A group with a threshold of its own rests on only its share of the calibration cases.
        behind = len(study.calibration) // max(len(predictor.group_sizes), len(groups.categories))
        before = self._measure(groups, study.threshold, len(study.calibration))
        after = self._measure(groups, thresholds, behind)
        failed = after["short"] | ((after["high"] < 1 - study.alpha) & (after["high"] < before["coverage"]))
        return Conditional(predictor, thresholds, before, after, int(failed.sum()))

    @staticmethod
    def worst(table: pd.DataFrame) -> int:
        """The row with the lowest coverage, among those that are short if any is."""
        return int(np.lexsort([table["coverage"], ~table["short"]])[0])

    @staticmethod
    def pooled(table: pd.DataFrame, measure: str = "coverage") -> float:
        """A column of a table of groups, as the mean over all their cases."""
        return float(np.average(table[measure], weights=table["cases"]))

    def _measure(
        self, groups: "pd.Categorical[str]", thresholds: Floats | float, behind: int
    ) -> pd.DataFrame:
        study = self.study
        table = self._table(study.scores() <= thresholds, groups, max(behind, study.cases_needed))
        volumes = study.nested().at(thresholds).rough_volume().values
        return table.assign(volume=np.bincount(groups.codes, volumes) / table["cases"])

    def _table(self, covered: Bools, groups: "pd.Categorical[str]", behind: int) -> pd.DataFrame:
        clusters = self.study.parts.clusters
        return diagnostics.coverage_by(
            covered, groups, self.study.alpha, behind, clusters=clusters and clusters.test
        )

    def _usual(self, name: str) -> Floats:
        """What edges and knots are taken from: cases that do not calibrate, or else no outcome."""
        values = variable(self.study.tuning if len(self.study.tuning) >= 20 else self.study.observed, name)
        return pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)

    def _by_number(self, name: str, bins: int) -> "pd.Categorical[str]":
        """The very bins to which `features` would give thresholds of their own."""
        return binned(variable(self.study.test, name), bins, quantile_edges(self._usual(name), bins))

    @cached
    def _by_size(self, bins: int) -> "pd.Categorical[str]":
        # Equal sets must not be told apart by rounding.
        return binned(self.study.sets.rough_volume().values.astype(np.float32), bins)


def _categories(data: Forecasts) -> list[str]:
    """Labels that are not dates, and features with only a few values."""
    times = data.dates
    labels = [str(name) for name, count in data.labels.nunique().items() if count > 1 and name not in times]
    return labels + [str(name) for name, count in data.features.nunique().items() if 1 < count <= 12]


def _zero_or_not(values: Floats, _: int) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes((values != 0).astype(int), pd.Index(["zero (dry)", "not zero (wet)"]))


def _largest_groups(data: Forecasts, name: str, _: int) -> "pd.Categorical[str]":
    groups = pd.Series(as_groups(variable(data, name)))
    counts = groups.value_counts()
    if len(counts) <= MOST_GROUPS:
        return pd.Categorical(groups)
    return as_groups(groups.astype(str).where(groups.isin(counts.index[: MOST_GROUPS - 1]), OTHERS))
