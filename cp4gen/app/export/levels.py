"""The Export page's view of several levels at once: a nested fan, and its table."""

import numpy as np
import streamlit as st

from cp4gen.app.export import case
from cp4gen.app.export.job import PREVIEWED, Job
from cp4gen.app.shell.visitor import remembered
from cp4gen.app.widgets import controls, downloads, one_case
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import LINKED
from cp4gen.app.widgets.tables import preview
from cp4gen.app.widgets.text import aside, lead, notice
from cp4gen.core.arrays import Floats
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.study.facade import LEVELS, Predictor, Study, bands, level_bounds, unbounded
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.intervals import draw_levels

JOINT, ALONE = "All outputs at once", "Each output alone"
_OFFERED = 50, 60, 70, 80, 90, 95, 98, 99
_COUNTED = 2000


def show(job: Job) -> None:
    own = not (job.saved or job.updates or job.predictor.basis.any_members)
    source: Study | Predictor = job.study if own else job.predictor
    several, bar = job.predictor.schema.dimensions > 1, controls.row()
    with bar:
        usual = [round(100 * level) for level in LEVELS]
        chosen = st.pills(
            "Levels, %", _OFFERED, selection_mode="multi", default=usual, key="levels", **LINKED
        )
        joint = not several or not own or controls.switch("Hold", [JOINT, ALONE], "hold") == JOINT
    if not (levels := sorted(percent / 100 for percent in chosen)):
        notice("Pick one level or more.")
        return
    with bar, st.container(width=150):
        downloads.button(
            "Levels, CSV",
            "levels.csv",
            lambda: csv_text(bands(source, job.cases.data, levels, joint)),
            kind="primary",
        )
    if not several:
        lead("Each band holds the outcome at its level.")
    elif joint:
        lead(
            "Each band holds all outputs at once at its level.", "So it is wider than one output alone needs."
        )
    else:
        lead("Each band holds its own output at its level.", "All outputs together are held less often.")
    table = remembered(bands, source, job.cases.data[:_COUNTED], levels, joint)
    if lacking := unbounded(table):
        notice(f"Of the first {_COUNTED:,} cases: " * (len(job.cases.data) > _COUNTED) + lacking, "warning")
    _draw(job, source, levels, joint)
    table = table[: PREVIEWED * len(levels) * job.predictor.schema.dimensions]
    preview(
        table.drop(columns=["joint", *case.crowd(job) - {"level", "output", "low", "high"}], errors="ignore"),
        5,
    )
    aside("A band spans its set's gaps, so with many pieces it can cover more than its level.")


def _draw(job: Job, source: Study | Predictor, levels: list[float], joint: bool) -> None:
    """One case's lead times as a fan, or else one output of the first cases."""
    data, names = job.cases.data, list(job.predictor.schema.outputs or job.cases.data.outputs)
    if leads := data.lead.fan(names):
        with one_case.bar():
            number = one_case.case_number(len(data), "export_case")
            aside(one_case.in_words(job.labels.iloc[number]))
        shown, bounds = level_bounds(source, data[number], levels, joint)
        order = np.argsort(leads.times)
        bounds, outcomes = bounds[:, 0, order], _outcomes(shown)[0, order]
        places = [leads.labels[j] for j in order]
        titles = f"Case {number + 1}", leads.axis, leads.quantity
    else:
        j = controls.choose_output(names)
        shown, bounds = level_bounds(source, data[:PREVIEWED], levels, joint)
        bounds, outcomes = bounds[:, :, j], _outcomes(shown)[:, j]
        places = [str(i + 1) for i in range(len(shown))]
        titles = f"The first {len(shown)} cases" if len(shown) < len(data) else "Every case", "case", names[j]
    figure = draw_levels(
        bounds, levels, outcomes, places, titles, theme.method_colour(job.predictor.method.name), bool(leads)
    )
    chart(figure, "levels", "max(300px, 100vh - 560px)", label="Nested intervals at each level")


def _outcomes(data: Forecasts) -> Floats:
    return np.full((len(data), len(data.outputs)), np.nan) if data.observations is None else data.observations
