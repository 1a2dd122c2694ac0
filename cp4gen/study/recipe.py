"""Everything that decides a study's numbers, apart from the data. Every front end takes its defaults here."""

import json
import math
import os
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np
from frozendict import frozendict

from cp4gen.core.arrays import as_alpha, as_columns, as_count, as_k, as_level, as_nugget, as_share
from cp4gen.core.errors import InputError
from cp4gen.core.fitters import as_fitter
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods import spec_of
from cp4gen.core.methods.bounded import as_lower, as_upper
from cp4gen.core.methods.space import Space
from cp4gen.core.methods.spec import MethodSpec
from cp4gen.core.methods.transformed import as_transforms
from cp4gen.core.saving import write_atomically
from cp4gen.io.saved import RECIPE_FORMAT, RECIPE_VERSION, content_of, recipe_settings


def _setting(default: Any, check: Callable[[Any], Any]) -> Any:
    """A checked setting, which may be None."""
    return attrs.field(default=default, converter=attrs.converters.optional(check))


def _one_of(default: Any, kinds: Any) -> Any:
    def check(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if not isinstance(value, kinds):
            raise InputError(f"A recipe's {field.name} cannot be {value!r}.")

    return attrs.field(default=default, validator=check)


def _by_output(check: Callable[[Any], tuple[Any, ...]]) -> Any:
    def one(value: Any) -> Any:
        return None if (found := check(value)[0]) in (math.inf, -math.inf) else found  # JSON has no infinity

    def convert(setting: Any) -> Any:
        if isinstance(setting, Mapping):
            return frozendict({str(name): one(each) for name, each in setting.items()}) or None
        return tuple(map(one, setting)) if isinstance(setting, list | tuple | np.ndarray) else one(setting)

    return _setting(None, convert)


def _as_method(given: Any) -> Any:
    """A name stays a name, which a file can hold."""
    spec = spec_of(given)
    return given if isinstance(given, str) else spec


def _as_fitter(given: Any) -> Any:
    fitter = as_fitter(given)
    return given if isinstance(given, str) else fitter


def _as_part(share: object) -> float:
    return 0.0 if share == 0 else as_share(share, "The share that tunes or tests")


def _as_reading(keywords: object) -> Mapping[str, Any]:
    if not isinstance(keywords, Mapping):
        raise InputError(f"A recipe's reading cannot be {keywords!r}.")
    return frozendict(json.loads(json.dumps(dict(keywords), default=str)))


@attrs.frozen(kw_only=True, repr=False, cache_hash=True)
class Recipe:
    """How to split, scale, tune and calibrate. Its defaults hold in Python, the commands and the dashboard.

    Parameters
    ----------
    method : str, Method or callable
        "cp4gen", "pcp", "hd-pcp", "cp2-pcp", "c-pcp", "mahalanobis" or "box". Or your own method, or a
        function that makes one: its parameters named `k` and `scale` get the recipe's, and one other gets the
        tuning cases. A recipe that holds code cannot be saved.
    k : int or None
        CP4Gen's number of clusters. None lets the tuning cases choose.
    alpha : float
        The share of outcomes that the sets may miss.
    fitter, nugget
        As for `CP4Gen`. Without a nugget, `choose_nugget` picks one, the same at every K and alpha.
    level : float or None
        For HD-PCP, CP2-PCP and Box. None is 0.9, or 1 − alpha in a comparison.
    scale : bool
        Measure each output in its spread on the tuning cases.
    tuned_for : float or None
        Use the family that `tune` finds for this alpha, in place of `method`. With `k=None`, its winner.
    using : sequence of str
        The labels and features that tuning may learn from, as for `tune`.
    even_for : float or None
        Wrap the method, tuned or not, in `Even` at the level for this alpha.
    corrected : bool
        Apply `correct_bias` to a method that is not tuned.
    transform, lower, upper
        As for `Transformed` and `Bounded`, or a dict by output's name.
    tuning, test : float
        The shares of the cases that tune and test. The rest calibrate.
    seed, order, groups, gap
        As for `Forecasts.split`. `order=False` splits at random, whatever the data's dates and groups.
    online : bool or None
        Whether `Study.for_new_cases` has an online threshold. By default it has where the cases are dated.
    pooled : bool
        Count the cases of a group as independent, which forfeits the guarantee for a new group.
    by_eye : bool
        Say that a setting was picked from the charts of volume, which favours a luckily low threshold. The
        test cases' outcomes set no volume, so they then calibrate, and the calibration cases test.
    weights : str or None
        A column of weights for covariate shift, which `Study.for_new_cases` takes as `conformalize` does.
    quick : bool
        On large data, average volumes over at most 2,000 test cases and sweep fewer values of K.
    reading : dict
        Keywords of `read`, which the commands apply to the file that they are given.

    Examples
    --------
    >>> recipe = Recipe(k=2, lower={"rain": 0})
    >>> recipe.replace(alpha=0.05)
    Recipe(k=2, alpha=0.05, lower={'rain': 0.0})
    """

    method: Any = attrs.field(default="cp4gen", converter=_as_method)
    k: int | None = _setting(3, as_k)
    alpha: float = attrs.field(default=0.1, converter=as_alpha)
    fitter: Any = attrs.field(default="kmeans", converter=_as_fitter)
    nugget: float | None = _setting(None, as_nugget)
    level: float | None = _setting(None, as_level)
    scale: bool = _one_of(True, bool)
    tuned_for: float | None = _setting(None, as_alpha)
    using: tuple[str, ...] = attrs.field(default=(), converter=as_columns)
    even_for: float | None = _setting(None, as_alpha)
    corrected: bool = _one_of(False, bool)
    transform: Any = _by_output(as_transforms)
    lower: Any = _by_output(as_lower)
    upper: Any = _by_output(as_upper)
    tuning: float = attrs.field(default=0.2, converter=_as_part)
    test: float = attrs.field(default=0.4, converter=_as_part)
    seed: int = _setting(0, lambda seed: as_count(seed, "The seed", least=0))
    order: str | bool | None = _one_of(None, str | bool | None)
    groups: str | None = _one_of(None, str | None)
    gap: int | None = _setting(None, lambda gap: as_count(gap, "The gap", least=0))
    online: bool | None = _one_of(None, bool | None)
    pooled: bool = _one_of(False, bool)
    by_eye: bool = _one_of(False, bool)
    weights: str | None = _one_of(None, str | None)
    quick: bool = _one_of(True, bool)
    reading: Mapping[str, Any] = attrs.field(factory=dict, converter=_as_reading, hash=False)

    def __attrs_post_init__(self) -> None:
        if self.tuning + self.test >= 1:
            raise InputError("The shares that tune and test must leave some cases to calibrate.")

    def __repr__(self) -> str:
        usual = Recipe()._settings
        changed = (f"{name}={value!r}" for name, value in self._settings.items() if value != usual[name])
        return f"Recipe({', '.join(changed)})"

    @property
    def _settings(self) -> dict[str, Any]:
        settings = attrs.asdict(self, recurse=False)
        return {name: dict(v) if isinstance(v, Mapping) else v for name, v in settings.items()}

    @property
    def spec(self) -> MethodSpec:
        """The `method`, with its `title` and the `parameters` that it takes."""
        return spec_of(self.method)

    @property
    def has_k(self) -> bool:
        """Whether K does anything."""
        return self.tuned_for is not None or "k" in self.spec.parameters

    @property
    def is_own(self) -> bool:
        """Whether the method is a user's."""
        return self.tuned_for is None and self.spec.is_own

    def replace(self, **changes: Any) -> "Recipe":
        """A copy with some settings changed."""
        return attrs.evolve(self, **changes)

    def tuned(self) -> "Recipe":
        """With the winner of `tune`: what `cp4gen calibrate` and Export use unless a method is chosen."""
        return self.replace(k=None, tuned_for=self.alpha)

    def to_json(self) -> str:
        """Versioned JSON with every setting, which later releases will read."""
        if not isinstance(self.method, str) or not isinstance(self.fitter, str):
            raise InputError("A recipe that holds your own method or fitter cannot be saved: that is code.")
        document = {"format": RECIPE_FORMAT, "version": RECIPE_VERSION} | self._settings
        return json.dumps(document, indent=1) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_json()` to a file, for `Recipe.load` and the commands' `--recipe`."""
        write_atomically(path, self.to_json())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Recipe":
        """The recipe that `to_json` wrote. A setting that is left out takes its default."""
        settings, known = recipe_settings(text), attrs.fields_dict(cls)
        if unknown := sorted(settings.keys() - known):
            raise InputError(f"A recipe has no setting {unknown[0]}. It has {', '.join(known)}.")
        return cls(**settings)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        """The recipe in a file that `save`, or the dashboard, wrote."""
        return cls.from_json(content_of(path))


def space_of(recipe: Recipe, data: Forecasts) -> Space:
    def listed(setting: Any) -> Any:
        if not isinstance(setting, Mapping):
            return setting
        if unknown := sorted(setting.keys() - set(data.outputs)):
            raise InputError(f"There is no output named {unknown[0]}. Choose from {', '.join(data.outputs)}.")
        return [setting.get(name) for name in data.outputs]

    return Space.of(data, *map(listed, (recipe.transform, recipe.lower, recipe.upper)))
