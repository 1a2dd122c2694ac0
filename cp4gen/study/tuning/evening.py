"""Learn how the radius that covers an outcome follows its ensemble's spread."""

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.methods.learned import tuples

# The quantile's kink is rounded over this width of log radius. That steadies the fit, and keeps it clear of
# tied scores, such as those of dry days, which would otherwise all fall just outside their sets.
_SMOOTHING = 0.15
# The pull of both slopes towards 0, where a candidate's own shapes have the spread right. It is halved
# where least squares finds this slope, and fades beyond: a steep one is no luck, and shrinking it costs most.
_RIDGE, _STEEP = 12.0, 0.2
# The search favours candidates that were lucky on the few widest cases, so those get this many standard
# errors more than the fit.
_MARGIN = 0.55
# A rarer miss than this many cases show has too few to give slopes, so those of a lower quantile stand in.
_LEAST_MISSES = 20
_MOST_STEPS, _LONGEST_STEP, _CLOSE = 30, 0.7, 0.05


class SpreadRegression:
    """Quantile regression of log radii on these log spreads (n,), with a slope each side of their median."""

    def __init__(self, spreads: Floats, alpha: float) -> None:
        varied = spreads[np.isfinite(spreads)]
        spreads = np.maximum(spreads, np.quantile(varied, 0.02) if len(varied) else 0)
        knots = np.quantile(spreads, [0, 0.5, 1])
        self.knots, self._at_knots = tuples(knots), _design(knots - knots[1])
        self._design = design = _design(spreads - knots[1])
        self._widest = design[:, spreads >= np.quantile(spreads, 0.9)].mean(axis=1) * [0, 1, 1]
        self._miss = min(max(alpha, min(0.1, _LEAST_MISSES / len(spreads))), 0.5)
        self._ridge = np.diag([1e-6, _RIDGE, _RIDGE])
        self._least_squares = np.linalg.solve(design @ design.T + 5 * self._ridge, design)

    def gains(self, logs: Floats) -> tuple[Floats, Floats]:
        """The fit less its value at the median: for each case (n,), and at the knots."""
        fit, rank = self._least_squares @ logs, int((1 - self._miss) * len(logs))
        fit[0] += np.partition(logs - fit @ self._design, rank)[rank]
        design, ridge = self._design, self._ridge / (1 + fit[1:] @ fit[1:] / _STEEP**2)
        for _ in range(_MOST_STEPS):  # Newton's method
            missed = 0.5 + 0.5 * np.tanh((logs - fit @ design) / (2 * _SMOOTHING))
            inverse = np.linalg.inv((design * (missed * (1 - missed) / _SMOOTHING)) @ design.T + ridge)
            pulls = design * (missed - self._miss)
            step = inverse @ (pulls.sum(axis=1) - ridge @ fit * [0, 1, 1])
            length = np.abs(step @ self._at_knots).max()
            fit += step / max(1, length / _LONGEST_STEP)
            if length < _CLOSE:
                break
        influences = inverse @ pulls
        towards = influences @ (self._widest @ influences)  # the sandwich covariance times `_widest`
        fit += _MARGIN * towards / np.sqrt(abs(self._widest @ towards) + 1e-12)
        return fit[1:] @ design[1:], fit[1:] @ self._at_knots[1:]


def _design(away: Floats) -> Floats:
    return np.array([np.ones_like(away), away, np.abs(away) / 2])
