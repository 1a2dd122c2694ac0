"""Cases that come in groups, such as the stations of one date, are fewer than they seem.

Where whole groups are dealt into the parts, it is the groups that are exchangeable.
"""

from typing import Any, NamedTuple

import numpy as np

from cp4gen.calibrate.ranks import coverage_band, group_weights
from cp4gen.core.arrays import Bools, Floats, Ints
from cp4gen.core.splitting import numbered

_DEALS, _MOST_CELLS, _MOST_LEVELS = 399, 500_000, 1000


class CaseClusters(NamedTuple):
    """Each calibration and test case's group, numbered from 0 within its part.

    Where they are `weighed`, each calibration group counts once towards the threshold.
    """

    calibration: Ints
    test: Ints
    weighed: bool = False

    @property
    def weights(self) -> Floats | None:
        return group_weights(self.calibration) if self.weighed else None

    def misses(self, alpha: float) -> float:
        """The miss rate that the threshold aims at. The new group's own weight is a whole group's."""
        groups = self.calibration.max() + 1
        return float(max(1 - (1 - alpha) * (groups + 1) / groups, 1e-3)) if self.weighed else alpha

    @property
    def joined(self) -> Ints:
        """The calibration cases and then the test cases, with no number in both."""
        return np.concatenate([self.calibration, self.test + self.calibration.max(initial=-1) + 1])

    def coverages(
        self, known: Floats, new: Floats, alphas: Any, deals: int = _DEALS, seed: int = 0
    ) -> Floats:
        """(len(alphas), deals): the coverage when the groups are dealt again into parts of as many groups."""
        group, scores = self.joined, np.concatenate([known, new])
        groups, ordered = group.max() + 1, np.sort(scores)
        count = int(np.clip(_MOST_CELLS // groups, 100, _MOST_LEVELS))
        levels = np.unique(ordered[np.linspace(0, len(ordered) - 1, count).round().astype(int)])
        cells = np.bincount(
            group * len(levels) + np.searchsorted(levels, scores), minlength=groups * len(levels)
        )
        below = cells.reshape(groups, -1).cumsum(axis=1).astype(float)
        calibrates = np.arange(groups) <= self.calibration.max()
        chosen = np.random.default_rng(seed).permuted(np.tile(calibrates, (deals, 1)), axis=1)
        dealt, rest = chosen @ (below / below[:, -1:] if self.weighed else below), ~chosen @ below
        ranks = (dealt[:, -1] + 1) * (1 - np.asarray(alphas))[:, None] - 1e-9
        places = np.array([np.searchsorted(row, wanted) for row, wanted in zip(dealt, ranks.T, strict=True)])
        return np.asarray(
            (np.take_along_axis(rest, places.clip(max=len(levels) - 1), axis=1) / rest[:, -1:]).T
        )

    def bands(self, known: Floats, new: Floats, alphas: Any) -> Floats:
        """(len(alphas), 2): where 19 in 20 deals fall, and never less than for independent cases."""
        dealt = np.sort(self.coverages(known, new, alphas), axis=1)
        tail = (_DEALS + 1) // 40
        alone = np.array([coverage_band(len(known), len(new), float(alpha)) for alpha in alphas])
        return np.column_stack(
            [np.minimum(dealt[:, tail - 1], alone[:, 0]), np.maximum(dealt[:, -tail], alone[:, 1])]
        )


def design_effect(covered: Bools, clusters: Ints) -> float:
    return float(design_effects(covered, clusters, np.zeros_like(clusters))[0])


def design_effects(covered: Bools, clusters: Ints, strata: Ints) -> Floats:
    """For each stratum, how many times the variance of its coverage exceeds that of independent cases.

    Kish's 1 + (size − 1)ρ, with one correlation ρ between the verdicts of a cluster.
    """
    cases = np.bincount(strata)
    gaps = covered - (np.bincount(strata, covered) / np.maximum(cases, 1))[strata]
    cell = numbered(strata * (clusters.max() + 1) + clusters)
    sizes = np.bincount(cell)
    pairs, squares = float((sizes * (sizes - 1)).sum()), float(gaps @ gaps)
    if not pairs or not squares:
        return np.ones(len(cases))
    correlation = ((np.bincount(cell, gaps) ** 2).sum() - squares) / pairs / (squares / len(gaps))
    typical = np.bincount(strata, sizes[cell]) / np.maximum(cases, 1)
    return np.asarray(1 + np.maximum(typical - 1, 0) * np.clip(correlation, 0, 1))
