"""Overall coverage: against its target at every alpha, and against its law over repeated splits."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.ranks import conformal_threshold, coverage_band, covered_law
from cp4gen.core.arrays import Floats, as_count, as_share
from cp4gen.study.diagnostics.inputs import as_clusters, as_scores
from cp4gen.study.evaluation.clusters import CaseClusters


def coverage_curve(
    calibration_scores: ArrayLike, test_scores: ArrayLike, *, clusters: tuple[ArrayLike, ...] | None = None
) -> pd.DataFrame:
    """`coverage` at each `target` from 1% to 99%, and the range `low` to `high` of 95% of splits.

    The scores are one method's, of each case's outcome. After a split by whole groups, give as `clusters` a
    pair of arrays: the group of each calibration case, and of each test case. The range is then that of
    splits by whole groups.

    Examples
    --------
    >>> curve = coverage_curve(np.arange(1, 100), np.arange(1, 201))
    >>> float(curve.set_index("target").coverage[0.9])
    0.45
    """
    known, new = as_scores(calibration_scores), as_scores(test_scores)
    alphas, groups = np.arange(99, 0, -1) / 100, None if clusters is None else _of(clusters, known, new)
    thresholds = [conformal_threshold(known, alpha, groups.weights if groups else None) for alpha in alphas]
    covered = np.searchsorted(np.sort(new), thresholds, side="right")
    alone = [coverage_band(len(known), len(new), alpha) for alpha in alphas]
    low, high = np.transpose(groups.bands(known, new, alphas) if groups else alone)
    return pd.DataFrame({"target": alphas[::-1], "coverage": covered / len(new), "low": low, "high": high})


def coverage_over_splits(
    calibration_scores: ArrayLike,
    test_scores: ArrayLike,
    alpha: float,
    repeats: int = 1000,
    seed: int = 0,
    *,
    clusters: tuple[ArrayLike, ...] | None = None,
) -> pd.DataFrame:
    """Deal the scores into parts of the same sizes again and again.

    The scores and `clusters` are as for `coverage_curve`. There is a row for each possible `coverage`: the
    `share` of the `repeats` that gave it, and its chance by the beta-binomial `law`. That is the law of
    independent cases even where whole groups are dealt, and ties in the scores make it too low.

    Examples
    --------
    >>> coverage_over_splits(np.arange(9), [9], alpha=0.1).round(1)
       coverage  share  law
    0       0.0    0.1  0.1
    1       1.0    0.9  0.9
    """
    known, new, alpha = as_scores(calibration_scores), as_scores(test_scores), as_share(alpha, "alpha")
    pool, n, m = np.concatenate([known, new]), len(known), len(new)
    random, counts = np.random.default_rng(as_count(seed, "The seed", least=0)), np.zeros(m + 1)
    repeats = as_count(repeats, "The number of repeats")
    if clusters is None:
        for _ in range(repeats):
            random.shuffle(pool)
            counts[np.count_nonzero(pool[n:] <= conformal_threshold(pool[:n], alpha))] += 1
    else:
        dealt = _of(clusters, known, new).coverages(known, new, [alpha], repeats, seed)[0]
        counts += np.bincount(np.rint(dealt * m).astype(int), minlength=m + 1)
    return pd.DataFrame(
        {"coverage": np.arange(m + 1) / m, "share": counts / repeats, "law": covered_law(n, m, alpha)}
    )


def _of(clusters: tuple[ArrayLike, ...], known: Floats, new: Floats) -> CaseClusters:
    return CaseClusters(
        as_clusters(clusters[0], len(known)), as_clusters(clusters[1], len(new)), any(clusters[2:])
    )
