import json
import subprocess
import sys

import numpy as np
import pytest

import cp4gen
from cp4gen import Bounded, CP4Gen, InputError, Recipe, SplitConformal, Study, Transformed
from cp4gen.study.store import BoundedStore, cached_call

WEATHER = cp4gen.read_sample("seattle_2d")
FULL = Recipe(
    k=2, alpha=0.2, fitter="em", nugget=0.01, transform={"wind": "sqrt"}, lower=[None, 0.3], upper=40,
    tuning=0.1, test=0.5, order="date", reading={"missing": [-99]},
)  # fmt: skip


def test_a_study_is_the_steps_done_by_hand():
    study, (tuning, calibration, test) = Study(WEATHER, FULL), WEATHER.split(0.1, 0.4, 0.5, order="date")
    roots = cp4gen.Forecasts(np.dstack([tuning.ensembles[..., 0], np.sqrt(tuning.ensembles[..., 1])]))
    method = Bounded(Transformed(CP4Gen(2, "em", 0.01, roots.scale()), [None, "sqrt"]), [None, 0.3], [40, 40])
    sets = SplitConformal(method, 0.2).conformalize(calibration).predict_set(test)
    assert study.method == method
    assert study.measure()["coverage"] == sets.contains(test).mean()
    assert study.measure()["volume"] == pytest.approx(sets.volume().mean(), rel=0.005)
    np.testing.assert_array_equal(study.predictor.predict_set(test).bounds(), sets.bounds())
    assert Study(WEATHER, FULL).sweep([1, 2]).iloc[1].to_dict() == {"k": 2} | study.measure()


def test_a_sweep_is_sweep_k_and_the_tuning_cases_choose_k():
    study = Study(cp4gen.generate("modes-2d", 500, 12), Recipe(k=None, nugget=1e-3))
    settings = {"nugget": 1e-3, "scale": study.tuning.scale()}
    assert study.sweep().equals(cp4gen.sweep_k(study.calibration, study.test, **settings))
    volumes = cp4gen.sweep_k(study.tuning, study.tuning, **settings).set_index("k")["volume"]
    assert study.k == volumes.index[volumes <= 1.02 * volumes.min()][0]
    tuned = study.replace(tuned_for=0.1)
    assert tuned.method == cp4gen.tune(study.tuning).method
    assert tuned.sweep([tuned.k]).loc[0, "volume"] == tuned.measure()["volume"]


def test_drift_and_cross_conformal_need_no_dashboard():
    data = cp4gen.generate("gaussian", 600, 8)
    drifting = cp4gen.Forecasts(data.ensembles, data.observations + np.linspace(0, 3, 600)[:, None])
    assert not Study(data).drift(True).fired
    found = Study(drifting, Recipe(order=True)).drift()
    assert found.fired and found.periods["coverage"].iloc[-1] < 0.7
    table = Study(data, Recipe(k=1)).cross_conformal(data.features, data.observations, 80, 2).table(0.2)
    assert table["fits"].tolist() == [1, 2] and (table["coverage"] > 0.6).all()
    code = "import sys, cp4gen; cp4gen.Study(cp4gen.generate('moons', 50)); print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_recipe_is_frozen_and_survives_json_and_its_repr(tmp_path):
    FULL.save(tmp_path / "recipe.json")
    for copy in Recipe.load(tmp_path / "recipe.json"), eval(repr(FULL)):
        assert copy == FULL and hash(copy) == hash(FULL)
    with pytest.raises(AttributeError):
        FULL.k = 3
    with pytest.raises(TypeError):
        FULL.transform["wind"] = None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "Upgrade"),
        ({"format": "cp4gen-calibration"}, "not a saved cp4gen recipe"),
        ({"clusters": 3}, "no setting clusters"),
        ({"k": 2.5}, "whole number"),
        ({"scale": "false"}, "scale cannot be"),
        ({"method": ["pcp"]}, "must be one of"),
        ({"tuning": 0.6}, "leave some cases"),
        ({"lower": {"rain": 0}}, "no output named rain"),
        ({"upper": 20}, "temp_max is 2.*beyond its upper limit"),
        ({"transform": "log1p"}, "temp_max is -"),
    ],
)
def test_a_wrong_recipe_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Study(WEATHER, Recipe.from_json(json.dumps(json.loads(Recipe().to_json()) | change)))


def test_the_store_stays_within_its_budget():
    store, made = BoundedStore(5_000_000), []

    def make(number, size=125_000):
        made.append(number)
        return {"view": np.zeros(size)[:5]}

    for number in [*range(20), 19, 16, 15]:
        cached_call(store, make, number)
    assert made == [*range(20), 15]
    for number in "a", "a", "b", "a":
        cached_call(store, make, number, size=10**6)
    assert made[21:] == ["a", "b", "a"]


def test_the_split_is_told_in_the_singular_for_one_case():
    data = cp4gen.generate("arc", 100)
    assert Study(data).split_in_words == "Split at random: 20 cases tune, 40 calibrate and 40 test."
    assert Study(data[:3]).split_in_words == "Split at random: 1 case tunes, 1 calibrates and 1 tests."
