import dataclasses
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import cp4gen
from benchmarks import compare as benchmark
from cp4gen import PCP, Mahalanobis
from cp4gen.io.datasets.generators import GENERATORS
from cp4gen.study.evaluation.compare import MEASURES, Comparison, pareto_front
from cp4gen.study.evaluation.oracle import Oracle, ScoredOracle
from cp4gen.study.evaluation.verdict import verdict


def comparison(coverage=None, units=None, **volumes):
    def rows(name):
        row = dict.fromkeys([*MEASURES, "seconds"], 1.0) | {"least_coverage": 0.85}
        row |= {"coverage": (coverage or {}).get(name, 0.9), "units": (units or {}).get(name, "")}
        return pd.DataFrame([row | {"volume": volume} for volume in volumes[name]])

    return Comparison({name: rows(name) for name in volumes}, 0.4)


@dataclasses.dataclass(frozen=True)
class OneMember:
    member: int
    name = "One member"

    def fit(self, ensembles):
        return PCP().fit(ensembles[:, [self.member]])


def test_a_split_gives_the_numbers_of_the_public_api():
    data = cp4gen.generate("moons", 300, bias=2)
    recipes = {"PCP": cp4gen.Recipe(method="pcp", corrected=True)}
    rows = cp4gen.Study(data, cp4gen.Recipe(alpha=0.2)).compare(recipes, 2).splits["PCP"]
    for seed, row in rows.iterrows():
        tuning, calibration, test = data.split(0.2, 0.4, 0.4, seed=seed)
        method = cp4gen.correct_bias(PCP(tuning.scale()), tuning)
        sets = cp4gen.SplitConformal(method, 0.2).conformalize(calibration).predict_set(test)
        assert row["coverage"] == sets.contains(test).mean()
        assert [row.volume, row.median_volume] == pytest.approx(
            [sets.volume().mean(), np.median(sets.volume())]
        )


def test_intervals_allow_for_splits_that_share_their_cases():
    """Two equally good methods, whose volume is a quantile of the calibration cases' scores."""
    random, held, winners = np.random.default_rng(0), [], []
    for _ in range(300):
        scores = np.abs(random.normal(size=(2, 500)))
        splits = [np.quantile(scores[:, random.permutation(500)[:200]], 0.9, axis=1) for _ in range(10)]
        both = comparison(**dict(zip("AB", np.transpose(splits), strict=True)))
        row, ratio = both.table().loc["A"], both.ratio("A", "B")
        held.append(row.volume_low < stats.norm.ppf(0.95) < row.volume_high)
        winners.append(not ratio.low < 1 < ratio.high)
    assert 0.88 < np.mean(held) < 0.99
    assert 0.01 < np.mean(winners) < 0.1


@pytest.mark.parametrize(
    ("volumes", "words"),
    [
        ({"Tuned": [2, 2.2, 2.1], "PCP": [1, 1.1, 1.06]}, "PCP has the smallest sets: 50% below Tuned"),
        ({"Tuned": [1, 1.3, 1], "PCP": [1.2, 1, 1.2], "Box": [9, 9, 9]}, "Tuned and PCP is within noise"),
        ({"A": [2, 2], "B": [3, 3], "Oracle": [1, 1]}, "A has the smallest"),
        ({"A": [2, 3], "B": [2, 3]}, "tie"),
        ({"A": [0, 0], "B": [0, 0]}, "no volume"),
        ({"A": [1, 1], "B": [0, 0]}, "B has the smallest"),
        ({"A": [math.inf] * 2, "B": [math.inf] * 2}, "whole space"),
    ],
)
def test_the_verdict_presumes_no_winner(volumes, words):
    assert words in verdict(comparison(**volumes))[0]


def test_sizes_are_compared_only_at_the_target_coverage_and_in_one_unit():
    volumes = {"A": [1, 1], "B": [2, 2], "C": [3, 3]}
    for left_out, note in ({"coverage": {"A": 0.479}}, "A (47.9%)"), ({"units": {"A": "logs"}}, "units: A"):
        found = comparison(**left_out, **volumes)
        assert verdict(found)[0].startswith("B has the smallest sets: 33% below C")
        assert note in verdict(found)[1]
        assert found.table("B").on_front.tolist() == [False, True, False]
    assert math.isnan(found.ratio("A", "B").value)
    assert verdict(comparison({"A": 0.5, "B": 0.6}, **volumes))[0].startswith("Only C reaches")
    assert verdict(comparison({"A": 0.5, "B": 0.7, "C": 0.6}, **volumes)) == (
        "No method reaches its target coverage, so their sizes cannot be compared.",
        "B comes closest, covering 70.0%.",
    )


def test_sets_that_are_small_because_the_errors_grew_do_not_win():
    """The members widen with the errors, which only a score in units of their spread follows."""
    random, growth = np.random.default_rng(0), np.repeat(1.06 ** np.arange(30), 20)
    dates = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=30).repeat(20)})
    values = growth[:, None] * random.normal(size=(600, 21))
    study = cp4gen.Study(cp4gen.Forecasts(values[:, 1:] / 5, values[:, 0], labels=dates))
    found = study.compare({name: cp4gen.Recipe(method=name) for name in ("pcp", "mahalanobis")})
    table = found.table()
    assert table.volume["pcp"] < table.volume["mahalanobis"] and table.coverage["pcp"] < 0.75
    assert verdict(found)[0] == "Only mahalanobis reaches its target coverage."


@pytest.mark.parametrize(("how", "splits"), [({"order": "date"}, 1), ({"groups": "date"}, 3)])
def test_intervals_allow_for_the_cases_of_one_date(how, splits, monkeypatch):
    """Two members that are equally good, with errors that the 10 stations of a date share."""
    monkeypatch.setattr("cp4gen.study.diagnostics.slab.LEAST_CASES", math.inf)  # a slow search
    dates = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=80).repeat(10)})
    recipes = {str(j): cp4gen.Recipe(method=OneMember(j)) for j in (0, 1)}
    random, held = np.random.default_rng(0), []
    for _ in range(40):
        errors = 0.9 * random.normal(size=(80, 2)).repeat(10, axis=0) + 0.436 * random.normal(size=(800, 2))
        data = cp4gen.Forecasts(errors, np.zeros(800), labels=dates)
        study = cp4gen.Study(data, cp4gen.Recipe(tuning=0, test=0.5, pooled=True, **how))
        row = study.compare(recipes, splits).table().loc["1"]
        held.append([row.ratio_low < 1 < row.ratio_high, row.volume_low < 2 * 1.645 < row.volume_high])
    assert np.mean(held, axis=0).min() >= 0.88 and not np.all(held)


def test_the_pareto_front():
    pieces, volumes = np.array([1, 1, 3, 30, 30, np.nan, 0.5]), np.array([9, 8, 4, 4, 3, 1, np.inf])
    assert pareto_front(pieces, volumes).tolist() == [False, True, True, False, True, False, False]


def test_the_oracle_matches_the_closed_form_and_beats_a_method():
    data = cp4gen.generate("gaussian", 2000)
    x, truth = data.features["x"].to_numpy(), GENERATORS["gaussian"].truth
    oracle = Oracle.of(truth, x, data.observations)
    roots = np.abs(np.linalg.det(truth(x).roots[:, 0]))
    exact = 2 * np.pi * roots * np.maximum(3 - np.log(2 * np.pi * roots), 0)
    assert oracle.volumes(3).mean() == pytest.approx(exact.mean(), rel=0.01)
    trial = ScoredOracle(*map(Oracle, np.split(oracle.scores, 2), np.split(oracle.draws, 2)))
    assert trial.measure(0.1)["coverage"] == pytest.approx(0.9, abs=0.035)
    rival = cp4gen.SplitConformal(Mahalanobis()).conformalize(data[:1000]).predict_set(data[1000:])
    assert trial.measure(0.1)["volume"] < rival.volume().mean()
    assert trial.measure(1e-4) == {"coverage": 1, "volume": math.inf}


def test_the_benchmark_reports_on_a_named_file(tmp_path):
    data = cp4gen.generate("gaussian", 200, 4, bias=3)
    np.save(tmp_path / "members.npy", data.ensembles)
    np.save(tmp_path / "outcomes.npy", data.observations)
    files = f"{tmp_path / 'members.npy'}+{tmp_path / 'outcomes.npy'}"
    result = CliRunner().invoke(benchmark.main, [files, "--no-generators", "--splits=1"])
    (row,) = (line.split() for line in result.output.splitlines() if line.startswith("members"))
    over_pcp, _, over_rival = row[1:4]
    # Tuning removes the bias, which the rivals match only once they are corrected too.
    assert float(over_pcp) < 0.6
    assert float(over_rival) > 1.3 * float(over_pcp)
