"""The Tuned switch. A tuned method stays frozen as alpha moves, until the user tunes again."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.errors import InputError
from cp4gen.study.study import Study
from cp4gen.ui.widgets.controls import LINKED
from cp4gen.ui.widgets.text import notice, progress_bar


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
        with progress_bar(f"Tuning on {len(study.tuning):,} cases…") as progress:
            winner = study.fits.tuning(tuned_for, progress=progress)
        return study.replace(tuned_for=tuned_for, k=winner.k)
    except InputError as error:
        notice(f"{error} Plain CP4Gen is shown.", "warning")
        return study


def _tune_now() -> None:
    st.session_state["tuned_for"] = st.session_state["alpha"]
