import functools

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cp4gen
from cp4gen import Forecasts, InputError
from cp4gen.cli import main
from cp4gen.core.lead import Lead
from cp4gen.core.methods.bias import Bias
from cp4gen.core.methods.regression import Regression, Term

OFFSETS = np.linspace(-3, 3, 12)


@functools.cache
def stations(days=1460, n=2400):
    """Unit noise about a site's offset, a season and a slope on height. `junk` says nothing."""
    random = np.random.default_rng(0)
    day, site, height = np.sort(random.integers(0, days, n)), random.integers(0, 12, n), random.random(n)
    members = 20 + random.normal(0, 3, (n, 1)) + random.normal(0, 0.2, (n, 6))
    errors = OFFSETS[site] + 2 * np.cos(2 * np.pi * day / 365.25) + 3 * height + random.normal(size=n)
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    labels = pd.DataFrame(
        {"date": dates, "site": [f"{s:03}" for s in site], "junk": random.choice([*"abcdef"], n)}
    )
    return Forecasts(
        members, members.mean(axis=1) + errors, labels=labels, features=pd.DataFrame({"height": height})
    )


@functools.cache
def tuned():
    return cp4gen.tune(stations()[:1400], using=["site", "date", "height", "junk"]).method


def relabelled(cases, **columns):
    return Forecasts(
        cases.ensembles, cases.observations, labels=cases.labels.assign(**columns), features=cases.features
    )


def length(method, cases):
    return cp4gen.SplitConformal(method).conformalize(cases).predict_set(cases).volume().mean()


def test_site_season_and_feature_bring_the_sets_down_to_the_noise():
    assert length(tuned(), stations()[1400:]) == pytest.approx(2 * 1.645, rel=0.08)
    assert {(e.column, e.kind) for e in tuned().effects.shifts} == {
        ("site", "group"), ("date", "season"), ("height", "curve")
    }  # fmt: skip


def test_a_useless_column_costs_nothing_and_a_part_of_a_year_gives_no_season():
    old, new = stations(days=200)[:1200], stations(days=200)[1200:]
    method = cp4gen.tune(old, using=["junk", "date"]).method
    assert not method.effects.shifts
    assert length(method, new) == pytest.approx(length(cp4gen.tune(old).method, new), rel=0.02)


def test_spread_is_learned_where_it_pays():
    random = np.random.default_rng(1)
    noisy = random.random(1500) < 0.2
    members = random.normal(0, 0.1, (1500, 5))
    outcomes = np.where(noisy, 6, 1) * random.normal(size=1500)
    data = Forecasts(members, outcomes, labels=pd.DataFrame({"kind": np.where(noisy, "peak", "plain")}))
    widths = cp4gen.tune(data, using="kind").method.fit(data).factors[:, 0, 0, 0]
    assert 2.5 < widths[noisy].mean() / widths[~noisy].mean() < 7


def test_an_unseen_site_gets_the_common_correction_and_spellings_agree():
    cases = stations()[[2000] * 6]
    shifts = tuned().shifts(relabelled(cases, site=["new", None, "000", 0, 11.0, "011"]))[:, 0]
    assert shifts[0] == shifts[1] and shifts[2] == shifts[3] and shifts[4] == shifts[5]
    assert shifts[[2, 4]] - shifts[0] == pytest.approx(OFFSETS[[0, 11]], abs=0.4)
    as_dates = relabelled(cases, date=pd.to_datetime(cases.labels.date))
    assert np.array_equal(tuned().shifts(as_dates), tuned().shifts(cases))


def test_a_missing_or_unreadable_column_is_named():
    cases = stations()[:5]
    with pytest.raises(InputError, match="using site, date, height, junk, and bare arrays"):
        tuned().fit(cases.ensembles)
    with pytest.raises(InputError, match="no column named height"):
        tuned().fit(Forecasts(cases.ensembles, labels=cases.labels))
    with pytest.raises(InputError, match=r"Column date held dates.*'Tuesday'"):
        tuned().fit(relabelled(cases, date="Tuesday"))


def test_columns_reach_the_method_through_wrappers_procedures_and_files(tmp_path):
    old, calibration, test = stations()[:1400], stations()[1400:2000], stations()[2000:]
    inner = cp4gen.tune(old, using=["site", "date", "height"], transform="sqrt", lower=0).method
    for method in inner, cp4gen.Even(inner), cp4gen.BiasCorrected(tuned(), Bias((0,), (0.1,), ((0,),))):
        for procedure in cp4gen.SplitConformal(method), cp4gen.ConditionalConformal(method):
            features = {"features": cp4gen.FeatureMap("groups", "junk")} if "Cond" in repr(procedure) else {}
            procedure.conformalize(calibration, **features).save(tmp_path / "saved.json")
            loaded = cp4gen.load(tmp_path / "saved.json")
            sets = loaded.predict_set(test[:100])
            assert loaded.method == method and sets.contains(test[:100]).mean() > 0.8
            assert np.ptp(sets.bounds(), axis=2).mean() < 4.5  # without the columns, 8
    study = cp4gen.Study(stations(), cp4gen.Recipe(tuned_for=0.1, k=None, using=["site"], order="date"))
    assert (
        "using site" in study.method.name
        and study.measure()["volume"] < 0.85 * study.replace(using=()).measure()["volume"]
    )


def test_the_commands_offer_the_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = stations()
    table = pd.concat([data.labels, pd.DataFrame(data.ensembles[:, :, 0]).add_prefix("t_m")], axis=1)
    table.assign(t_obs=data.observations[:, 0]).to_csv("old.csv", index=False)
    table[:5].drop(columns="site").to_csv("new.csv", index=False)

    def run(line):
        return CliRunner().invoke(main, line.split())

    assert "Only tuning" in run("calibrate old.csv -o cal.json --using site -k 2").stderr
    done = run("calibrate old.csv -o cal.json --using site --using date")
    assert "using site and date" in done.stdout and "the names in site" in done.stderr
    assert run("predict cal.json old.csv -o sets.csv").exit_code == 0
    assert "named site" in run("predict cal.json new.csv").stderr


def test_a_bias_that_later_cases_contradict_is_not_learned():
    random = np.random.default_rng(0)
    week = np.repeat(np.arange(10), 40)
    members = random.normal(size=(400, 8))
    outcomes = np.where(week < 2, 8, 0) + random.normal(size=400) + 0.5 * (week < 4)
    dates = pd.DataFrame({"issued": pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * week, "D")})
    shuffled = Forecasts(members, outcomes, labels=dates)[random.permutation(400)]
    dated, undated = cp4gen.tune(shuffled), cp4gen.tune(shuffled, time=False)
    assert (dated.time, undated.time) == ("issued", None)
    assert set(dated.table.bias) == {"none"} and "mean" in set(undated.table.bias)


def weekly(weeks, errors, hours=0):
    """Forty sites a week, whose outcomes miss the members by that week's error."""
    random, week = np.random.default_rng(0), np.repeat(weeks, 40)
    labels = pd.DataFrame({"issued": pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * week, "D")})
    outcomes = np.repeat(errors, 40) + random.normal(size=len(week))
    return Forecasts(random.normal(size=(len(week), 20)), outcomes, labels=labels, lead=Lead(hours))


def test_a_passing_spell_is_not_taken_for_a_bias():
    data = weekly(np.arange(30), 4 * np.cos(np.arange(30) * np.pi / 12))
    tuned = cp4gen.Study(data, cp4gen.Recipe().tuned())
    assert not tuned.method.shifts(data).any()
    spell = cp4gen.tune(tuned.tuning, time=False).method
    sets = cp4gen.SplitConformal(spell).conformalize(tuned.calibration).predict_set(tuned.test)
    assert tuned.sets.volume().mean() < 0.7 * sets.volume().mean()


@pytest.mark.parametrize(
    ("weeks", "hours", "shift"), [(1, 0, 3), (9, 0, 0), (10, 0, 3), (19, 336, 0), (20, 336, 3)]
)
def test_a_bias_needs_ten_times_a_lead_apart_unless_the_date_never_varies(weeks, hours, shift):
    data = weekly(np.arange(weeks), np.full(weeks, 3), hours)
    assert cp4gen.tune(data).method.shifts(data).mean() == pytest.approx(shift, abs=0.4)


def test_a_learned_slope_is_not_followed_beyond_the_tuning_cases():
    random = np.random.default_rng(0)
    members = random.uniform(0, 1, (300, 1)) + random.normal(0, 0.01, (300, 5))
    method = cp4gen.tune(Forecasts(members, 6 * members.mean(axis=1) + random.normal(0, 0.1, 300))).method
    assert method.shifts([[0.5], [1000], [-1000]])[:, 0] == pytest.approx([2.5, 5, 0], abs=0.15)


def test_left_out_residuals_are_those_of_refitting():
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=40), random.normal(size=40), random.uniform(0.5, 1, 40)
    design = np.column_stack([np.ones(40), x])

    def refitted(rows, cases):
        return np.polyval(np.polyfit(x[rows], y[rows], 1, w=np.sqrt(weights[rows])), x[cases])

    alone = Regression(design, y, weights).fit([0, 1], []).left_out
    assert alone == pytest.approx([y[i] - refitted(np.arange(40) != i, i) for i in range(40)], abs=1e-5)
    early = refitted(slice(25), slice(25))
    later = Regression(design, y, weights, (25, 40)).fit([0, 1], []).left_out[25:]
    assert later == pytest.approx(
        y[25:] - refitted(slice(25), slice(25, 40)).clip(early.min(), early.max()), abs=1e-5
    )


def test_groups_are_shrunk_as_random_effects_are():
    """With 4 cases a group and equal variances, the best linear predictor is 4/5 of a group's mean."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(2000), 4)
    y = random.normal(size=2000)[groups] + random.normal(size=8000)
    term = Term("site", groups)
    effects = Regression(np.ones((8000, 1)), y, np.ones(8000)).fit([], [term]).terms[term]
    assert effects == pytest.approx(0.8 * y.reshape(-1, 4).mean(axis=1), rel=0.03)
