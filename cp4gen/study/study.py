"""A recipe carried out on some data: the numbers behind every screen, command and lesson."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.backtest import Backtest, replayed
from cp4gen.calibrate.conditional import ConditionalPredictor, conditional
from cp4gen.calibrate.feature_map import FeatureMap
from cp4gen.calibrate.guarantee import Basis
from cp4gen.calibrate.online import OnlineConformal, OnlinePredictor, started
from cp4gen.calibrate.prediction import Prediction, labelled
from cp4gen.calibrate.predictor import Predictor
from cp4gen.calibrate.procedure import too_few
from cp4gen.calibrate.ranks import cases_needed
from cp4gen.calibrate.split import SplitPredictor, weighed
from cp4gen.core.arrays import Bools, Floats, Ints, as_count, as_floats, as_outcomes
from cp4gen.core.errors import InputError, warn
from cp4gen.core.fitters import fitter_of
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.geometry.pictures import Picture, picture_of
from cp4gen.core.methods.space import Space
from cp4gen.core.schema import Schema
from cp4gen.core.sets import Method, NestedSets, PredictionSets
from cp4gen.core.sets.fitting import fit_cases
from cp4gen.core.sets.level_sets import is_searched
from cp4gen.core.sets.transforms import to_working
from cp4gen.core.splitting import splitting_of
from cp4gen.core.words import counted
from cp4gen.io.datasets.forest import Examples
from cp4gen.study import cross, drift, repeats, sweeps
from cp4gen.study.choosing import Progress, chosen_k, method_at, nugget_of
from cp4gen.study.comparing import Comparing
from cp4gen.study.decisions import Decisions
from cp4gen.study.diagnosis import Diagnosis
from cp4gen.study.evaluation.compare import Comparison
from cp4gen.study.evaluation.data_checks import Finding, findings
from cp4gen.study.evaluation.noise import Ratio, volume_ratio
from cp4gen.study.events import Events
from cp4gen.study.fits import Fits
from cp4gen.study.groups import Groups
from cp4gen.study.nuggets import Nuggets
from cp4gen.study.parts import Part, Parts
from cp4gen.study.recipe import Recipe, space_of
from cp4gen.study.risk import Risk
from cp4gen.study.store import BoundedStore, Store, cached, cached_call


class Study:
    """Splits the data, chooses the method on the tuning cases, calibrates it and tests it.

    Nothing is fitted until it is asked for, and nothing twice. Studies made with `replace` share their fits.

    Parameters
    ----------
    data : Forecasts
        In its own units. Cases without an outcome are set aside as `new`.
    recipe : Recipe, optional
        By default `Recipe()`.
    store : dict-like, optional
        Where results are kept. By default the study's own, which holds up to 400 MB.
    progress : callable, optional
        Called with the share that is done of any long piece of work.

    Examples
    --------
    >>> from cp4gen import read_sample
    >>> study = Study(read_sample("seattle_2d"), Recipe(k=3, nugget=1e-6, order=False))
    >>> round(study.measure()["coverage"], 3), round(study.replace(method="pcp").measure()["complexity"])
    (0.877, 30)
    """

    def __init__(
        self,
        data: Forecasts,
        recipe: Recipe | None = None,
        store: Store | None = None,
        progress: Progress = None,
    ) -> None:
        if not isinstance(data, Forecasts) or not isinstance(recipe, Recipe | None):
            raise InputError("A study takes a Forecasts, as cp4gen.read gives, and a Recipe.")
        self.data, self.recipe, self.progress = data, recipe or Recipe(), progress
        self.store = BoundedStore() if store is None else store
        recipe, space = self.recipe, space_of(self.recipe, data)
        how = recipe.seed, recipe.order, recipe.groups, recipe.gap
        shares = recipe.tuning, round(1 - recipe.tuning - recipe.test, 10), recipe.test
        parts = cached_call(self.store, _parts_of, data, how, shares, space, recipe.pooled, recipe.by_eye)
        self.parts, self.split_key, self.fits = parts, parts.key, Fits(parts, self.store, recipe.quick)
        self.tuning, self.calibration, self.test = parts.tuning, parts.calibration, parts.test
        self.observed, self.new, self.splitting = parts.observed, parts.new, parts.splitting
        self.space, self.transforms = space, space.transforms
        self.alpha, (_, self.members, self.dimensions) = self.recipe.alpha, data.ensembles.shape
        # The column whose groups each count once in the calibration, if any does.
        self.counted_groups = None if self.recipe.pooled else self.splitting.groups

    def __repr__(self) -> str:
        return f"Study({self.data}, {self.recipe})"

    @property
    def key(self) -> Hashable:
        """What tells this study from any other."""
        return self.data.digest, self.recipe

    def replace(self, **changes: object) -> "Study":
        """The study of the same data with some settings changed. It shares this one's fits."""
        return self.following(self.recipe.replace(**changes))

    def following(self, recipe: Recipe, data: Forecasts | None = None) -> "Study":
        """The study of another recipe, or of other data too, which keeps its results with this one's."""
        return Study(self.data if data is None else data, recipe, self.store, self.progress)

    @property
    def split_in_words(self) -> str:
        """A sentence on how the cases are split, and how many each part has."""
        how, tuning, calibration, test = self.splitting, *map(len, (self.tuning, self.calibration, self.test))
        gap = f", with {counted(how.gap, 'time')} left out between parts" if how.gap and not how.named else ""
        return (
            f"Split {how}{gap}: {counted(tuning, 'case')} tune{'s' * (tuning == 1)}, "
            f"{calibration:,} calibrate{'s' * (calibration == 1)} and {test:,} test{'s' * (test == 1)}."
        )

    @property
    def roles(self) -> np.ndarray:
        """(n,): each case of the data as "tuning", "calibration", "test", "new" or "left out"."""
        return self.parts.roles

    @property
    def numbering(self) -> Ints:
        """(n,): the row in the data of each number that `case` takes."""
        return self.parts.numbering

    @property
    def cases_needed(self) -> int:
        """The fewest calibration cases that give finite sets at this alpha."""
        return cases_needed(self.alpha)

    @property
    def cases_measured(self) -> int:
        """How many of the test cases volume and complexity are averaged over."""
        return len(self.fits.measured_cases())

    @property
    def is_searched(self) -> bool:
        """Whether the sets have no closed form, so that their extent takes a search."""
        return is_searched(self.nested())

    @property
    def ks(self) -> list[int]:
        """The Ks that a sweep takes: every one, or a coarser grid on large data."""
        return sweeps.ks_of(*self.observed.ensembles.shape, quick=self.recipe.quick)

    @cached_property
    def k(self) -> int:
        """The recipe's K, or the one that the tuning cases choose."""
        return chosen_k(self.fits.unswapped, self.recipe, self.progress)

    @cached_property
    def method(self) -> Method:
        """The recipe's method, with its scale, corrections, transforms and limits."""
        return method_at(self.fits.unswapped, self.recipe, self.k)

    @property
    def nugget(self) -> float | None:
        """The recipe's nugget, or the one that the tuning cases choose. Without either it is None."""
        return nugget_of(self.fits.unswapped, self.recipe)

    @cached_property
    def pcp(self) -> "Study":
        """The same study of PCP, neither tuned nor evened."""
        return self.replace(method="pcp", tuned_for=None, even_for=None)

    @property
    def scale(self) -> tuple[float, ...] | None:
        """Each output's unit, in working units, if the recipe scales them."""
        return self.parts.scale if self.recipe.scale else None

    @property
    def predictor(self) -> SplitPredictor:
        """What `SplitConformal(method, alpha).conformalize(calibration)` gives, ready to save."""
        warn(self.too_few)
        return self._predictor()

    @cached
    def _predictor(self, weights: str | None = None) -> SplitPredictor:
        scores = self.scores("calibration")
        found = SplitPredictor(self.method, self._schema, self.alpha, scores, basis=self.basis)
        return weighed(found, self.calibration, bool(self.counted_groups), weights)

    @cached_property
    def basis(self) -> Basis:
        """How the calibration is made, from which every guarantee follows."""
        how, recipe = self.splitting, self.recipe
        return Basis(
            time=self.time,
            groups=how.groups or Basis.of(self.observed).groups,
            counted_groups=len(set(self.calibration.column(name))) if (name := self.counted_groups) else 0,
            tuned_on=None if recipe.is_own else len(self.tuning),
            by_eye=recipe.by_eye,
        )

    @property
    def too_few(self) -> str:
        """Why every set is the whole space and what would help, or ""."""
        return too_few(self.basis.counted_groups or len(self.calibration), self.alpha, self.counted_groups)

    def predict(
        self, cases: Forecasts, predictor: Predictor | None = None, rows: slice = slice(None)
    ) -> Prediction:
        """`predictor.predict(cases[rows])`, computed once. By default the predictor is `for_new_cases`."""
        predictor, chosen = predictor or self.for_new_cases, cases[rows]

        def fit() -> NestedSets:
            """Kept apart, so that another alpha refits nothing."""
            is_own = predictor.schema == self._schema and cases.digest == self.test.digest
            if is_own and predictor.method == self.method:
                return self.nested()[rows]
            return cached_call(self.store, fit_cases, predictor.method, predictor.match(chosen))

        return cached_call(self.store, _predicted, predictor, chosen, fit=fit)

    @cached_property
    def for_new_cases(self) -> SplitPredictor | OnlinePredictor:
        """What `cp4gen calibrate` and Export save: online for dated cases, and otherwise `predictor`."""
        if self.recipe.weights:
            return self._predictor(self.recipe.weights)
        dated = self.time and self.recipe.order is not False and not self.splitting.groups
        if self.recipe.online is False or not (dated or self.recipe.online):
            return self.predictor
        return self.replay(self.time, None, None, "steered")[0]

    @property
    def time(self) -> str | None:
        """The column that says when each case is, if any does."""
        order = self.splitting.order
        return order if isinstance(order, str) else next(iter(self.data.dates), None)

    @property
    def threshold(self) -> float:
        """The calibration score at the conformal rank."""
        return self._predictor().threshold

    @property
    def sets(self) -> PredictionSets:
        """The test cases' sets."""
        return labelled(self.nested().at(self.threshold), self.method, self._schema)

    @property
    def covered(self) -> Bools:
        """(n,): whether each test case's set holds its outcome."""
        return self.scores() <= self.threshold

    def nested(self, part: Part = "test") -> NestedSets:
        """The method's fit of the "test", "calibration" or "tuning" cases."""
        return self.fits.fit(self.method, part).nested

    def scores(self, part: Part = "test") -> Floats:
        """(n,): the scores of the "test", "calibration" or "tuning" cases' outcomes."""
        return self.fits.fit(self.method, part).scores

    def measure(self) -> dict[str, float]:
        """The test cases' `coverage`, mean `volume` and `complexity`, and the rest of a row of `sweep_k`."""
        self._need("test")
        return dict(self.fits.measure(self.method, self.alpha, "test"))

    def against_pcp(self) -> Ratio:
        """The mean volume over PCP's, as `value`, and its 95% interval from `low` to `high`."""
        self._need("test")
        return volume_ratio(*(self.fits.volume_noise(each.method, self.alpha) for each in (self, self.pcp)))

    def sweep(
        self, ks: Iterable[int] | None = None, part: Part = "test", patience: float = math.inf
    ) -> pd.DataFrame:
        """`sweep_k`'s table for CP4Gen, or for the tuned family, at these `ks` or else the study's.

        With `part="tuning"` the tuning cases calibrate themselves, so K may be chosen from their table.
        Fitting stops after about `patience` seconds; call again for the remaining rows.
        """
        self._need(part)
        recipe = self.recipe if self.recipe.has_k else self.recipe.replace(method="cp4gen")
        wanted = self.ks if ks is None else [as_count(k, "K") for k in ks]
        family = partial(method_at, self.fits, recipe)
        warn(too_few(len(self.tuning), self.alpha) if part == "tuning" else self.too_few)
        rows = sweeps.sweep(self.fits, family, wanted, self.alpha, part, patience, self.progress)
        plain = recipe.method == "cp4gen" and not recipe.tuned_for
        name = f"CP4Gen {fitter_of(recipe.fitter).title}" if plain else recipe.spec.title or "Own method"
        ends_in_pcp = plain and not (recipe.even_for or recipe.corrected)
        return sweeps.sweep_table(
            self.fits, rows, self.alpha, repeats.TUNED if recipe.tuned_for else name, ends_in_pcp=ends_in_pcp
        )

    def rivals(self, tuned_for: float | None = None) -> dict[str, Recipe]:
        """By title, the recipe with every method that the data allows, tuned or evened for `tuned_for`."""
        return repeats.every_method(self.parts, self.recipe, tuned_for or self.recipe.tuned_for or self.alpha)

    def compare(
        self,
        recipes: Mapping[str, Recipe] | None = None,
        splits: int | None = None,
        generator: str | None = None,
    ) -> Comparison:
        """Methods over repeated splits, of which the first is this study's own.

        `recipes` are by name, and by default the `rivals`. The split, alpha, transforms and limits are this
        study's. There are 10 `splits` by default, or 5 above 200 members, but only one in time order or if
        the data names it. Name the `generator` with which `generate` made the data, to add its oracle.
        """
        self._need("test")
        wanted = None if splits is None else as_count(splits, "The number of splits")
        recipes = self.rivals() if recipes is None else recipes
        count, own = repeats.count_of(self.parts, wanted), repeats.Split(self.fits)
        rows = repeats.measured(self.fits, recipes, self.alpha, count, generator, self.progress)
        noise = {name: repeats.noise(own, each, self.alpha) for name, each in recipes.items() if count == 1}
        return Comparison(rows, max(own.sizes()[1:]) / sum(own.sizes()), noise)

    @property
    def findings(self) -> list[Finding]:
        """What in the data will make sets huge, or their coverage misleading."""
        return cached_call(self.store, findings, self.data, self.space)

    @property
    def drifts(self) -> bool:
        """Whether the cases fail an exchangeability check, in time order where they are dated."""
        order = self.splitting.order or (not self.splitting.groups and self.time) or False
        if not order and self.splitting.is_random:
            return False
        bets = drift.checks(self.fits, order, self.recipe.scale)
        shifts = drift.shifts(self.fits, self.recipe.scale) if len(self.test) else {}
        return any(check.fired for found in (bets, shifts) for check in found.values())

    def drift(self, order: drift.Order | None = None) -> drift.Drift:
        """Whether the calibration and test cases, taken in order, are exchangeable.

        The `order` is a column, True for the data's own order, or False for calibration before test. By
        default it is the split's.
        """
        self._need("test")
        order = self.splitting.order if order is None else order
        return drift.drift_of(self.fits, order, self.recipe.scale, self.covered, self.alpha)

    @cached
    def backtest(
        self,
        time: str | None = None,
        delay: int | None = None,
        warm_up: int | None = None,
        strategy: str = "steered",
    ) -> Backtest:
        """Tune on the earliest cases, and replay the others with `OnlineConformal`.

        The settings are those of `OnlineConformal` and its `backtest`, but the default `time` is the study's,
        and the warm-up starts after the tuning cases.
        """
        return replayed(*self.replay(time or self.time, delay, warm_up, strategy), scored=True)

    @cached
    def replay(
        self, time: str | None, delay: int | None, warm_up: int | None, strategy: str
    ) -> tuple[OnlinePredictor, Forecasts, NestedSets]:
        """The online predictor that `backtest` ends with, the cases of its record, and their fit."""
        if time is None:
            raise InputError("The data has no column of dates. Name the column that holds the time.")
        timely = self.replace(order=time, groups=None, by_eye=False)
        cases, (nested, scores, _) = timely.fits.after_tuning(timely.method, time)
        procedure = OnlineConformal(timely.method, self.alpha, strategy)
        return started(procedure, cases, scores, time, delay, warm_up), cases, nested

    def cross_conformal(
        self, X: ArrayLike, y: ArrayLike, rows: int, cv: int | str = 5
    ) -> cross.CrossExperiment:
        """CV+ or Jackknife+ beside split conformal, both with a `ForestSampler` and the untuned method.

        `X` and `y` are a table's inputs, and its outcomes for this study's outputs. A third of it, up to 300
        rows, tests, and each procedure learns from so many other `rows`. `cv` is as for `CrossConformal`.
        """
        inputs, recipe = as_floats(X, "inputs"), self.recipe
        table = Examples(inputs, as_outcomes(y, (len(inputs), self.dimensions)))
        # The tuning cases may be among these rows, so the scale is one of all rows alike.
        working = to_working(table.y, self.transforms)
        scale = tuple(np.where(np.ptp(working, axis=0) > 0, working.std(axis=0), 1).tolist())
        cases = self.space.working(self.tuning)
        method = recipe.spec(self.k, scale if recipe.scale else None, recipe.fitter, self.nugget, cases)
        return cross.experiment(self.fits, table, method, rows, cv, progress=self.progress)

    def conditional(self, features: FeatureMap) -> ConditionalPredictor:
        """What `ConditionalConformal(method, alpha).conformalize(calibration, features=features)` gives."""
        return conditional(self.predictor, self.calibration, features)

    def case(self, number: int) -> Forecasts:
        """One case, counting from 0. The test cases come first, then the new, calibration and tuning ones."""
        return self.data[int(self.parts.numbering[number])]

    def picture(
        self, case: int, outputs: Sequence[int] | None = None, threshold: float | None = None
    ) -> Picture:
        """The geometry of one case's set, or of its projection on some outputs. The test cases come first."""
        one, threshold = self.case(case), self.threshold if threshold is None else threshold
        outcome = None if one.observations is None else one.observations[0]
        return picture_of(self.case_fit(case), threshold, one.ensembles[0], outcome, outputs)

    def case_fit(self, case: int) -> NestedSets:
        """The method's fit of one case, numbered as for `case`."""
        tested = case < len(self.test)
        return self.nested()[case] if tested else fit_cases(self.method, self.case(case))

    @property
    def decisions(self) -> Decisions:
        """What a route round the sets, or the range of a total, costs at each K."""
        return Decisions(self)

    @property
    def diagnosis(self) -> Diagnosis:
        """Overall coverage, and the raw ensemble against the outcomes."""
        return Diagnosis(self)

    @property
    def groups(self) -> Groups:
        """Coverage within groups of cases, before and after conditional calibration."""
        return Groups(self)

    @property
    def risk(self) -> Risk:
        """The thresholds that keep a mean loss of the sets under a target."""
        return Risk(self)

    @property
    def events(self) -> Events:
        """Chances of, warnings for and classes of one output's levels."""
        return Events(self)

    @property
    def nuggets(self) -> Nuggets:
        """What the nugget does to the sets."""
        return Nuggets(self)

    @property
    def comparing(self) -> Comparing:
        """The splits of `compare`, the oracle, and volumes at other targets."""
        return Comparing(self)

    @cached_property
    def _schema(self) -> Schema:
        return Schema.of(self.data)

    def _need(self, part: Part) -> None:
        if not len(self.parts[part]):
            raise InputError(
                f"The split leaves no {part} cases. Give more cases with an outcome, or a larger share."
            )


def _parts_of(
    data: Forecasts, how: tuple[Any, ...], shares: tuple[float, ...], space: Space, pooled: bool, by_eye: bool
) -> Parts:
    parts = Parts.of(data, splitting_of(data.observed(), *how), shares, space)
    if by_eye and not len(parts.test):
        raise InputError(
            "Settings picked by eye are calibrated on the test cases, and the split leaves none."
        )
    return dataclasses.replace(parts.swapped() if by_eye else parts, pooled=pooled)


def _predicted(predictor: Predictor, cases: Forecasts, *, fit: Callable[[], NestedSets]) -> Prediction:
    return predictor.predict(cases, nested=fit())
