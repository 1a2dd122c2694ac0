"""CV+ and Jackknife+: every case both trains the generator and calibrates it."""

import copy
import dataclasses
import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.calibrate.cross_sets import CrossSets
from cp4gen.calibrate.guarantee import Guarantee, percent
from cp4gen.calibrate.procedure import scores_of, too_few
from cp4gen.calibrate.ranks import conformal_rank
from cp4gen.core.arrays import Floats, Ints, as_count, as_ensembles, as_floats, as_outcomes, as_share
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.wrapping import as_method
from cp4gen.core.sets import Method
from cp4gen.core.words import counted


class Sampler(Protocol):
    """A model of the outcome given the inputs, which can be copied and fitted again."""

    def fit(self, X: Any, y: Any, /) -> Any: ...

    def sample(self, X: Any, members: int, /) -> Any:
        """(len(X), members, d), or (len(X), members) for one output."""


@dataclasses.dataclass(frozen=True)
class CrossConformal:
    """CV+ and Jackknife+: every case both trains a generator and calibrates it.

    It fits a copy of `generator` for each fold, without that fold, and scores the fold's cases with it.

    Parameters
    ----------
    generator : object
        With `fit(X, y)` and `sample(X, members)`, such as a `ForestSampler`.
    method : Method
        What turns the generator's members into scores.
    alpha : float
        The guarantee is about 1 − 2 alpha. Coverage is usually near or above 1 − alpha.
    cv : int, "loo" or splitter
        A number of random folds, "loo" (or −1) for Jackknife+, or a scikit-learn splitter whose test folds
        hold every case once.
    members : int
        How many to draw for each case.
    seed : int
        For the random folds.

    Examples
    --------
    >>> from cp4gen import PCP, ForestSampler
    >>> X = np.arange(60.0)[:, None]
    >>> predictor = CrossConformal(ForestSampler(trees=5), PCP(), cv=3).fit_conformalize(X, 2 * X)
    >>> predictor.predict_set([[30], [30]]).contains([60, 0])
    array([ True, False])
    """

    generator: Sampler
    method: Method
    alpha: float = 0.1
    cv: Any = 5
    members: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        if not all(callable(getattr(self.generator, name, None)) for name in ("fit", "sample")):
            raise InputError(
                "Cross conformal refits the generator, so it needs fit(X, y) and sample(X, members). "
                "For ensembles that are already drawn, use SplitConformal."
            )
        as_method(self.method)
        as_count(self.members, "The number of members")
        as_count(self.seed, "The seed", least=0)
        if self.cv not in ("loo", -1) and not hasattr(self.cv, "get_n_splits"):
            as_count(self.cv, 'cv, unless it is "loo",', least=2)
        vars(self).update(alpha=as_share(self.alpha, "alpha"))

    def fit_conformalize(
        self, X: ArrayLike, y: ArrayLike, progress: Callable[[float], object] | None = None
    ) -> "CrossPredictor":
        """Train and calibrate on the same rows of inputs `X` and outcomes `y`, of shape (n, d) or (n,).

        It costs one fit for each fold, after which `progress` is called with the share that is done. The
        generator gets a DataFrame as a DataFrame.
        """
        inputs, given = _as_inputs(X), as_floats(y, "outcomes")
        outcomes = as_outcomes(given, (len(inputs), given.shape[1] if given.ndim > 1 else 1))
        folds = self._folds(len(inputs))
        warn(too_few(len(inputs), self.alpha))
        generators, scores = [], []
        for fold in folds:
            generator, rest = copy.deepcopy(self.generator), np.delete(np.arange(len(inputs)), fold)
            generator.fit(_rows(inputs, rest), given[rest])
            members = _draw(generator, _rows(inputs, fold), self.members, outcomes.shape[1])
            generators.append(generator)
            scores.append(np.sort(scores_of(self.method, Forecasts(members, outcomes[fold]))))
            if progress:
                progress(len(scores) / len(folds))
        shape = inputs.shape[1:], outcomes.shape[1]
        return CrossPredictor(self.method, self.alpha, self.members, tuple(generators), tuple(scores), *shape)

    def _folds(self, n: int) -> list[Ints]:
        splitter = hasattr(self.cv, "get_n_splits")
        count = self.cv.get_n_splits(np.zeros(n)) if splitter else n if self.cv in ("loo", -1) else self.cv
        if not 2 <= count <= n:
            raise InputError(
                f"{counted(n, 'case')} cannot fill {max(count, 2)} folds. Add cases or use fewer folds."
            )
        if not splitter:
            return np.array_split(np.random.default_rng(self.seed).permutation(n), count)
        folds = [fold for _, fold in self.cv.split(np.zeros(n))]
        if not np.array_equal(np.sort(np.concatenate(folds)), np.arange(n)):
            raise InputError("The splitter's test folds must hold every case exactly once, as KFold's do.")
        return folds


@dataclasses.dataclass(frozen=True, eq=False)
class CrossPredictor:
    """What `CrossConformal.fit_conformalize` returns. It holds fitted generators, so it has no `save`.

    Each fold has one of the `generators`, and the sorted `scores` of the cases that its generator never saw.
    A row of X has the `input_shape`, and an outcome has so many `dimensions`.

    Examples
    --------
    >>> from cp4gen import PCP, ForestSampler
    >>> X = np.arange(60.0)[:, None]
    >>> predictor = CrossConformal(ForestSampler(trees=5), PCP(), cv=3).fit_conformalize(X, 2 * X)
    >>> len(predictor.generators), predictor.guarantee.cases
    (3, 60)
    """

    method: Method
    alpha: float
    members: int
    generators: tuple[Sampler, ...] = dataclasses.field(repr=False)
    scores: tuple[Floats, ...] = dataclasses.field(repr=False)
    input_shape: tuple[int, ...]
    dimensions: int

    @property
    def guarantee(self) -> Guarantee:
        """What is guaranteed, from how many calibration cases, and assuming what."""
        sizes = [len(fold) for fold in self.scores]
        least = "at least" if len(set(sizes)) == 1 else "at least about"
        term = "1 − 2α" if max(sizes) == 1 else "1 − 2α, less a term for the folds"
        return Guarantee(
            f"A new case's outcome is in its set with probability {least} "
            f"{math.floor(1000 * self.least_coverage + 1e-9) / 10:g}% ({term}), and usually near or above "
            f"{percent(1 - self.alpha)}.",
            sum(sizes),
        )

    @property
    def least_coverage(self) -> float:
        """The finite-sample bound of Barber, Candès, Ramdas and Tibshirani, for folds of equal size."""
        n, folds = sum(map(len, self.scores)), len(self.scores)
        term = min(2 * (1 - 1 / folds) / (n / folds + 1), (1 - folds / n) / (folds + 1))
        return max(1 - 2 * self.alpha - term, 0.0)

    def predict_set(self, X: ArrayLike) -> CrossSets:
        """One set for each row of new inputs, from members that every fold's generator draws for it."""
        inputs = _as_inputs(X)
        if inputs.shape[1:] != self.input_shape:
            raise InputError(
                f"The inputs have shape {inputs.shape}, but the generator was fitted on rows of shape "
                f"{self.input_shape}. Give the same columns."
            )
        draws = (_draw(generator, inputs, self.members, self.dimensions) for generator in self.generators)
        n = sum(map(len, self.scores))
        needed = n + 1 - conformal_rank(n, self.alpha)
        return CrossSets(tuple(map(self.method.fit, draws)), self.scores, needed, self.dimensions)


def _as_inputs(X: ArrayLike) -> Any:
    """A table stays a table, since the generator may want its column names."""
    inputs: Any = X if hasattr(X, "iloc") else np.asarray(X)
    if not inputs.ndim:
        raise InputError("Give the inputs X with one row for each case.")
    return inputs


def _rows(inputs: Any, cases: Ints) -> Any:
    return getattr(inputs, "iloc", inputs)[cases]


def _draw(generator: Sampler, inputs: Any, members: int, d: int) -> Floats:
    drawn = as_ensembles(generator.sample(inputs, members))
    if (len(drawn), drawn.shape[2]) != (len(inputs), d):
        raise InputError(
            f"The generator drew members of shape {drawn.shape}. Its sample(X, members) must give "
            f"(cases, members, outputs), here {(len(inputs), members, d)}."
        )
    return drawn
