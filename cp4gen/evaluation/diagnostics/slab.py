"""Worst-slab coverage: search the features for a weak spot, then measure it on other cases."""

import dataclasses

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_count, as_floats
from cp4gen.errors import InputError
from cp4gen.evaluation.diagnostics.inputs import as_verdicts

LEAST_CASES = 40
# A slab spans at least a fifth of the cases that find it.
_BLOCKS, _LEAST_BLOCKS, _DIRECTIONS = 20, 4, 200


@dataclasses.dataclass(frozen=True, eq=False)
class Slab:
    """The cases whose standardised features, weighted by `direction`, add up to between two limits.

    `worst_slab` returns one.

    Attributes
    ----------
    direction : Series
        A weight for each feature that varies.
    limits : tuple of float
        The slab's low and high end along the direction. It is closed above.
    held_out : DataFrame
        A row for each case that took no part in the search: its `position` along the direction, whether it
        is `inside` the slab, and whether it was `covered`.

    Examples
    --------
    >>> features = pd.DataFrame({"wind": np.arange(200)})
    >>> slab = worst_slab(features.wind < 120, features)
    >>> slab.direction.to_dict(), len(slab.held_out)
    ({'wind': 1.0}, 150)
    """

    direction: "pd.Series[float]"
    limits: tuple[float, float]
    held_out: pd.DataFrame = dataclasses.field(repr=False)

    @property
    def coverage(self) -> float:
        """The share covered of the held-out cases inside the slab."""
        return float(self.held_out["covered"][self.held_out["inside"]].mean())


def worst_slab(covered: ArrayLike, features: pd.DataFrame | ArrayLike, seed: int = 0) -> Slab:
    """Search the features for the slab, a fifth of the cases or more, where coverage is lowest.

    The slab is found on a quarter of the cases and measured on the rest. On those that found it, its
    coverage would be far too low.

    Parameters
    ----------
    covered : array of bool, shape (n,)
        Whether each test case's set holds its outcome, as `contains` gives it. At least 40 cases.
    features : DataFrame or array of shape (n, p)
        Finite numbers.
    seed : int
        For the quarter, and for the directions that are tried.

    Returns
    -------
    Slab

    Examples
    --------
    >>> wind = np.arange(200)
    >>> worst_slab(wind < 120, wind).coverage < 0.2
    True
    """
    verdicts, values = as_verdicts(covered), as_floats(features, "features")
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or len(values) != len(verdicts) or not np.isfinite(values).all():
        raise InputError(f"Give a row of finite features for each of the {len(verdicts)} cases.")
    if len(values) < LEAST_CASES:
        raise InputError(f"A search for a slab needs {LEAST_CASES} test cases or more, not {len(values)}.")
    varied = np.ptp(values, axis=0) > 0
    if not varied.any():
        raise InputError("A search for a slab needs a feature that differs between cases.")
    values = (values[:, varied] - values[:, varied].mean(axis=0)) / values[:, varied].std(axis=0)
    random, p = np.random.default_rng(as_count(seed, "The seed", least=0)), values.shape[1]
    search, rest = np.split(random.permutation(len(values)), [len(values) // 4])
    directions = np.concatenate([np.eye(p), random.standard_normal((_DIRECTIONS if p > 1 else 0, p))])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    found = [_worst_along(values[search] @ direction, verdicts[search]) for direction in directions]
    best = int(np.argmin([coverage for coverage, _, _ in found]))
    (_, low, high), position = found[best], values[rest] @ directions[best]
    inside = (low < position) & (position <= high)
    names = features.columns[varied] if isinstance(features, pd.DataFrame) else np.flatnonzero(varied)
    held_out = pd.DataFrame({"position": position, "inside": inside, "covered": verdicts[rest]}, index=rest)
    return Slab(pd.Series(directions[best], names), (low, high), held_out)


def _worst_along(position: Floats, covered: np.ndarray) -> tuple[float, float, float]:
    ordered = np.sort(position)
    edges = np.array([-np.inf, *np.unique(ordered[np.arange(1, _BLOCKS) * len(ordered) // _BLOCKS]), np.inf])
    cases = np.searchsorted(ordered, edges, side="right")
    hits = np.searchsorted(np.sort(position[covered]), edges, side="right")
    sizes = cases - cases[:, None]
    wide = sizes >= len(position) * _LEAST_BLOCKS / _BLOCKS
    coverage = np.where(wide, (hits - hits[:, None]) / np.maximum(sizes, 1), np.inf)
    low, high = np.unravel_index(coverage.argmin(), coverage.shape)
    return float(coverage[low, high]), float(edges[low]), float(edges[high])
