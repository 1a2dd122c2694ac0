"""Whatever a model hands over becomes (cases, members, outputs), with the right outcome beside each."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

from cp4gen import PCP, Forecasts, InputError, SplitConformal, read
from cp4gen.core.axes import by_name
from cp4gen.core.schema import as_new_cases

RANDOM = np.random.default_rng(0)
Y = RANDOM.normal(0, 10, (24, 2))
MEMBERS = Y[:, None] + RANDOM.normal(size=(24, 5, 2))
ORDER = RANDOM.permutation(24)


def check(data, outputs=slice(None)):
    np.testing.assert_array_equal(data.ensembles, MEMBERS[:, :, outputs])
    np.testing.assert_array_equal(data.observations, Y[:, outputs])


def test_axes_in_any_order_and_merged():
    check(Forecasts(MEMBERS.swapaxes(0, 1), Y, axes="member case output"))
    check(Forecasts(MEMBERS.T, Y.T, axes=["outputs", "members", "cases"]))
    check(
        Forecasts(
            MEMBERS.reshape(4, 6, 5, 2).swapaxes(1, 2), Y.reshape(4, 6, 2), axes="case member case output"
        )
    )
    for axes in "case member", "case case output", "case member time":
        with pytest.raises(InputError, match="do not describe"):
            Forecasts(MEMBERS, axes=axes)


def test_other_axes_are_asked_about():
    with pytest.raises(InputError) as caught:
        Forecasts(MEMBERS.swapaxes(1, 2), Y)
    check(Forecasts(MEMBERS.swapaxes(1, 2), Y, **caught.value.choices[0].keywords))
    square = Y + RANDOM.normal(size=(24, 24, 2))
    with pytest.raises(InputError, match="far better with the axes member case output"):
        Forecasts(square, Y)
    assert (
        len(Forecasts(square.swapaxes(0, 1), Y)) == len(Forecasts(RANDOM.normal(size=(24, 24, 2)), Y)) == 24
    )


def test_one_case_where_that_is_unambiguous():
    frame = pd.DataFrame(MEMBERS[0], columns=["u", "v"])[["v", "u"]]
    for data in (
        Forecasts(MEMBERS[0], Y[:1]),
        Forecasts(MEMBERS[0], Y[0], outputs=["u", "v"]),
        Forecasts(frame, outputs=["u", "v"]),
        as_new_cases(MEMBERS[0], 2, None),
        as_new_cases(frame, 2, ("u", "v")),
    ):
        np.testing.assert_array_equal(data.ensembles, MEMBERS[:1])
    assert as_new_cases(MEMBERS[0], 1, None).ensembles.shape == (5, 2, 1)


def test_pandas_objects_are_matched_by_index_and_name():
    members, y = pd.DataFrame(MEMBERS[:, :, 0]), pd.Series(Y[:, 0])
    data = Forecasts(members, y[ORDER], labels=pd.DataFrame({"n": range(24)}).iloc[ORDER])
    check(data, [0])
    assert data.labels["n"].tolist() == list(range(24))
    check(Forecasts(MEMBERS, pd.DataFrame({"v_obs": Y[:, 1], "u": Y[:, 0]}), outputs=["u", "v"]))
    with pytest.raises(InputError, match="index of the outcomes"):
        Forecasts(members, y.set_axis(y.index + 1))
    with pytest.raises(InputError, match="do not name the outputs"):
        by_name(pd.DataFrame(Y, columns=["v", "w"]), ["u", "v"])


def test_xarray_objects_are_matched_by_dimension_and_coordinate():
    coords = {"time": pd.date_range("2025", periods=24), "component": ["u", "v"]}
    members = xr.DataArray(MEMBERS.swapaxes(1, 2), coords, ["time", "component", "sample"])
    y = xr.DataArray(Y, coords)
    check(data := Forecasts(members, y[ORDER, ::-1].T))
    assert data.outputs == ("u", "v")
    with pytest.raises(InputError, match="do not have each of the members' coordinates"):
        Forecasts(members, y[1:])


def test_polars_frames_and_whatever_numpy_takes():
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return MEMBERS

    labels = pl.DataFrame({"site": list("ab") * 12})
    data = Forecasts(Tensor(), pl.DataFrame({"v": Y[:, 1], "u": Y[:, 0]}), outputs=["u", "v"], labels=labels)
    check(data)
    assert data.labels["site"].tolist() == list("ab") * 12
    check(read(Tensor(), Y))
    table = pl.DataFrame({f"m{m}": MEMBERS[:, m, 0] for m in range(5)}).hstack(labels)
    check(read(table, pl.Series("obs", Y[:, 0])), [0])


def test_a_sampler_is_called_in_batches():
    sizes, shares = [], []

    def sample(rows, members):
        sizes.append(len(rows))
        return MEMBERS[rows["row"], :members]

    X, y = pd.DataFrame({"row": range(24)}), pd.DataFrame(Y).iloc[ORDER]
    check(Forecasts.from_sampler(sample, X, y, 5, batch=10, progress=shares.append))
    assert (sizes, shares) == ([10, 10, 4], [10 / 24, 20 / 24, 1])


def test_a_sampler_with_members_first_is_noticed_even_in_a_square_batch():
    def sample(rows, members):
        return MEMBERS[rows].swapaxes(0, 1)

    with pytest.raises(InputError) as caught:
        Forecasts.from_sampler(sample, np.arange(24), Y, 5, batch=5)
    check(Forecasts.from_sampler(sample, np.arange(24), Y, 5, **caught.value.choices[0].keywords))


def test_longitudes_either_side_of_180_are_neighbours():
    places = np.array([[[179.5, 10], [-179.5, 11]], [[-179.5, 10], [-179, 11]], [[10, 10], [120, 11]]])
    data = Forecasts(places, [[-179.8, 10], [179.9, 10], [-100, 10]], outputs=["lon", "lat"])
    np.testing.assert_allclose(data.ensembles[:, :, 0], [[179.5, 180.5], [-179.5, -179], [10, 120]])
    np.testing.assert_allclose(data.observations[:, 0], [180.2, -180.1, -100])
    np.testing.assert_array_equal(Forecasts(places, outputs=["u", "v"]).ensembles, places)


def test_a_calibration_takes_one_case_frames_by_name_and_either_longitude():
    centre = np.array([180, 0])
    members, y = ((centre + part / 10 + 180) % 360 - 180 for part in (MEMBERS, Y))
    predictor = SplitConformal(PCP()).conformalize(Forecasts(members, y, outputs=["lon", "lat"]))
    sets = predictor.predict_set(members)
    assert np.ptp(sets.bounds()[:, 0], axis=1).max() < 5
    assert sets.contains(pd.DataFrame({"lat": y[:, 1], "lon": y[:, 0]})).mean() > 0.9
    np.testing.assert_array_equal(predictor.predict_set(members[0]).bounds(), sets.bounds()[:1])
