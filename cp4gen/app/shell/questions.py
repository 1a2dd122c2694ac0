"""What the reader asks or offers, as buttons. Each answer is the same request with more keywords."""

from collections.abc import Callable, Sequence

import streamlit as st

from cp4gen.app.shell import mapping
from cp4gen.app.shell.request import Attempt, Request
from cp4gen.app.widgets.controls import ButtonKind
from cp4gen.app.widgets.tables import preview
from cp4gen.app.widgets.text import as_label, aside, notice
from cp4gen.core.errors import Message, as_message

Submit = Callable[[Request], None]


def problem(attempt: Attempt, submit: Submit, discard: Callable[[], None], hint: str = "") -> None:
    """Why a file or a correction failed, with its choices, and its first rows to choose by."""
    said = attempt.problem
    asked = bool(said.remedy and said.remedy.choices)
    notice(said.cause if asked else said, "warning" if asked else "error")
    if asked:
        with st.container(horizontal=True, gap="xsmall"):
            choices(said, attempt.request, submit, "answer")
    if found := mapping.contents_of(attempt.request, "path"):
        preview(found.preview, 4)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Discard", on_click=discard)
        aside(f"{'Choose above, correct' if asked else 'Correct'} it in the form, or discard it. {hint}")


def choices(said: Message, request: Request, submit: Submit, key: str, kind: ButtonKind = "primary") -> None:
    for j, choice in enumerate(said.remedy.choices if said.remedy else ()):
        answered = request.with_keywords(**choice.keywords)
        st.button(as_label(choice.label), key=f"{key}-{j}", type=kind, on_click=submit, args=(answered,))


def notes(said: Sequence[str], request: Request | None, submit: Submit) -> None:
    """Without a request, nothing can be changed, so nothing is offered."""
    if not said:
        return
    st.markdown("**What was read**")
    with st.container(gap="xxsmall"):
        for j, note in enumerate(map(as_message, said)):
            if request and note.remedy and note.remedy.choices:
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    aside(note.cause)
                    choices(note, request, submit, f"offer-{j}", "secondary")
            else:
                aside(note if request else note.cause)


def offer_code(code: float, request: Request, submit: Submit) -> None:
    short = int(code) if code.is_integer() and abs(code) < 1e9 else code
    corrected = request.with_keywords(missing=[*request.keywords.get("missing", []), short])
    st.button(f"Treat {code:.9g} as missing", type="primary", on_click=submit, args=(corrected,))
