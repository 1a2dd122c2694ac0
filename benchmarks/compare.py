"""The tuned method against the published ones and against rivals given the same corrections.

    python -m benchmarks.compare                                # the generators
    python -m benchmarks.compare wind.csv log:flu.csv y_hat.npy+y.npy

`log:` takes the log scale, and `+` adds a file of outcomes.
"""

import dataclasses
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import click
import numpy as np
import pandas as pd

import cp4gen
from cp4gen.datasets.generators import GENERATORS
from cp4gen.evaluation.oracle import Oracle, ScoredOracle
from cp4gen.evaluation.scored_split import ScoredSplit
from cp4gen.evaluation.sweep import k_grid
from cp4gen.forecasts import outcomes_of
from cp4gen.methods import METHODS, BiasCorrected
from cp4gen.sets import Method

TUNING_SHARE = 0.25
PUBLISHED = "published"


def volumes(
    data: cp4gen.Forecasts, seed: int, alpha: float, generator: str | None
) -> Iterator[tuple[str, str, float]]:
    """(method, variant, mean volume) on one split.

    Each threshold is read off the cases that are measured, so that all methods have the same coverage.
    """
    tuning, rest = data.split(TUNING_SHARE, 1 - TUNING_SHARE, seed=seed)
    members = data.ensembles.shape[1]

    def volume(method: Method) -> float:
        nested = method.fit(rest.ensembles)
        scores = nested.score(outcomes_of(rest))
        return ScoredSplit(scores, scores, nested, len(data.outputs)).measure(alpha)["volume"]

    tuned = cp4gen.tune(tuning, alpha).method
    yield "tuned", "", volume(tuned)
    rivals = {name: build(1, None) for name, build in METHODS.items() if not name.startswith("cp4gen")}
    rivals |= {f"cp4gen K={k}": cp4gen.CP4Gen(k) for k in k_grid(members, 30) if k < members}
    for name, rival in rivals.items():
        if members > 1 or name != "cp2-pcp":
            scaled = dataclasses.replace(cast(Any, rival), scale=tuning.scale())
            yield name, PUBLISHED, volume(rival)
            yield name, "scaled", (unshifted := volume(scaled))
            yield name, "scaled, bias", volume(cp4gen.correct_bias(scaled, tuning))
            shifted = BiasCorrected(scaled, bias) if (bias := getattr(tuned, "bias", None)) else None
            yield name, "scaled, tuned bias", volume(shifted) if shifted else unshifted
    if generator:
        oracle = Oracle.of(GENERATORS[generator].truth, rest.features["x"].to_numpy(), outcomes_of(rest))
        yield "oracle", "", ScoredOracle(oracle, oracle).measure(alpha)["volume"]


def ratios(found: list[tuple[str, str, float]]) -> dict[str, float | str]:
    """Mean volumes over the better of PCP and best-K CP4Gen. Every best is picked in hindsight."""
    means = pd.DataFrame(found, columns=["method", "variant", "volume"]).groupby(["method", "variant"]).mean()
    table = means["volume"].unstack()
    published = table[PUBLISHED].dropna()
    cp4gens = published.index.str.startswith("cp4gen")
    base = min(published["pcp"], published[cp4gens].min())
    corrected = table.drop(columns="").min(axis=1).dropna()
    return {
        "tuned": table[""]["tuned"] / base,
        "cp4gen": published[cp4gens].min() / base,
        **(published[~cp4gens] / base).to_dict(),
        "oracle": table[""].get("oracle", np.nan) / base,
        "tuned/corrected": table[""]["tuned"] / corrected.min(),
        "best corrected": str(corrected.idxmin()),
    }


def tuning_cost(data: cp4gen.Forecasts, alpha: float) -> float:
    """CPU time to tune up to 1,000 cases, over that of one full K sweep in which half of them calibrate."""
    cases = data[np.random.default_rng(0).permutation(len(data))[:1000]]
    calibration, test = cases.split(0.5, 0.5)
    jobs: list[Callable[[], object]] = [
        partial(cp4gen.tune, cases, alpha),
        partial(cp4gen.sweep_k, calibration, test, alpha=alpha),
    ]
    tune, sweep = (min(timeit.repeat(job, timer=time.process_time, repeat=3, number=1)) for job in jobs)
    return tune / sweep


def read(name: str) -> cp4gen.Forecasts:
    members, _, outcomes = name.removeprefix("log:").partition("+")
    return cp4gen.read(members, outcomes or None, log_scale=name.startswith("log:")).observed()


def report(title: str, rows: dict[str, dict[str, float | str]]) -> None:
    table = pd.DataFrame.from_dict(rows, orient="index").dropna(axis=1, how="all")
    table.loc["geometric mean"] = np.exp(np.log(table.select_dtypes("number")).mean())
    click.echo(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}")


@click.command(help=__doc__)
@click.argument("files", nargs=-1)
@click.option("--splits", default=5, show_default=True, type=click.IntRange(1))
@click.option("--alpha", default=0.1, show_default=True)
@click.option("--generators/--no-generators", default=True, show_default=True)
def main(files: tuple[str, ...], splits: int, alpha: float, generators: bool) -> None:
    warnings.simplefilter("ignore", cp4gen.CP4GenWarning)
    try:
        named = {Path(name.removeprefix("log:").partition("+")[0]).stem: read(name) for name in files}
    except cp4gen.InputError as error:
        raise click.ClickException(str(error)) from None
    click.echo(
        f"Mean volume at {1 - alpha:.0%} coverage over the better of PCP and best-K CP4Gen, {splits} splits."
    )
    click.echo("tuned/corrected is over the best rival given scaling and bias; sweeps is the time to tune.")
    if generators:
        rows = {}
        for name in GENERATORS:
            drawn = [cp4gen.generate(name, seed=seed) for seed in range(splits)]
            found = [row for data in drawn for row in volumes(data, 0, alpha, name)]
            rows[name] = ratios(found) | {"sweeps": tuning_cost(drawn[0], alpha)}
        report("Generators: 1,000 fresh cases of 30 members for each split", rows)
    if named:
        rows = {}
        for name, data in named.items():
            found = [row for seed in range(splits) for row in volumes(data, seed, alpha, None)]
            rows[name] = ratios(found) | {"sweeps": tuning_cost(data, alpha)}
        report("Files", rows)


if __name__ == "__main__":
    main()
