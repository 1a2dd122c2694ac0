"""Whether the test cases' scores come from the same distribution as the calibration's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import as_share
from cp4gen.study.diagnostics.inputs import as_scores


class Shift(NamedTuple):
    """What `check_shift` found. It has `fired` if the `p_value` is at most the `level`.

    `higher` is the chance that a test score is above a calibration score, with ties counting half: 0.5
    without a shift, and more where the sets will be too small.

    Examples
    --------
    >>> check_shift([1, 2, 3], [2, 4]).higher
    0.75
    """

    p_value: float
    level: float
    higher: float

    @property
    def fired(self) -> bool:
        """Whether the scores differ by more than chance explains."""
        return self.p_value <= self.level


def check_shift(calibration_scores: ArrayLike, test_scores: ArrayLike, level: float = 0.01) -> Shift:
    """Test for a lasting difference between the calibration and the test cases.

    `check_exchangeability` bets on runs, and can sleep through a small step that never reverses. This joins
    the Mann–Whitney test, for higher or lower scores, with the Kolmogorov–Smirnov test, for any other change.
    Without a shift, it fires with probability at most `level`.

    The scores are one method's, of independent cases. For cases that come in groups, give each group's
    median.

    Examples
    --------
    >>> errors = np.abs(np.random.default_rng(0).normal(size=(3, 3000)))
    >>> check_shift(errors[0], errors[1]).fired, check_shift(errors[0], 1.2 * errors[2]).fired
    (False, True)
    """
    from scipy import stats

    known, new, level = as_scores(calibration_scores), as_scores(test_scores), as_share(level, "The level")
    ranks = stats.rankdata(np.concatenate([known, new]))  # so that an infinite score is just the largest
    if np.ptp(ranks) == 0:
        return Shift(1.0, level, 0.5)
    first, second = ranks[: len(known)], ranks[len(known) :]
    ranked = stats.mannwhitneyu(second, first)
    gap = stats.ks_2samp(second, first, method="asymp")
    # With few scores the asymptotic law is too bold. scipy's exact one can fail near 1.
    if len(ranks) <= 200 and gap.pvalue < 0.5:
        gap = stats.ks_2samp(second, first, method="exact")
    p_value = min(1.0, 2 * float(min(ranked.pvalue, gap.pvalue)))
    return Shift(p_value, level, float(ranked.statistic) / len(known) / len(new))
