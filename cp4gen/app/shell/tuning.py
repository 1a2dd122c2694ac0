"""The Tuned and Even switches. A tuned method stays fixed as alpha moves, until the user tunes again."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.controls import LINKED
from cp4gen.app.widgets.text import notice, with_progress
from cp4gen.core.errors import InputError
from cp4gen.study.facade import Recipe, Study


def winner(study: Study, beside: DeltaGenerator, folded: DeltaGenerator) -> Recipe | None:
    """Draw the switch. If it is on, the recipe at the K that won: a new one moves K, but not a link's."""
    hint = "Learn shapes and bias from the tuning cases, and borrow their members. The guarantee stays."
    me, found = visitor(), None
    if alpha := _switch("Tuned", hint, beside, folded):
        tuned = study.replace(k=None, tuned_for=alpha, using=_columns(study, folded))
        try:
            with with_progress(tuned, f"Tuning on {len(study.tuning):,} cases…") as watched:
                found = tuned.recipe.replace(k=watched.k)
        except InputError as error:
            notice(f"{error} Plain CP4Gen is shown.", "warning")
    if found and found.k == study.members > 1:
        notice(f"Tuning chose K = M, as in PCP: {len(study.tuning):,} tuning cases show no gain from fewer.")
    tuned_on = (study.split_key, alpha, found.using, found.k) if found else ()
    if me.tuned_on not in (None, tuned_on):
        # Set even when it stays, since the slider's default changes and a link omits only that.
        st.session_state["k"] = found.k if found else st.session_state["k"]
    me.tuned_on = tuned_on
    return found


def even_for(beside: DeltaGenerator, folded: DeltaGenerator) -> float | None:
    """Draw the Even switch. Its alpha, too, stays fixed as alpha moves."""
    hint = (
        "Measure each case's nonconformity score against its own members' scores, so that wide ensembles "
        "are covered as often as narrow ones. The guarantee stays."
    )
    return _switch("Even", hint, beside, folded)


def offer_again(study: Study) -> None:
    if study.recipe.tuned_for not in (None, study.alpha):
        st.button(f"Tune again for α = {study.alpha:g}", on_click=_follow, args=("tuned",), width="stretch")


def _switch(label: str, hint: str, beside: DeltaGenerator, folded: DeltaGenerator) -> float | None:
    """The alpha at which it was switched on, or None while it is off."""
    key = label.lower()
    on = beside.toggle(label, key=key, on_change=_follow, args=(key,), help=hint, **LINKED)
    # Hidden, not left out: Streamlit keeps from the link a value that is set as its control first appears.
    place = folded.container(key=f"{'' if on else 'unseen-'}{key}-for")
    alpha = place.number_input(f"{label} for α", 0.01, 0.5, Recipe().alpha, 0.01, key=f"{key}_for", **LINKED)
    return round(float(alpha), 4) if on else None


def _columns(study: Study, folded: DeltaGenerator) -> tuple[str, ...]:
    columns = list(dict.fromkeys([*study.data.labels, *study.data.features]))
    if not columns:
        return ()
    hint = (
        "Also learn bias and spread from these: a name gives each site its own correction, and a date gives "
        "the season. A column that does not help is ignored. New cases will need every one."
    )
    return tuple(
        folded.multiselect(
            "Tune using", columns, key="using", placeholder="the members alone", help=hint, **LINKED
        )
    )


def _follow(key: str) -> None:
    st.session_state[f"{key}_for"] = st.session_state["alpha"] if st.session_state[key] else Recipe().alpha
