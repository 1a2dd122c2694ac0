"""The Export page's downloads. Each is made when it is asked for, on a thread that has no session."""

from collections.abc import Sequence

import streamlit as st

from cp4gen.app.export.job import Job
from cp4gen.app.export.report import report
from cp4gen.app.export.script import script
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.downloads import button
from cp4gen.core.outputs import places_in
from cp4gen.io.export.geojson import sets_geojson
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import scale_name
from cp4gen.io.export.writing import sets_text
from cp4gen.study.facade import Study, totals_table


def sets_buttons(job: Job) -> None:
    def text(name: str, rows: str = "piece") -> str:
        return sets_text(job.predict(), name, rows)

    with st.container(horizontal=True, gap="xsmall"):
        hint = "A row for each piece: its centre, shape and radius, or its interval."
        button("Sets, CSV", "sets.csv", lambda: text("sets.csv"), hint, "primary")
        button("Sets, JSON", "sets.json", lambda: text("sets.json"), "Pieces, intervals and bounds.")
    hint = "A row for each case, with each output's lowest and highest value."
    button("Bounds only, CSV", "bounds.csv", lambda: text("bounds.csv", "case"), hint)
    if len(names := job.predict(0, 1).data.outputs) > 1:
        with st.popover("Totals and outlines", width="stretch"):
            _totals_and_outlines(job, names)


def study_buttons(job: Job) -> None:
    """A saved calibration has no study to sweep, and PCP is measured beside the sidebar's method."""
    study = job.study if job.study.recipe.has_k else visitor().study
    title, code = visitor().dataset.title, script(job)
    with st.container(horizontal=True, gap="xsmall"):
        hint = "One file with the figures, tables and settings. It works offline."
        button("Report, HTML", "report.html", lambda: report(job, study, title, code), hint)
        if job.saved is None:
            button("Sweep, CSV", "sweep.csv", lambda: _sweep(study), "Coverage, volume and pieces against K.")
    with st.container(horizontal=True, gap="xsmall"):
        button("Python script", "reproduce.py", lambda: code, "Run it in the folder that holds your files.")
        if job.saved is None:
            hint = "These settings, for `cp4gen calibrate --recipe` and `cp4gen.Recipe.load`."
            button("Recipe", "recipe.json", job.study.recipe.to_json, hint)


def _sweep(study: Study) -> str:
    scale = scale_name(study.transforms)
    return csv_text(study.sweep().assign(alpha=study.alpha, fitter=study.recipe.fitter, scale=scale))


def _totals_and_outlines(job: Job, names: Sequence[str]) -> None:
    every, name = range(len(names)), names.__getitem__
    if summed := st.multiselect("Sum of", every, list(every), format_func=name, key=f"summed-{len(names)}"):
        button(
            "Range of the total, CSV",
            "totals.csv",
            lambda: csv_text(totals_table(job.predict(), summed)),
            "Each case's guaranteed range. Ranges of any totals hold together, as often as the sets do.",
        )
    pair = list(next(iter(places_in(names)), (0, 1)))
    if len(names) > 2:
        pair = st.multiselect(
            "Outlines on", every, pair, format_func=name, max_selections=2, key=f"outlined-{len(names)}"
        )
    if len(pair) == 2:
        hint = "Each case's set as polygons, for a map or a GIS."
        button("Outlines, GeoJSON", "sets.geojson", lambda: sets_geojson(job.predict(), pair), hint)
