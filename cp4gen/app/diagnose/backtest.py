"""The Diagnose page's answer to drift: the record replayed, with a static and an online threshold."""

import numpy as np
import streamlit as st

from cp4gen.app.shell.visitor import remembered
from cp4gen.app.widgets import controls, downloads
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import LINKED
from cp4gen.app.widgets.tables import show_intervals, without_copies
from cp4gen.app.widgets.text import Stat, aside, cards, lead, notice, size_stat, size_word
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.words import counted
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import described
from cp4gen.study.facade import (
    STRATEGIES,
    Backtest,
    Study,
    against_raw,
    has_own_static,
    side_by_side,
)
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.sizes import in_shown_unit
from cp4gen.viz.figures.theme import percent
from cp4gen.viz.figures.through_time import draw_coverage, draw_site, draw_sizes

_ONLINE = {rule.title: name for name, rule in STRATEGIES.items() if name != "frozen"}
_STATIC = STRATEGIES["frozen"].title
_MOST_SITES, _MOST_DRAWN = 2000, 250
_HINT = (
    "Online: the recent scores' quantile, at a level that the misses steer; finite, with nothing to "
    "tune. The others are the published ones. Adaptive conformal's sets can be the whole space."
)


def show(study: Study) -> None:
    ordered = [study.recipe.order] if isinstance(study.recipe.order, str) else []
    if not (columns := list(dict.fromkeys([*ordered, *list(study.data.dates)]))):
        notice(
            "A back-test needs each case's time, and this data has no dates. If a column of numbers "
            "holds it, split in time order by that column in the sidebar. The Seattle samples have dates."
        )
        return
    bar = controls.row()
    with bar:
        time = controls.menu("Time", columns, "time") if columns[1:] else columns[0]
        title = st.selectbox("Threshold", list(_ONLINE), key="strategy", help=_HINT, width=190, **LINKED)
        usual = study.data.lead.steps(study.data.column(time)) + 1
        hint = "The steps until an outcome is known. By default one more than the longest lead time."
        delay = _steps("Delay", "delay", f"suggested: {usual}", hint) or usual
        warm_up = _steps(
            "Warm-up", "warm_up", "automatic", "The steps after the tuning cases that only calibrate."
        )
    with st.spinner("Replaying the record…"):
        static, online = remembered(side_by_side, study, time, delay, warm_up, _ONLINE[title])
    with bar, downloads.menu():
        downloads.calibration_button("The state, to go on with", "online-state.json", online.predictor)
        downloads.button("The back-test, CSV", "backtest.csv", lambda: _csv(static, online))
        st.caption("The Export page and `cp4gen update` add later weeks to it.")
    both = {_STATIC: (static, theme.MUTED), title: (online, theme.method_colour(study.method.name))}
    _headline(study, both, own=has_own_static(study, time, warm_up))
    periods = {name: (in_shown_unit(each.periods(), study), colour) for name, (each, colour) in both.items()}
    (left, right), height = st.columns(2), "max(230px, 50vh - 205px)"
    with left:
        chart(draw_coverage(periods, study.alpha), "kept-up", height, label="Coverage through time")
    with right:
        chart(draw_sizes(periods, size_word(study)), "sizes", height, label="The sets' size through time")
    aside(
        f"A point is a period of about {static.periods()['cases'].median():,.0f} cases, so it has noise. "
        f"Outcomes come {counted(delay, 'step')} late, so the threshold lags a change, and an "
        "online one then grows its sets to make up the misses."
    )
    _site(study, both, height)
    aside(f"{online.predictor.method.name}. {online.predictor.guarantee}")
    if st.toggle("Is it better than the raw ensemble?", key="raw", **LINKED):
        with st.spinner("Replaying each output alone…"):
            table = study.diagnosis.backtest_against_ensemble(time, delay, warm_up, _ONLINE[title])
        lead(against_raw(table, title))
        show_intervals(table, study.alpha)


def _steps(label: str, key: str, otherwise: str, hint: str) -> int | None:
    found: int | None = st.number_input(
        label, 1, 10**6, None, key=key, placeholder=otherwise, help=hint, width=180, **LINKED
    )
    return found


def _headline(study: Study, both: dict[str, tuple[Backtest, str]], *, own: bool) -> None:
    groups = [(name, colour, _stats(study, each)) for name, (each, colour) in both.items()]
    (static, online), last = (stats[0].value for *_, stats in groups), list(both.values())[-1][0]
    table, predictor = last.table, last.predictor
    warming = counted(predictor.warm_up, "step")
    which = f", after the earliest {study.recipe.tuning:.0%} tune and {warming} warm up"
    if own:
        which = ": the test cases, with the static threshold of the other views"
    lead(
        f"Lived through time, a static threshold covers {static} and an online one {online}, for a target "
        f"of {1 - study.alpha:.0%}.",
        f"{counted(len(table), 'case')} in {counted(table['step'].nunique(), 'step')}{which}.",
    )
    with st.container(key="too-short"):
        notice(predictor.too_short, "warning")
    cards(groups)


def _stats(study: Study, found: Backtest) -> list[Stat]:
    coverage, worst, volume, whole = study.diagnosis.summary(found).values()
    return [
        Stat(percent(coverage), "coverage"),
        Stat(percent(worst), "worst period"),
        size_stat(study, volume, "median", f"{percent(whole)} unbounded" if whole else ""),
    ]


def _site(study: Study, both: dict[str, tuple[Backtest, str]], height: str) -> None:
    online = list(both.values())[-1][0]
    columns = online.cases.labels.join(online.cases.features).filter(online.predictor.record.keys)
    labels, table = without_copies(columns), online.table
    chosen, title = np.ones(len(table), dtype=bool), "The sets' bounds"
    with st.container(horizontal=True, vertical_alignment="center", key="case-bar"):
        if table["step"].duplicated().any() and len(sites := study.diagnosis.sites(labels)):
            site = controls.menu(
                "Site", sites.value_counts().index[:_MOST_SITES].sort_values().tolist(), "site"
            )
            chosen, title = (sites == site).to_numpy(), f"The sets' bounds at {site}"
        j = controls.choose_output(study.data.outputs)
    rows = np.flatnonzero(chosen)[np.argsort(table["step"][chosen].to_numpy(), kind="stable")][-_MOST_DRAWN:]
    title += f", the last {_MOST_DRAWN} cases" if chosen.sum() > _MOST_DRAWN else ""
    title += "; a miss may be in another output" if study.dimensions > 1 else ""
    bounds = {name: (each.bounds[rows, j], colour) for name, (each, colour) in both.items()}
    outcomes, transform = outcomes_of(online.cases)[rows, j], study.transforms[j]
    figure = draw_site(table.iloc[rows], bounds, outcomes, title, study.data.outputs[j], transform)
    chart(figure, "site", height, label="One site's sets through time")


def _csv(static: Backtest, online: Backtest) -> str:
    table = online.table.drop(columns="time").join(
        static.table[["threshold", "covered", "volume"]].add_prefix("static_")
    )
    for j, name in enumerate(online.cases.outputs):
        table[[f"{name}_low", f"{name}_high"]] = online.bounds[:, j]
    return csv_text(described(online.cases, table.assign(case=np.arange(len(table))).reset_index(drop=True)))
