"""What stands beside `Study.compare`: its table, what chance alone gives, and other targets."""

from collections.abc import Mapping

import pandas as pd

from cp4gen.calibrate.ranks import cases_needed
from cp4gen.core.geometry.earth import area_unit
from cp4gen.core.methods.levelled import level_for
from cp4gen.core.words import counted, round_number
from cp4gen.study import repeats
from cp4gen.study.aspect import Aspect
from cp4gen.study.evaluation.compare import Comparison
from cp4gen.study.evaluation.evenness import worst_by_chance
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import cached_call

_ALPHAS, _CURVE_SPLITS = (0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02), 3


class Comparing(Aspect):
    def table(
        self, title: str, comparison: Comparison, recipes: Mapping[str, Recipe], against: str | None = None
    ) -> pd.DataFrame:
        """This data's rows of `cp4gen.compare`'s table, which says all that its numbers depend on."""
        study, table = self.study, comparison.table(against).drop(columns="on_front")
        factor, unit = cached_call(self.store, area_unit, study.data) or (1, "data units")
        plain, sizes = table["units"] == "", [name for name in table if "volume" in str(name)]
        table.loc[plain, sizes] *= factor
        table = table.assign(
            units=table["units"].mask(plain, unit),
            alpha=study.alpha,
            settings=[_settings(recipes.get(name), rows) for name, rows in comparison.splits.items()],
            correction=[_correction(recipes.get(name)) for name in comparison.splits],
            splits=[len(rows) for rows in comparison.splits.values()],
            split=self.split,
        ).reset_index()
        table.insert(0, "data", title)
        return table

    @property
    def split(self) -> str:
        """How each split divides the cases. Large data is compared on a sample."""
        how, (tuning, calibration, test) = self.study.splitting, repeats.Split(self.study.fits).sizes()
        way = f"{how}, from seed {how.seed}" if self.study.parts.is_dealt else how
        return (
            f"{way}: of {counted(len(self.study.observed), 'case')}, {tuning:,} tune, "
            f"{calibration:,} calibrate and {test:,} test"
        )

    @property
    def curve_splits(self) -> int:
        """How many `by_target` averages."""
        return min(_CURVE_SPLITS, repeats.count_of(self.study.parts))

    @property
    def worst_by_chance(self) -> float:
        """The coverage of the worst tenth of the test cases that chance alone would give."""
        return worst_by_chance(repeats.Split(self.study.fits).sizes()[2], self.study.alpha)

    def as_compared(self, recipe: Recipe) -> Recipe:
        """With the `level` that a comparison gives HD-PCP, CP2-PCP and Box."""
        return recipe.replace(level=level_for(self.study.alpha))

    def oracle_volume(self, generator: str | None) -> float | None:
        """The mean volume of the true density's level sets on the study's own split, where it is known."""
        if not generator or not repeats.has_oracle(self.study.fits):
            return None
        scored, _ = repeats.oracle(repeats.Split(self.study.fits), generator)
        return scored.measure(self.study.alpha)["volume"]

    def by_target(self, recipes: Mapping[str, Recipe], generator: str | None = None) -> pd.DataFrame:
        """Each method's mean volume (columns), at the targets that the calibration cases can reach (rows)."""
        study, volumes = self.study, {}
        for alpha in (each for each in _ALPHAS if cases_needed(each) <= len(study.calibration)):
            found = repeats.measured(study.fits, recipes, alpha, self.curve_splits, generator, study.progress)
            volumes[1 - alpha] = {name: each["volume"].mean() for name, each in found.items()}
        return pd.DataFrame.from_dict(volumes, orient="index")


def _settings(recipe: Recipe | None, rows: pd.DataFrame) -> str:
    """What is chosen afresh on each split is given as a range."""
    if recipe is None:
        return "knows the true density"
    words = [f"tuned for α = {recipe.tuned_for:g}"] if recipe.tuned_for else []
    for name, column in ("K =", rows["k"]), ("nugget", rows["nugget"]):
        if ends := sorted({column.min(), column.max()} if column.notna().any() else ()):
            words.append(f"{name} {'–'.join(map(round_number, ends))}")
    return ", ".join(words + ([f"even for α = {recipe.even_for:g}"] if recipe.even_for else []))


def _correction(recipe: Recipe | None) -> str:
    if recipe is None or recipe.tuned_for:
        return "scale and bias correction as tuned" if recipe else ""
    scale = "scaled, " if recipe.scale else "unscaled, "
    return ("" if recipe.is_own else scale) + ("bias corrected" if recipe.corrected else "no bias correction")
