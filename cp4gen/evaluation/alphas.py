"""A scored split's figures at many values of alpha, for much less than measuring each."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cp4gen._arrays import Floats
from cp4gen.calibration.ranks import conformal_threshold, coverage_band
from cp4gen.evaluation.compare import Ratio
from cp4gen.evaluation.noise import VolumeNoise, lucky_thresholds, volume_ratio
from cp4gen.evaluation.scored_split import ScoredSplit

Row = dict[str, float]

# A stretch is interpolated once its middle, measured, is this close to its prediction.
_CLOSE = 0.008
_COUNTED = "coverage", "coverage_low", "coverage_high", "threshold", "complexity", "empty"


def measure_alphas(split: ScoredSplit, alphas: Sequence[float]) -> list[Row]:
    """`split.measure(alpha)` for each of `alphas`.

    What can be counted is exact, and so is everything in 1-d. Above, volumes are measured at a few
    thresholds, more of them wherever they bend, and interpolated between.
    """
    if split.dimensions == 1 or len(alphas) < 4:
        return [split.measure(alpha) for alpha in alphas]
    thresholds = [conformal_threshold(split.calibration_scores, alpha) for alpha in alphas]
    levels, first, place = np.unique(thresholds, return_index=True, return_inverse=True)
    rows = _interpolated(levels, lambda i: split.measure(alphas[first[i]]))
    return [
        rows[i] | _counted(split, alpha, float(levels[i])) for alpha, i in zip(alphas, place, strict=True)
    ]


class Measured(NamedTuple):
    row: Row
    noise: VolumeNoise

    def over(self, other: "Measured") -> Ratio:
        """The ratio of the rows' mean volumes, with its interval."""
        value, low, high = volume_ratio(self.noise, other.noise)
        if math.isnan(value) or not 0 < other.row["volume"] < math.inf:
            return Ratio(math.nan, math.nan, math.nan)
        ratio = self.row["volume"] / other.row["volume"]
        return Ratio(ratio, ratio * low / value, ratio * high / value)


def measure_with_noise(split: ScoredSplit, alphas: Sequence[float]) -> list[Measured]:
    """`measure_alphas`, with about what `VolumeNoise.of` gives at each alpha.

    Only the cases' shares of the mean volume matter to it, and those hardly change with alpha.
    """
    rows, scores = measure_alphas(split, alphas), np.sort(split.calibration_scores)
    ends = np.array([lucky_thresholds(scores, alpha) for alpha in alphas])
    finite = [row["threshold"] for row in rows if row["threshold"] < math.inf]
    knots = np.unique(
        [ends.min(), *np.quantile(finite or ends.ravel(), [0.5, 0.85], method="lower"), ends.max()]
    )
    volumes = [split.nested.at(knot).rough_volume().values for knot in knots]
    means = {row["threshold"]: row["volume"] for row in rows} | {
        knot: each.mean() for knot, each in zip(knots, volumes, strict=True)
    }
    levels, sizes = np.array(sorted(means.items())).T
    found = []
    for row, pair in zip(rows, ends, strict=True):
        with np.errstate(divide="ignore", invalid="ignore"):
            down, up = np.abs(np.log(np.interp(pair, levels, sizes) / row["volume"]))
            nearest = volumes[int(np.nan_to_num(np.abs(knots - row["threshold"])).argmin())]
        found.append(
            Measured(row, VolumeNoise(nearest, split.calibration_scores <= row["threshold"], down, up))
        )
    return found


def _counted(split: ScoredSplit, alpha: float, threshold: float) -> Row:
    tests, pieces = split.test_scores, split.nested.at(threshold).complexity()
    band = coverage_band(len(split.calibration_scores), len(tests), alpha)
    values = (tests <= threshold).mean(), *band, threshold, pieces.mean(), (pieces == 0).mean()
    return dict(zip(_COUNTED, map(float, values), strict=True))


def _interpolated(levels: Floats, measure: Callable[[int], Row]) -> list[Row]:
    """A row for each of the ascending thresholds, the last of which may be infinite."""
    last = int(np.isfinite(levels).sum()) - 1
    starts = {0, max(last, 0) // 2, max(last, 0), len(levels) - 1}
    known = {i: measure(i) for i in starts}
    names = list(known[0])
    judged = [name not in _COUNTED and not name.endswith("_error") for name in names]

    def predict(i: int, low: int, high: int) -> Floats:
        """The parabola through a stretch's ends and the nearest other known row, kept between the ends."""
        others = [j for j in known if j <= last and j not in (low, high)]
        nodes = [low, high, min(others, key=lambda j: abs(levels[j] - levels[i]))]
        x, values = levels[nodes], np.array([list(known[j].values()) for j in nodes])
        weights = [
            (levels[i] - x[j - 1]) * (levels[i] - x[j - 2]) / (x[j] - x[j - 1]) / (x[j] - x[j - 2])
            for j in range(3)
        ]
        with np.errstate(invalid="ignore"):
            return np.asarray(np.clip(weights @ values, values[:2].min(axis=0), values[:2].max(axis=0)))

    stretches, smooth = [(0, last // 2), (last // 2, last)], list[tuple[int, int]]()
    while stretches:
        low, high = stretches.pop(0)
        if high - low < 2:
            continue
        inner = levels[low + 1 : high]
        middle = low + 1 + int(np.abs(inner - (levels[low] + levels[high]) / 2).argmin())
        expected = predict(middle, low, high)
        known[middle] = measure(middle)
        close = np.isclose(expected, list(known[middle].values()), rtol=_CLOSE, atol=0)[judged].all()
        (smooth if close else stretches).extend([(low, middle), (middle, high)])
    between = {
        i: dict(zip(names, predict(i, low, high).tolist(), strict=True))
        for low, high in smooth
        for i in range(low + 1, high)
    }
    return [known.get(i) or between[i] for i in range(len(levels))]
