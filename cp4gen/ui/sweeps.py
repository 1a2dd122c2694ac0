"""The study's sweeps over K, fitted a little at a time so that pages can draw as results arrive."""

import dataclasses
import time
from typing import Literal, NamedTuple

from cp4gen._parallel import run_all
from cp4gen.calibration.ranks import cases_needed
from cp4gen.evaluation.scored_split import ScoredSplit
from cp4gen.evaluation.sweep import Sweep, k_grid, recommended_k
from cp4gen.methods import CP4Gen
from cp4gen.ui import cache
from cp4gen.ui.study import Study

Part = Literal["test", "tuning"]
_FULL_GRID, _COARSE_GRID, _LARGE_VALUES = 60, 16, 1_500_000
PATIENCE = 0.8


class Progress(NamedTuple):
    """A sweep's rows so far, in the order of K, and the share of them that is done."""

    rows: list[dict[str, float]]
    done: float


def ks_of(study: Study) -> list[int]:
    """Every K, or a coarse grid where the data is large."""
    large = study.parts.observed.ensembles.size * study.dimensions > _LARGE_VALUES
    return k_grid(study.members, _COARSE_GRID if large else _FULL_GRID if study.members <= _FULL_GRID else 30)


def sweep(
    study: Study, fitter: str | None = None, part: Part = "test", patience: float = PATIENCE
) -> Progress:
    """The rows that are ready after about `patience` seconds of fitting. Call again for more.

    The tuning sweep calibrates and measures on the tuning cases alone.
    """
    base = dataclasses.replace(study.plain, k=1, fitter=fitter or study.plain.fitter)
    key, ks = (study.parts.key, "sweep", part, base), ks_of(study)
    if (rows := cache.peek((key, study.alpha))) is not None:
        return Progress(rows, 1.0)
    trials = _trials(study, base, part, patience)
    seconds = 2e-7 * sum(k * len(trial.nested) for k, trial in trials.items()) * study.dimensions
    rows = run_all(_row, [(study, base, part, k, trial) for k, trial in trials.items()], seconds)
    if len(rows) == len(ks):
        cache.cached((key, study.alpha), lambda: rows)
    return Progress(rows, len(rows) / len(ks))


def trial_at(study: Study, k: int) -> ScoredSplit:
    """The test sweep's trial, which holds the measured cases' sets."""
    method = dataclasses.replace(study.plain, k=k)
    return study.cached(*_key(study, method, "test"), compute=lambda: study.thinned(study.trial(method)))


def recommendation(study: Study, patience: float) -> tuple[int | None, float]:
    """The K that the tuning cases favour, if they are enough, and how much of the search is done."""
    if len(study.parts.tuning) < cases_needed(study.alpha):
        return None, 1.0
    rows, done = sweep(study, part="tuning", patience=patience)
    return recommended_k({int(row["k"]): row["volume"] for row in rows}) if done == 1 else None, done


def _key(study: Study, method: CP4Gen, part: Part) -> tuple[str, CP4Gen]:
    """Where no case is thinned out, a sweep's trial is the study's own."""
    whole = part == "test" and len(study.measured_cases()) == len(study.parts.test)
    return "trial" if whole else part, method


def _trials(study: Study, base: CP4Gen, part: Part, patience: float) -> dict[int, ScoredSplit]:
    methods = {k: dataclasses.replace(base, k=k) for k in ks_of(study)}
    found = {k: cache.peek((study.parts.key, *_key(study, method, part))) for k, method in methods.items()}
    missing = [k for k, trial in found.items() if trial is None]
    if missing and patience > 0:
        parts, start = study.parts, time.monotonic()
        split = (parts.calibration, parts.test) if part == "test" else (parts.tuning, parts.tuning)
        ready = cache.held("sweep", (parts.key, base, part), lambda: Sweep(base, *split, list(methods)))
        for wave in ready.waves(missing):
            fitted = run_all(_fit, [(study, ready, methods[k], part) for k in wave], ready.seconds(wave))
            found |= zip(wave, fitted, strict=True)
            if time.monotonic() - start > patience and wave[-1] != missing[-1]:
                break
        else:
            cache.release("sweep")
    return {k: trial for k, trial in found.items() if trial is not None}


def _fit(study: Study, ready: Sweep, method: CP4Gen, part: Part) -> ScoredSplit:
    return study.cached(*_key(study, method, part), compute=lambda: study.thinned(ready.trial(method.k)))


def _row(study: Study, base: CP4Gen, part: Part, k: int, trial: ScoredSplit) -> dict[str, float]:
    key = "row" if part == "test" else "tuning row", dataclasses.replace(base, k=k), study.alpha
    return {"k": k} | study.cached(*key, compute=lambda: trial.measure(study.alpha))
