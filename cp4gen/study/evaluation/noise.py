"""How far luck moves the ratio of two methods' mean volumes on one split."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from cp4gen.calibrate.ranks import conformal_rank
from cp4gen.core.arrays import Floats
from cp4gen.core.splitting import numbered
from cp4gen.study.evaluation.clusters import design_effect
from cp4gen.study.evaluation.scored_split import ScoredSplit

_Z = 1.96


class Ratio(NamedTuple):
    """One method's mean volume over another's: what `Comparison.ratio` and `Study.against_pcp` return.

    The `value` is below 1 where the first method's sets are smaller. `low` to `high` is its 95% interval, or
    NaN where there is none.

    Examples
    --------
    >>> from cp4gen import Study, generate
    >>> ratio = Study(generate("modes-2d")).against_pcp()
    >>> bool(ratio.low < ratio.value < ratio.high < 1)
    True
    """

    value: float
    low: float
    high: float


NO_RATIO = Ratio(math.nan, math.nan, math.nan)


class VolumeNoise(NamedTuple):
    """A split's `measured` mean volume, and what its `evidence` says of the true one: the `best` estimate.

    For each independent draw, a case or a group, it has the test `volumes` of so many cases (`sizes`), and
    the threshold's `misses`. Its luck can take the log of the mean volume `down` or `up` by this much, 19
    times in 20.
    """

    measured: float
    best: float
    down: float
    up: float
    volumes: Floats
    misses: Floats
    sizes: Floats

    @classmethod
    def of(cls, split: ScoredSplit, alpha: float) -> "VolumeNoise":
        known = evidence(split)
        thresholds = split.threshold(alpha), *lucky_thresholds(known, alpha)
        volumes = {each: split.nested.at(each).rough_volume().values for each in set(thresholds)}
        return cls.at(known, thresholds[1], volumes[thresholds[1]], [volumes[t].mean() for t in thresholds])

    @classmethod
    def at(cls, known: ScoredSplit, threshold: float, volumes: Floats, means: list[float]) -> "VolumeNoise":
        """`means` are the measured mean volume, and those at the `lucky_thresholds`."""
        missed, sizes = (known.calibration_scores > threshold).astype(float), np.ones_like(volumes)
        if (clusters := known.clusters) is not None:
            groups = numbered(clusters.test if known.measured is None else clusters.test[known.measured])
            volumes, sizes = (np.bincount(groups, each).astype(float) for each in (volumes, sizes))
            missed = np.bincount(clusters.calibration, missed - missed.mean()).astype(float)
        with np.errstate(divide="ignore", invalid="ignore"):
            down, up = np.abs(np.log(np.divide(means[2:], means[1]))).tolist()
        return cls(float(means[0]), float(means[1]), down, up, volumes, missed, sizes)

    def alone(self) -> Ratio:
        """The mean volume itself with its interval, as a ratio to sets whose volume is always 1."""
        return volume_ratio(self, VolumeNoise(1, 1, 0, 0, self.sizes, 0 * self.misses, self.sizes))


def evidence(split: ScoredSplit) -> ScoredSplit:
    """Test scores that are exchangeable with the calibration's tell as much of the true threshold."""
    if not split.exchangeable:
        return split
    return dataclasses.replace(
        split,
        calibration_scores=np.concatenate([split.calibration_scores, split.test_scores]),
        clusters=split.clusters and split.clusters._replace(calibration=split.clusters.joined),
    )


def lucky_thresholds(split: ScoredSplit, alpha: float) -> Floats:
    """The threshold, and two of the scores between which the true quantile lies, whatever their law."""
    scores, n = np.sort(split.calibration_scores), len(split.calibration_scores)
    rank, reach = conformal_rank(n, alpha), _Z * math.sqrt(n * alpha * (1 - alpha))
    if (clusters := split.clusters) is not None:
        # Few groups hold all the misses, so their likeness is judged where half of the cases are missed too.
        verdicts = (split.calibration_scores <= each for each in np.quantile(scores, [0.5, 1 - alpha]))
        effect = max(design_effect(each, clusters.calibration) for each in verdicts)
        rank = int(np.searchsorted(scores, split.threshold(alpha))) + 1
        reach *= math.sqrt(effect) * _quantile(clusters.calibration.max() + 1) / _Z
    ends = scores[np.clip(rank - 1 + math.ceil(min(reach, n)) * np.array([-1, 1]), 0, n - 1)]
    return np.append(split.threshold(alpha), ends)


def volume_ratio(ours: VolumeNoise, theirs: VolumeNoise) -> Ratio:
    """Both methods see the same cases, so the luck that they share cancels. NaN where a mean is 0 or inf."""
    means, draws = (float(ours.volumes.mean()), float(theirs.volumes.mean())), len(ours.volumes)
    if not all(0 < each < math.inf for each in (*means, *ours[:2], *theirs[:2])):
        return NO_RATIO
    both = ours.misses, theirs.misses
    shared = max(float(np.min(np.corrcoef(both))), 0) if all(map(np.ptp, both)) else 0.0
    spread = np.var(ours.volumes / means[0] - theirs.volumes / means[1])
    testing = _quantile(draws) ** 2 * spread / (draws - 1) if draws > 1 else math.inf
    # Shared luck moves both the same way. The rest makes the ratio low where ours is low and theirs high.
    together = shared * max((ours.down - theirs.down) ** 2, (ours.up - theirs.up) ** 2)
    down, up = (
        math.sqrt(testing + together + (1 - shared) * (a * a + b * b))
        if ours.down + ours.up + theirs.down + theirs.up < math.inf
        else math.inf
        for a, b in ((ours.down, theirs.up), (ours.up, theirs.down))
    )
    ratio, best = ours.measured / theirs.measured, ours.best / theirs.best
    low, high = best * math.exp(-down), best * math.exp(up) if up < 700 else math.inf
    return Ratio(ratio, min(ratio, low), max(ratio, high))


def _quantile(draws: int) -> float:
    """Student's 97.5% point, to about 1% from four draws up, which saves the first page importing scipy."""
    freedom = max(draws - 1, 1)
    return float(_Z + 2.37 / freedom + 2.82 / freedom**2 + 5.5 / freedom**4)
