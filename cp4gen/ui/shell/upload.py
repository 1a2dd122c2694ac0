"""The visitor's own data. A file that fails replaces nothing."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

from cp4gen.errors import InputError
from cp4gen.layouts import SUFFIXES
from cp4gen.ui.shell.dataset import UPLOADED
from cp4gen.ui.shell.frame import link
from cp4gen.ui.shell.request import Attempt, File, Request
from cp4gen.ui.shell.visitor import visitor
from cp4gen.ui.widgets.text import notice

_FIELDS = {
    r"(?:with|in) `(missing|sheet|dayfirst)`|with decimal=.*\"": "under Missing values, decimals and dates",
    r"with `on`(, as in .*\})?": "under Join on",
    r"with `outputs`": "under Outputs to keep",
    r"(?:with|to) `member_id`": "under Member id",
    r"with `members`(, as in members=\S*\")?": "under Members",
    r"with `outcome`": "under Outcome",
    r"give outcome=\[\] for none": "choose (none)",
    r"needs a generator such as the forest": "is read by choosing Inputs and targets",
    r"`(\w+)`": r"\1",
}


def latest() -> Attempt | None:
    """The request that failed, if the last one did; otherwise the one behind the visitor's data."""
    return visitor().failed or visitor().succeeded


def submit(request: Request) -> None:
    """Call it from a widget's callback."""
    try:
        with st.spinner("Reading…"):
            dataset, layout = request.load()
    except InputError as error:
        visitor().failed = Attempt(request, problem=_in_fields(str(error)))
    else:
        visitor().uploaded, visitor().succeeded = dataset, Attempt(request, layout)
        discard()
        st.session_state["data"] = UPLOADED


def _in_fields(message: str) -> str:
    """A message of the reader, with its keywords as the Data page calls them."""
    for keyword, field in _FIELDS.items():
        message = re.sub(keyword, field, message)
    return message


def discard() -> None:
    """Forget the request that failed."""
    visitor().failed = None


def start_from(file: File) -> None:
    submit(Request({"path": file}))


def file_input(
    label: str, name: str, receive: Callable[[File], None], endings: Sequence[str] = SUFFIXES
) -> None:
    """An uploader that hands its file over and empties itself, so it never shows one that is not in use.

    `label` is ours, never a user's: streamlit.css shows it in place of Streamlit's list of endings.
    """
    turn = visitor().uploads.setdefault(name, 0)
    key = f"file-{name}-{turn}"

    def hand_over() -> None:
        if (file := st.session_state[key]) is not None:
            visitor().uploads[name] += 1
            receive((file.name, file.getvalue()))

    st.html(f'<style>[class*="st-key-file-{name}-"] {{ --label: "{label}" }}</style>')
    st.file_uploader(label, list(endings), key=key, on_change=hand_over, label_visibility="collapsed")


def uploader() -> None:
    """The sidebar's."""
    file_input("your own file", "sidebar", start_from)
    if (attempt := latest()) and attempt.problem:
        with st.container(key="upload-problem"):
            notice(attempt.problem, "error")
            with st.container(horizontal=True, vertical_alignment="center"):
                link("data", "Correct it on the Data page")
                st.button("Dismiss", on_click=discard, type="tertiary")
