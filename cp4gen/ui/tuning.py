"""The Tuned switch. A tuned method stays frozen as alpha moves, until the user tunes again."""

import dataclasses

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.errors import InputError
from cp4gen.sets import Method
from cp4gen.tuning.search import tune
from cp4gen.ui.controls import LINKED
from cp4gen.ui.study import Study
from cp4gen.ui.text import notice


def switch(alpha: float, folded: DeltaGenerator) -> float | None:
    """The alpha that the method is tuned for, or None for plain CP4Gen."""
    on = st.toggle(
        "Tuned",
        key="tuned",
        on_change=_tune_now,
        help="Search K, scaling, shrinkage, tails and bias on the tuning cases. The guarantee stays.",
        **LINKED,
    )
    if not on:
        return None
    with folded:
        tuned_for = round(st.number_input("Tuned for α", 0.01, 0.5, 0.1, 0.01, key="tuned_for", **LINKED), 4)
    if tuned_for != alpha:
        st.button(f"Tune again for α = {alpha:g}", on_click=_tune_now, width="stretch")
    return float(tuned_for)


def applied(study: Study, tuned_for: float | None) -> Study:
    if tuned_for is None:
        return study
    try:
        return dataclasses.replace(study, method=tuned_method(study, tuned_for), tuned_for=tuned_for)
    except InputError as error:
        notice(f"{error} Plain CP4Gen is shown.", "warning")
        return study


def tuned_method(study: Study, alpha: float) -> Method:
    """The winner on the study's tuning cases, with a progress bar the first time."""

    def search() -> Method:
        bar, words = st.empty(), f"Tuning on {len(study.parts.tuning):,} cases…"
        try:
            return tune(study.parts.tuning, alpha, progress=lambda done: bar.progress(done, words)).method
        finally:
            bar.empty()

    return study.cached("tuned", alpha, compute=search)


def _tune_now() -> None:
    st.session_state["tuned_for"] = st.session_state["alpha"]
