"""Several methods on several data sets, as one tidy table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from cp4gen.core.arrays import as_count, as_share
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.study.choosing import Progress
from cp4gen.study.recipe import Recipe
from cp4gen.study.repeats import REPEATS
from cp4gen.study.study import Study


def compare(
    datasets: Mapping[str, Forecasts | Study],
    methods: Mapping[str, Any] | None = None,
    alpha: float = 0.1,
    repeats: int = REPEATS,
    *,
    against: str | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Calibrate and test each method on the same repeated splits of each data set.

    Each is split as a `Study` is: dated cases forward in time, and so only once. The splits run
    through joblib, so `joblib.parallel_config(backend="dask")` sends them to a cluster.

    Parameters
    ----------
    datasets : dict of Forecasts or Study
        By name. A `Study` brings its own split, transforms and limits.
    methods : dict, optional
        By name; by default all of the dashboard's. Each is a method, a function from the tuning cases to a
        method, a name such as "c-pcp", or a `Recipe`. `HDPCP`, `CP2PCP` and `Box` take the level 1 − alpha
        unless they were given one.
    alpha, progress
        As for `Recipe` and `Study`.
    repeats : int
        The number of splits, whose seeds count up from 0 or from the study's.
    against : str, optional
        The name of the method that each `ratio` is to. By default PCP, or else the first.

    Returns
    -------
    DataFrame
        A row for each `data` and `method`. It has the means over the splits of `coverage`, `slab_coverage`
        (in the worst slab), `worst_coverage` (in the worst tenth by spread), `volume`, `median_volume`,
        `complexity` (pieces), `regions` and `empty`, and the paired `ratio` of the mean volume to that of
        `against`. Each has a 95% interval from `_low` to `_high`; of a single split, only `coverage`,
        `volume` and `ratio` do. Compare sizes only where the method `reaches` its coverage. Then come the
        median `seconds` to fit and score a case, the volumes' `units` (km² for places), `alpha`, the method's
        `settings` and `correction`, the number of `splits`, and how each is `split`.

    Examples
    --------
    >>> import cp4gen
    >>> methods = {"PCP": cp4gen.PCP(), "K = 3": lambda tuning: cp4gen.CP4Gen(3, scale=tuning.scale())}
    >>> table = compare({"Arc": cp4gen.generate("arc", 500)}, methods, repeats=3)
    >>> table[["data", "method", "coverage", "complexity"]].round(1).values.tolist()
    [['Arc', 'PCP', 0.9, 30.0], ['Arc', 'K = 3', 0.9, 3.0]]
    """
    alpha, repeats = as_share(alpha, "alpha"), as_count(repeats, "The number of repeats")
    if not isinstance(datasets, Mapping) or not datasets:
        raise InputError('Give the data sets as a dict by name, such as {"taxi": read_sample("taxi")}.')
    if methods is not None and (not isinstance(methods, Mapping) or not methods):
        raise InputError('Give the methods as a dict by name, such as {"PCP": PCP()}.')
    studies = {name: _study(name, data, alpha) for name, data in datasets.items()}
    tables = []
    for done, name in enumerate(datasets):
        study = studies.pop(name)  # so that its fits go when it is done
        study.progress = progress and (lambda share, done=done: progress((done + share) / len(datasets)))  # type: ignore[misc]
        recipes = {str(title): _recipe(study, method) for title, method in (methods or {}).items()}
        recipes = recipes or study.rivals()
        try:
            tables.append(study.comparing.table(name, study.compare(recipes, repeats), recipes, against))
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    if progress:
        progress(1)
    return pd.concat(tables, ignore_index=True)


def _study(name: str, data: object, alpha: float) -> Study:
    if isinstance(data, Study):
        return data.replace(alpha=alpha)
    if not isinstance(data, Forecasts):
        raise InputError(f"Give {name} as Forecasts(ensembles, observations), or as cp4gen.read gives it.")
    return Study(data, Recipe(alpha=alpha, quick=False))


def _recipe(study: Study, method: Any) -> Recipe:
    if isinstance(method, Recipe):
        return method.replace(alpha=study.alpha)
    return study.recipe.replace(method=method, tuned_for=None, even_for=None)
