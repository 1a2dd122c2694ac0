"""Sweeps over K, fitted a wave at a time so that a page can draw as results arrive."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.procedure import too_few
from cp4gen.core.arrays import as_count, as_share
from cp4gen.core.errors import InputError, warn
from cp4gen.core.fitters import FITTERS, fitter_of
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.cp4gen import CP4Gen, Series
from cp4gen.core.methods.space import as_asked
from cp4gen.core.methods.wrapping import as_method, core_of
from cp4gen.core.parallel import run_all
from cp4gen.core.schema import Schema
from cp4gen.core.sets import Method
from cp4gen.study.fits import Fits, most_measured
from cp4gen.study.parts import Part, Parts
from cp4gen.study.store import cached, is_cached

Row = dict[str, float]
MOST_KS, _FEWEST_CASES, _PAIR_SECONDS = 30, 100, 2.5e-7
_FULL_GRID, _COARSE_GRID, _LARGE_VALUES = 60, 16, 2_500_000
# Volumes this close to the least count as a tie, which the smaller K wins.
NEAR_TIE = 0.02
_WAVE_SECONDS = 1.0


def ks_of(n: int, members: int, d: int, *, quick: bool) -> list[int]:
    """Every K, or a coarser grid where the members are many or the data is large."""
    if quick and n * members * d * d > _LARGE_VALUES:
        return k_grid(members, _COARSE_GRID)
    return k_grid(members, _FULL_GRID if quick and members <= _FULL_GRID else MOST_KS)


def affordable(cases: int, members: int, d: int, fitter: str, seconds: float) -> tuple[int, int]:
    """The most cases and members whose quick sweep should take that much CPU time. Cases give way first.

    >>> affordable(1000, 30, 2, "em", 30), affordable(3750, 2000, 2, "em", 30)
    ((1000, 30), (100, 500))
    """

    def cost(n: int, size: int) -> float:
        ks = ks_of(n, size, d, quick=True)
        fitting = FITTERS[fitter].seconds * n * size * d * sum(k for k in ks if k < size)
        # Volumes and regions set every piece against every other, on some of the test cases.
        measured = min(0.4 * n, most_measured(size, d))
        return fitting + (_PAIR_SECONDS * measured * sum(k * k for k in ks) if d > 1 else 0)

    while cost(cases, members) > seconds:
        if cases > _FEWEST_CASES:
            cases = max(_FEWEST_CASES, cases * 4 // 5 // 10 * 10)
        else:
            members //= 2
    return cases, members


def sweep(
    fits: Fits,
    family: Callable[[int], Method],
    ks: Sequence[int],
    alpha: float,
    part: Part = "test",
    patience: float = math.inf,
    progress: Callable[[float], object] | None = None,
) -> list[Row]:
    """A row for each K that is ready after about `patience` seconds of fitting. Call again for more."""
    start, methods, rows = time.monotonic(), {k: family(k) for k in ks}, dict[int, Row]()
    size = len(fits.measured_cases(part)) * len(fits.parts.data.outputs)

    def measure(wave: list[int], series: dict[Part, Series], seconds: float) -> None:
        # The large Ks go first, so that no core is left alone with one at the end.
        jobs = [(fits, k, methods[k], alpha, part, series) for k in wave[::-1]]
        rows.update(zip(wave[::-1], run_all(_row, jobs, seconds), strict=True))

    measure([k for k in ks if is_cached(Fits.measure, fits, methods[k], alpha, part)], {}, 0)
    fitted = [k for k in ks if k not in rows and is_cached(Fits.sampled, fits, methods[k], part)]
    measure(fitted, {}, 2e-7 * size * sum(fitted))
    if (missing := [k for k in ks if k not in rows]) and patience > 0:
        core, series, wrap = core_of(methods[missing[0]]), dict[Part, Series](), fits.parts.space.wrap
        if isinstance(core, CP4Gen) and all(wrap(attrs.evolve(core, k=k)) == methods[k] for k in missing):
            used: list[Part] = [part] if part == "tuning" else ["calibration", part]
            series = {each: _series(fits, attrs.evolve(core, k=1), each, tuple(ks)) for each in used}

        def seconds(k: int) -> float:
            # Without a series the method is tuned or evened, which costs some ten plain fits.
            fitting = sum(each.seconds(k) for each in series.values())
            return fitting or 1e-7 * (k + 15) * fits.parts.observed.ensembles.size

        for wave in _waves(missing, seconds):
            measure(wave, series, sum(map(seconds, wave)) + 2e-7 * size * sum(wave))
            if progress:
                progress(len(rows) / len(ks))
            if time.monotonic() - start > patience:
                break
    return [rows[k] for k in ks if k in rows]


@cached
def _series(fits: Fits, method: CP4Gen, part: Part, ks: tuple[int, ...]) -> Series:
    return Series(method, fits.parts.space.working(fits.parts[part]).ensembles, ks)


def _row(fits: Fits, k: int, method: Method, alpha: float, part: Part, series: dict[Part, Series]) -> Row:
    shortcuts = {
        each: partial(lambda ready: fits.parts.space.wrap_fit(ready.fit(k)), ready)
        for each, ready in series.items()
    }
    return {"k": k} | fits.measure(method, alpha, part, shortcuts=shortcuts or None)


def sweep_k(
    calibration: Forecasts,
    test: Forecasts,
    ks: Iterable[int] | None = None,
    alpha: float = 0.1,
    fitter: Any = "kmeans",
    *,
    nugget: float | None = None,
    scale: ArrayLike | None = None,
    progress: Callable[[float], object] | None = None,
    family: Callable[[int], Method] | None = None,
) -> pd.DataFrame:
    """Coverage, volume and complexity at each K, of CP4Gen or of any family of methods.

    Picking K from this table forfeits the guarantee unless both parts come from a tuning split.

    Parameters
    ----------
    calibration, test : Forecasts
        The cases that set each threshold, and those that are measured. Every case needs an outcome.
    ks : iterable of int, optional
        By default from 1 to the number of members.
    alpha, progress
        As for `Recipe` and `Study`.
    fitter, nugget, scale
        As for `CP4Gen`.
    family : callable, optional
        Gives the method for each K, in place of CP4Gen with those settings.

    Returns
    -------
    DataFrame
        A row for each `k`: its `threshold`; `coverage`, with the range `coverage_low` to `coverage_high` of
        95% of splits; the mean `volume`, `complexity` and `regions`; `median_volume`; the mean's sampling
        error, `volume_error`; the share of `empty` sets; and in 1-d the mean number of `intervals`.

    Examples
    --------
    >>> from cp4gen import generate
    >>> table = sweep_k(*generate("25-gaussians").split(0.5, 0.5), ks=[1, 5])
    >>> table.k.tolist(), bool(table.volume[1] < table.volume[0])
    ([1, 5], True)
    """
    alpha = as_share(alpha, "alpha")
    if not isinstance(calibration, Forecasts) or not isinstance(test, Forecasts):
        raise InputError("Give the calibration and test cases as Forecasts(ensembles, observations).")
    wanted = [as_count(k, "K") for k in (range(1, test.ensembles.shape[1] + 1) if ks is None else ks)]
    if not wanted or not len(test):
        raise InputError("A sweep needs at least one K and one test case.")
    method = CP4Gen(1, fitter, nugget, scale)
    if family is not None and (not callable(family) or method != CP4Gen(1)):
        raise InputError("A family is a function from K to a method, which has its own fitter and scale.")
    warn(too_few(len(calibration), alpha))
    part: Part = "tuning" if test is calibration else "test"
    test = Schema.of(calibration, named=set(calibration.outputs) == set(test.outputs)).align(test)
    fits = Fits(Parts.given(calibration, test), None, quick=False)

    def method_at(k: int) -> Method:
        return as_asked(as_method(family(k)) if family else attrs.evolve(method, k=k), calibration)

    rows = sweep(fits, method_at, wanted, alpha, part, progress=progress)
    name = None if family else f"CP4Gen {fitter_of(method.fitter).title}"
    return sweep_table(fits, rows, alpha, name, ends_in_pcp=family is None)


def sweep_table(
    fits: Fits, rows: list[Row], alpha: float, name: str | None, *, ends_in_pcp: bool
) -> pd.DataFrame:
    """With what `plot_sweep` needs to label it."""
    table, last = pd.DataFrame(rows), fits.parts.test.ensembles.shape[1] if ends_in_pcp else None
    table.attrs = {"alpha": alpha, "transforms": fits.parts.space.transforms, "pcp_at": last}
    table.attrs |= {"name": name} if name else {}
    return table


def _waves(ks: list[int], seconds: Callable[[int], float]) -> Iterator[list[int]]:
    """The Ks in runs of about a second's work, between which progress can be shown."""
    wave, total = list[int](), 0.0
    for k in ks:
        wave.append(k)
        if (total := total + seconds(k)) > _WAVE_SECONDS:
            yield wave
            wave, total = [], 0.0
    if wave:
        yield wave


def k_grid(members: int, most: int) -> list[int]:
    """Every K up to `members`, or about `most` of them spread evenly on a log scale."""
    if members <= most:
        return list(range(1, members + 1))
    return sorted({round(k) for k in np.geomspace(1, members, most).tolist()} | {2})


def recommended_k(volumes: dict[int, float]) -> int | None:
    """The smallest K whose mean volume on the tuning cases is near the least; None if none is finite."""
    least = min(volumes.values(), default=np.inf)
    return min(k for k, v in volumes.items() if v <= least * (1 + NEAR_TIE)) if least < np.inf else None
