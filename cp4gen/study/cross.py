"""CV+ or Jackknife+ beside split conformal, with a forest on the same rows of a table."""

import dataclasses

import numpy as np
import pandas as pd

from cp4gen.calibrate.cross import CrossConformal, CrossPredictor
from cp4gen.calibrate.cross_sets import CrossSets
from cp4gen.calibrate.procedure import scores_of
from cp4gen.calibrate.ranks import conformal_rank, conformal_threshold
from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods import Bounded
from cp4gen.core.sets import Method, NestedSets, PredictionSets
from cp4gen.core.sets.transforms import to_working
from cp4gen.io.datasets.forest import Examples, ForestSampler
from cp4gen.study.choosing import Progress
from cp4gen.study.fits import Fits
from cp4gen.study.store import cached

LEAST_ROWS, _MOST_TEST_ROWS, _MOST_MEMBERS = 10, 300, 100


@dataclasses.dataclass(frozen=True, eq=False)
class CrossExperiment:
    """What `Study.cross_conformal` fitted, ready for any alpha. All is in working units.

    `X` and `y` are the test rows. Split conformal has their `members` and `nested` sets, and its calibration
    `scores`. The cross-conformal `predictor` gives them the sets `cross`.

    Examples
    --------
    >>> from cp4gen import Study, generate
    >>> data = generate("moons", cases=90)
    >>> found = Study(data).cross_conformal(data.features, data.observations, rows=40, cv=2)
    >>> found.table(alpha=0.2).fits.to_dict()
    {'split': 1, 'cross': 2}
    """

    X: Floats
    y: Floats
    members: Floats
    nested: NestedSets
    scores: Floats
    predictor: CrossPredictor
    cross: CrossSets

    def sets(self, alpha: float) -> tuple[PredictionSets, CrossSets]:
        """The test rows' split and cross-conformal sets at this miss rate, with nothing fitted again."""
        cross = dataclasses.replace(self.cross, needed=self.rows + 1 - conformal_rank(self.rows, alpha))
        return self.nested.at(self.threshold(alpha)), cross

    @property
    def rows(self) -> int:
        """How many rows each procedure learns from."""
        return sum(map(len, self.cross.scores))

    def threshold(self, alpha: float) -> float:
        """Split conformal's."""
        return conformal_threshold(self.scores, alpha)

    def at(self, alpha: float) -> CrossPredictor:
        """The cross-conformal predictor for this miss rate, with its guarantee."""
        return dataclasses.replace(self.predictor, alpha=alpha)

    def table(self, alpha: float) -> pd.DataFrame:
        """Both procedures measured on the test rows.

        It has the `coverage`, mean `volume`, `median_volume` and number of `fits` of "split" and "cross".
        """
        rows = []
        split, cross = self.sets(alpha)
        for sets, fits in (split, 1), (cross, len(cross.nested)):
            volumes = sets.rough_volume().values
            rows.append((sets.contains(self.y).mean(), volumes.mean(), np.median(volumes), fits))
        return pd.DataFrame(rows, ["split", "cross"], ["coverage", "volume", "median_volume", "fits"])


def rows_tested(rows: int) -> int:
    return min(rows // 3, _MOST_TEST_ROWS)


@cached
def experiment(
    fits: Fits, table: Examples, method: Method, rows: int, cv: int | str, *, progress: Progress = None
) -> CrossExperiment:
    parts, tested = fits.parts, rows_tested(len(table.y))
    if not LEAST_ROWS <= rows <= len(table.y) - tested:
        raise InputError(
            f"Learn from {LEAST_ROWS} to {len(table.y) - tested} of the table's rows, not {rows}."
        )
    order = np.random.default_rng(parts.splitting.seed).permutation(len(table.y))[: tested + rows]
    X, y = table.X[order], to_working(table.y[order], parts.space.transforms)
    if (limits := parts.space.working_limits) is not None:
        method = Bounded(method, *limits.T)
    size, half = min(parts.data.ensembles.shape[1], _MOST_MEMBERS), (tested + len(y)) // 2
    # Small leaves hold so few different outcomes that clusters of the members would be degenerate.
    leaf = int(np.clip(rows // 12, 5, 25))
    forest = ForestSampler(leaf=leaf).fit(X[tested:half], y[tested:half])
    scores = scores_of(method, Forecasts(forest.sample(X[half:], size), y[half:]))
    members = forest.sample(X[:tested], size)
    procedure = CrossConformal(ForestSampler(leaf=leaf), method, cv=cv, members=size)
    predictor = procedure.fit_conformalize(X[tested:], y[tested:], progress)
    cross = predictor.predict_set(X[:tested])
    return CrossExperiment(X[:tested], y[:tested], members, method.fit(members), scores, predictor, cross)
