"""Worst-slab coverage: search the features for a weak spot, then measure it on other cases."""

import dataclasses

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.variables import number_columns, variable
from cp4gen.core.arrays import Bools, Floats, Ints, as_count, as_floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.study.diagnostics.inputs import as_verdicts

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

    `covered` is as for `coverage_by`, of 40 cases or more, and `features` (n, p) are finite numbers. The slab
    is found on a quarter of the cases and measured on the rest. On those that found it, its coverage would be
    far too low. The `seed` picks the quarter, and the directions that are tried.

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
    if not (varied := np.ptp(values, axis=0) > 0).any():
        raise InputError("A search for a slab needs a feature that differs between cases.")
    slabs = Slabs.of(values[:, varied], as_count(seed, "The seed", least=0))
    direction, limits, position, inside = slabs.worst(verdicts)
    names = features.columns[varied] if isinstance(features, pd.DataFrame) else np.flatnonzero(varied)
    columns = {"position": position, "inside": inside, "covered": verdicts[slabs.rest]}
    return Slab(pd.Series(direction, names), limits, pd.DataFrame(columns, index=slabs.rest))


def ranked_features(cases: Forecasts) -> pd.DataFrame:
    """The features and the ensemble's summaries as ranks, so that a few huge values decide no direction."""
    ranks = pd.DataFrame({name: variable(cases, name) for name in number_columns(cases)}).rank()
    return pd.DataFrame(ranks.apply(pd.to_numeric)).fillna(len(cases) / 2)


@dataclasses.dataclass(frozen=True, eq=False)
class Slabs:
    """Every slab that is tried. They do not depend on what is covered, so many methods can share them.

    For each direction: the searched cases in `order`, the blocks' `edges`, and the `counts` of cases to each.
    """

    directions: Floats
    order: np.ndarray
    edges: Floats
    counts: Ints
    rest: Ints
    held_out: Floats

    @classmethod
    def of(cls, values: Floats, seed: int = 0) -> "Slabs":
        """Every column of `values` must vary."""
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        random, p = np.random.default_rng(seed), values.shape[1]
        search, rest = np.split(random.permutation(len(values)), [len(values) // 4])
        directions = np.concatenate([np.eye(p), random.standard_normal((_DIRECTIONS if p > 1 else 0, p))])
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        positions = np.array([values[search] @ direction for direction in directions])
        ordered = np.sort(positions)
        inner = ordered[:, np.arange(1, _BLOCKS) * len(search) // _BLOCKS]
        edges = np.pad(inner, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        counts = np.array([np.searchsorted(*each, side="right") for each in zip(ordered, edges, strict=True)])
        return cls(
            directions, search[positions.argsort()].astype(np.int32), edges, counts, rest, values[rest]
        )

    def worst(self, covered: Bools) -> tuple[Floats, tuple[float, float], Floats, Bools]:
        """Its direction and limits, and the held-out cases' positions and whether they are inside."""
        running = np.insert(covered[self.order].cumsum(axis=1), 0, 0, axis=1)
        hits, (starts, stops) = np.take_along_axis(running, self.counts, 1), np.triu_indices(_BLOCKS + 1, 1)
        sizes = self.counts[:, stops] - self.counts[:, starts]
        wide = sizes >= self.order.shape[1] * _LEAST_BLOCKS / _BLOCKS
        coverage = np.where(wide, (hits[:, stops] - hits[:, starts]) / np.maximum(sizes, 1), np.inf)
        best, pair = np.unravel_index(coverage.argmin(), coverage.shape)
        low, high = self.edges[best, [starts[pair], stops[pair]]].tolist()
        position = self.held_out @ self.directions[best]
        return self.directions[best], (low, high), position, (low < position) & (position <= high)

    def coverage(self, covered: Bools) -> float:
        """That of the held-out cases in the worst slab, or NaN if it has none."""
        inside = self.worst(covered)[3]
        return float(covered[self.rest][inside].mean()) if inside.any() else np.nan
