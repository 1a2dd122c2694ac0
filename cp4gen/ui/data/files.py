"""The Data page's files, and the choice between ensembles and a plain table."""

import streamlit as st

from cp4gen.ui.data import forest, mapping
from cp4gen.ui.shell import upload
from cp4gen.ui.shell.request import File, Request
from cp4gen.ui.widgets.tables import preview
from cp4gen.ui.widgets.text import aside, notice

ENSEMBLES, TABLE = "Ensembles", "Inputs and targets"
_ROLES = {
    "path": ("File", "or drop a file here"),
    "observations": ("Outcomes", "outcomes, if they are in a second file"),
    "test": ("Test cases", "the test ensembles"),
    "test_observations": ("Test outcomes", "their outcomes, if in a second file"),
}
_FORMATS = "CSV or other text, xlsx, Parquet, npy, npz or NetCDF, up to 200 MB. Files stay on this computer."


def show() -> None:
    attempt = upload.latest()
    with st.container(border=True):
        st.markdown("**Your files**")
        _file("path", attempt and attempt.request)
        if attempt is None:
            aside(f"Ensembles in any usual layout, or a plain table of inputs and targets. {_FORMATS}")
            return
        request = attempt.request
        kind = st.segmented_control(
            "The file holds",
            [ENSEMBLES, TABLE],
            default=TABLE if request.forest else ENSEMBLES,
            required=True,
            key=f"kind-{hash(request.files['path'])}",
            persist_state="session",
            label_visibility="collapsed",
            width="stretch",
        )
        if kind == ENSEMBLES:
            _file("observations", request)
            with st.expander("Separate test files", expanded="test" in request.files):
                _file("test", request)
                if "test" in request.files:
                    _file("test_observations", request)
    with st.container(border=True):
        (mapping if kind == ENSEMBLES else forest).show(attempt)


def problem() -> None:
    """Why the last file or correction failed, with the file's first rows to help put it right."""
    attempt = upload.latest()
    if attempt is None or not attempt.problem:
        return
    notice(attempt.problem, "error")
    st.html("<style>.st-key-upload-problem { display: none }</style>")  # the sidebar need not repeat it
    if found := mapping.contents_of(attempt.request, "path"):
        preview(found.preview, 4)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Discard", on_click=upload.discard)
        aside("Correct it on the left, or discard it. The data below stays in use.")


def _file(role: str, request: Request | None) -> None:
    title, invitation = _ROLES[role]

    def receive(file: File | None) -> None:
        if file and (role == "path" or request is None):
            upload.start_from(file)
        elif request:
            upload.submit(request.with_file(role, file))

    held = request.files.get(role) if request else None
    if held:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            aside(f"{title}: {held[0]}")
            if role != "path":
                st.button("Remove", key=f"remove-{role}", on_click=receive, args=(None,), type="tertiary")
    if not held or role == "path":
        upload.file_input("another file" if held else invitation, role, receive)
