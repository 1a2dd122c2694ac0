"""The Export page's downloads. Each is made when it is asked for, on a thread that has no session."""

import streamlit as st

from cp4gen._saving import dumps
from cp4gen.export import script
from cp4gen.export.document import sets_json
from cp4gen.export.prediction import Prediction, predict
from cp4gen.export.report import report_html
from cp4gen.export.spreadsheet import csv_text
from cp4gen.export.tables import sets_table
from cp4gen.ui import sweeps
from cp4gen.ui.downloads import button
from cp4gen.ui.export_job import Job
from cp4gen.ui.export_report import sections, sweep_table


def save_button(job: Job) -> None:
    button("Save the calibration", "calibration.json", lambda: dumps(job.predictor), primary=True)


def sets_buttons(job: Job) -> None:
    def every() -> Prediction:
        return predict(job.predictor, job.cases.data)

    with st.container(horizontal=True, gap="xsmall"):
        hint = "A row for each piece: its centre, shape and radius, or its interval."
        button("Sets, CSV", "sets.csv", lambda: csv_text(sets_table(every())), hint, primary=True)
        button("Sets, JSON", "sets.json", lambda: sets_json(every()), "Pieces, intervals and bounds.")
    hint = "A row for each case, with each output's lowest and highest value."
    button("Bounds only, CSV", "bounds.csv", lambda: csv_text(sets_table(every(), "case")), hint)


def study_buttons(job: Job) -> None:
    """On large data this waits for the sweep, by running the page again."""
    rows, done = sweeps.sweep(job.study) if job.study.can_calibrate else ([], 1.0)
    if done < 1:
        st.progress(done, "Sweeping K for the table and the report…")
        st.rerun()
    title = f"Prediction sets for {job.study.dataset.title}"
    with st.container(horizontal=True, gap="xsmall"):
        hint = "One file with the figures, tables and settings. It works offline."
        button(
            "Report, HTML", "report.html", lambda: report_html(title, sections(job, rows, python(job))), hint
        )
        if rows:
            button(
                "Sweep, CSV",
                "sweep.csv",
                lambda: csv_text(sweep_table(job.study, rows)),
                "Coverage, volume and pieces against K.",
            )
    button(
        "Python script", "reproduce.py", lambda: python(job), "Run it in the folder that holds your files."
    )


def python(job: Job) -> str:
    study, parts, calibration = job.study, job.study.parts, job.calibration
    code = study.dataset.code
    loaded = calibration.method is None
    start = script.loading(code, parts.data.log_scale and not loaded)
    split = script.splitting_of(parts.splitting, parts.observed)
    end = script.predicting(job.cases.code, job.predictor.schema.log_scale)
    if loaded:
        return script.script(start + split * (job.cases.code == "test"), calibration.code + end)
    measured, test = len(study.measured_cases()), len(parts.test)
    return script.script(
        start + split,
        script.calibrating(calibration.code, study.alpha, measured, test),
        script.sweeping(study.plain, sweeps.ks_of(study), study.alpha, measured < test),
        end,
    )
