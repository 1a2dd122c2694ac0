"""The level sets of a known density: at a given coverage, no sets are smaller on average."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from cp4gen.calibrate.ranks import conformal_threshold
from cp4gen.core.arrays import Floats
from cp4gen.io.datasets.mixture import Mixture

_DRAWS, _BLOCK = 48, 64


@dataclasses.dataclass(frozen=True, eq=False)
class Oracle:
    """Scores, which are −log density, of each case's outcome (n,) and of draws from its truth (n, draws).

    It needs each case's input, not its members, so it is a yardstick and not a method.
    """

    scores: Floats
    draws: Floats

    @classmethod
    def of(cls, truth: Callable[[Floats], Mixture], inputs: Floats, outcomes: Floats) -> "Oracle":
        random, blocks = np.random.default_rng(0), []
        for start in range(0, len(inputs), _BLOCK):
            block = slice(start, start + _BLOCK)
            density = truth(inputs[block])
            points = np.concatenate([outcomes[block, None], density.sample(_DRAWS, random)], axis=1)
            blocks.append(-density.log_density(points))
        scores = np.concatenate(blocks)
        return cls(scores[:, 0], scores[:, 1:])

    def volumes(self, threshold: float) -> Floats:
        """(n,): a set's volume is the mean of 1 / density over the draws, counting 0 for those outside."""
        if threshold == math.inf:
            return np.full(len(self.draws), math.inf)
        return np.asarray(np.exp(np.where(self.draws <= threshold, self.draws, -np.inf)).mean(axis=1))


@dataclasses.dataclass(frozen=True, eq=False)
class ScoredOracle:
    """The oracle on one split, calibrated as any method is."""

    calibration: Oracle
    test: Oracle

    @property
    def calibration_scores(self) -> Floats:
        return self.calibration.scores

    @property
    def test_scores(self) -> Floats:
        return self.test.scores

    def threshold(self, alpha: float) -> float:
        return conformal_threshold(self.calibration.scores, alpha)

    def measure(self, alpha: float) -> dict[str, float]:
        """As `ScoredSplit.measure`, without what a level set does not have or the draws cannot tell."""
        threshold = self.threshold(alpha)
        return {
            "coverage": float(np.mean(self.test.scores <= threshold)),
            "volume": float(self.test.volumes(threshold).mean()),
        }
