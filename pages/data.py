"""Bring your own data: see how it was read, correct that, check it and split it."""

import streamlit as st

from cp4gen.ui.data import files, units, view
from cp4gen.ui.shell.running import current_study

study = current_study(needs_outcomes=False)
left, right = st.columns([3, 7], gap="medium")

with left:
    files.show()

with right:
    with st.container(key="data-refusal"):
        files.problem()
    view.headline(study)
    view.picture(study)
    with st.container(key="data-findings"):
        view.checks(study)
    with st.container(key="data-notes"):
        view.notes(study)
    units.show(study)
    view.split(study)
    view.cases(study)
