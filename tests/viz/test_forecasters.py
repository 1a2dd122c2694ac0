"""The back-test's and the raw ensemble's charts."""

import numpy as np
import pandas as pd
import pytest

from cp4gen.study.evaluation.intervals import RAW
from cp4gen.viz.figures.intervals import draw_interval_scores
from cp4gen.viz.figures.through_time import draw_coverage, draw_sizes


def test_a_size_of_zero_is_a_named_gap_on_a_log_axis():
    table = pd.DataFrame({"time": list("abc"), "cases": 1, "median_volume": [0.1, 0, 10]})
    figure = draw_sizes({"Frozen": (table, "#000000")}, "length")
    np.testing.assert_array_equal(figure["data"][0]["y"], [0.1, np.nan, 10])
    assert "a gap is 0" in figure["layout"]["annotations"][0]["text"]


def sizes_at(times):
    table = pd.DataFrame({"time": times, "cases": 1, "median_volume": 1.0})
    return draw_sizes({"Frozen": (table, "#000000")}, "length")


def test_dates_lie_on_a_date_axis():
    figure = sizes_at(times := ["2024-01-05", "2024-01-05T12:00:00", "2024-11-30"])
    assert (figure["layout"]["xaxis"]["type"], figure["data"][0]["x"]) == ("date", times)


@pytest.mark.parametrize("spelling", ["{}", "202401{}", "2024-02-{}"])
def test_times_that_are_not_all_dates_get_evenly_spaced_labels(spelling):
    times = [spelling.format(day) for day in range(21, 31)]
    axis = sizes_at(times)["layout"]["xaxis"]
    assert (list(axis["tickvals"]), axis["ticktext"]) == ([1, 5, 9], times[1::4])


def test_a_single_period_has_its_date_and_a_target_line():
    table = pd.DataFrame({"time": ["2024-01-05"], "cases": 1, "coverage": 1.0})
    figure = draw_coverage({"Frozen": (table, "#000000")}, 0.1)
    assert figure["layout"]["xaxis"]["ticktext"] == ["2024-01-05"] and np.ptp(figure["data"][0]["x"]) > 0


def test_each_output_s_bars_add_up_to_its_score_over_the_raw_ensemble_s():
    rows = [("a", RAW, 1, 4), ("a", "PCP", 2, 3), ("b", RAW, 10, 20), ("b", "PCP", 30, 30)]
    table = pd.DataFrame(rows, columns=["output", "method", "width", "interval_score"])
    width, misses = draw_interval_scores(table, {})["data"]
    assert (list(width["x"]), list(misses["x"])) == ([0.25, 0.5, 0.5, 1.5], [0.75, 0.25, 0.5, 0])
