"""Whether tuned sets are even over random splits, and their size and cost beside an earlier release's.

    PYTHONPATH=earlier python benchmarks/tuning.py --save then.csv taxi log:flu.csv y_hat.npy+y.npy
    python -m benchmarks.tuning --against then.csv taxi log:flu.csv y_hat.npy+y.npy

A name is a sample's or a file's. `log:` takes the log scale, and `+` adds a file of outcomes. A fifth of up
to 3,000 cases tune. The others set the threshold and are measured, so every method covers exactly 90%.
"""

import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

import cp4gen  # only the names that 8547cd4 has too

_MOST_CASES, _MOST_MEASURED = 3000, 400
# A split counts as clearly worse if both the mean and the median volume are over this many times PCP's.
_CLEARLY = 1.1


def title(name: str) -> str:
    return Path(name.removeprefix("log:").partition("+")[0]).stem


def read(name: str) -> cp4gen.Forecasts:
    """In the data's own units."""
    members, _, outcomes = name.removeprefix("log:").partition("+")
    found = cp4gen.read(members, outcomes or None) if "." in members else cp4gen.read_sample(members)
    return found.observed()


def measure(method: cp4gen.Method, pcp: cp4gen.Method, cases: cp4gen.Forecasts) -> dict[str, float]:
    sets = cp4gen.SplitConformal(method).conformalize(cases).predict_set(cases)
    members, covered = cases.ensembles / cases.scale(), sets.contains(cases)
    spreads = np.nanvar(members - np.nanmin(members, axis=1, keepdims=True), axis=1).sum(axis=1)
    low, high = np.quantile(spreads, [0.1, 0.9])
    step = 1 if len(cases.outputs) == 1 else -(-len(cases) // _MOST_MEASURED)
    volumes = sets[::step].rough_volume().values
    plain = cp4gen.SplitConformal(pcp).conformalize(cases).predict_set(cases)[::step].rough_volume().values
    # PCP with a radius for each tenth of spread, set in hindsight to cover as many of its cases.
    balls, tenths = pcp.fit(cases.ensembles), np.searchsorted(np.sort(spreads), spreads) * 10 // len(cases)
    scores, radii = balls.score(np.asarray(cases.observations)), np.zeros(len(cases))
    for rows in (tenths == tenth for tenth in np.unique(tenths)):
        radii[rows] = np.sort(scores[rows])[max(covered[rows].sum(), 1) - 1]
    even = balls[::step].at(radii[::step]).rough_volume().values
    return {
        "narrowest": covered[spreads <= low].mean(),
        "widest": covered[spreads >= high].mean(),
        "empty": np.mean(sets.complexity() == 0),
        "mean": volumes.mean(),
        "median": float(np.median(volumes)),
        "mean over PCP": volumes.mean() / plain.mean(),
        "median over PCP": float(np.median(volumes) / np.median(plain)),
        "mean over even PCP": volumes.mean() / even.mean(),
    }


def one_split(data: cp4gen.Forecasts, log: bool, seed: int) -> dict[str, float]:
    data = data[np.random.default_rng(seed).permutation(len(data))[:_MOST_CASES]]
    assert data.observations is not None
    cases = cp4gen.Forecasts(
        *(np.log1p(each) if log else each for each in (data.ensembles, data.observations))
    )
    tuning, rest = cases[: len(cases) // 5], cases[len(cases) // 5 :]
    start, method = time.process_time(), cp4gen.tune(tuning).method
    row = {"seconds": time.process_time() - start} | measure(method, cp4gen.PCP(tuning.scale()), rest)
    return row | {"clearly worse": min(row["mean over PCP"], row["median over PCP"]) > _CLEARLY}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, required=True)
@click.option("--splits", default=10, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=100, show_default=True, help="The first. The search was designed on 0 to 29.")
@click.option("--save", type=click.Path(), help="Write the table as CSV.")
@click.option("--against", type=click.Path(exists=True), help="A table that an earlier release saved.")
def main(names: tuple[str, ...], splits: int, seed: int, save: str | None, against: str | None) -> None:
    cp4gen.tune(cp4gen.generate("arc", 60))  # loads the kernels
    rows = {}
    for name in names:
        data, log = read(name), name.startswith("log:")
        rows[title(name)] = pd.DataFrame(one_split(data, log, seed + each) for each in range(splits)).mean()
    table = pd.DataFrame(rows).T
    if save:
        table.to_csv(save)
    if against:
        then = pd.read_csv(against, index_col=0).loc[table.index]
        table["widest then"] = then["widest"]
        for column in "mean", "median", "seconds":
            table[f"{column} over then"] = table.pop(column) / then[column]
    table.loc["geometric mean"] = np.exp(np.log(table.filter(like=" over ")).mean())
    click.echo(table.to_string(float_format="{:.3g}".format, na_rep=""))


if __name__ == "__main__":
    main()
