"""Quantile forecasts, from arrays and from every layout that publishes them."""

import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.stats import norm

from cp4gen import CP4Gen, Forecasts, InputError, SplitConformal, read
from cp4gen.core.schema import check_made_alike

LEVELS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
NINE = np.arange(1, 10) / 10
CENTRE = np.random.default_rng(0).normal(50, 10, (12, 2))
QUANTILES = norm.ppf(LEVELS[:, None], CENTRE[:, None], 2)
TRUTH = (CENTRE + 1).round(2)
DAYS = pd.date_range("2025-01-04", periods=12, freq="7D")


def file(table):
    return "f.csv", table.to_csv(index=False).encode()


def check(data, d=1):
    """A Gaussian's quantiles give its quantiles at 30 evenly spaced levels."""
    wanted = norm.ppf((np.arange(30)[:, None] + 0.5) / 30, CENTRE[:, None, :d], 2)
    np.testing.assert_allclose(np.sort(data.ensembles, axis=1), wanted, rtol=1e-6)
    np.testing.assert_array_equal(data.observations, TRUTH[:, :d])
    assert any("made from" in note and ("fixed shuffle" in note) == (d > 1) for note in data.notes)


def test_arrays_in_any_order_and_with_gaps_or_crossings():
    check(Forecasts.from_quantiles(QUANTILES[:, :, 0], LEVELS, TRUTH[:, 0]))
    check(Forecasts.from_quantiles(QUANTILES.swapaxes(1, 2), LEVELS, TRUTH, axes="case output quantile"), 2)
    check(Forecasts.from_quantiles(QUANTILES[:, ::-1], LEVELS[::-1], TRUTH), 2)
    spoiled = QUANTILES[:, [0, 2, 1, 3, 4]]
    spoiled[0, 4, 1] = np.nan
    check(Forecasts.from_quantiles(spoiled, LEVELS, TRUTH), 2)


@pytest.mark.parametrize("levels", [LEVELS[:4], LEVELS * 100, [0.1, 0.1, 0.5, 0.7, 0.9]])
def test_bad_levels_are_refused(levels):
    with pytest.raises(InputError, match="5 different levels between 0 and 1"):
        Forecasts.from_quantiles(QUANTILES, levels)


def test_counts_get_no_negative_member():
    assert Forecasts.from_quantiles([[0, 1, 9]], [0.1, 0.5, 0.9]).ensembles.min() == 0


def volume(data):
    predictor = SplitConformal(CP4Gen(k=1)).conformalize(data[:4000])
    sets = predictor.predict_set(data[4000:])
    assert 0.87 < sets.contains(data[4000:]).mean() < 0.93
    return sets.volume().mean()


@pytest.mark.parametrize(("d", "correlation", "within"), [(1, 0, 0.1), (3, 0, 0.5), (3, 0.8, 0.5)])
def test_nine_quantiles_give_about_the_sets_of_thirty_samples(d, correlation, within):
    random = np.random.default_rng(0)

    def noise(*shape):
        return random.multivariate_normal(np.zeros(d), correlation + (1 - correlation) * np.eye(d), shape)

    centre, sd = random.normal(0, 5, (8000, 1, d)), random.uniform(0.5, 2, (8000, 1, 1))
    y, errors = (centre + sd * noise(8000, 1))[:, 0], noise(200) if correlation else None
    made = Forecasts.from_quantiles(norm.ppf(NINE[:, None], centre, sd), NINE, y, errors=errors)
    assert volume(made) == pytest.approx(volume(Forecasts(centre + sd * noise(8000, 30), y)), rel=within)


def test_another_coupling_than_the_calibrations_is_refused():
    plain, coupled = (Forecasts.from_quantiles(QUANTILES, LEVELS, errors=each) for each in (None, CENTRE))
    assert "past errors" in coupled.notes[0]
    check_made_alike(plain.reading, plain[:2].reading)
    with pytest.raises(InputError, match="coupled in another way"):
        check_made_alike(coupled.reading, plain.reading)


@pytest.mark.parametrize(
    "names",
    [
        "0.1 0.25 0.5 0.75 0.9",
        "0,1 0,25 0,5 7.5E-01 ０.９",
        "q10 q25 median q75 q90",
        "p10 p25 p50 p75 p90",
        "10% 25% 50% 75% 90%",
        "X0.1 X0.25 X0.5 X0.75 X0.9",
        "flow_q0.1 flow_q0.25 flow_q0.5 flow_q0.75 flow_q0.9",
        "quantile_0.1 quantile_0.25 quantile_0.5 quantile_0.75 quantile_0.9",
        "ETS-lo-80 ETS-lo-50 ETS ETS-hi-50 ETS-hi-80",
        "lower_80 lower_50 mean upper_50 upper_80",
    ],
)
def test_columns_named_for_levels(names):
    table = pd.DataFrame(QUANTILES[:, :, 0], columns=names.split()).assign(ds=DAYS, item_id=1, y=TRUTH[:, 0])
    check(read(file(table)))


def test_several_outputs_or_several_models():
    columns = {f"h{j + 1}_q{at}": QUANTILES[:, i, j] for j in range(2) for i, at in enumerate(LEVELS)}
    data = read(pd.DataFrame(columns).assign(obs_h1=TRUTH[:, 0], obs_h2=TRUTH[:, 1]))
    check(data, 2)
    assert data.outputs == ("h1", "h2")
    with pytest.raises(InputError, match="one outcome, but quantiles of h1, h2") as caught:
        read(rivals := pd.DataFrame(columns).assign(y=TRUTH[:, 0]))
    check(read(rivals, **caught.value.choices[0].keywords))


def test_members_come_before_their_summaries():
    table = pd.DataFrame(QUANTILES[:, :, 0]).add_prefix("m").assign(q10=0, q90=90, obs=TRUTH[:, 0])
    assert read(table).ensembles.shape == (12, 5, 1)


def rows(column, d=1, spelled=LEVELS):
    case, level, output = np.indices(QUANTILES[:, :, :d].shape).reshape(3, -1)
    columns = {"reference_date": DAYS[case], "horizon": output, column: np.array(spelled)[level]}
    return pd.DataFrame(columns | {"value": QUANTILES[:, :, :d].ravel(), "observed": TRUTH[case, output]})


@pytest.mark.parametrize(
    ("column", "spelled"),
    [
        ("quantile_level", LEVELS),
        ("percentile", [10, 25, 50, 75, 90]),
        ("member", ["q10", "q25", "q50", "q75", "q90"]),
    ],
)
def test_a_column_of_levels(column, spelled):
    check(read(file(rows(column, spelled=spelled))))


def test_a_column_of_levels_under_an_unusual_name_is_asked_about():
    with pytest.raises(InputError) as caught:
        read(rows("tau"))
    check(read(rows("tau"), **caught.value.choices[0].keywords))


def test_a_hubs_quantiles_alone_or_beside_samples():
    hub = rows("output_type_id", 2).assign(output_type="quantile")
    others = [hub[:3].assign(output_type="pmf", output_type_id="stable"), hub[:10:2].assign(horizon=np.nan)]
    check(read(file(pd.concat([hub, *others]))), 2)
    both = file(pd.concat([hub, rows("output_type_id", 2, range(5)).assign(output_type="sample")]))
    assert read(both).ensembles.shape == (12, 5, 2)
    check(read(both, layout="quantiles"), 2)


def test_a_dimension_or_an_array_of_quantiles():
    variables = {"t": (("time", "quantile"), QUANTILES[:, :, 0]), "t_obs": ("time", TRUTH[:, 0])}
    check(read(xr.Dataset(variables, {"quantile": LEVELS})))
    np.savez(content := io.BytesIO(), quantiles=QUANTILES, levels=LEVELS, y=TRUTH)
    check(read(("f.npz", content.getvalue())), 2)
    with pytest.raises(InputError, match="does not state its levels"):
        read(xr.Dataset(variables))


def test_a_header_of_levels_alone():
    assert read(file(pd.DataFrame(QUANTILES[:, :, 0], columns=LEVELS))).ensembles.shape == (12, 30, 1)


def test_bounds_without_a_level_are_not_dropped_in_silence():
    table = pd.DataFrame(QUANTILES[:, ::2, 0], columns=["yhat_lower", "yhat", "yhat_upper"])
    with pytest.raises(InputError, match="Bounds need their level"):
        read(table.assign(ds=DAYS, y=TRUTH[:, 0]))
