"""Let K and alpha rerun one part of a page, and not the sidebar's thirty controls with it."""

import dataclasses
from collections.abc import Callable

import streamlit as st

from cp4gen.ui.shell import explained
from cp4gen.ui.study import Study

_PART = "live"
_READ_AFRESH = "k", "alpha", "case"


def show(draw: Callable[[Study], None], study: Study) -> None:
    """Draw a part that uses nothing of the sidebar but the study. Its own controls rerun only it, too."""

    @st.fragment(key=_PART)
    def part() -> None:
        plain = dataclasses.replace(study.plain, k=min(st.session_state["k"], study.members))
        method = study.method if study.tuned_for else plain
        now = dataclasses.replace(
            study, alpha=round(st.session_state["alpha"], 4), plain=plain, method=method
        )
        st.session_state["_study"] = now
        with st.container(key=_PART), explained():
            draw(now)
        st.session_state["_live"] = _everything_else()

    part()


def forget() -> None:
    """A full run starts with this: until it has drawn the part again, there is none to rerun."""
    st.session_state["_live"] = None


def refresh() -> None:
    """The callback of K and alpha. If anything else has changed too, the whole app reruns as usual."""
    # Only a browser keeps the rest of the page, and the Tuned switch has a button that follows alpha.
    possible = st.context.url and not st.session_state.get("tuned")
    if possible and st.session_state.get("_live") == _everything_else():
        st.rerun(_PART)


def _everything_else() -> tuple[object, ...]:
    state = st.session_state.to_dict().items()
    settings = {key: v for key, v in state if isinstance(v, str | int | float) and key not in _READ_AFRESH}
    return st.context.url, settings
