"""Coverage within groups of cases."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.ranks import cases_needed, covered_law
from cp4gen.calibrate.variables import MISSING, bin_names, quantile_edges, texts
from cp4gen.core.arrays import Floats, as_count, as_share
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, time_order
from cp4gen.study.diagnostics.inputs import as_clusters, as_verdicts
from cp4gen.study.evaluation.clusters import design_effect, design_effects

LEVEL = 0.05


def coverage_by(
    covered: ArrayLike,
    groups: ArrayLike,
    alpha: float,
    calibration_cases: int,
    bins: int | None = None,
    *,
    clusters: ArrayLike | None = None,
) -> pd.DataFrame:
    """Coverage within groups of cases.

    Parameters
    ----------
    covered : array of bool, shape (n,)
        Whether each test case's set holds its outcome, as `contains` gives it.
    groups : array of shape (n,)
        Each case's group, or with `bins` a number.
    alpha, calibration_cases
        The calibration's miss rate, and its number of cases.
    bins : int, optional
        Cut the numbers into at most this many ranges of about equal count.
    clusters : array of shape (n,), optional
        After a split by whole groups, each test case's. Cases that are alike within one then count for less.

    Returns
    -------
    DataFrame
        One row for each `group`: its `cases`, `coverage`, and 95% interval from `low` to `high`. `short`
        marks coverage too low for chance, allowing for the calibration's own luck and for the number of
        groups: where groups do not matter, any is marked in at most 5% of splits.

    Examples
    --------
    >>> coverage_by([1, 1, 0, 1], ["dry", "dry", "wet", "wet"], 0.1, 99).coverage.tolist()
    [1.0, 0.5]
    """
    verdicts, alpha = as_verdicts(covered), as_share(alpha, "alpha")
    n = as_count(calibration_cases, "The number of calibration cases", least=0)
    if np.shape(groups) != verdicts.shape:
        raise InputError(f"Give one group for each of the {len(verdicts)} cases.")
    named = as_groups(groups) if bins is None else binned(groups, as_count(bins, "The number of bins"))
    named = named.remove_unused_categories()
    cases, hits = np.bincount(named.codes), np.bincount(named.codes, verdicts).astype(int)
    effects = np.ones(len(cases))
    if clusters is not None:
        within = as_clusters(clusters, len(verdicts))
        effects = design_effects(verdicts, within, named.codes.astype(np.int64))
        n = max(round(n / design_effect(verdicts, within)), min(n, cases_needed(alpha)))
    # As many independent cases as would say as much.
    sizes = np.maximum(np.rint(cases / effects), 1).astype(int)
    laws = {size: np.cumsum(covered_law(n, size, alpha)) for size in set(sizes.tolist())}
    counts = np.ceil(hits * sizes / cases - 1e-9).astype(int)
    chances = np.array([laws[size][count] for size, count in zip(sizes, counts, strict=True)])
    low, high = share_interval(hits / effects, cases / effects)
    columns = {"group": named.categories, "cases": cases, "coverage": hits / cases, "low": low, "high": high}
    return pd.DataFrame(columns | {"short": chances <= LEVEL / len(cases)})


def share_interval(hits: Any, cases: Any) -> tuple[Floats, Floats]:
    """Clopper and Pearson's exact 95% interval."""
    from scipy.special import betaincinv

    low = betaincinv(np.where(hits > 0, hits, 1), cases - hits + 1, LEVEL / 2)
    high = betaincinv(hits + 1, np.where(hits < cases, cases - hits, 1), 1 - LEVEL / 2)
    return np.where(hits > 0, low, 0), np.where(hits < cases, high, 1)


def as_groups(values: Any) -> "pd.Categorical[str]":
    """Named groups in a natural order: their own if they have one, otherwise by number or by text."""
    series = pd.Series(values)
    if isinstance(series.dtype, pd.CategoricalDtype) and series.notna().all():
        return pd.Categorical(series)
    names = texts(series)
    distinct = pd.Series(sorted(set(names)))
    order = np.argsort(pd.to_numeric(distinct, errors="coerce").to_numpy(), kind="stable")
    return pd.Categorical(names, distinct.iloc[order])


def binned(values: Any, bins: int, edges: tuple[float, ...] | None = None) -> "pd.Categorical[str]":
    """Ranges of about equal count, or those between `edges`."""
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    edges = quantile_edges(numbers, bins) if edges is None else edges
    codes = np.where(np.isnan(numbers), len(edges) + 1, np.searchsorted(edges, numbers))
    return pd.Categorical.from_codes(codes, pd.Index([*bin_names(edges), MISSING]))


def periods(data: Forecasts, column: str, count: int) -> "pd.Categorical[str]":
    """At most `count` runs of consecutive times, each named by its first. Equal times stay together."""
    order = time_order(data, column)
    steps, times = pd.factorize(pd.Series(texts(data.column(column).iloc[order])))
    width, codes = math.ceil(len(times) / count), np.empty(len(data), dtype=int)
    codes[order] = steps // width
    return pd.Categorical.from_codes(codes, times[::width])
