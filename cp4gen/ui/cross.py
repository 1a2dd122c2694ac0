"""The Compare page's view of CV+ and Jackknife+ beside split conformal, on the same rows of a table."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import streamlit as st

from cp4gen._arrays import Floats
from cp4gen.calibration.cross import CrossConformal, CrossPredictor
from cp4gen.calibration.cross_sets import CrossSets
from cp4gen.calibration.predictor import scores_of
from cp4gen.calibration.ranks import cases_needed, conformal_rank, conformal_threshold
from cp4gen.datasets.forest import ForestSampler
from cp4gen.forecasts import outcomes_of
from cp4gen.geometry.cross_pictures import cross_bands, cross_picture, votes_around
from cp4gen.geometry.pictures import bands_of, picture_of
from cp4gen.methods import CP4Gen
from cp4gen.plots import theme
from cp4gen.plots.bands import Along
from cp4gen.plots.cross import draw_cross_1d, draw_cross_2d
from cp4gen.plots.panel import Panel
from cp4gen.plots.theme import number, percent
from cp4gen.sets import NestedSets
from cp4gen.ui import cache, controls
from cp4gen.ui.chart import TALL, chart
from cp4gen.ui.controls import LINKED, keep_within
from cp4gen.ui.study import Study
from cp4gen.ui.text import Stat, aside, cards, lead, notice

_FOLDS: dict[str, int | str] = {"CV+, 5 folds": 5, "CV+, 10 folds": 10, "Jackknife+": "loo"}
_LEAST_ROWS, _MOST_ROWS, _MOST_JACKKNIFE_ROWS, _MOST_TEST_ROWS, _MOST_MEMBERS = 10, 2000, 200, 300, 100


class _Fits(NamedTuple):
    """Both procedures on the same test rows, ready for any alpha."""

    X: Floats
    y: Floats
    members: Floats
    nested: NestedSets
    scores: Floats
    predictor: CrossPredictor
    sets: CrossSets


def show(study: Study) -> None:
    table = _table(study)
    if table is None:
        notice(
            "Cross conformal does not apply to this data. CV+ and Jackknife+ refit the generator without "
            "each fold, and these ensembles came ready-made, so split conformal is the right procedure. "
            "To try it, upload a plain table and let the Data page make ensembles with a forest, or pick one "
            "of the generators. In Python, CrossConformal takes a generator of your own."
        )
        return
    X, y = table
    tested = min(len(y) // 3, _MOST_TEST_ROWS)
    if len(y) - tested <= _LEAST_ROWS:
        notice(f"The table has {len(y)} rows with an outcome: too few to learn from and test. Add rows.")
        return
    bar = controls.row()
    with bar:
        name = controls.switch(
            "Procedure", list(_FOLDS), "folds", hint="The generator is fitted once for each fold."
        )
        most = min(len(y) - tested, _MOST_JACKKNIFE_ROWS if _FOLDS[name] == "loo" else _MOST_ROWS)
        keep_within("rows", _LEAST_ROWS, most)
        rows = st.number_input(
            "Rows to learn from", _LEAST_ROWS, most, min(200, most), 10, key="rows", width=150, **LINKED
        )
    # The sidebar's scale and tuning have seen some of these rows, so the scale is one of all rows alike.
    spread = tuple(np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), 1).tolist())
    method = dataclasses.replace(study.plain, scale=None if study.plain.scale is None else spread)
    key = study.parts.key, method, name, rows
    if _FOLDS[name] == "loo" and st.session_state.get("_jackknife") != key:
        notice(
            f"Jackknife+ fits the forest {rows} times, once without each row: {rows / 5:.0f} times the cost "
            "of 5 folds, and again whenever the rows or the method change.",
            "warning",
        )
        st.button(
            f"Fit {rows} forests",
            type="primary",
            on_click=st.session_state.update,
            args=({"_jackknife": key},),
        )
        return
    order = np.random.default_rng(study.parts.splitting.seed).permutation(len(y))[: tested + rows]
    progress = st.empty()
    fits = cache.held(
        "cross",
        key,
        lambda: _fit(
            study,
            method,
            X[order],
            y[order],
            tested,
            _FOLDS[name],
            lambda done: progress.progress(done, "Fitting forests…"),
        ),
    )
    progress.empty()
    sets = dataclasses.replace(fits.sets, needed=rows + 1 - conformal_rank(rows, study.alpha))
    short = name.split(",")[0]
    _headline(study, fits, sets, short, key)
    if study.dimensions <= 2:
        with bar:
            keep_within("row", 1, tested)
            case = st.number_input("Test case", 1, tested, 1, key="row", width=130, **LINKED) - 1
        _draw(study, fits, sets, short, case, method)
    promise = dataclasses.replace(fits.predictor, alpha=study.alpha).guarantee.promise
    undrawn = " and is drawn only in 1-d and 2-d" * (study.dimensions > 2)
    source = ", which learns from x and the outcomes alone" * bool(study.dataset.generator)
    aside(
        f"{short}: {promise} A point is in the set if enough rows vote for it, so the set is not a union of "
        f"ellipsoids{undrawn}. Both use {method.name} on members from a forest{source}."
    )


def _table(study: Study) -> tuple[Floats, Floats] | None:
    """Inputs and outcomes, where there is a plain table. A generator's x and outcomes make one."""
    if study.dataset.generator:
        return study.parts.data.features.to_numpy(), outcomes_of(study.parts.data)
    if study.dataset.table is None:
        return None
    X, y = study.dataset.table
    return X, np.log1p(y) if study.parts.data.log_scale else y


def _fit(
    study: Study,
    method: CP4Gen,
    X: Floats,
    y: Floats,
    tested: int,
    cv: int | str,
    progress: Callable[[float], object],
) -> _Fits:
    progress(0.0)
    size, half = min(study.members, _MOST_MEMBERS), (tested + len(y)) // 2
    # Small leaves hold so few different outcomes that clusters of the members would be degenerate.
    leaf = int(np.clip((len(y) - tested) // 12, 5, 25))
    forest = ForestSampler(leaf=leaf).fit(X[tested:half], y[tested:half])
    scores, members = (
        scores_of(method, forest.sample(X[half:], size), y[half:]),
        forest.sample(X[:tested], size),
    )
    predictor = CrossConformal(ForestSampler(leaf=leaf), method, study.alpha, cv, size).fit_conformalize(
        X[tested:], y[tested:], progress
    )
    sets = predictor.predict_set(X[:tested])
    return _Fits(X[:tested], y[:tested], members, method.fit(members), scores, predictor, sets)


def _headline(study: Study, fits: _Fits, sets: CrossSets, name: str, key: object) -> None:
    split, rows = fits.nested.at(conformal_threshold(fits.scores, study.alpha)), sum(map(len, sets.scores))
    both = split, sets
    figures = cache.held(
        "cross figures",
        (key, study.alpha),
        lambda: [(each.contains(fits.y).mean(), each.rough_volume().values) for each in both],
    )
    theirs, ours = (volumes.mean() for _, volumes in figures)
    if theirs == np.inf:
        sentence = (
            f"Split conformal has {len(fits.scores)} rows to calibrate on and α = {study.alpha:g} needs "
            f"{cases_needed(study.alpha)}, so its sets are the whole space. "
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
    promises = f"promise {1 - study.alpha:.0%}", f"promise 1 − 2α = {1 - 2 * study.alpha:.0%}"
    stats = (
        [
            Stat(percent(coverage), "coverage", promise),
            Stat(number(volumes.mean()), f"mean {study.size_word}", f"median {number(np.median(volumes))}"),
            Stat(str(count), "fit" if count == 1 else "fits"),
        ]
        for (coverage, volumes), promise, count in zip(figures, promises, (1, len(sets.nested)), strict=True)
    )
    cards(
        [
            (title, theme.method_colour(study.plain.name), row)
            for title, row in zip(titles, stats, strict=True)
        ]
    )


def _draw(study: Study, fits: _Fits, sets: CrossSets, name: str, case: int, method: CP4Gen) -> None:
    threshold = conformal_threshold(fits.scores, study.alpha)
    split = picture_of(fits.nested[case], threshold, fits.members[case], fits.y[case])
    members = fits.predictor.generators[0].sample(fits.X[case : case + 1], fits.predictor.members)[0]
    panels = [
        Panel(split, method.name, "<b>Split conformal</b>"),
        Panel(
            cross_picture(sets[case], split, members), method.name, f"<b>{name}</b>, with one fold's members"
        ),
    ]
    if study.dimensions == 2:
        figure = draw_cross_2d(panels, study.axis_names, method.scale, votes_around(sets[case]))
    else:
        x = fits.X[:, 0] if study.dataset.generator else fits.members.mean(axis=(1, 2))
        bands = bands_of(fits.nested, threshold, x, fits.y), cross_bands(sets, x, fits.y)
        panels = [panel._replace(bands=each) for panel, each in zip(panels, bands, strict=True)]
        along = Along("x" if study.dataset.generator else "ensemble mean", x[case])
        figure = draw_cross_1d(panels, study.axis_names[0], along)
    chart(figure, "cross", TALL, label="Both procedures' sets", view=(study.parts.key, case))
