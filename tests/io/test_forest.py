import numpy as np
import pandas as pd
import pytest

from cp4gen import InputError
from cp4gen.core.schema import check_made_alike
from cp4gen.io.datasets.forest import ForestSampler, forest_forecasts


def table(n=400):
    random = np.random.default_rng(0)
    x, kind = random.uniform(-1, 1, n), random.choice(["low", "high"], n)
    y = 3 * x + 10 * (kind == "high") + random.normal(0, 0.3, n)
    return pd.DataFrame({"x": x, "kind": kind, "y": y, "z": -1000 * y})


def test_members_are_training_rows_and_cases_never_are():
    rows = table()
    rows.loc[:9, "y"] = np.nan
    data = forest_forecasts(rows, ["y", "z"], members=40)
    training = rows.drop(data.labels["row"].astype(int) - 1)
    assert (len(training), len(data), len(data.observed())) == (195, 205, 195)
    assert np.isin(data.ensembles[:, :, 0], training["y"]).all()
    assert not np.isin(data.observations[:, 0], data.ensembles[:, :, 0]).any()
    np.testing.assert_array_equal(data.ensembles[:, :, 1], -1000 * data.ensembles[:, :, 0])


def test_the_forest_uses_numbers_and_categories():
    data = forest_forecasts(table(), ["y"], ["x", "kind"])
    assert np.std(data.ensembles.mean(axis=1) - data.observations) < 1
    assert data.digest == forest_forecasts(table(), ["y"], ["x", "kind"]).digest


def test_members_keep_both_modes_and_a_refit_forgets():
    random = np.random.default_rng(0)
    X, sampler = random.uniform(size=(400, 1)), ForestSampler(leaf=20)
    members = sampler.fit(X, random.choice([-5.0, 5.0], 400)).sample(X, 20)
    assert np.unique(members).tolist() == [-5, 5]
    assert np.mean(members > 0) == pytest.approx(0.5, abs=0.06)
    assert (sampler.fit(X, np.ones(400)).sample(X, 5) == 1).all()


@pytest.mark.parametrize(
    ("targets", "inputs", "message"),
    [
        (["kind"], ["x"], "is text"),
        (["y"], ["y"], "both"),
        (["y"], [], "one input"),
        (["w"], None, "named w"),
    ],
)
def test_bad_columns_are_refused(targets, inputs, message):
    with pytest.raises(InputError, match=message):
        forest_forecasts(table(), targets, inputs)


def test_a_row_gets_the_same_members_wherever_it_stands():
    rows, new = table(), table(20)
    forward, backward = (forest_forecasts(rows, ["y"], ["x", "kind"], new=t) for t in (new, new[:4:-1]))
    np.testing.assert_array_equal(forward.ensembles[:4:-1], backward.ensembles)


def test_a_forest_from_another_table_is_told_apart():
    first, other = (forest_forecasts(rows, ["y"], ["x"]).reading for rows in (table(), table(300)))
    check_made_alike(first, forest_forecasts(table(), ["y"], ["x"], new=table(5)).reading)
    with pytest.raises(InputError, match="another forest"):
        check_made_alike(first, other)


def test_a_code_is_no_target():
    rows = table()
    rows.loc[:9, "y"] = -9999
    data = forest_forecasts(rows, ["y"], ["x"])
    assert data.ensembles.min() > -10 and len(data) - len(data.observed()) == 10
