"""A whole method from a score function."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import as_columns
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.sets import NestedSets
from cp4gen.core.sets.fitting import ensembles_in
from cp4gen.core.sets.level_sets import ScoreFunctions


@dataclasses.dataclass(frozen=True, init=False)
class FromScore:
    """Your own method, whose sets are the points that your function scores at or below the threshold.

    Membership, and so coverage, is exact. Volume, bounds and pictures come from a search that starts round
    the members, so it can miss a small part that holds no member and lies far from them all.

    It holds code, so its calibration cannot be saved.

    Parameters
    ----------
    score : callable
        `score(members, points)` takes one case's members (M, d) and points (P, d), and returns (P,): low
        where the outcome is likely. It must give a point the same score each time, whatever other points come
        with it. Members that lack an output are left out. Under `Transformed`, both are in working units.
    name : str, optional
        For tables and figures. By default the function's.
    using : sequence of str, optional
        Labels or features of the `Forecasts`. `score` then gets the case's values (p,) as a third argument.

    Examples
    --------
    >>> def diamonds(members, points):
    ...     return np.abs(points[:, None] - members).sum(axis=2).min(axis=1)
    >>> sets = FromScore(diamonds).fit([[[0, 0], [5, 0]]]).at(1)
    >>> sets.volume().round(), sets.regions(), sets.contains([[0.4, 0.4], [0.6, 0.6]])
    (array([4.]), array([2]), array([ True, False]))
    """

    score: Callable[..., ArrayLike]
    name: str
    using: tuple[str, ...]

    def __init__(
        self, score: Callable[..., ArrayLike], name: str | None = None, using: Sequence[str] = ()
    ) -> None:
        if not callable(score):
            raise InputError(f"The score must be a function of (members, points), not {score!r}.")
        own = getattr(score, "__name__", "<")
        name = str(name or ("Own score" if own.startswith("<") else own))
        vars(self).update(score=score, name=name, using=as_columns(using))

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Bind the score to each case's members."""
        inputs = None
        if self.using:
            if not isinstance(ensembles, Forecasts):
                raise InputError(
                    f"{self.name} reads {', '.join(self.using)}. "
                    "Give the cases as Forecasts with those columns."
                )
            inputs = np.column_stack([ensembles.column(name).to_numpy() for name in self.using])
        return ScoreFunctions(self.score, self.name, ensembles_in(ensembles).copy(), inputs)
