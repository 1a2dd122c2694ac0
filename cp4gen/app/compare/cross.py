"""The Compare page's view of CV+ and Jackknife+ beside split conformal, on the same rows of a table."""

import dataclasses

import numpy as np
import pandas as pd
import streamlit as st

from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import controls
from cp4gen.app.widgets.chart import TALL, chart
from cp4gen.app.widgets.controls import LINKED, keep_within, unseen
from cp4gen.app.widgets.text import Stat, aside, cards, lead, notice, size_word, with_progress
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.geometry.pictures import bands_of, picture_of
from cp4gen.core.words import counted
from cp4gen.study.facade import LEAST_ROWS, CrossExperiment, Recipe, Study, core_of, rows_tested
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.panel import Panel
from cp4gen.viz.figures.sets_1d import Along
from cp4gen.viz.figures.sizes import in_shown_unit
from cp4gen.viz.figures.theme import number, percent
from cp4gen.viz.figures.votes import cross_bands, cross_picture, draw_cross_1d, draw_cross_2d, votes_around
from cp4gen.viz.viewer.ahead import stamp

_FOLDS: dict[str, int | str] = {"CV+, 5 folds": 5, "CV+, 10 folds": 10, "Jackknife+": "loo"}
_MOST_ROWS, _MOST_JACKKNIFE_ROWS = 2000, 200


def show(study: Study) -> None:
    dataset = visitor().dataset
    # A generator's x and outcomes make a plain table.
    table = (study.data.features.to_numpy(), outcomes_of(study.data)) if dataset.generator else dataset.table
    if table is None:
        notice(
            "Cross conformal does not apply to this data. CV+ and Jackknife+ refit the generator without "
            "each fold, and these ensembles came ready-made, so split conformal is the right procedure. "
            "To try it, upload a plain table and let the Data page make ensembles with a forest, or pick one "
            "of the generators. In Python, CrossConformal takes a generator of your own."
        )
        return
    X, y = table
    tested = rows_tested(len(y))
    if len(y) - tested <= LEAST_ROWS:
        notice(f"Only {counted(len(y), 'row')} with an outcome: too few to learn from and test. Add rows.")
        return
    bar = controls.row()
    with bar:
        name = controls.switch(
            "Procedure", list(_FOLDS), "folds", hint="The generator is fitted once for each fold."
        )
        most = min(len(y) - tested, _MOST_JACKKNIFE_ROWS if _FOLDS[name] == "loo" else _MOST_ROWS)
        keep_within("rows", LEAST_ROWS, most)
        rows = st.number_input(
            "Rows to learn from", LEAST_ROWS, most, min(200, most), 10, key="rows", width=150, **LINKED
        )
    study = study.replace(tuned_for=None)
    asked = stamp(study.replace(alpha=Recipe().alpha).key, rows)
    if _FOLDS[name] == "loo" and unseen("jackknife") != asked:
        notice(
            f"Jackknife+ fits the forest {rows} times, once without each row: {rows / 5:.0f} times the cost "
            "of 5 folds, and again whenever the rows or the method change.",
            "warning",
        )
        controls.setter(f"Fit {rows} forests", {"jackknife": asked}, "primary")
        return
    with with_progress(study, "Fitting forests…") as watched:
        found = watched.cross_conformal(X, y, rows, _FOLDS[name])
    short = name.split(",")[0]
    _headline(study, found, remembered(CrossExperiment.table, found, study.alpha), short)
    if study.dimensions <= 2:
        with bar:
            keep_within("row", 1, tested)
            case = st.number_input("Test case", 1, tested, 1, key="row", width=130, **LINKED) - 1
        _draw(study, found, short, case)
    guarantee = found.at(study.alpha).guarantee.promise
    undrawn = " and is drawn only in 1-d and 2-d" if study.dimensions > 2 else ""
    source = ", which learns from x and the outcomes alone" if dataset.generator else ""
    aside(
        f"{short}: {guarantee} A point is in the set if enough rows vote for it, so the set is not a union "
        f"of ellipsoids{undrawn}. Both use {study.method.name} on members from a forest{source}."
    )


def _headline(study: Study, fits: CrossExperiment, figures: pd.DataFrame, name: str) -> None:
    rows, (theirs, ours) = fits.rows, figures["volume"]
    if theirs == np.inf:
        sentence = (
            f"Split conformal has {len(fits.scores)} rows to calibrate on and α = {study.alpha:g} needs "
            f"{study.cases_needed}, so its sets are the whole space. "
            + (f"{name} has {rows}." if ours < np.inf else f"So are those of {name}, with {rows}.")
        )
    elif abs(ours - theirs) <= 0.02 * theirs or not theirs:
        sentence = f"On {rows} rows, {name} and split conformal give sets of about the same size."
    else:
        change = f"{abs(ours / theirs - 1):.0%} {'smaller' if ours < theirs else 'larger'}"
        sentence = (
            f"On {rows} rows, the sets of {name} are {change} than those of split conformal on average."
        )
    lead(sentence, f"One draw of rows, tested on {len(fits.y)} others; another split seed gives another.")
    titles = (
        f"Split conformal: {rows - len(fits.scores)} rows train, {len(fits.scores)} calibrate",
        f"{name}: all {rows} rows do both",
    )
    least = fits.at(study.alpha).least_coverage
    about = "" if len(set(map(len, fits.cross.scores))) == 1 else "about "
    guarantees = f"guarantee {1 - study.alpha:.0%}", f"guarantee {about}{np.floor(100 * least + 1e-9):.0f}%"
    stats = (
        [
            Stat(percent(row["coverage"]), "coverage", guarantee),
            Stat(number(row["volume"]), f"mean {size_word(study)}", f"median {number(row['median_volume'])}"),
            Stat(str(row["fits"]), "fit" if row["fits"] == 1 else "fits"),
        ]
        for row, guarantee in zip(in_shown_unit(figures, study).to_dict("records"), guarantees, strict=True)
    )
    cards(
        [
            (title, theme.method_colour(study.method.name), row)
            for title, row in zip(titles, stats, strict=True)
        ]
    )


def _draw(study: Study, fits: CrossExperiment, name: str, case: int) -> None:
    sets, method = fits.sets(study.alpha)[1], fits.predictor.method
    threshold = fits.threshold(study.alpha)
    split = picture_of(fits.nested[case], threshold, fits.members[case], fits.y[case])
    split = dataclasses.replace(split, transforms=study.transforms)
    members = fits.predictor.generators[0].sample(fits.X[case : case + 1], fits.predictor.members)[0]
    panels = [
        Panel(split, method.name, "<b>Split conformal</b>"),
        Panel(
            cross_picture(sets[case], split, members), method.name, f"<b>{name}</b>, with one fold's members"
        ),
    ]
    if study.dimensions == 2:
        figure = draw_cross_2d(
            panels, study.data.outputs, getattr(core_of(method), "scale", None), votes_around(sets[case])
        )
    else:
        x = fits.X[:, 0] if visitor().dataset.generator else fits.members.mean(axis=(1, 2))
        bands = bands_of(fits.nested, threshold, x, fits.y), cross_bands(sets, x, fits.y)
        panels = [panel._replace(bands=each) for panel, each in zip(panels, bands, strict=True)]
        along = Along("x" if visitor().dataset.generator else "ensemble mean", x[case])
        figure = draw_cross_1d(panels, study.data.outputs[0], along)
    chart(figure, "cross", TALL, label="Both procedures' sets", view=(study.split_key, case))
