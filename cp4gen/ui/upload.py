"""The visitor's own data. It lives in their session alone, and a file that fails replaces nothing."""

import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import NamedTuple

import streamlit as st

from cp4gen.errors import InputError
from cp4gen.formats import SUFFIXES, Layout
from cp4gen.ui.dataset import UPLOADED, Dataset
from cp4gen.ui.frame import link
from cp4gen.ui.request import File, Request
from cp4gen.ui.text import notice

_STYLE = f"<style>{(files('cp4gen.ui') / 'upload.css').read_text(encoding='utf-8')}</style>"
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


class Attempt(NamedTuple):
    """A request with the layout that was found, or with the problem that stopped it."""

    request: Request
    layout: Layout | None = None
    problem: str = ""


def current() -> Dataset | None:
    dataset: Dataset | None = st.session_state.get("_uploaded")
    return dataset


def accept(dataset: Dataset) -> None:
    """Make this the data in use. Call it from a widget's callback, before the sidebar is drawn."""
    st.session_state["_uploaded"] = dataset
    st.session_state["data"] = UPLOADED


def latest() -> Attempt | None:
    """The request that failed, if the last one did; otherwise the one behind the visitor's data."""
    attempt: Attempt | None = st.session_state.get("_failed") or st.session_state.get("_succeeded")
    return attempt


def submit(request: Request) -> None:
    """Call it from a widget's callback."""
    try:
        with st.spinner("Reading…"):
            dataset, layout = request.load()
    except InputError as error:
        st.session_state["_failed"] = Attempt(request, problem=_in_fields(str(error)))
    else:
        st.session_state["_succeeded"] = Attempt(request, layout)
        discard()
        accept(dataset)


def _in_fields(message: str) -> str:
    """A message of the reader, with its keywords as the Data page calls them."""
    for keyword, field in _FIELDS.items():
        message = re.sub(keyword, field, message)
    return message


def discard() -> None:
    """Forget the request that failed."""
    st.session_state.pop("_failed", None)


def start_from(file: File) -> None:
    submit(Request({"path": file}))


def file_input(
    label: str, name: str, receive: Callable[[File], None], endings: Sequence[str] = SUFFIXES
) -> None:
    """An uploader that hands its file over and empties itself, so it never shows one that is not in use.

    `label` is ours, never a user's: upload.css shows it in place of Streamlit's list of endings.
    """
    turn = st.session_state.setdefault("_uploads", {}).setdefault(name, 0)
    key = f"file-{name}-{turn}"

    def hand_over() -> None:
        if (file := st.session_state[key]) is not None:
            st.session_state["_uploads"][name] += 1
            receive((file.name, file.getvalue()))

    st.html(f'<style>[class*="st-key-file-{name}-"] {{ --label: "{label}" }}</style>')
    st.file_uploader(label, list(endings), key=key, on_change=hand_over, label_visibility="collapsed")


def uploader() -> None:
    """The sidebar's."""
    st.html(_STYLE)
    file_input("your own file", "sidebar", start_from)
    if (attempt := latest()) and attempt.problem:
        with st.container(key="upload-problem"):
            notice(attempt.problem, "error")
            with st.container(horizontal=True, vertical_alignment="center"):
                link("data", "Correct it on the Data page")
                st.button("Dismiss", on_click=discard, type="tertiary")
