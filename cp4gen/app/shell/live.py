"""Let K and alpha rerun one part of a page, and not the sidebar's thirty controls with it."""

from collections.abc import Callable

import streamlit as st

from cp4gen.app.shell.running import explained
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import component
from cp4gen.study.facade import Study

_PART = "live"
_READ_AFRESH = "k", "alpha", "case"


def show(draw: Callable[[Study], None], study: Study) -> None:
    """Draw a part that uses nothing of the sidebar but the study. Its own controls rerun only it, too."""

    @st.fragment(key=_PART)
    def part() -> None:
        k = min(st.session_state["k"], study.members)
        now = visitor().study = study.replace(k=k, alpha=round(st.session_state["alpha"], 4))
        with st.container(key=_PART), explained():
            draw(now)
            if is_first_look():
                component.mount("unseen-rest", {"kind": "rest"})
        visitor().live = _everything_else()

    part()


def is_first_look() -> bool:
    """Whether to do only what the screen needs. The browser asks for the rest once it has drawn that."""
    return visitor().is_new and bool(st.context.url)


def refresh() -> None:
    """The callback of K and alpha. If anything else has changed too, the whole app reruns as usual."""
    # Only a browser keeps the rest of the page, and the Tuned switch has a button that follows alpha.
    possible = st.context.url and not st.session_state.get("tuned")
    if possible and visitor().live == _everything_else():
        st.rerun(_PART)


def _everything_else() -> tuple[object, ...]:
    state = st.session_state.to_dict().items()
    settings = {key: v for key, v in state if isinstance(v, str | int | float) and key not in _READ_AFRESH}
    return st.context.url, settings
