"""The Export page's file of new cases, with the Data page's questions, notes, checks and corrections."""

import json

import streamlit as st

from cp4gen.app.shell import mapping, questions
from cp4gen.app.shell.dataset import Dataset
from cp4gen.app.shell.request import Attempt, Request, arguments, spelled
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets.text import remedied
from cp4gen.core.errors import InputError, Message, as_message, naming
from cp4gen.core.schema import Schema
from cp4gen.io.datasets.forest import forest_forecasts
from cp4gen.io.layouts import Layout, read_new_cases, read_table
from cp4gen.study.facade import Finding
from cp4gen.viz.figures.cautions import KINDS


def title_of(request: Request) -> str:
    return f"Cases in {request.name}"


def submit(request: Request) -> None:
    """Call it from a widget's callback. The file is read once the calibration is known."""
    visitor().new_cases = request
    st.session_state["export_cases"] = title_of(request)


def latest(schema: Schema) -> Attempt | None:
    me = visitor()
    found = read(me.new_cases, schema) if me.new_cases else None
    if found and found.dataset:
        me.good_cases = me.new_cases
    return found


def read(request: Request, schema: Schema) -> Attempt:
    source = succeeded.request if (succeeded := visitor().succeeded) else None
    settings = {name: value for name, value in schema.told.get("forest", {}).items() if name != "fingerprint"}
    same_forest = source and source.forest and json.loads(json.dumps(source.forest)) == settings
    with st.spinner("Reading…"):
        return remembered(_read, request, schema, source if same_forest else None)


def offer_any_members(problem: Message) -> None:
    if problem.remedy and "any_members" in problem.remedy.keywords:
        st.button("Give sets without a guarantee", on_click=setattr, args=(visitor(), "any_members", True))


def show_problem(attempt: Attempt) -> None:
    questions.problem(attempt, submit, _discard)


def show_findings(findings: list[Finding], request: Request) -> None:
    for finding in findings:
        with remedied(f"{KINDS[finding.kind]} in {', '.join(finding.outputs)}. {finding.message}", "error"):
            if finding.code is not None:
                questions.offer_code(finding.code, request, submit)


def show_form(attempt: Attempt, schema: Schema) -> None:
    if not schema.told.get("forest"):
        with st.expander("How the file is read", expanded=bool(attempt.problem)):
            mapping.show(attempt, submit, heading=False)


def _discard() -> None:
    me = visitor()
    me.new_cases = me.good_cases = None if me.good_cases is me.new_cases else me.good_cases
    st.session_state["export_cases"] = title_of(me.new_cases) if me.new_cases else None


def _read(request: Request, schema: Schema, forest: Request | None) -> Attempt:
    files = request.files["path"]
    try:
        if forest is None or forest.forest is None:
            reading = read_new_cases(files, schema, **request.keywords)
            data, layout = reading.data, reading.layout
            used = {name: value for name, value in data.reading.items() if name in vars(layout)}
            code = f"cp4gen.read({spelled(files)}{arguments(used)})"
        else:
            spelling = {
                name: value for name, value in forest.spelling.items() if name != "sheet"
            } | request.spelling
            table, new = read_table(forest.files["path"], **forest.spelling), read_table(files, **spelling)
            with naming(request.name):
                data, layout = forest_forecasts(table, **forest.forest, new=new), Layout()
            new_table = f"cp4gen.read_table({spelled(files)}{arguments(spelling)})"
            code = f"cp4gen.forest_forecasts(table{arguments(forest.forest)}, new={new_table})"
    except InputError as error:
        return Attempt(request, problem=as_message(error))
    return Attempt(request, Dataset(title_of(request), data, code), layout)
