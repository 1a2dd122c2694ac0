"""DR-CP: a level set of the model's own density."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_columns
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.from_score import FromScore
from cp4gen.core.sets import NestedSets
from cp4gen.core.sets.transforms import TRANSFORMS, Transforms, to_data


@attrs.frozen
class DRCP:
    """The score is minus the log density that the model gives the outcome.

    With the true density, no sets of the same coverage are smaller on average. The members only show where
    to look for the set, which is measured as those of `FromScore` are.

    It holds code, so its calibration cannot be saved.

    Parameters
    ----------
    log_density : callable
        `log_density(inputs, points)` takes one case's values (p,) of the columns `using`, and points (P, d)
        in the data's units. It returns (P,).
    using : sequence of str
        The labels or features of the `Forecasts` that tell the model which case it is: its inputs, or a row
        number.
    transforms : tuple, optional
        Set by `Transformed`, under which the density is that of the transformed outputs.

    Examples
    --------
    >>> import pandas as pd
    >>> method = DRCP(lambda x, points: -np.abs(points[:, 0] - x[0]) - np.log(2), using=["x"])
    >>> cases = Forecasts([[9, 10, 12]], features=pd.DataFrame({"x": [10]}))
    >>> method.fit(cases).at(np.log(2) + 3).bounds().round(6)
    array([[[ 7., 13.]]])
    """

    log_density: Callable[[np.ndarray, Floats], ArrayLike]
    using: tuple[str, ...] = attrs.field(converter=as_columns)
    transforms: Transforms = ()
    name = "DR-CP"

    def __attrs_post_init__(self) -> None:
        if not callable(self.log_density) or not self.using:
            raise InputError("DR-CP needs a function log_density(inputs, points), and the inputs' columns.")

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Bind the density to each case's inputs. The cases must be a `Forecasts` with those columns."""
        return FromScore(self._score, self.name, self.using).fit(ensembles)

    def _score(self, _: Floats, points: Floats, inputs: np.ndarray) -> Floats:
        plain = to_data(points, self.transforms)
        with np.errstate(all="ignore"):
            outputs = zip(self.transforms, points.T, strict=False)
            stretch = sum(TRANSFORMS[name].log_slope(z) for name, z in outputs if name)
            return np.asarray(-np.asarray(self.log_density(inputs, plain)) - stretch)
