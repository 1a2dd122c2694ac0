"""The visitor's own data. It lives in their session alone."""

import streamlit as st

from cp4gen.errors import InputError
from cp4gen.formats import SUFFIXES, read
from cp4gen.ui.dataset import UPLOADED, Dataset
from cp4gen.ui.text import notice


def current() -> Dataset | None:
    dataset: Dataset | None = st.session_state.get("_uploaded")
    return dataset


def accept(dataset: Dataset) -> None:
    """Make this the data in use. Call it from a widget's callback, before the sidebar is drawn."""
    st.session_state["_uploaded"] = dataset
    st.session_state["data"] = UPLOADED


def uploader() -> None:
    st.file_uploader(
        "Or upload ensembles", list(SUFFIXES), key="_file", on_change=_read, label_visibility="collapsed"
    )
    if problem := st.session_state.get("_upload_problem"):
        notice(problem, "error")


def _read() -> None:
    st.session_state["_upload_problem"] = None
    if (file := st.session_state["_file"]) is not None:
        try:
            accept(
                Dataset(file.name, read((file.name, file.getvalue())), f"data = cp4gen.read({file.name!r})")
            )
        except InputError as error:
            st.session_state["_upload_problem"] = str(error)
