"""Promises other than coverage: the mean loss of sets, the recall or precision of warnings, and classes."""

import streamlit as st

from cp4gen.ui import drift, risk_categories, risk_sets, risk_warnings
from cp4gen.ui.controls import choose_question
from cp4gen.ui.shell import current_study

VIEWS = {
    "Sets": ("How large must the sets be to keep a loss low?", risk_sets.show),
    "Warnings": ("How many members should it take to raise a warning?", risk_warnings.show),
    "Categories": ("Below, near or above normal: which cannot be ruled out?", risk_categories.show),
}

study = current_study()
show = choose_question(VIEWS, "control")
with st.container(key="warnings"):
    drift.warn(study)
show(study)
