import numpy as np
import pandas as pd
import pytest

import cp4gen
from cp4gen import Forecasts
from cp4gen.viz.figures.theme import percent
from cp4gen.viz.viewer.live import case_figure
from cp4gen.viz.viewer.what_if import Case
from tests.app.driving import press

RANDOM = np.random.default_rng(0)
VALUES = 10 ** RANDOM.exponential(1, (400, 1)) * RANDOM.normal(size=(400, 9))
WIDENING = Forecasts(VALUES[:, 1:], VALUES[:, 0])


@pytest.mark.parametrize("page", [None, "export", "diagnose"])
def test_empty_sets_are_warned_of_and_the_offer_mends_them(open_app, words, study_of, page):
    app = open_app(page, uploaded=WIDENING, k=1, nugget="1e-9", alpha=0.2)
    assert "sets are empty" in words(app)
    press(app, "Even the coverage")
    assert not app.exception and app.toggle("even").value and "for certain" not in words(app)
    assert study_of(app).method.level == 0.8 and study_of(app).pcp.method.name == "PCP"


def test_compare_sets_the_worst_tenth_beside_the_volume(open_app, words, study_of, monkeypatch):
    monkeypatch.setattr("cp4gen.study.repeats.REPEATS", 1)
    app = open_app("compare", uploaded=WIDENING, k=1, nugget="1e-9", even="true")
    study = study_of(app)
    tenths = np.array_split(np.argsort(study.test.ensembles.std(axis=(1, 2))), 10)
    even, plain = (
        min(s.covered[each].mean() for each in tenths) for s in (study, study.replace(even_for=None))
    )
    table = study.compare().table()["worst_coverage"]
    assert (table["Even"], table["CP4Gen K-means"]) == (even, plain) and plain < even
    assert "Worst tenth" in words(app) and percent(plain) in words(app)


def test_tuning_that_ends_at_pcp_says_why(open_app, words, study_of):
    app = open_app(data="Modes (2-d)", cases=60, members=8, tuned="true")
    assert study_of(app).k == 8 and "12 tuning cases show no gain" in words(app)


def test_the_sidebar_offers_columns_and_export_says_what_is_saved(open_app, words, study_of):
    site = np.arange(400) % 4
    members = RANDOM.normal(size=(400, 6))
    data = Forecasts(
        members, 10 * site + RANDOM.normal(size=400), labels=pd.DataFrame({"site": [*"abcd"] * 100})
    )
    app = open_app("export", uploaded=data, tuned="true")
    before = study_of(app).measure()["volume"]
    assert not app.multiselect("using").set_value(["site"]).run().exception
    assert study_of(app).measure()["volume"] < before / 4
    assert "holds tuning data" in words(app) and "the names in site" in words(app)
    assert not app.switch_page("pages/explore.py").run().exception


@pytest.mark.parametrize("name", ["25-gaussians", "modes-2d", "helix"])
def test_borrowed_members_are_drawn_and_explained(name):
    study = cp4gen.Study(cp4gen.generate(name, 600, 8), cp4gen.Recipe(tuned_for=0.1, k=None, tuning=0.4))
    figure = case_figure(study, Case.of(study, 2), range(study.dimensions), None)
    _, drawn = (trace for trace in figure["data"] if trace.get("name") == "analogues")
    assert len(drawn["x"]) == 8 * study.method.borrowing.cases
    assert np.isin(drawn["x"].round(9), study.tuning.ensembles[:, :, 0].round(9)).all()
    assert any("analogues (similar cases)" in note["text"] for note in figure["layout"]["annotations"])
