"""The Data page's form for a plain table, from which a forest makes the ensembles."""

import dataclasses
from typing import Any

import pandas as pd
import streamlit as st

from cp4gen.app.shell import mapping, upload
from cp4gen.app.shell.request import FileKey, Request
from cp4gen.app.shell.visitor import remembered
from cp4gen.app.widgets.text import aside, notice
from cp4gen.core import names
from cp4gen.core.errors import InputError
from cp4gen.io.datasets.forest import usable_inputs
from cp4gen.io.layouts import Layout, read_table


def show(request: Request) -> None:
    table: pd.DataFrame | None = None
    form = mapping.Form(Layout(**request.spelling), request.key)
    with st.form("forest", border=False):
        st.markdown("**Make ensembles with a forest**")
        try:
            table = remembered(_table, FileKey(request.files["path"]), request.spelling)
            _fields(table, request, form)
        except InputError as error:
            notice(error, "error")
        mapping.spelling(form, request, unfold=table is None)
        st.form_submit_button("Make ensembles", type="primary", on_click=_make, args=(request, form, table))
    aside("Members are training outcomes from a case's leaves. Training rows never tune, calibrate or test.")


def _table(file: FileKey, spelling: dict[str, Any]) -> pd.DataFrame:
    return read_table(file.files, **spelling)


def _fields(table: pd.DataFrame, request: Request, form: mapping.Form) -> None:
    numeric = [str(name) for name in table.select_dtypes("number")]
    said = [name for name in numeric if names.has(name, names.OUTCOME | names.WEAK_OUTCOME)]
    start = request.forest or {"targets": said or numeric[-1:], "inputs": [], "members": 30, "training": 0.5}
    inputs = usable_inputs(table, [])
    st.multiselect("Targets", numeric, [n for n in start["targets"] if n in numeric], key=form.key("targets"))
    chosen = [name for name in start["inputs"] if name in inputs]
    st.multiselect("Inputs", inputs, chosen, key=form.key("inputs"), placeholder="all the others")
    st.number_input("Members M", 1, 1000, start["members"], 5, key=form.key("size"))
    st.slider("Training rows", 10, 90, round(100 * start["training"]), 5, "%d%%", key=form.key("training"))


def _make(request: Request, form: mapping.Form, table: pd.DataFrame | None) -> None:
    request = request.with_keywords(**form.changes())
    if table is not None:
        fields = "targets", "inputs", "size", "training"
        targets, inputs, members, training = (st.session_state[form.key(name)] for name in fields)
        inputs = [name for name in inputs if name not in targets] or usable_inputs(table, targets)
        forest = {"targets": targets, "inputs": inputs, "members": members, "training": training / 100}
        request = dataclasses.replace(request, forest=forest)
    upload.submit(request)
