"""A method fitted once on a split, ready to be measured at any alpha."""

import dataclasses
import math

import numpy as np

from cp4gen._arrays import Floats
from cp4gen.calibration.ranks import conformal_threshold, coverage_band
from cp4gen.sets import NestedSets, PredictionSets


@dataclasses.dataclass(frozen=True, eq=False)
class ScoredSplit:
    """Scores of the calibration and test outcomes, and the nested sets of test cases.

    `nested` may hold only some of the test cases; volume and complexity are then taken over those.
    """

    calibration_scores: Floats
    test_scores: Floats
    nested: NestedSets
    dimensions: int

    def measure(self, alpha: float) -> dict[str, float]:
        """Coverage with its expected band, volume and complexity. Nothing is fitted."""
        threshold = conformal_threshold(self.calibration_scores, alpha)
        low, high = coverage_band(len(self.calibration_scores), len(self.test_scores), alpha)
        return {
            "coverage": int(np.count_nonzero(self.test_scores <= threshold)) / len(self.test_scores),
            **summarise(self.nested.at(threshold), self.dimensions),
            "threshold": threshold,
            "coverage_low": low,
            "coverage_high": high,
        }


def summarise(sets: PredictionSets, dimensions: int) -> dict[str, float]:
    """Mean and median volume, the mean's sampling error, mean pieces and regions, and the share empty."""
    n, (volumes, errors), pieces = len(sets), sets.rough_volume(), sets.complexity()
    ordered = np.sort(volumes)
    summary = {
        "volume": float(volumes.sum() / n),
        "complexity": float(pieces.sum() / n),
        "median_volume": float(ordered[n // 2] + ordered[(n - 1) // 2]) / 2,
        "volume_error": math.hypot(*errors) / n if errors.max() > 1e150 else math.sqrt(errors @ errors) / n,
        "empty": int(np.count_nonzero(pieces == 0)) / n,
        "regions": float(sets.regions().sum() / n),
    }
    if dimensions == 1:
        summary["intervals"] = summary["regions"]
    return summary
