"""The visitor's own data. A file that fails replaces nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cp4gen.app.shell.dataset import UPLOADED
from cp4gen.app.shell.frame import link
from cp4gen.app.shell.request import Attempt, Files, Request
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.text import notice
from cp4gen.core.errors import InputError, as_message


def latest() -> Attempt | None:
    """The request that failed, if the last one did; otherwise the one behind the visitor's data."""
    return visitor().failed or visitor().succeeded


def submit(request: Request) -> None:
    """Call it from a widget's callback."""
    try:
        with st.spinner("Reading…"):
            attempt = request.load()
    except InputError as error:
        visitor().failed = Attempt(request, problem=as_message(error))
    else:
        visitor().uploaded, visitor().succeeded = attempt.dataset, attempt
        discard()
        st.session_state["data"] = UPLOADED


def discard() -> None:
    visitor().failed = None


def start_from(file: Files) -> None:
    submit(Request({"path": file}))


def file_input(label: str, name: str, receive: Callable[[Any], None], ending: str | None = None) -> None:
    """An uploader that hands its file over and empties itself, so it never shows one that is not in use.

    `label` is ours, never a user's: streamlit.css shows it in place of Streamlit's list of endings. An
    `ending` asks for one such file. Otherwise all are taken, so that the reader can say which it cannot read.
    """
    turn = visitor().uploads.setdefault(name, 0)
    key = f"file-{name}-{turn}"

    def hand_over() -> None:
        if given := st.session_state[key]:
            visitor().uploads[name] += 1
            files = tuple(sorted((file.name, file.getvalue()) for file in ([given] if ending else given)))
            receive(files if files[1:] else files[0])

    st.html(f'<style>[class*="st-key-file-{name}-"] {{ --label: "{label}" }}</style>')
    st.file_uploader(label, ending, not ending, key=key, on_change=hand_over, label_visibility="collapsed")


def uploader() -> None:
    file_input("your own file", "sidebar", start_from)
    if failed := visitor().failed:
        with st.container(key="upload-problem"):
            asked = failed.problem.remedy and failed.problem.remedy.choices
            notice(failed.problem.cause, "warning" if asked else "error")
            with st.container(horizontal=True, vertical_alignment="center"):
                link("data", "Answer on the Data page" if asked else "Correct it on the Data page")
                st.button("Dismiss", on_click=discard, type="tertiary")
