"""Apply a calibration to new cases, and take the results away."""

import streamlit as st

from cp4gen.app.export import case, files, levels, new_cases, weekly
from cp4gen.app.export.job import PREVIEWED, Job, choose_calibration, choose_cases, warn
from cp4gen.app.export.script import script
from cp4gen.app.shell import questions
from cp4gen.app.shell.frame import link
from cp4gen.app.shell.request import Attempt
from cp4gen.app.shell.running import current_study
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets.controls import switch
from cp4gen.app.widgets.downloads import calibration_button
from cp4gen.app.widgets.tables import preview, telling_labels
from cp4gen.app.widgets.text import aside, lead, notice
from cp4gen.core.errors import InputError, as_message
from cp4gen.core.words import counted
from cp4gen.study.facade import CoveragePredictor, OnlinePredictor, Predictor

VIEWS = "Sets", "Levels"

study = current_study(needs_outcomes=False)
controls, view = st.columns([3, 7], gap="medium")
top = controls.container(border=True)
with top:
    calibration = choose_calibration(study)

if calibration is None:
    with view:
        notice("This data has too few outcomes to calibrate on. Load a saved calibration, or add outcomes.")
        link("data", "Add outcomes on the Data page")
    st.stop()

study, predictor, saved = calibration
if visitor().any_members:
    predictor = remembered(Predictor.any_members, predictor)
schema, progress, updates = predictor.schema, None, tuple[str, ...]()
with controls.container(border=True):
    chosen = choose_cases(study, predictor, saved=saved is not None)
    own, cases = (chosen, chosen.dataset) if isinstance(chosen, Attempt) else (None, chosen)
    if isinstance(before := predictor, OnlinePredictor):
        progress = weekly.carried_out(before)
        predictor, updates = progress.state, progress.code
        weekly.controls(progress)
        with view, st.container(key="export-changes"):
            weekly.show(progress, before)
    middle = st.container()
    if own:
        new_cases.show_form(own, schema)
# A state's guarantee quotes its back-test, which is too long for the narrow column.
with view if progress else top:
    aside(f"{predictor.method.name}. {predictor.guarantee}")
with top:
    calibration_button("Save the calibration", "calibration.json", predictor, "primary")

if own and progress and progress.refuses_cases:
    st.stop()
if cases is None:
    with view:
        if own:
            new_cases.show_problem(own)
        else:
            outputs = ", ".join(schema.outputs or [counted(schema.dimensions, "output")])
            later = " Outcomes can come in a file of their own, whenever they arrive." * bool(progress)
            lead("Now give a file of new cases.", f"It needs members for {outputs}, but no outcomes.{later}")
    st.stop()

try:
    job = Job(study, predictor, saved, cases, remembered(telling_labels, cases.data), updates)
    first = job.predict(0, PREVIEWED)
except InputError as error:
    with view:
        notice(error.cause if error.keyword == "any_members" else error, "error")
        new_cases.offer_any_members(as_message(error))
    st.stop()
with view:
    with st.container(key="export-warnings"):
        if own:
            new_cases.show_findings(study.diagnosis.severe(cases.data), own.request)
        warn(job)
    if isinstance(job.predictor, CoveragePredictor) and switch("Show", VIEWS, "publish") == VIEWS[1]:
        levels.show(job)
    else:
        case.show(job)
        preview(case.cases_table(job, first), rows=5)
        shown = f"The first {PREVIEWED} cases. " if len(cases.data) > PREVIEWED else ""
        aside(f"{shown}Not every point within a set's bounds is in the set. {case.working_units(first)}")
    if own:
        questions.notes(cases.data.notes, own.request, new_cases.submit)
    with st.expander("Python that repeats these numbers"):
        st.code(script(job), wrap_lines=True)

with middle:
    files.sets_buttons(job)
with controls.container(border=True):
    files.study_buttons(job)
