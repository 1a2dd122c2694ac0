"""Can the sets be trusted? One question at a time, and conditional conformal as the remedy."""

import streamlit as st

from cp4gen.ui import diagnose, diagnose_groups, diagnose_remedy, drift
from cp4gen.ui.controls import choose_question
from cp4gen.ui.shell import current_study, explain_whole_space

VIEWS = {
    "Overall": ("Is coverage what was promised?", diagnose.overall),
    "Groups": ("Are some cases missed more than others?", diagnose_groups.show),
    "Drift": ("Do later cases behave like earlier ones?", drift.show),
    "Probabilities": ("Can the members' shares be read as chances?", diagnose.probabilities),
    "Remedy": ("What does it cost to cover every group?", diagnose_remedy.show),
}

study = current_study()
show = choose_question(VIEWS, "check")
with st.container(key="warnings"):
    if show is not diagnose.probabilities:
        explain_whole_space(study)
show(study)
