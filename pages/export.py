"""Apply a calibration to new cases, and take the results away."""

import streamlit as st

from cp4gen.errors import InputError
from cp4gen.ui import data_view, export_case, export_files
from cp4gen.ui.export_job import PREVIEWED, Job, choose_calibration, choose_cases
from cp4gen.ui.frame import link
from cp4gen.ui.shell import current_study, explain_whole_space
from cp4gen.ui.tables import preview
from cp4gen.ui.text import aside, notice

study = current_study(needs_outcomes=False)
controls, view = st.columns([3, 7], gap="medium")
top, middle = controls.container(border=True), controls.container(border=True)
with top:
    calibration = choose_calibration(study)
with middle:
    cases = choose_cases(study, calibration)

if calibration is None:
    with view:
        notice("This data has too few outcomes to calibrate on. Load a saved calibration, or add outcomes.")
        link("data", "Add outcomes on the Data page")
    st.stop()

job = Job(study, calibration, cases)
on_logs = job.predictor.schema.log_scale
with top:
    aside(f"{job.predictor.method.name}{', on the log scale' * on_logs}. {job.predictor.guarantee}")
    export_files.save_button(job)

with view:
    try:
        first = job.preview()
    except InputError as error:
        notice(error, "error")
        st.stop()
    with st.container(key="export-warnings"):
        if calibration.method is not None:
            explain_whole_space(study)
            data_view.warn_of_grave(study)
    export_case.show(job)
    preview(export_case.cases_table(job, first), rows=5)
    aside(
        f"The first {PREVIEWED} cases. " * (len(cases.data) > PREVIEWED)
        + "Not every point within a set's bounds is in the set."
        + " Bounds are plain values; volumes are in log units." * on_logs
    )
    with st.expander("Python that repeats these numbers"):
        st.code(export_files.python(job), wrap_lines=True)

with middle:
    export_files.sets_buttons(job)
with controls.container(border=True):
    export_files.study_buttons(job)
