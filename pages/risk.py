"""Promises other than coverage: the mean loss of sets, the recall or precision of warnings, and classes."""

import streamlit as st

from cp4gen.ui import drift, risk_categories, risk_sets, risk_warnings
from cp4gen.ui.levels import switch
from cp4gen.ui.shell import current_study
from cp4gen.ui.text import aside

VIEWS = {
    "Sets": ("How large must the sets be to keep a loss low?", risk_sets.show),
    "Warnings": ("How many members should it take to raise a warning?", risk_warnings.show),
    "Categories": ("Below, near or above normal: which cannot be ruled out?", risk_categories.show),
}

study = current_study()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    question, show = VIEWS[switch("Question", list(VIEWS), "control")]
    aside(question)
with st.container(key="warnings"):
    drift.warn(study)
show(study)
