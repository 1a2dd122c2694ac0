"""The Data page's files, and the choice between ensembles and a plain table."""

import streamlit as st

from cp4gen.app.data import forest
from cp4gen.app.shell import links, mapping, questions, upload
from cp4gen.app.shell.request import Files, Request
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.text import aside, lead
from cp4gen.io.layouts import name_of

ENSEMBLES, TABLE = "Ensembles", "Inputs and targets"
_ROLES = {
    "path": ("File", "or drop files here"),
    "observations": ("Outcomes", "outcomes, if they are in a second file"),
    "test": ("Test cases", "the test ensembles"),
    "test_observations": ("Test outcomes", "their outcomes, if in a second file"),
}
_FORMATS = "CSV or other text, xlsx, Parquet, npy, npz, HDF5 or NetCDF, up to 200 MB."
_SEVERAL = "Several files, such as one for each week, are joined. Files stay on this computer."


def show() -> None:
    attempt = upload.latest()
    with st.container(border=True):
        st.markdown("**Your files**")
        _file("path", attempt and attempt.request)
        if attempt is None:
            aside(
                "Ensembles or quantiles in any usual layout, or a table of inputs and targets. "
                f"{_FORMATS} {_SEVERAL}"
            )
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
        if kind == ENSEMBLES:
            mapping.show(attempt, upload.submit)
        else:
            forest.show(request)


def problem() -> None:
    """Why the last file or correction failed, with the file's first rows to help put it right."""
    if (attempt := visitor().failed) is None:
        return
    st.html("<style>.st-key-upload-problem { display: none }</style>")  # the sidebar need not repeat it
    remedy = attempt.problem.remedy
    plain = remedy and remedy.keywords == ("members",) and not remedy.choices
    hint = f"A plain table is read by choosing {TABLE}. " if plain else ""
    hint += "" if visitor().upload_lost else "The data below stays in use."
    questions.problem(attempt, upload.submit, upload.discard, hint)


def ask_again() -> None:
    """In place of any page, since another file's numbers would pass for the visitor's own."""
    st.html("<script>document.documentElement.className = ''</script>", unsafe_allow_javascript=True)
    st.header("Give your file again", anchor=False)
    lead(
        "This address is of a file that you uploaded, which a link or a reload does not carry.",
        "Its other settings are kept, and the page opens once the file is read.",
    )
    left, right = st.columns([3, 7], gap="medium")
    with left:
        show()
        st.button("Look at a sample instead", on_click=links.forget)
    with right:
        problem()


def _file(role: str, request: Request | None) -> None:
    title, invitation = _ROLES[role]

    def receive(file: Files | None) -> None:
        if file and (role == "path" or request is None):
            upload.start_from(file)
        elif request:
            upload.submit(request.with_file(role, file))

    held = request.files.get(role) if request else None
    if held:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            aside(f"{title}: {name_of(held)}")
            if role != "path":
                st.button("Remove", key=f"remove-{role}", on_click=receive, args=(None,), type="tertiary")
    if not held or role == "path":
        upload.file_input("another file" if held else invitation, role, receive)
